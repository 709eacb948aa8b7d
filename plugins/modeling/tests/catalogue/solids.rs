use k3d_core::mesh::Site;

use super::*;

fn boolean(operation: &str, inputs: &[&Mesh]) -> Result<Mesh> {
    node!(Boolean, operation: operation, inputs: Vec::from_iter(inputs.iter().copied().cloned()))
}

fn measure(mesh: &Mesh) -> f64 {
    k3d_core::geometry::volume(mesh.points(), mesh.faces())
}

#[test]
fn two_solids_hold_as_much_as_their_union_and_their_intersection() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(6);
    let shapes = [
        cube()?,
        node!(PolySphere, u_segments: 7, v_segments: 5, radius: 1.5)?,
        node!(PolyTorus, u_segments: 8, v_segments: 4, major_radius: 1.5, minor_radius: 0.5)?,
        node!(PolyCylinder, u_segments: 6, v_segments: 2, radius: 1, z_min: -1, z_max: 1)?,
    ];
    for round in 0..200 {
        let [one, other] = [(); 2].map(|()| {
            let mut vector = || dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
            // In every other round they lie on a lattice, so that faces, edges and points coincide.
            let matrix = match round % 2 {
                0 => DAffine3::from_rotation_translation(DQuat::from_scaled_axis(2.0 * vector()), vector()),
                _ => DAffine3::from_translation((2.0 * vector()).round() / 2.0),
            };
            shapes[random.usize(..shapes.len())].transformed(&matrix)
        });
        let [union, common, rest] =
            ["union", "intersection", "difference"].map(|operation| boolean(operation, &[&one, &other]));
        let (union, common, rest) = (union?, common?, rest?);
        assert_close!(measure(&one) + measure(&other), measure(&union) + measure(&common), 1e-8);
        assert_close!(measure(&one), measure(&rest) + measure(&common), 1e-8);
        for result in [union, common, rest].iter().filter(|result| !result.is_empty() && round % 2 == 0) {
            assert!(info(result).closed && info(&node!(result => TriangulateFaces)?).closed, "round {round}");
        }
    }
    Ok(())
}

#[test]
fn a_boolean_keeps_polygons_attributes_and_curves() -> Result<()> {
    let named = |mesh: Mesh, name: &str| {
        with_plan_uvs(mesh).with_attribute(Domain::Detail, names::MATERIAL, Attribute::new([name.to_owned()]))
    };
    let block = node!(MergeMesh, inputs: [named(cube()?, "wood"), node!(Polyline)?])?;
    let cutter =
        node!(named(node!(cube()? => TranslatePoints, x: 1, y: 1, z: 1)?, "steel") => CalculateNormals)?;
    let notched = boolean("difference", &[&block, &cutter])?;
    assert_eq!((notched.faces().len(), info(&notched).curves, volume(&notched)), (9, 1, 7.0));
    assert_plan_uvs(&notched);
    for site in (0..notched.faces().corners().len()).map(|corner| Site::corner(notched.faces(), corner)) {
        let face = notched.faces().face(site.primitive.context("a face")?);
        let is_cut = face.centre(notched.points()).abs().max_element() < 0.9;
        assert_eq!(
            notched.resolve::<String>(Kind::Face, names::MATERIAL).get(site).context("a material")?,
            if is_cut { "steel" } else { "wood" }
        );
        assert_eq!(
            notched.resolve(Kind::Face, names::NORMAL).get(site).copied(),
            is_cut.then(|| face.normal(notched.points()))
        );
    }
    Ok(())
}

#[test]
fn a_boolean_on_a_dense_mesh_keeps_the_faces_far_from_the_cut() -> Result<()> {
    let block = with_plan_uvs(node!(PolyCube, rows: 50, columns: 50, slices: 50)?);
    // It takes a cube of 10 quads a side from a corner.
    let cutter = with_plan_uvs(node!(cube()? => TranslatePoints, x: 2.5, y: 2.5, z: 2.5)?);

    let notched = boolean("difference", &[&block, &cutter])?;

    assert_close!(volume(&notched), 124.0);
    assert_eq!(notched.faces().len(), 6 * 50 * 50 - 3 * 10 * 10 + 3);
    assert_plan_uvs(&notched);
    Ok(())
}

#[test]
fn a_boolean_names_the_input_that_is_no_solid() -> Result<()> {
    assert_fails(
        boolean("union", &[&cube()?, &grid(1)?]),
        "input 1: the edge from point 0 to point 1 has only one face",
    );
    assert_fails(boolean("union", &[&node!(cube()? => FlipOrientation)?]), "input 0: it is inside out");
    assert_fails(boolean("union", &[&node!(QuadricSphere)?]), "Polygonize");
    assert_eq!(volume(&boolean("difference", &[&cube()?, &Mesh::default()])?), 8.0);
    assert!(boolean("intersection", &[&cube()?, &Mesh::default()])?.is_empty());
    Ok(())
}

#[test]
fn a_hull_is_the_box_round_a_dented_one() -> Result<()> {
    let dented =
        node!(with_plan_uvs(cube()?) => ExtrudeFaces, selection: faces(&[4]), distance: -1, inset: 0.5)?;
    let hull = node!(dented => ConvexHull, selection: "all")?;
    assert_eq!((counts(&hull), volume(&hull)), ([8, 6], 8.0));
    assert_plan_uvs(&hull);
    assert_fails(node!(grid(2)? => ConvexHull), "one plane");
    Ok(())
}

#[test]
fn decimating_keeps_the_shape_far_from_zero_and_leaves_other_faces_alone() -> Result<()> {
    let ball = node!(node!(PolySphere, u_segments: 100, v_segments: 51)? => TranslatePoints, x: 5e6)?;
    let coarse = node!(with_plan_uvs(ball.clone()) => Decimate, ratio: 0.1)?;
    assert!((990..=1000).contains(&coarse.faces().len()));
    assert_close!(volume(&coarse) / volume(&ball), 1.0, 0.03);
    assert_plan_uvs(&coarse);

    let half = node!(ball => Decimate, ratio: 0.2, selection: faces(&Vec::from_iter(0..2500)))?;
    assert!(info(&half).closed && half.faces().iter().filter(|face| face.len() == 4).count() == 2500);
    let exact =
        node!(node!(PolyCube, rows: 9, columns: 9, slices: 9)? => Decimate, ratio: 0, max_error: 0.02)?;
    assert_eq!((exact.faces().len(), volume(&exact).round()), (12, 125.0));
    Ok(())
}

#[test]
fn decimating_a_large_mesh_spends_its_triangles_where_the_detail_is() -> Result<()> {
    // A plain with ripples on a tenth of it, whose triangles would just fit in what is kept.
    let plain = node!(PolyGrid, rows: 280, columns: 280, width: 2, height: 2)?;
    let height = |at: DVec3| 0.02 * (at.x - 0.8).max(0.0) * (60.0 * at.x).sin() * (60.0 * at.y).sin();
    let land = plain.with_points_moved(plain.points().iter().map(|&at| at.with_z(height(at))).collect());

    let coarse = node!(land => Decimate, ratio: 0.1)?;

    let (faces, points) = (coarse.faces(), coarse.points());
    assert!((15_600..=15_680).contains(&faces.len()), "{}", faces.len());
    assert!(faces.iter().filter(|face| face.centre(points).x > 0.8).count() > 14_000);
    assert_close!(faces.iter().map(|face| face.area_vector(points).z).sum::<f64>(), 4.0, 1e-3);
    // A disc has one more point and face than it has edges, unless its pieces came apart.
    assert_eq!(points.len() + faces.len(), Cache::default().edges(&coarse).len() + 1);
    Ok(())
}
