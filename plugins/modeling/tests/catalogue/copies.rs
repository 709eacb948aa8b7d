use std::f64::consts::FRAC_PI_2;

use k3d_modeling::Layout;

use super::*;

#[test]
fn layouts_compose_and_the_last_index_runs_fastest() -> Result<()> {
    let dot = Mesh::new([DVec3::X]);
    let (moves, _): (Layout, _) = output!(TranslateArray3D)?;
    let block = node!(dot => MeshArray3D, layout: moves.clone(), count1: 2, count2: 3, count3: 4)?;
    assert_eq!([block.points()[1], block.points()[23]], [dvec3(1.0, 0.0, 5.0), dvec3(6.0, -10.0, 15.0)]);

    let (spiral, _): (Layout, _) = output!(RotateArray1D, angle: FRAC_PI_2, layout: moves)?;
    assert_close!(node!(dot => MeshArray1D, layout: spiral)?.points()[3], dvec3(0.0, -16.0, 0.0));
    // About z first, and then about y.
    let (turns, _): (Layout, _) = output!(RotateArray2D, angle1: FRAC_PI_2, angle2: FRAC_PI_2)?;
    assert_close!(node!(dot => MeshArray2D, layout: turns, count1: 2, count2: 2)?.points()[3], DVec3::Y);

    let (empty, warnings): (Mesh, _) = output!(MeshArray1D, input_mesh: dot)?;
    assert!(empty.is_empty() && warnings.len() == 1);
    Ok(())
}

#[test]
fn mirrored_copies_face_outwards_quadrics_move_and_too_many_are_refused() -> Result<()> {
    let (mirrors, _): (Layout, _) = output!(AlternateArray2D)?;
    assert_close!(volume(&node!(cube()? => MeshArray2D, layout: mirrors)?), 200.0);
    let (row, _): (Layout, _) = output!(TranslateArray1D)?;
    assert_eq!(info(&node!(node!(QuadricSphere)? => MeshArray1D, layout: row.clone())?).bounds.max.x, 25.0);
    assert_fails(
        node!(cube()? => MeshArray3D, layout: row, count1: 10_000, count2: 10_000, count3: 10_000),
        "8000000000000 points",
    );
    Ok(())
}

#[test]
fn a_mirror_welds_what_lies_on_it() -> Result<()> {
    let joined = node!(cube()? => Mirror, position: 1.0005)?;
    assert_eq!(counts(&joined), [12, 10]);
    assert_close!(volume(&joined), 16.004);
    assert_eq!(counts(&node!(cube()? => Mirror, position: 1, weld: false)?), [16, 12]);
    assert_close!(volume(&node!(cube()? => Mirror, axis: "z", position: 3)?), 16.0);
    Ok(())
}

#[test]
fn scattered_copies_stand_on_the_selected_faces() -> Result<()> {
    let (matrices, _): (Array<DAffine3>, _) =
        output!(Scatter, input_mesh: cube()?, selection: faces(&[1]), count: 50, min_scale: 2, max_scale: 3)?;
    for matrix in &matrices {
        assert_close!(matrix.translation.x, 1.0);
        assert_close!(matrix.z_axis.normalize(), DVec3::X);
        assert!((8.0..27.0).contains(&matrix.matrix3.determinant()));
    }
    assert_eq!(counts(&node!(cube()? => CopyMesh, matrices: matrices)?), [400, 300]);
    Ok(())
}
