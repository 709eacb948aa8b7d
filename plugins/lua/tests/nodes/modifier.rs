//! `LuaModifier`.

use k3d_core::prelude::*;
use k3d_core::props;

use crate::{assert_fails, document};

fn modify(selection: Selection, script: &str) -> Result<Mesh> {
    let quad = Mesh::new([DVec3::ZERO, DVec3::X, dvec3(1.0, 1.0, 0.0), DVec3::Y])
        .with_faces(Faces::from_iter([[0, 1, 2, 3]]))
        .with_attribute(Domain::FACE, "kept", Attribute::new([1.0]))
        .with_attribute(Domain::Point, names::NORMAL, Attribute::new([DVec3::Z; 4]));
    let mut doc = document();
    let node = doc.add("LuaModifier", props! { input_mesh: quad, selection: selection, script: script })?;
    doc.mesh(node)
}

#[test]
fn only_selected_points_move_and_stored_normals_do_not_go_stale() -> Result<()> {
    let script = "local points = mesh:points()
        for i, p in ipairs(points) do p[3] = parameter('lift' .. i, 2) * mesh:normal(i - 1)[3] end
        return mesh:with_points(points)";
    let mesh = modify(Selection::Points(vec![1]), script)?;
    assert_eq!(Vec::from_iter(mesh.points().iter().map(|point| point.z)), [0.0, 2.0, 0.0, 0.0]);
    assert!(
        mesh.attribute(Domain::Point, names::NORMAL).is_none()
            && mesh.attribute(Domain::FACE, "kept").is_some()
    );
    Ok(())
}

#[test]
fn a_script_can_replace_faces_and_attributes_or_start_anew() -> Result<()> {
    let script =
        "return mesh:with_faces{{0, 1, 2}, {0, 2, 3}}:with_attribute('face', 'color', {false, {1, 0, 0}})
        :with_attribute('point', 'normal', nil):with_attribute('point', 'odd', {false, true, false, true})";
    let mesh = modify(Selection::Input, script)?;
    assert_eq!(Vec::from_iter(mesh.attributes().map(|(_, name, _)| name)), ["color", "odd"]);
    let colors = mesh.attribute(Domain::FACE, names::COLOR).unwrap();
    assert_eq!([colors.get(0), colors.get(1)], [None, Some(&Color::rgb(1.0, 0.0, 0.0))]);
    assert_eq!(mesh.attribute(Domain::Point, "odd").unwrap().get(0), Some(&false));

    let new = modify(Selection::Input, "return k3d.mesh({{0, 0}, {2, 0}, {0, 2}}, {{0, 1, 2}})")?;
    assert_eq!(new.info(&Cache::default()).area, 2.0);
    Ok(())
}

#[test]
fn a_bad_result_is_named() {
    for (script, expected) in [
        ("mesh:points()", "must return a mesh, and returned nil"),
        ("return mesh:with_points{{0, 0, 0}}", "script:1: face 0: point 1 does not exist (1 points)"),
        ("return mesh:with_points{{0, 0, 0}, {0, 'a'}}", "points[2][2]: expected a number"),
        ("return mesh:with_faces{{0, 1, -1}}", "faces[1]: point -1 does not exist"),
        ("return mesh:with_attribute('face', 'a', {1, 2})", "a: expected a list of 1 values"),
        ("return mesh:with_attribute('edge', 'a', {1})", "expected one of detail, point, face"),
    ] {
        assert_fails(modify(Selection::Input, script), expected);
    }
}
