//! The real binary.

use std::fs;
use std::process::Command;

use k3d_core::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::assert_mentions;

/// A quad and, beside it, a concave L of six corners.
const SHAPES: &str = "v -9 -4 0\nv -1 -4 0\nv -1 4 0\nv -9 4 0\nf 1 2 3 4\n\
    v 9 0 0\nv 5 0 0\nv 5 4 0\nv 1 4 0\nv 1 -4 0\nv 9 -4 0\nf 5 6 7 8 9 10\n";

const CUBES: &str = r#"(version: 1, nodes: [
    (name: "Cube", type: "PolyCube", properties: (width: 2, height: 2, depth: 2)),
    (name: "Left", type: "MeshInstance", properties: (input_mesh: (node: "Cube"), position: [-5, 0, 0], scale: [-1, 1, 3])),
    (name: "Right", type: "MeshInstance", properties: (input_mesh: (node: "Cube"), position: [5, 0, 0])),
    (name: "Top", type: "Camera", properties: (eye: [0, 0, 10], up: [0, 1, 0], fov: 1.5707963267948966, orthographic: true)),
])"#;

/// (x, y) lands on pixel (100 + 10 x, 100 - 10 y).
pub const PLAN: &str = "--size 200x200 --eye 0,0,10 --target 0,0,0 --up 0,1,0 --fov 90";

/// Somewhere to run the binary.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Self> {
        Self(tempfile::tempdir()?).with("shapes.OBJ", SHAPES)?.with("cubes.ron", CUBES)
    }

    pub fn with(self, name: &str, text: &str) -> Result<Self> {
        fs::write(self.0.path().join(name), text)?;
        Ok(self)
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// The exit code, standard output and standard error.
    pub fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Result<(i32, String, String)> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_k3d"));
        command
            .args(line.split(' '))
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("K3D_PLUGIN_PATH")
            .env("XDG_DATA_HOME", self.path("data"));
        let done = command.envs(variables.iter().copied()).output()?;
        Ok((
            done.status.code().context("a signal ended it")?,
            String::from_utf8(done.stdout)?,
            String::from_utf8(done.stderr)?,
        ))
    }

    pub fn run(&self, line: &str) -> Result<String> {
        let (code, output, errors) = self.run_with(line, &[])?;
        assert_eq!((code, &*errors), (0, ""), "{line}");
        Ok(output)
    }

    pub fn json(&self, line: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(&format!("{line} --json"))?)?)
    }

    pub fn failure(&self, line: &str, expected: i32) -> Result<String> {
        let (code, output, errors) = self.run_with(line, &[])?;
        assert_eq!((code, &*output), (expected, ""), "{line}: {errors}");
        Ok(errors)
    }

    /// The width of a picture, and its pixels.
    pub fn png(&self, name: &str) -> Result<(u32, Vec<[u8; 3]>)> {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(fs::read(self.0.path().join(name))?)).read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().context("a size")?];
        Ok((reader.next_frame(&mut bytes)?.width, bytes.as_chunks().0.to_vec()))
    }
}

#[test]
fn render_draws_the_faces_and_pick_names_the_polygon_under_a_pixel() -> Result<()> {
    let folder = Folder::new()?;
    folder.run(&format!("render shapes.OBJ -o out.png {PLAN} --background 0,0,1 --painter FacePainter"))?;
    let (width, pixels) = folder.png("out.png")?;
    assert_eq!((width, pixels.iter().filter(|&&pixel| pixel != [0, 0, 255]).count()), (200, 6400 + 4800));

    let hit = folder.json(&format!("pick shapes.OBJ --at 120,70 --mode face {PLAN}"))?;
    assert_eq!((&hit["node"], &hit["instance"], &hit["index"]), (&json!("shapes"), &json!(0), &json!(1)));
    assert_close!(
        DVec3::from(serde_json::from_value::<[f64; 3]>(hit["position"].clone())?),
        dvec3(2.05, 2.95, 0.0)
    );
    assert_eq!(folder.json(&format!("pick shapes.OBJ --at 170,80 --mode face {PLAN}"))?, Value::Null);
    assert_eq!(
        folder.json(&format!("pick shapes.OBJ --at 170,101 --mode edge {PLAN}"))?["points"],
        json!([4, 5])
    );
    assert_eq!(
        folder.run(&format!("pick shapes.OBJ --at 151,99 --mode point {PLAN}"))?,
        "shapes, instance 0: point 5 at 5, 0, 0\n"
    );
    let boxed = folder.json(&format!("pick shapes.OBJ --box 199,199,80,120 --mode point {PLAN}"))?;
    assert_eq!(boxed, json!([{"node": "shapes", "instance": 0, "indices": [1, 8, 9]}]));
    Ok(())
}

#[test]
fn with_no_camera_the_view_frames_everything_and_a_stored_one_is_used() -> Result<()> {
    let folder = Folder::new()?;
    folder.run("render shapes.OBJ -o out.png")?;
    let (width, pixels) = folder.png("out.png")?;
    let drawn = pixels.iter().filter(|&&pixel| pixel != pixels[0]).count();
    assert!((width, pixels.len()) == (1280, 1280 * 720) && drawn > pixels.len() / 8, "{drawn}");

    let node =
        |options| folder.json(&format!("pick cubes.ron --size 200x200 --at 50,100 --mode node {options}"));
    assert_eq!(node("--camera Top")?["node"], "Left");
    assert_eq!(node("--set Top.up=0,-1,0")?["node"], "Right");
    assert_eq!(
        folder.json("pick cubes.ron --size 200x200 --box 0,0,99,199 --through")?[0]["indices"],
        json!([0, 1, 2, 3, 4, 5])
    );
    Ok(())
}

#[test]
fn info_and_export_are_in_world_space_and_a_mirrored_copy_still_faces_out() -> Result<()> {
    let folder = Folder::new()?;
    folder.run("export cubes.ron -o cubes.obj --set Cube.width=4")?;
    folder.run("export cubes.ron -o copy.ron --set Cube.width=4")?;
    for file in ["cubes.obj", "copy.ron"] {
        let info = folder.json(&format!("info {file}"))?;
        let expected = json!({"points": 16, "edges": 24, "faces": 12, "area": 88.0 + 40.0, "volume": 48.0 + 16.0, "closed": true});
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&info[key], value, "{key} of {file}"));
        assert_eq!(info["bounds"], json!({"min": [-7.0, -1.0, -3.0], "max": [7.0, 1.0, 3.0]}));
    }
    assert_mentions!(
        folder.run("info shapes.OBJ")?,
        "area       112\n",
        "closed     no\n",
        " ms  MeshReader"
    );
    Ok(())
}

#[test]
fn nodes_is_the_manual_and_every_property_has_a_page() -> Result<()> {
    let folder = Folder::new()?;
    assert_mentions!(folder.run("nodes")?, "TwistPoints                Twists points around an axis.\n");
    assert_mentions!(folder.run("nodes PolyCube")?, "rows: integer, at least 1, default 1\n", "output_mesh");
    let twist = folder.json("nodes TwistPoints")?;
    assert_eq!(
        (&twist["properties"][2]["choices"], &twist["properties"][3]["unit"]),
        (&json!(["x", "y", "z"]), &json!("radians"))
    );
    for node in folder.json("nodes")?.as_array().unwrap() {
        let mut pages = node["properties"].as_array().unwrap().iter().chain([node]);
        assert!(pages.all(|page| page["doc"].as_str().unwrap().ends_with('.')), "{node}");
    }
    Ok(())
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_old_output() -> Result<()> {
    let folder = Folder::new()?;
    fs::write(folder.0.path().join("bad.obj"), "v 0 0 0\n\nf 1 2 3")?;
    ["old.png", "old.obj"].iter().try_for_each(|name| fs::write(folder.0.path().join(name), "old"))?;

    assert_mentions!(
        folder.failure("render bad.obj -o old.png", 1)?,
        "bad.obj: line 3: vertex 3 does not exist"
    );
    assert_mentions!(folder.failure("export gone.obj -o old.obj", 1)?, "cannot read", "gone.obj");
    assert_mentions!(
        folder.failure("export cubes.ron -o old.obj --set Cube.rows=2000000000", 1)?,
        "cubes.ron: node `Cube`",
        "the limit is"
    );
    assert_mentions!(folder.failure("info cubes.ron --set Cub.rows=2", 1)?, "did you mean `Cube`?");
    assert_mentions!(
        folder.failure("render cubes.ron -o old.png --painter PolyCube", 1)?,
        "--painter",
        "gives mesh"
    );
    assert_mentions!(
        folder.failure("render cubes.ron -o old.png --eye 0,0,0", 1)?,
        "the eye and the target must be different"
    );
    assert_mentions!(
        folder.failure("render cubes.ron -o old.png --size 999999x9", 1)?,
        "over the limit of 65,536"
    );
    assert_mentions!(folder.failure("export cubes.ron -o out.xyz", 1)?, "out.xyz", ".obj");
    assert_mentions!(folder.failure("cubes.ron", 1)?, "cannot open a window", "k3d render");
    for usage in [
        "render cubes.ron",
        "pick cubes.ron",
        "pick cubes.ron --at 1280,0",
        "info cubes.ron --set width",
        "render cubes.ron -o old.png --size 0x9",
    ] {
        folder.failure(usage, 2)?;
    }
    assert!(
        ["old.png", "old.obj"]
            .iter()
            .all(|name| fs::read(folder.0.path().join(name)).is_ok_and(|bytes| bytes == b"old"))
    );
    Ok(())
}

#[test]
fn with_no_gl_it_says_what_to_install_and_info_and_export_still_work() -> Result<()> {
    // Points libglvnd at a list of drivers that does not exist.
    let (folder, no_driver) = (Folder::new()?, [("__EGL_VENDOR_LIBRARY_FILENAMES", "/none.json")]);
    let (code, _, errors) = folder.run_with("render cubes.ron -o out.png", &no_driver)?;
    assert_eq!(code, 1);
    assert_mentions!(errors, "apt-get install libegl1");
    for line in ["info cubes.ron", "export cubes.ron -o out.obj"] {
        assert_eq!(folder.run_with(line, &no_driver)?.0, 0);
    }
    Ok(())
}
