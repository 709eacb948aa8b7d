use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use super::*;

#[test]
fn each_deformer_takes_a_point_where_its_formula_says() -> Result<()> {
    let mesh =
        Mesh::new([dvec3(3.0, 4.0, 0.0), dvec3(1.0, 2.0, 4.0), dvec3(0.0, 0.0, -4.0), dvec3(12.0, 0.0, 0.0)]);
    let cases = [
        (node!(mesh => TranslatePoints, y: 2)?, 0, dvec3(3.0, 6.0, 0.0)),
        (node!(mesh => ScalePoints, x: -2)?, 0, dvec3(-6.0, 4.0, 0.0)),
        (
            node!(mesh => RotatePoints, z: FRAC_PI_2, x: FRAC_PI_2, y: FRAC_PI_2, origin: [3, 0, 0])?,
            0,
            dvec3(3.0, 0.0, 4.0),
        ),
        (node!(mesh => CenterPoints, center_y: false)?, 0, dvec3(-3.0, 4.0, 0.0)),
        (node!(mesh => ShearPoints, shear_factor: 2)?, 0, dvec3(3.0, 4.0, 6.0)),
        (node!(mesh => ShearPoints, shear_factor: 2, direction: "x")?, 0, dvec3(3.0, 4.0, 0.0)),
        (node!(mesh => TaperPoints, taper_factor: 0.5)?, 1, dvec3(0.5, 1.0, 4.0)),
        (node!(mesh => BulgePoints, bulge_factor: 10)?, 0, dvec3(6.0, 8.0, 0.0)),
        (node!(mesh => BulgePoints, bulge_factor: 26, origin: [0, 0, 12])?, 0, dvec3(6.0, 8.0, 0.0)),
        (node!(mesh => BulgePoints, r#type: "linear", displace_y: false)?, 0, dvec3(3.5, 4.0, 0.0)),
        (node!(mesh => SphereizePoints, sphere_factor: 0.5)?, 2, dvec3(0.0, 0.0, -8.0)),
        (node!(mesh => LinearWavePoints, wavelength: 12, amplitude: 2)?, 0, dvec3(3.0, 4.0, 2.0)),
        (node!(mesh => LinearWavePoints, wavelength: 0)?, 0, dvec3(3.0, 4.0, 0.0)),
        (node!(mesh => CylindricalWavePoints, phase: FRAC_PI_2)?, 0, dvec3(6.0, 8.0, 0.0)),
        (node!(mesh => CylindricalWavePoints)?, 2, dvec3(0.0, 0.0, -4.0)),
        (
            node!(mesh => MorphPoints, targets: vec![Mesh::new([DVec3::ZERO]); 2], amounts: [0.5, 1.0])?,
            0,
            dvec3(-1.5, -2.0, 0.0),
        ),
        (
            node!(mesh => MorphPoints, targets: [Mesh::new([DVec3::ZERO])], amounts: [1.0])?,
            1,
            dvec3(1.0, 2.0, 4.0),
        ),
        (node!(mesh => TweakPoints, points: [1], offsets: [DVec3::X])?, 1, dvec3(2.0, 2.0, 4.0)),
        (node!(mesh => BendPoints, angle: FRAC_PI_2, tightness: 0.75)?, 1, dvec3(1.0, -4.0, 2.0)),
        (
            node!(mesh => BendPoints, angle: FRAC_PI_2, tightness: 0.75)?,
            0,
            dvec3(3.0, 6.0 * FRAC_PI_4.cos() - 2.0, 3.0 * SQRT_2 - 2.0),
        ),
    ];
    for (case, (deformed, point, expected)) in cases.into_iter().enumerate() {
        assert!(
            deformed.points()[point].abs_diff_eq(expected, 1e-9),
            "case {case} gives {}",
            deformed.points()[point]
        );
    }
    assert_fails(node!(mesh => TweakPoints, points: [4], offsets: [DVec3::X]), "point 4 does not exist");
    Ok(())
}

#[test]
fn smoothing_counts_a_neighbour_once_for_each_face_between() -> Result<()> {
    // Point 1 is in the middle of a side: two neighbours along it, and one across, which counts twice.
    assert_close!(node!(grid(2)? => SmoothPoints)?.points()[1], dvec3(0.0, 0.5, 0.0));
    assert_close!(node!(cube()? => SmoothPoints, iterations: 2)?.points()[1], DVec3::ONE / 9.0);
    Ok(())
}

#[test]
fn noise_is_seeded_bounded_and_along_the_normals() -> Result<()> {
    let (flat, rough) = (grid(20)?, |seed: u32| node!(grid(20)? => NoisePoints, seed: seed, amplitude: 2));
    let bounds = info(&rough(1)?).bounds;
    assert!(rough(1)? == rough(1)? && rough(1)? != rough(2)?);
    assert!((0.5..=2.0).contains(&bounds.max.z) && (-2.0..-0.5).contains(&bounds.min.z));
    assert!(rough(1)?.points().iter().zip(flat.points()).all(|(new, old)| new.truncate() == old.truncate()));
    Ok(())
}

#[test]
fn stored_normals_follow_a_deformation_or_go() -> Result<()> {
    let lit = node!(grid(2)? => CalculateNormals)?;
    let (turned, poked) = (
        node!(lit => RotatePoints, x: FRAC_PI_2)?,
        node!(lit => TweakPoints, points: [0], offsets: [DVec3::Z])?,
    );
    for name in names::NORMALS {
        let normal =
            |mesh: &Mesh, corner| mesh.attribute(Domain::FACE_CORNER, name)?.get::<DVec3>(corner).copied();
        assert_close!(normal(&turned, 0).context("a normal")?, DVec3::NEG_Y, 1e-6);
        assert_eq!([normal(&poked, 1), normal(&poked, 4)], [None, Some(DVec3::Z)]);
    }
    let (_, warnings): (Mesh, _) = output!(TranslatePoints, input_mesh: node!(QuadricSphere)?, x: 1)?;
    assert!(warnings[0].contains("Polygonize"));
    Ok(())
}
