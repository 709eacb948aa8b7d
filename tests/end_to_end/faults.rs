//! Kills, full disks, damaged documents and absurd values.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use k3d_core::glam::{ivec2, uvec2};
use k3d_core::node::Type;
use k3d_core::prelude::*;
use k3d_core::{Camera, Document, Value, props};

use crate::cli::Folder;
use crate::support::{assert_mentions, covered, document, message, picture, plan, view};

const K3D: &str = env!("CARGO_BIN_EXE_k3d");

#[test]
fn a_kill_at_any_moment_of_a_save_leaves_a_whole_document() -> Result<()> {
    let script = "local doc = k3d.new()
        for i = 1, 2000 do doc:add('PolyCube', {width = i}) end
        while true do doc:save('work.ron') end";
    let (folder, mut random) = (Folder::new()?.with("save.lua", script)?, fastrand::Rng::with_seed(2));
    for _ in 0..20 {
        let before = fs::metadata(folder.path("work.ron")).and_then(|found| found.modified()).ok();
        let mut saver = Command::new(K3D).args(["run", "save.lua"]).current_dir(folder.path("")).spawn()?;
        while fs::metadata(folder.path("work.ron")).and_then(|found| found.modified()).ok() == before
            && saver.try_wait()?.is_none()
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
        saver.kill().and_then(|()| saver.wait())?;
        assert_eq!(k3d_app::open(&[folder.path("work.ron")])?.node_ids().len(), 2000);
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_read_only_file_leaves_the_old_one_even_if_that_was_the_input() -> Result<()> {
    let folder = Folder::new()?;
    let finer = "--set Cube.rows=30 --set Cube.columns=30";
    for name in ["a.obj", "a.ply", "a.stl", "a.glb", "a.ron"] {
        folder.run(&format!("export cubes.ron -o {name} {finer}"))?;
        let (old, count) = (fs::read(folder.path(name))?, fs::read_dir(folder.path(""))?.count());
        // Past this size, a write fails as it does on a full disk.
        let line = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" export {name} -o {name}");
        let done = Command::new("sh")
            .args(["-c", &line, K3D])
            .current_dir(folder.path(""))
            .stdin(Stdio::null())
            .output()?;
        assert_mentions!(String::from_utf8(done.stderr)?, &format!("cannot write {name}"), "too large");
        assert_eq!((fs::read(folder.path(name))?, fs::read_dir(folder.path(""))?.count()), (old, count));

        let area = |folder: &Folder| folder.json(&format!("info {name}")).map(|info| info["area"].clone());
        let before = area(&folder)?;
        folder.run(&format!("export {name} -o {name}"))?;
        assert_eq!(area(&folder)?.as_f64().map(f64::round), before.as_f64().map(f64::round));
    }
    let mut permissions = fs::metadata(folder.path("a.ron"))?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("a.ron"), permissions)?;
    assert_mentions!(folder.failure("export cubes.ron -o a.ron", 1)?, "read-only");
    Ok(())
}

const DAMAGED: &str = r#"(version: 1, up: "y", nodes: [
    (name: "Cube", type: "PolyCube", properties: {"widht": 2, "rows": "many"}),
    (name: "Torn", type: "PolyCube", properties: {"width": 2.5.1}),
    (name: "A", type: "TwistPoints", properties: {"input_mesh": (node: "B"), "angle": 1.5}),
    (name: "B", type: "TwistPoints", properties: {"input_mesh": (node: "A")}),
    (name: "Shown", type: "MeshInstance", properties: {"input_mesh": (node: "Torn"), "position": [1, 2, 3]}),
    (name: "Cube", type: "Unheard", properties: {"name: (name:": 7}),
    (name: "Cut", type: "Pol"#;

#[test]
fn what_can_be_read_of_a_damaged_document_is_salvaged_and_each_loss_has_its_line() -> Result<()> {
    let folder = Folder::new()?.with("bad.ron", DAMAGED)?;
    assert_mentions!(folder.failure("info bad.ron", 1)?, "bad.ron: line 3");
    assert_mentions!(folder.failure("salvage bad.ron -o bad.ron", 1)?, "replaces nothing");
    let (code, output, warnings) = folder.run_with("salvage bad.ron -o good.ron", &[])?;
    assert_eq!((code, &*output), (0, "nodes saved: 5\n"));
    assert_mentions!(
        warnings,
        "line 2: node `Cube`: PolyCube has no property `widht`",
        "line 2: node `Cube`: rows: expected a whole number",
        "line 3: a node cannot be read",
        "line 5: left out: node `B`: input_mesh: connections may not form a cycle",
        "line 6: left out: node `Shown`: input_mesh: there is no node `Torn`",
        "line 7: node `Cube2` is kept",
        "line 8: a node cannot be read"
    );
    assert_mentions!(
        fs::read_to_string(folder.path("good.ron"))?,
        r#"up: "y""#,
        "1.5",
        "[1, 2, 3]",
        "widht",
        "many",
        "Unheard"
    );
    Ok(())
}

#[test]
fn a_document_that_is_cut_anywhere_is_refused_with_a_line_and_keeps_its_whole_nodes() -> Result<()> {
    let (folder, text) = (Folder::new()?, include_str!("../../examples/twist.ron"));
    for end in 1..text.trim_end().len() {
        fs::write(folder.path("cut.ron"), &text[..end])?;
        assert_mentions!(message(Document::open(k3d_app::registry(), &folder.path("cut.ron"))), "line ");
        let salvaged = Document::salvage(k3d_app::registry(), &folder.path("cut.ron"));
        assert_eq!(
            salvaged.map_or(0, |doc| doc.node_ids().len()),
            text[..end].matches("\n        )").count(),
            "{end}"
        );
    }
    Ok(())
}

#[test]
fn absurd_values_in_any_property_of_any_node_give_a_result_or_an_error() -> Result<()> {
    let numbers = [
        0.0,
        -1.0,
        1e-300,
        1e30,
        1e300,
        -1e300,
        f64::MAX,
        4294967295.0,
        2147483647.0,
        f64::NAN,
        f64::INFINITY,
    ];
    let (mut doc, mut view) = (crate::format_1::sample()?, view(Camera::default())?);
    view.settings.size = uvec2(48, 48);
    doc.nodes_giving(Type::Instance).into_iter().try_for_each(|id| doc.set(id, "visible", false))?;
    let shown = doc.add("MeshInstance", props! { input_mesh: doc.find("Everything")? })?;
    let (mut faults, mut tried) = (Vec::new(), 0);
    for id in doc.node_ids() {
        let known = doc.registry().node_type(doc[id].type_name())?.clone();
        let is_painter = known.output_type() == Type::Painter;
        if is_painter {
            doc.set(shown, "painter", id)?;
        }
        for (info, number) in
            known.properties.iter().flat_map(|info| numbers.map(|number| (info, Value::Real(number))))
        {
            let triple = || Value::list([number.clone(), number.clone(), Value::Real(1.0)]);
            let value = match info.r#type {
                Type::Real | Type::Integer => number.clone(),
                Type::Vector | Type::Color => triple(),
                Type::Matrix => Value::list((0..16).map(|place| {
                    if place < 12 { number.clone() } else { Value::from(f64::from(place == 15)) }
                })),
                Type::List(Type::Real | Type::Integer) => Value::list([number.clone(), number.clone()]),
                Type::List(Type::Vector) => Value::list([triple(), Value::from(DVec3::Y)]),
                _ => continue,
            };
            let (revision, case) = (doc.revision(), format!("{}.{} = {number}", known.name, info.name));
            tried += 1;
            if doc.set(id, &info.name, value).is_err() || doc.revision() == revision {
                continue;
            }
            if std::env::var_os("TRACE").is_some() {
                eprintln!("{case}");
            }
            // Most nodes work on the box, so they all meet its absurd forms too.
            let affected = if doc[id].name() == "Box" { doc.node_ids() } else { vec![id] };
            let mut said = String::from_iter(
                affected
                    .into_iter()
                    .filter_map(|id| doc.output(id, None).err())
                    .map(|error| format!("{error:#}\n")),
            );
            if is_painter {
                view.render(doc.scene()?)?;
                said.extend(view.errors().iter().map(|error| error.cause.clone()));
            }
            let is_fault = |line: &&str| {
                line.contains("panicked") || (line.contains("invalid mesh") && !line.contains("not finite"))
            };
            faults.extend(said.lines().filter(is_fault).map(|line| format!("{case}: {line}")));
            doc.undo();
        }
    }
    println!("{tried} values tried");
    assert!(faults.is_empty() && tried > 4000, "{}", faults.join("\n"));
    Ok(())
}

#[test]
fn a_picture_larger_than_the_driver_takes_is_drawn_and_picked_in_tiles() -> Result<()> {
    // A ribbon of two units, whose long edges cross every tile. A unit is ten pixels.
    let (mut doc, mut view) = (document(), view(plan())?);
    let ribbon = doc.add("PolyGrid", props! { rows: 1, columns: 800, width: 1600, height: 2 })?;
    doc.add("MeshInstance", props! { input_mesh: ribbon, position: [0.05, 3.05, 0.0] })?;
    let mut row_and_area = |width: u32| {
        view.settings.size = uvec2(width, 200);
        let image = picture(&mut view, &mut doc)?;
        let middle = image.pixels[(70 * width + width / 2 - 8050) as usize..][..16_100].to_vec();
        let face = view
            .pick(doc.scene()?, ivec2(width as i32 / 2 + 7990, 70), Component::Face)?
            .and_then(|hit| hit.index);
        Ok::<_, k3d_core::Error>((middle, covered(&image), face))
    };
    let (whole, tiled) = (row_and_area(16_200)?, row_and_area(20_000)?);
    assert!(whole.0.iter().zip(&tiled.0).all(|(one, other)| one[2].abs_diff(other[2]) <= 2));
    assert!(
        (16_000 * 20..=16_001 * 21).contains(&tiled.1) && tiled.2.is_some() && tiled.2 == whole.2,
        "{:?}",
        (tiled.1, tiled.2)
    );
    Ok(())
}
