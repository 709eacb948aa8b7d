//! K-3D's XML meshes.

use std::f64::consts::{PI, TAU};

use k3d_core::geometry::Tolerance;
use k3d_core::prelude::*;

use crate::{Folder, assert_fails, assert_says, at_corners, read};

/// From `table: array = numbers, ...; ...`, where an attribute's name has `/` and its type after it.
fn primitive(name: &str, structure: &str, attributes: &str) -> String {
    let array = |array: &str| {
        let (name, numbers) = array.split_once('=').unwrap();
        let (name, r#type) = name.trim().split_once('/').unwrap_or((name.trim(), "double_t"));
        format!(
            "<array name='{name}' type='k3d::{type}'>{numbers}<metadata><pair name='a'>7</pair></metadata></array>\n"
        )
    };
    let table = |(name, arrays): (&str, &str)| {
        format!("<table type='{}'>{}</table>", name.trim(), arrays.split(',').map(array).collect::<String>())
    };
    let [structure, attributes] = [structure, attributes]
        .map(|all| all.split(';').filter_map(|one| one.split_once(':')).map(table).collect::<String>());
    format!(
        "<primitive type='{name}'><structure>{structure}</structure><attributes>{attributes}</attributes></primitive>"
    )
}

fn file(points: &str, primitives: &[String]) -> String {
    format!(
        "<?xml version='1.0'?>\n<k3dml><mesh_arrays><points>{points}</points><primitives>\n{}</primitives></mesh_arrays></k3dml>",
        primitives.concat()
    )
}

const FRAME: &str = "0 0 0  4 0 0  4 4 0  0 4 0  1 1 0  1 3 0  3 3 0  3 1 0  2 0 0";

fn frame(next: &str) -> String {
    let structure = format!("face: face_first_loops = 0, face_loop_counts = 2, face_selections = 1; loop: loop_first_edges = 0 4;
        edge: clockwise_edges = {next}, edge_selections = 0 0 0 0 1 0 0 0 0; vertex: vertex_points = 0 1 2 3 4 5 6 7 8, vertex_selections = 0 0 0 0 0 0 0 0 0");
    primitive(
        "polyhedron",
        &structure,
        "face: Cs/color = 1 0 0; edge: index/uint_t = 0 1 2 3 4 5 6 7 8, odd/matrix4 = 1",
    )
}

#[test]
fn a_face_with_a_hole_is_cut_on_its_own_points_and_its_offcuts_go_last() -> Result<()> {
    let triangle = primitive(
        "polyhedron",
        "face: face_first_loops = 0, face_loop_counts = 1; loop: loop_first_edges = 0; edge: clockwise_edges = 1 2 0; vertex: vertex_points = 4 7 5",
        "",
    );
    let folder = Folder::new().with("m.k3d", file(FRAME, &[frame("8 2 3 0 5 6 7 4 1"), triangle]));
    let mesh = folder.read("m.k3d")?;
    let info = mesh.info(&Cache::default());
    assert_eq!(
        (info.area, info.selected.faces, info.selected.edges, &mesh.faces()[1]),
        (14.0, info.faces - 1, 1, &[4, 7, 5][..])
    );
    assert!(
        mesh.faces().iter().all(|face| face.normal(mesh.points()) == DVec3::Z)
            && mesh.faces().corners().contains(&8)
    );
    assert_eq!(at_corners(&mesh, Kind::Face, "index")[0], Some(i64::from(mesh.faces().corners()[0])));
    assert_eq!(at_corners(&mesh, Kind::Face, names::COLOR)[0], Some(Color::rgb(1.0, 0.0, 0.0)));
    assert_says(&folder.warnings(), "`odd`");
    Ok(())
}

#[test]
fn every_surface_has_the_area_of_its_formula() -> Result<()> {
    let square = "0 0 0  2 0 0  0 3 0  2 3 0";
    let grid: String = (0..16).map(|place| format!("{} {} 0 ", place % 4, place / 4)).collect();
    let quadric = |arrays: &str| {
        format!("surface: matrices = 1 0 0 9 0 1 0 0 0 0 1 0 0 0 0 1, sweep_angles = {TAU}, {arrays}")
    };
    let nurbs = "patch: patch_first_points = 0, patch_u_point_counts = 2, patch_u_orders = 2, patch_u_first_knots = 0, patch_v_point_counts = 2,
        patch_v_orders = 2, patch_v_first_knots = 0, patch_first_trim_loops = 0, patch_trim_loop_counts = 1;
        vertex: patch_points = 0 1 2 3, patch_point_weights = 1 1 1 1; u_knot: patch_u_knots = 0 0 2 2; v_knot: patch_v_knots = 0 0 3 3;
        trim_loop: trim_loop_first_curves = 0, trim_loop_curve_counts = 1; trim_knot: curve_knots = 0 0 1 2 3 3;
        trim_uniform: curve_first_points = 0, curve_point_counts = 4, curve_orders = 2, curve_first_knots = 0;
        trim_vertex: curve_points = 0 1 2 0, curve_point_weights = 1 1 1 1; trim_point: points = 0.5 0.5 1.5 0.5 0.5 2.5";
    for (name, points, structure, area) in [
        ("bilinear_patch", square, "vertex: patch_points = 0 1 2 3".into(), 6.0),
        ("bicubic_patch", &grid, "vertex: patch_points = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15".into(), 9.0),
        ("bezier_triangle_patch", square, "patch: patch_first_points = 0, patch_orders = 2; vertex: patch_points = 0 1 2, patch_point_weights = 1 2 1".into(), 3.0),
        ("nurbs_patch", square, nurbs.into(), 1.0),
        ("sphere", "", quadric("radii = 2, z_min = -1, z_max = 0.5"), 12.0 * PI),
        ("cylinder", "", quadric("radii = 2, z_min = -1, z_max = 2"), 12.0 * PI),
        ("cone", "", quadric("radii = 3, heights = 4"), 15.0 * PI),
        ("disk", "", quadric("radii = 3, heights = 4"), 9.0 * PI),
        ("torus", "", quadric(&format!("major_radii = 5, minor_radii = 2, phi_min = 0, phi_max = {TAU}")), 40.0 * PI * PI),
        ("paraboloid", "", quadric("radii = 1, z_min = 0, z_max = 1"), PI / 6.0 * (125f64.sqrt() - 1.0)),
        ("hyperboloid", "", quadric("start_points = 1 -1 -1, end_points = 1 1 1"), TAU * (3f64.sqrt() + 2f64.sqrt().asinh() / 2f64.sqrt())),
    ] {
        let mesh = read("m.k3d", file(points, &[primitive(name, &structure, "")]))?.tessellated(Tolerance::Relative(2e-5))?;
        assert_close!(mesh.info(&Cache::default()).area / area, 1.0, 2e-4);
    }
    Ok(())
}

#[test]
fn curves_and_particles_keep_their_forms_and_values() -> Result<()> {
    let runs = "curve: curve_first_points = 0, curve_point_counts = 3";
    let mesh = read(
        "m.k3d",
        file(
            "1 0 0  1 1 0  0 1 0",
            &[
                primitive(
                    "linear_curve",
                    &format!("{runs}; vertex: curve_points = 0 1 2; constant: periodic = 1"),
                    "constant: width = 0.5",
                ),
                primitive(
                    "cubic_curve",
                    &format!("{runs}; vertex: curve_points = 0 1 2; constant: periodic = 1"),
                    "parameter: heat = 0 3",
                ),
                primitive(
                    "nurbs_curve",
                    &format!(
                        "{runs}, curve_orders = 3, curve_first_knots = 0; knot: curve_knots = 5 5 5 7 7 7;
            vertex: curve_points = 0 1 2, curve_point_weights = 1 {} 1",
                        0.5f64.sqrt()
                    ),
                    "",
                ),
                primitive("particle", "vertex: points = 2 0", "vertex: Cs/color = 1 1 1 0 0 0"),
            ],
        ),
    )?;
    assert_eq!(mesh.primitives(Kind::Curve).values()[..], [0, 1, 2, 0, 0, 1, 2, 0, 0, 1, 2]);
    assert_eq!(at_corners(&mesh, Kind::Curve, names::DRAW_WIDTH)[3..5], [Some(0.5), None]);
    assert_eq!(at_corners(&mesh, Kind::Curve, "heat")[5], Some(1.0));
    assert_eq!(at_corners(&mesh, Kind::Particle, names::COLOR), [Some(Color::WHITE), Some(Color::BLACK)]);
    let straight = mesh.tessellated(Tolerance::EXPORT)?;
    let arc = &straight.primitives(Kind::Curve)[2];
    assert!(
        arc.len() > 9
            && arc.iter().all(|&point| (straight.points()[point as usize].length() - 1.0).abs() < 1e-12)
    );
    Ok(())
}

#[test]
fn a_fault_names_its_line_and_blobbies_are_refused_by_name() {
    assert_fails(
        read("m.k3d", file(FRAME, &[frame("1 2 3 1 5 6 7 4 1")])),
        "line 3: polyhedron: the loop from edge 0 does not come back",
    );
    assert_fails(
        read("m.k3d", file("0 0 0", &[frame("8 2 3 0 5 6 7 4 1")])),
        "`vertex_points` holds 1, which is not a whole number below 1",
    );
    assert_fails(read("m.k3d", file("0 0 0,5", &[])), "\"0,5\" is not a number");
    assert_fails(
        read("m.k3d", file("", &[primitive("blobby", "", "")])),
        "only primitives that k3d does not have: `blobby`",
    );
    assert_fails(read("m.k3d", &file(FRAME, &[])[..70]), "line 2: it is truncated");
    assert_fails(read("m.k3d", "<a>".repeat(100_000)), "nest more than 64 deep");
    assert_fails(read("m.k3d", "<k3dml><document/></k3dml>"), "not its documents");
}
