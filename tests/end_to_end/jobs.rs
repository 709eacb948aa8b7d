//! Whole jobs on the examples, with the real binary.

use std::f64::consts::PI;
use std::fs;
use std::path::Path;

use k3d_core::prelude::*;

use crate::cli::Folder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn folder(examples: &[&str]) -> Result<Folder> {
    examples.iter().try_fold(Folder::new()?, |folder, name| {
        folder.with(name, &fs::read_to_string(format!("{ROOT}/examples/jobs/{name}"))?)
    })
}

#[test]
fn a_damaged_bracket_is_mended_drilled_and_still_watertight_as_stl() -> Result<()> {
    let folder = folder(&["bracket.ron", "bracket.stl"])?;
    assert_eq!(folder.json("info bracket.stl")?["closed"], false);
    for (encoding, diameter) in [("binary", 5.2), ("ascii", 5.2), ("binary", 8.0)] {
        folder.run(&format!(
            "export bracket.ron -o out.stl --encoding {encoding} --set Drill.radius={}",
            diameter / 2.0
        ))?;
        let info = folder.json("info out.stl")?;
        let count = |name: &str| info[name].as_i64().context("a count");
        assert_eq!(
            (&info["closed"], count("points")? + count("faces")? - count("edges")?),
            (&true.into(), 0)
        );
        // An L of 40 by 30, 4 thick and 20 wide, less a prism of 64 sides.
        let hole = 32.0 * (PI / 32.0).sin() * (diameter / 2.0f64).powi(2) * 4.0;
        assert_close!(info["volume"].as_f64().context("a volume")?, (40.0 + 26.0) * 4.0 * 20.0 - hole, 0.2);
    }
    Ok(())
}

#[test]
fn a_railing_is_exported_in_twenty_variants() -> Result<()> {
    let folder = folder(&["railing.ron"])?;
    let rails = folder.json("info railing.ron --set Places.count=0")?;
    for (posts, segments) in (4..9).flat_map(|posts| (1..5).map(move |segments| (posts, segments))) {
        folder.run(&format!(
            "export railing.ron -o out.glb --set Places.count={posts} --set Bevel.segments={segments}"
        ))?;
        let info = folder.json("info out.glb")?;
        // A bevelled box is a sphere's worth of triangles on its points.
        let half = segments / 2;
        let points =
            8 * if segments % 2 == 0 { 3 * half * (half + 1) + 1 } else { 3 * (half + 1) * (half + 1) };
        let triangles = rails["triangles"].as_i64().context("a count")? + 2 * posts * (2 * points - 4);
        assert_eq!(info["triangles"], triangles);
        let [low, high] = ["min", "max"].map(|end| info["bounds"][end][0].as_f64().unwrap_or(f64::NAN));
        assert_close!(low, -high, 1e-5);
    }
    Ok(())
}

#[test]
fn the_node_reference_is_generated_from_the_declarations() -> Result<()> {
    let (path, reference) = (Path::new(ROOT).join("docs/nodes.md"), Folder::new()?.run("nodes --markdown")?);
    if std::env::var_os("K3D_WRITE_GENERATED").is_some() {
        fs::write(&path, &reference)?;
    }
    assert!(
        fs::read_to_string(&path)? == reference,
        "{} is out of date; run `make generated`",
        path.display()
    );
    Ok(())
}
