//! Sources, against their formulas.

use std::f64::consts::PI;

use k3d_core::mesh::MeshInfo;
use k3d_core::prelude::*;
use k3d_modeling::*;

fn make(node: impl Evaluate<Output = Mesh>) -> Result<(Mesh, MeshInfo)> {
    let mesh = node.evaluate(&Context::default())?;
    mesh.validate()?;
    let info = mesh.info(&Cache::default());
    Ok((mesh, info))
}

fn euler(info: &MeshInfo) -> isize {
    (info.points + info.faces) as isize - info.edges as isize
}

#[test]
fn the_default_cube_has_k3d_s_numbering() -> Result<()> {
    let (cube, _) = make(PolyCube::default())?;
    assert_eq!(cube.points()[..2], [dvec3(-2.5, 2.5, 2.5), dvec3(2.5, 2.5, 2.5)]);
    let faces = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [1, 0, 3, 2], [4, 5, 6, 7]];
    assert_eq!(*cube.faces(), Faces::from_iter(faces));
    Ok(())
}

#[test]
fn any_cube_is_a_closed_box() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let ([columns, rows, slices], [width, height, depth]) =
            ([(); 3].map(|()| random.u32(1..6)), [(); 3].map(|()| 0.1 + random.f64()));
        let (_, info) = make(PolyCube { columns, rows, slices, width, height, depth })?;
        assert_eq!(
            (euler(&info), info.faces as u32),
            (2, 2 * (columns * rows + rows * slices + slices * columns))
        );
        assert_close!(info.volume.context("closed")?, width * height * depth);
        assert_close!(info.area, 2.0 * (width * height + height * depth + depth * width));
    }
    Ok(())
}

#[test]
fn a_grid_faces_the_way_it_is_told() -> Result<()> {
    use Orientation::*;
    assert_eq!(make(PolyGrid::default())?.0.points()[0], dvec3(5.0, 5.0, 0.0));
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    for (orientation, normal) in
        [(PlusX, x), (MinusX, -x), (PlusY, y), (MinusY, -y), (PlusZ, z), (MinusZ, -z)]
    {
        let (grid, info) = make(PolyGrid { orientation, columns: 3, rows: 2, width: 6.0, height: 1.0 })?;
        assert_eq!((info.points, info.faces, info.closed), (12, 6, false));
        grid.faces().iter().for_each(|face| assert_close!(face.area_vector(grid.points()), normal));
    }
    Ok(())
}

#[test]
fn a_sphere_is_closed_round_and_near_its_formula() -> Result<()> {
    for (r#type, u_segments, pole_corners) in [
        (SphereType::Sphere, 200, 3),
        (SphereType::QuadOnlySphere, 200, 4),
        (SphereType::QuadOnlySphere, 201, 3),
    ] {
        let (sphere, info) =
            make(PolySphere { r#type, u_segments, v_segments: 100, radius: 2.0, ..Default::default() })?;
        assert_eq!(
            (euler(&info), sphere.faces()[0].len(), sphere.points()[0]),
            (2, pole_corners, 2.0 * DVec3::Z)
        );
        sphere.points().iter().for_each(|point| assert_close!(point.length(), 2.0));
        assert_close!(info.volume.context("closed")?, 4.0 / 3.0 * PI * 8.0, 0.03);
    }
    Ok(())
}

#[test]
fn a_high_power_squares_a_ring_off_with_no_dent_on_the_axes() -> Result<()> {
    let (sphere, _) = make(PolySphere {
        u_segments: 8,
        v_segments: 4,
        radius: 1.0,
        u_power: 50.0,
        v_power: 50.0,
        ..Default::default()
    })?;
    let equator = &sphere.points()[9..17];
    assert_eq!([equator[0], equator[2], equator[4]], [DVec3::X, DVec3::NEG_Y, DVec3::NEG_X]);
    assert_close!(equator[1], dvec3(1.0, -1.0, 0.0) * 0.5f64.powf(0.01));
    Ok(())
}

#[test]
fn a_torus_has_a_hole_and_is_near_its_formula() -> Result<()> {
    let (torus, info) = make(PolyTorus { u_segments: 300, v_segments: 200, ..Default::default() })?;
    assert_eq!((euler(&info), torus.points()[0]), (0, dvec3(0.0, -3.0, 0.0)));
    assert_close!(info.volume.context("closed")?, 2.0 * PI * PI * 5.0 * 4.0, 0.2);
    assert_close!(info.area, 4.0 * PI * PI * 5.0 * 2.0, 0.1);
    Ok(())
}

#[test]
fn a_request_too_large_is_refused_with_its_size() {
    let error = make(PolyGrid { rows: 999_999, columns: 999_999, ..Default::default() }).unwrap_err();
    assert_eq!(error.to_string(), "this would make 1000000000000 points; the limit is 100000000");
    let most = u32::MAX;
    assert!(make(PolyCube { rows: most, columns: most, slices: most, ..Default::default() }).is_err());
    assert!(make(PolySphere { u_segments: most, v_segments: most, ..Default::default() }).is_err());
    assert!(make(PolyTorus { u_segments: most, ..Default::default() }).is_err());
}
