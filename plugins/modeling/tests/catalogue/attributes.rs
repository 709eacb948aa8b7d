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
