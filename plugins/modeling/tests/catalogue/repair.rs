use super::*;

#[test]
fn faces_are_oriented_outwards_and_a_cavity_inwards() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(7);
    let shells =
        [node!(PolyCube, width: 4, height: 4, depth: 4)?, cube()?, node!(cube()? => TranslatePoints, x: 2)?];
    let whole = node!(MergeMesh, inputs: shells)?;
    for _ in 0..20 {
        let flipped = node!(whole => FlipOrientation, selection: faces(&Vec::from_iter((0..18).filter(|_| random.bool()))))?;
        assert_close!(volume(&node!(flipped => OrientFaces)?), 64.0 - 8.0 + 8.0);
        assert_close!(volume(&node!(flipped => OrientFaces, cavities: false)?), 80.0);
    }
    let sheet = node!(node!(grid(2)? => FlipOrientation, selection: faces(&[0]))? => OrientFaces)?;
    assert!(sheet.faces().iter().all(|face| face.normal(sheet.points()) == DVec3::Z));

    let band = grid(2)?.with_faces(Faces::from_iter([[0, 1, 4, 3], [1, 2, 5, 4], [2, 3, 0, 5]]));
    assert_fails(node!(band => OrientFaces), "only one side");
    Ok(())
}

#[test]
fn degenerate_parts_go_and_the_surface_stays_closed() -> Result<()> {
    let pinched = node!(cube()? => BevelPoints, fraction: 1e-9)?;
    assert_eq!(counts(&node!(pinched => RemoveDegenerate)?), [8, 6]);

    // Point 4 lies on the edge from 0 to 1, where a sliver closes the crack. One face is there twice.
    let points = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z, 0.5 * DVec3::X, DVec3::ONE];
    let damaged = [[0, 2, 1], [0, 4, 3], [4, 1, 3], [0, 1, 4], [1, 2, 3], [2, 0, 3], [3, 2, 0]];
    let mended = node!(Mesh::new(points).with_faces(Faces::from_iter(damaged)) => RemoveDegenerate)?;
    assert_eq!(counts(&mended), [5, 5]);
    assert_close!(volume(&mended), 1.0 / 6.0);
    Ok(())
}
