//! `k3d render --frames`, and the gears that turn in them.

use std::collections::BTreeSet;
use std::path::Path;

use k3d_core::prelude::*;

use crate::cli::Folder;
use crate::support::*;

const GEARS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/gears");

#[test]
fn a_frame_is_the_same_alone_as_in_a_longer_run() -> Result<()> {
    // It crosses a threshold slowly, where a window would hold on to the old level.
    let folder = Folder::new()?.with("a.ron", r#"(version: 1, nodes: [
        (name: "Torus", type: "PolyTorus"), (name: "Faces", type: "FacePainter"), (name: "Box", type: "BoundingBoxPainter"),
        (name: "Lod", type: "LodPainter", properties: (painters: [(node: "Faces"), (node: "Box")], distances: [30.25])),
        (name: "Move", type: "Expression", properties: (expression: "{0, time, 0}")),
        (name: "Ring", type: "MeshInstance", properties: (input_mesh: (node: "Torus"), painter: (node: "Lod"), position: (node: "Move"))),
        (name: "Camera", type: "Camera", properties: (eye: [0, -30, 0]))])"#)?;
    folder.run("render a.ron -o all###.png --frames 0-5 --fps 10 --size 160x90")?;
    folder.run("render a.ron -o part#.png --frames 3-4 --fps 10 --size 160x90")?;
    folder.run("render a.ron -o still.png --time 0.4 --size 160x90")?;
    let bytes = |name: &str| std::fs::read(folder.path(name)).ok();
    assert_eq!(
        [bytes("part3.png"), bytes("part4.png"), bytes("still.png")],
        [bytes("all003.png"), bytes("all004.png"), bytes("all004.png")]
    );
    assert_ne!(bytes("all000.png"), bytes("all005.png"));

    folder.run("render a.ron -o a.gif --frames 0-5 --size 160x90")?;
    let frames = gif::Decoder::new(std::fs::File::open(folder.path("a.gif"))?)?.into_iter();
    assert_eq!(frames.map(|frame| Ok(frame?.delay)).collect::<Result<Vec<_>>>()?, [3, 4, 3, 3, 4, 3]);
    assert_mentions!(folder.failure("render a.ron -o a.png --frames 0-5", 2)?, "####");
    Ok(())
}

#[test]
fn each_gear_of_the_differential_can_be_picked_as_it_turns() -> Result<()> {
    let mut doc = k3d_app::open(&[Path::new(GEARS).join("differential.ron")])?;
    let (mut view, mut found) = (view(doc.camera_or_framing()?)?, BTreeSet::new());
    for time in [0.0, 1.5, 3.0] {
        doc.set_time(time);
        let image = picture(&mut view, &mut doc)?;
        for (x, y) in (0..200 * 200).step_by(211).map(|place| (place % 200, place / 200)) {
            let hit = view.pick(doc.scene()?, [x as i32, y as i32].into(), Component::Face)?;
            assert_eq!(hit.is_some(), image.pixel(x, y) != BLACK);
            found.extend(hit.map(|hit| doc[hit.node].name().to_owned()));
        }
    }
    assert_eq!(Vec::from_iter(found), ["Crown", "LeftSide", "Pinion", "RightSide", "Spider"]);
    Ok(())
}

#[test]
fn the_scripted_gears_are_the_parented_ones() -> Result<()> {
    let [parented, scripted] = ["planetary.ron", "scripted.ron"].map(|name| {
        let mut doc = k3d_app::open(&[Path::new(GEARS).join(name)])?;
        doc.set_time(0.7);
        picture(&mut view(doc.camera_or_framing()?)?, &mut doc)
    });
    assert!(differing(&parented?, &scripted?, 2) < 10);
    Ok(())
}
