use std::f64::consts::{PI, SQRT_2, TAU};

use super::*;

/// The area of a regular polygon of unit radius.
fn polygon_area(sides: u32) -> f64 {
    0.5 * f64::from(sides) * (TAU / f64::from(sides)).sin()
}

#[test]
fn a_cylinder_is_a_prism_however_it_is_capped() -> Result<()> {
    for (top, bottom) in [(0, 0), (1, 3), (2, 1)] {
        let mesh = node!(PolyCylinder, u_segments: 7, v_segments: 2, radius: 2, z_min: 1, z_max: 4, top_segments: top, bottom_segments: bottom)?;
        assert_close!(volume(&mesh), polygon_area(7) * 4.0 * 3.0);
        assert_eq!(euler(&mesh), 2);
    }
    let mesh = node!(PolyCylinder, u_segments: 4, v_segments: 1, top_segments: 2, bottom: false)?;
    assert_eq!(
        [mesh.points()[1], mesh.points()[8], mesh.points()[9]],
        [dvec3(0.0, -5.0, 5.0), 5.0 * DVec3::Z, dvec3(2.5, 0.0, 5.0)]
    );
    assert_eq!((&mesh.faces()[4], &mesh.faces()[8]), (&[1, 0, 9, 10][..], &[10, 9, 8][..]));
    assert_eq!(node!(PolyCylinder, u_segments: 4, v_segments: 1)?.faces()[4], [0, 3, 2, 1]);
    Ok(())
}

#[test]
fn a_cone_is_a_pyramid_and_a_disk_faces_up() -> Result<()> {
    assert_close!(volume(&node!(PolyCone, u_segments: 5, radius: 2, height: 3)?), polygon_area(5) * 4.0);
    assert_close!(node!(PolyCone, v_segments: 2, v_power: 2)?.points()[1], dvec3(2.5, 0.0, 7.5));
    let disk = node!(PolyDisk, height: 2)?;
    assert_eq!((counts(&disk), disk.points()[0]), ([33, 32], 2.0 * DVec3::Z));
    assert_close!(
        disk.faces().iter().map(|face| face.area_vector(disk.points())).sum::<DVec3>(),
        25.0 * polygon_area(16) * DVec3::Z
    );
    Ok(())
}

#[test]
fn an_icosahedron_and_a_cushion_have_their_volumes() -> Result<()> {
    let side = 1.0 / (TAU / 5.0).sin();
    assert_close!(
        volume(&node!(PolyIcosahedron, radius: 1)?),
        5.0 / 12.0 * (3.0 + 5f64.sqrt()) * side.powi(3)
    );
    // Steiner's formula, for a box of 1 by 2 by 3 and a radius of 1.
    let cushion = node!(PolyCushion, length_segments: 90, radial_segments: 70, diameter: 2, width: 1, height: 2, depth: 3)?;
    assert_close!(volume(&cushion), 6.0 + 22.0 + 6.0 * PI + 4.0 / 3.0 * PI, 3e-3);
    assert_close!(
        volume(
            &node!(PolyCushion, length_segments: 1, radial_segments: 1, diameter: 2, width: 1, height: 1, depth: 1)?
        ),
        1.0 + 6.0 + 6.0 + 4.0 / 3.0
    );
    Ok(())
}

#[test]
fn curves_follow_their_formulas() -> Result<()> {
    let knot = node!(LinearKnot, edge_count: 16, meridian_wraps: 2, longitudinal_wraps: 4, scale: 2)?;
    assert_close!(knot.points()[1], dvec3(SQRT_2, SQRT_2, 1.0));
    assert_eq!(knot.primitives(Kind::Curve)[0].len(), 17);
    let figure = node!(LinearLissajousCurve, edge_count: 4, m_frequency: 1, closed: false)?;
    assert_close!(figure.points()[1], dvec3(5.25, 0.0, 0.0));
    assert_eq!(figure.primitives(Kind::Curve)[0], [0, 1, 2, 3]);

    let circle = node!(node!(NurbsCircle, radius: 2, u_segments: 3)? => Polygonize)?;
    circle.points().iter().for_each(|point| assert_close!(point.length(), 2.0));
    assert_fails(node!(NurbsCircle, u_segments: 2), "less than half a turn");
    let square = node!(NurbsPolygon, radius: 1)?;
    assert_eq!(square.primitives(Kind::Curve)[0], [0, 1, 2, 3, 0]);
    assert_close!(square.points()[1], DVec3::NEG_X);
    assert_eq!(node!(NurbsCurve, point_spacing: 2)?.points()[3], 6.0 * DVec3::X);
    assert_fails(node!(NurbsCurve, order: 5), "needs 5 points");
    Ok(())
}

#[test]
fn quadrics_and_nurbs_surfaces_have_their_areas_and_face_outwards() -> Result<()> {
    let slant = 125f64.sqrt();
    let shapes = [
        ("Sphere", 100.0 * PI),
        ("Cylinder", 100.0 * PI),
        ("Cone", 5.0 * PI * slant),
        ("Disk", 25.0 * PI),
        ("Torus", 40.0 * PI * PI),
        ("Paraboloid", PI * 5.0 / 600.0 * (425f64.powf(1.5) - 125.0)),
        ("Hyperboloid", 50.0 * PI * (3f64.sqrt() + SQRT_2.asinh() / SQRT_2)),
    ];
    for ((shape, area), family, part) in shapes.iter().flat_map(|shape| {
        [(shape, "Quadric", 1.0), (shape, "Nurbs", 1.0), (shape, "Quadric", 0.25), (shape, "Nurbs", 0.25)]
    }) {
        let exact = quiet(run(&format!("{family}{shape}"), k3d_core::props! { sweep_angle: part * TAU }))?;
        let mesh = node!(exact => Polygonize, tolerance: 2e-5)?;
        assert_close!(info(&mesh).area / area, part, 1e-3);
        let moment: f64 = mesh
            .faces()
            .iter()
            .map(|face| (face.centre(mesh.points()) + 0.01 * DVec3::Z).dot(face.area_vector(mesh.points())))
            .sum();
        assert!(moment > 0.0, "{family}{shape} faces inwards");
        assert!(
            part == 1.0 || *shape == "Hyperboloid" || info(&mesh).bounds.min.truncate().min_element() > -1e-9
        );
        assert_eq!(info(&mesh).closed, part == 1.0 && ["Sphere", "Torus"].contains(shape), "{family}{shape}");
    }
    let sheet = node!(NurbsGrid, u_order: 3, u_segments: 2)?;
    assert_eq!(
        (sheet.points().len(), sheet.points()[0], sheet.points()[4]),
        (20, dvec3(-5.0, 5.0, 0.0), dvec3(5.0, 5.0, 0.0))
    );
    Ok(())
}

#[test]
fn letters_have_their_holes_and_are_solid() -> Result<()> {
    // A shell counts 2, less 2 for each hole through it.
    for (text, expected) in [("l", 2), ("o", 0), ("B", -2), ("i8\n\té", 4 - 2 + 2)] {
        let (flat, solid) = (node!(Text, text: text)?, node!(Text, text: text, depth: 0.5)?);
        assert_eq!(euler(&solid), expected, "{text}");
        assert_close!(volume(&solid), 0.5 * info(&flat).area, 1e-7);
        assert_close!(info(&solid).bounds.max.z, 0.5);
    }
    let all = String::from_iter((' '..='~').chain('À'..='ÿ'));
    assert!(volume(&node!(node!(Text, text: &*all, depth: 1)? => TriangulateFaces)?) > 0.0);
    assert_close!(info(&node!(Text, text: "HH", align: "center")?).bounds.centre().x, 0.0, 0.01);
    assert_fails(node!(Text, text: "漢"), "the font has no '漢'");
    Ok(())
}
