//! Modifiers, against their formulas.

use std::f64::consts::FRAC_PI_2;

use k3d_core::mesh::Site;
use k3d_core::prelude::*;
use k3d_modeling::*;

fn run(node: impl Evaluate<Output = Mesh>) -> Result<Mesh> {
    node.evaluate(&Context::default()).and_then(|mesh| mesh.validate().map(|()| mesh))
}

fn cube() -> Result<Mesh> {
    run(PolyCube { width: 2.0, height: 2.0, depth: 2.0, ..Default::default() })
}

fn smooth(input_mesh: &Mesh, selection: Selection, level: u32) -> Result<Mesh> {
    run(CatmullClark { input_mesh: input_mesh.clone(), selection, level })
}

#[test]
fn a_quarter_twist_turns_the_top_and_changes_only_geometry() -> Result<()> {
    let cube = cube()?;
    for (axis, turned) in
        [(Axis::Z, dvec3(-1.0, 1.0, 1.0)), (Axis::X, dvec3(1.0, -1.0, 1.0)), (Axis::Y, dvec3(1.0, 1.0, -1.0))]
    {
        let twisted =
            run(TwistPoints { input_mesh: cube.clone(), angle: FRAC_PI_2, axis, ..Default::default() })?;
        assert_eq!(cube.points()[1], DVec3::ONE);
        assert_close!(twisted.points()[1], turned);
        assert_eq!(Hint::between(&cube, &twisted), Hint::GEOMETRY);
    }
    Ok(())
}

#[test]
fn a_twist_of_something_flat_or_empty_changes_nothing() -> Result<()> {
    for mesh in [run(PolyGrid::default())?, Mesh::default()] {
        let twisted = run(TwistPoints { input_mesh: mesh.clone(), angle: 1.0, ..Default::default() })?;
        assert_eq!(Hint::between(&mesh, &twisted), Hint::empty());
    }
    Ok(())
}

#[test]
fn a_deformer_moves_what_is_selected_as_far_as_its_weight() -> Result<()> {
    let soft = cube()?.with_attribute(
        Domain::Point,
        names::SELECTION,
        Attribute::new([0.25, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
    );
    for (selection, expected) in [
        (Selection::Input, [0.25, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        (Selection::All, [1.0; 8]),
        (Selection::Points(vec![]), [0.0; 8]),
        (Selection::Faces(vec![5]), [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]),
        (Selection::Edges(vec![[5, 1]]), [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
    ] {
        let lift = |input_mesh, selection| {
            run(TransformPoints { input_mesh, selection, input_matrix: DAffine3::from_translation(DVec3::Z) })
        };
        // The second takes the selection that the first passes on.
        let lifted = lift(lift(soft.clone(), selection)?, Selection::Input)?;
        assert_eq!(
            Vec::from_iter(lifted.points().iter().zip(soft.points()).map(|(new, old)| (new - old).z / 2.0)),
            expected
        );
    }
    let error = Selection::Edges(vec![[0, 6]]).apply(&soft).unwrap_err();
    assert_eq!(error.to_string(), "selection: no edge joins points 0 and 6");
    Ok(())
}

#[test]
fn stored_normals_turn_with_the_surface_or_go_where_it_is_stretched() -> Result<()> {
    let sphere = run(PolySphere { radius: 1.0, ..Default::default() })?;
    let sphere =
        sphere.clone().with_attribute(Domain::Point, names::NORMAL, Attribute::new(sphere.points().clone()));
    let radii = dvec3(1.0, 2.0, 4.0);
    let stretch = |selection| {
        run(TransformPoints {
            input_mesh: sphere.clone(),
            selection,
            input_matrix: DAffine3::from_scale(radii),
        })
    };

    let ellipsoid = stretch(Selection::Input)?;
    let normals = ellipsoid.resolve::<DVec3>(Kind::Face, names::NORMAL);
    for (point, position) in ellipsoid.points().iter().enumerate() {
        assert_close!(
            *normals.get(Site::point(point)).context("a normal")?,
            (position / (radii * radii)).normalize(),
            1e-8
        );
    }

    let spiked = stretch(Selection::Points(vec![0]))?;
    let normals = spiked.resolve::<DVec3>(Kind::Face, names::NORMAL);
    for site in (0..spiked.faces().corners().len()).map(|corner| Site::corner(spiked.faces(), corner)) {
        // The first 32 faces touch the pole.
        assert_eq!(
            normals.get(site),
            site.point.filter(|_| site.primitive >= Some(32)).map(|point| &sphere.points()[point])
        );
    }
    Ok(())
}

#[test]
fn a_subdivided_cube_follows_catmull_and_clark() -> Result<()> {
    let smooth = smooth(&cube()?, Selection::Input, 1)?;
    assert_eq!((smooth.points().len(), smooth.faces().len()), (26, 24));
    for (index, point) in smooth.points().iter().enumerate() {
        let mut sorted = point.abs().to_array();
        sorted.sort_by(f64::total_cmp);
        let expected = match index {
            ..8 => [5.0 / 9.0; 3],
            8..20 => [0.0, 0.75, 0.75],
            _ => [0.0, 0.0, 1.0],
        };
        assert_close!(DVec3::from(sorted), DVec3::from(expected));
    }
    Ok(())
}

#[test]
fn a_border_is_a_b_spline_and_where_more_than_two_meet_a_point_stays() -> Result<()> {
    let sheet = run(PolyGrid { rows: 1, columns: 1, width: 8.0, height: 8.0, ..Default::default() })?;
    assert_eq!(smooth(&sheet, Selection::Input, 1)?.points()[0], dvec3(3.0, 3.0, 0.0));

    let points = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE];
    for faces in [vec![[0, 1, 2], [0, 3, 4]], vec![[0, 1, 2], [1, 0, 3], [0, 1, 4]]] {
        let pinched = Mesh::new(points).with_faces(Faces::from_iter(faces));
        assert_eq!(smooth(&pinched, Selection::Input, 2)?.points()[0], DVec3::ZERO);
    }
    Ok(())
}

#[test]
fn subdividing_any_part_of_a_solid_opens_no_crack() -> Result<()> {
    let (sphere, mut random) = (
        run(PolySphere { u_segments: 5, v_segments: 4, ..Default::default() })?,
        fastrand::Rng::with_seed(2),
    );
    for _ in 0..100 {
        let (chosen, level) = (Vec::from_iter((0..20).filter(|_| random.bool())), random.u32(1..4));
        let corners: usize = chosen.iter().map(|&face| sphere.faces()[face as usize].len()).sum();
        let info = smooth(&sphere, Selection::Faces(chosen.clone()), level)?.info(&Cache::default());
        assert!(info.closed && info.points + info.faces == info.edges + 2);
        let children = corners * 4usize.pow(level - 1);
        assert_eq!((info.faces, info.selected.faces), (20 - chosen.len() + children, children));
    }
    Ok(())
}

#[test]
fn subdividing_a_tangle_of_faces_stays_inside_its_bounds() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let points = Array::from_iter((0..6).map(|_| dvec3(random.f64(), random.f64(), random.f64())));
        let faces = Faces::from_iter(
            (0..random.u32(1..7)).map(|_| Vec::from_iter((0..random.u32(3..6)).map(|_| random.u32(0..6)))),
        );
        let smooth = smooth(&Mesh::new(points).with_faces(faces), Selection::Input, 2)?;
        assert!(smooth.points().iter().all(|point| point.min_element() >= 0.0 && point.max_element() <= 1.0));
    }
    Ok(())
}

#[test]
fn subdivision_carries_attributes_on_every_domain() -> Result<()> {
    let grid = run(PolyGrid { rows: 1, columns: 2, width: 2.0, height: 2.0, ..Default::default() })?;
    let uvs = Array::from_iter(
        grid.faces().corners().iter().map(|&point| grid.points()[point as usize].truncate()),
    );
    let cage = Selection::Edges(vec![[0, 1]])
        .apply(&grid)?
        .with_primitives(Kind::Curve, Ragged::from_iter([[0, 5]]))
        .with_attribute(Domain::Point, "rest", Attribute::new(grid.points().clone()))
        .with_attribute(Domain::FACE_CORNER, names::UV, Attribute::new(uvs))
        .with_attribute(Domain::FACE, "side", Attribute::new([1i64, -1]))
        .with_attribute(Domain::Detail, "note", Attribute::new(["kept".to_owned()]));

    let (smooth, _) = k3d_core::geometry::subdivide(&Cache::default(), &cage, None);

    smooth.validate()?;
    for site in (0..32).map(|corner| Site::corner(smooth.faces(), corner)) {
        let rest = smooth.resolve::<DVec3>(Kind::Face, "rest").get(site).context("rest")?;
        assert_eq!(smooth.resolve(Kind::Face, names::UV).get(site), Some(&rest.truncate()));
        assert!(rest.x * *smooth.resolve::<i64>(Kind::Face, "side").get(site).context("side")? as f64 >= 0.0);
    }
    let info = smooth.info(&Cache::default());
    assert_eq!((info.selected.edges, info.curves, info.attributes.len()), (2, 1, 5));
    Ok(())
}

#[test]
fn level_20_is_refused_at_once_with_its_size() -> Result<()> {
    let error = smooth(&cube()?, Selection::Input, 20).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("this would make {} faces; the limit is 100000000", 6 * 4u64.pow(20))
    );
    assert!(smooth(&cube()?, Selection::Input, u32::MAX).is_err());
    Ok(())
}
