use super::*;

#[test]
fn normals_are_unit_and_smoothed_within_the_angle() -> Result<()> {
    let normal = |mesh: &Mesh, domain, element| {
        mesh.attribute(domain, "N").and_then(|all| all.get::<DVec3>(element)).copied().context("a normal")
    };
    // Corner 1 is in the +y face, at (1, 1, 1).
    let sharp = node!(cube()? => CalculateNormals, face: true, point: true)?;
    assert_eq!([normal(&sharp, Domain::FACE, 0)?, normal(&sharp, Domain::FACE_CORNER, 1)?], [DVec3::Y; 2]);
    assert_close!(normal(&sharp, Domain::Point, 1)?, DVec3::ONE.normalize());
    let partly = node!(cube()? => CalculateNormals, max_angle: 1.6, selection: faces(&[0, 4]))?;
    assert_close!(normal(&partly, Domain::FACE_CORNER, 1)?, dvec3(0.0, 1.0, 1.0).normalize());
    assert_eq!(normal(&partly, Domain::FACE_CORNER, 4)?, DVec3::X);
    Ok(())
}

#[test]
fn projected_uvs_cover_the_square_once_and_are_not_mirrored() -> Result<()> {
    let tube = node!(PolyCylinder, top: false, bottom: false)?;
    let cases = [
        (cube()?, "box", 6.0),
        (grid(3)?, "planar", 1.0),
        (tube, "cylindrical", 1.0),
        (node!(PolySphere)?, "spherical", 15.0 / 16.0),
    ];
    for (mesh, projection, expected) in cases {
        let mesh = node!(mesh => ProjectUv, projection: projection)?;
        let uvs = mesh.attribute(Domain::FACE_CORNER, names::UV).context("UVs")?;
        let flat =
            Vec::from_iter((0..uvs.len()).filter_map(|corner| Some(uvs.get::<DVec2>(corner)?.extend(0.0))));
        let areas = mesh
            .faces()
            .with_corners(Array::from_iter(0..flat.len() as u32))
            .par_map(|face| face.area_vector(&flat).z);
        assert!(areas.iter().all(|&area| area > 0.0), "{projection}");
        assert_close!(areas.iter().sum::<f64>(), expected);
    }
    Ok(())
}

#[test]
fn curvature_is_that_of_a_sphere_a_cylinder_and_a_torus() -> Result<()> {
    let curvature = |mesh: &Mesh, measure: &str, near: DVec3| {
        let measured = node!(mesh => CalculateCurvature, measure: measure)?;
        let distance = |point: &usize| mesh.points()[*point].distance(near);
        let point = (0..mesh.points().len()).min_by(|one, other| distance(one).total_cmp(&distance(other)));
        let values = measured.attribute(Domain::Point, "curvature");
        values.zip(point).and_then(|(values, point)| values.get::<f64>(point)).copied().context("a value")
    };
    let (sphere, tube) =
        (node!(PolySphere, u_segments: 64, v_segments: 32)?, node!(PolyCylinder, v_segments: 20)?);
    assert_close!(curvature(&sphere, "mean", dvec3(3.0, 0.0, 4.0))?, 1.0 / 5.0, 2e-3);
    assert_close!(curvature(&sphere, "gaussian", dvec3(3.0, 0.0, 4.0))?, 1.0 / 25.0, 1e-3);
    assert_close!(curvature(&node!(sphere => FlipOrientation)?, "mean", DVec3::X * 5.0)?, -1.0 / 5.0, 2e-3);
    assert_close!(curvature(&tube, "mean", DVec3::X * 5.0)?, 1.0 / 10.0, 2e-3);
    assert_close!(curvature(&tube, "gaussian", DVec3::X * 5.0)?, 0.0);
    // On the inner equator it is -1 / (r (R - r)).
    let torus = node!(PolyTorus, major_radius: 5, minor_radius: 2, u_segments: 96, v_segments: 64)?;
    assert_close!(curvature(&torus, "gaussian", DVec3::X * 3.0)?, -1.0 / 6.0, 2e-3);
    Ok(())
}
