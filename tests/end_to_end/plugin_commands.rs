//! Plugins in the real binary.

use std::fs;
use std::process::Command;

use k3d_core::prelude::*;
use serde_json::json;

use crate::cli::{Folder, PLAN};
use crate::support::*;

const HATCHED: &str = r#"(version: 1, nodes: [
    (name: "Cube", type: "PolyCube"),
    (name: "Pen", type: "HatchPainter", properties: (spacing: 4.0, ink: [0.0, 0.0, 0.5])),
    (name: "Shown", type: "MeshInstance", properties: (input_mesh: (node: "Cube"), painter: (node: "Pen"))),
])"#;

fn folder() -> Result<Folder> {
    let folder = Folder::new()?.with("hatched.ron", HATCHED)?;
    fs::copy(dylib("k3d_hatch_painter"), folder.path("hatch.so"))?;
    compile_c(WHISKERS, &folder.path("whiskers.so")).map(|()| folder)
}

#[test]
fn rust_and_c_painters_draw_pick_and_show_in_the_manual_and_in_lua() -> Result<()> {
    let folder = folder()?;
    for (file, painter) in [("hatch.so", "HatchPainter"), ("whiskers.so", "WhiskerPainter")] {
        let options = format!("--plugin {file} --painter {painter} {PLAN}");
        folder.run(&format!("render shapes.OBJ -o out.png {options} --background 0,1,0 --samples 1"))?;
        let drawn = folder.png("out.png")?.1.iter().filter(|&&pixel| pixel != [0, 255, 0]).count();
        assert!((6400 + 4800..6400 + 4800 + 800).contains(&drawn), "{painter} covers {drawn}");
        assert_eq!(folder.json(&format!("pick shapes.OBJ --at 120,70 --mode face {options}"))?["index"], 1);
    }
    assert_mentions!(
        folder.run("nodes HatchPainter --plugin hatch.so")?,
        "pen and ink",
        "spacing: real, in pixels, at least 2"
    );

    let folder = folder.with("use.lua", "print(k3d.open('hatched.ron'):node('Pen').spacing)")?;
    assert_eq!(folder.run("run --plugin hatch.so use.lua")?, "4.0\n");
    Ok(())
}

#[test]
fn a_bad_file_fails_if_it_is_named_and_warns_if_it_is_found() -> Result<()> {
    let folder = folder()?;
    fs::create_dir(folder.path("found"))?;
    let whole = fs::read(folder.path("whiskers.so"))?;
    fs::write(folder.path("found/text.so"), "no library")?;
    fs::write(folder.path("found/cut.so"), &whole[..whole.len() / 3])?;
    fs::write(folder.path("found/twin.so"), whole)?;
    for (name, source) in [
        ("other", "int answer(void) { return 42; }".into()),
        ("newer", WHISKERS.replace("return K3D_ABI_VERSION", "return 99")),
        ("taken", WHISKERS.replace("WhiskerPainter", "FacePainter")),
        ("spaced", WHISKERS.replace("WhiskerPainter", "Whisker Painter")),
    ] {
        compile_c(&source, &folder.path(&format!("found/{name}.so")))?;
    }
    let found = [("K3D_PLUGIN_PATH", "found")];
    let (code, _, warnings) = folder.run_with("info cubes.ron --plugin whiskers.so", &found)?;
    let (_, listed, _) = folder.run_with("plugins --plugin whiskers.so", &found)?;
    assert_eq!(code, 0);
    for (name, cause) in [
        ("text", "it is not a whole library"),
        ("cut", "it is not a whole library"),
        ("other", "it is not a k3d plugin"),
        ("newer", "it is built for version 99 of the plugin interface"),
        ("taken", "its node type `FacePainter` has the name of a built-in one"),
        ("twin", "its node type `WhiskerPainter` is in whiskers.so already"),
        ("spaced", "node type `Whisker Painter`"),
    ] {
        let complaint = format!("plugin found/{name}.so: {cause}");
        let named = format!("info cubes.ron --plugin whiskers.so --plugin found/{name}.so");
        assert_mentions!(folder.failure(&named, 1)?, &format!("error: {complaint}"));
        assert_mentions!(&warnings, &format!("warning: {complaint}"));
        assert_mentions!(&listed, &format!("found/{name}.so\n    failed: {cause}"));
    }
    assert_mentions!(folder.failure("info cubes.ron --plugin absent.so", 1)?, "absent.so", "No such file");
    Ok(())
}

#[test]
fn plugins_come_from_the_users_folder_once_and_never_from_the_working_one() -> Result<()> {
    let folder = folder()?;
    assert_eq!(folder.run_with("plugins --json", &[("K3D_PLUGIN_PATH", ":")])?.1, "[]\n");
    fs::create_dir_all(folder.path("data/k3d/plugins"))?;
    fs::rename(folder.path("whiskers.so"), folder.path("data/k3d/plugins/whiskers.so"))?;
    assert_eq!(folder.json("plugins")?[0]["types"], json!(["WhiskerPainter"]));
    let once = json!([{"path": "data/k3d/plugins/whiskers.so", "types": ["WhiskerPainter"], "error": null}]);
    assert_eq!(folder.json("plugins --plugin data/k3d/plugins/whiskers.so")?, once);
    Ok(())
}

#[test]
fn without_its_plugin_a_document_has_the_default_look_and_saves_back_unchanged() -> Result<()> {
    let plain = HATCHED.replace(r#", painter: (node: "Pen")"#, "");
    let folder = folder()?.with("plain.ron", &plain)?;
    folder.run("export hatched.ron -o saved.ron --plugin hatch.so")?;
    folder.run("render plain.ron -o plain.png --size 99x99 --plugin hatch.so")?;
    for line in ["export saved.ron -o again.ron", "render saved.ron -o missing.png --size 99x99"] {
        let (code, _, warnings) = folder.run_with(line, &[])?;
        assert_eq!(code, 0);
        assert_mentions!(warnings, "warning: saved.ron: line 11: node `Pen`", "`HatchPainter`");
    }
    assert_eq!(fs::read_to_string(folder.path("again.ron"))?, fs::read_to_string(folder.path("saved.ron"))?);
    assert_eq!(folder.png("missing.png")?, folder.png("plain.png")?);
    Ok(())
}

/// The starter's own source is built and tested as a member of the workspace.
#[test]
fn new_plugin_writes_a_crate_that_cargo_accepts_and_overwrites_nothing() -> Result<()> {
    let folder = Folder::new()?;
    assert_mentions!(folder.run("new-plugin pin-heads")?, "libpin_heads.so", "PinHeadsPainter");
    let source = fs::read_to_string(folder.path("pin-heads/src/lib.rs"))?;
    assert_mentions!(source, "struct PinHeadsPainter", "export!(PinHeadsPainter)");
    let mut cargo = Command::new(env!("CARGO"));
    let described =
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(folder.path("pin-heads"));
    let package = &serde_json::from_slice::<serde_json::Value>(&described.output()?.stdout)?["packages"][0];
    assert_eq!(package["targets"][0]["crate_types"], json!(["cdylib"]));
    let sdk = package["dependencies"][1]["path"].as_str().context("a path")?;
    assert_mentions!(fs::read_to_string(format!("{sdk}/Cargo.toml"))?, "k3d-sdk");

    assert_mentions!(folder.failure("new-plugin pin-heads", 1)?, "exists");
    assert_mentions!(folder.failure("new-plugin face", 1)?, "`FacePainter` already");
    assert_mentions!(folder.failure("new-plugin 3\"d", 2)?, "NAME must be");
    Ok(())
}
