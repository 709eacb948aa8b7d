//! Curved primitives against their formulas.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use fastrand::Rng;
use k3d_core::geometry::{Knots, Tolerance};
use k3d_core::mesh::{NurbsPatch, PatchForm, Quadric, QuadricShape, Site, Spline, TrimCurve};
use k3d_core::prelude::*;

fn patches(points: Vec<DVec3>, rows: Vec<Vec<u32>>, forms: Vec<PatchForm>) -> Mesh {
    let mesh = Mesh::new(points).with_primitives(Kind::Patch, rows.into_iter().collect());
    let mesh = mesh.with_attribute(Domain::Primitive(Kind::Patch), names::FORM, Attribute::new(forms));
    mesh.validate().map(|()| mesh).expect("the test's mesh is valid")
}

fn quadric(shape: QuadricShape) -> Mesh {
    patches(
        vec![],
        vec![vec![]],
        vec![PatchForm::Quadric(Arc::new(Quadric { shape, sweep: TAU, matrix: DAffine3::IDENTITY }))],
    )
}

/// The points and the spline of `quarters` of a unit circle from `start`.
fn arc(start: DVec2, quarters: usize) -> (Vec<DVec2>, Spline) {
    let weights =
        Vec::from_iter((0..=2 * quarters).map(|point| if point % 2 == 0 { 1.0 } else { 0.5f64.sqrt() }));
    let points = weights
        .iter()
        .zip(0..)
        .map(|(weight, point)| start.rotate(DVec2::from_angle(f64::from(point) * PI / 4.0)) / weight);
    let knots = Knots::bezier(3, &Vec::from_iter((0..=quarters).map(|end| end as f64))).expect("it is valid");
    (points.collect(), Spline { knots, weights })
}

/// Of radius 1, with u from 0 to 4 round it and v from 0 to 2 upwards.
fn nurbs_sphere(trims: Vec<Vec<TrimCurve>>) -> Mesh {
    let ((ring, around), (profile, up)) = (arc(DVec2::X, 4), arc(DVec2::NEG_Y, 2));
    let points =
        profile.iter().flat_map(|level| ring.iter().map(|out| (out * level.x).extend(level.y))).collect();
    let weights = up.weights.iter().flat_map(|v| around.weights.iter().map(move |u| u * v)).collect();
    patches(
        points,
        vec![(0..45).collect()],
        vec![PatchForm::Nurbs(Arc::new(NurbsPatch { knots: [around.knots, up.knots], weights, trims }))],
    )
}

#[test]
fn spheres_are_closed_face_out_and_stay_within_the_tolerance_under_any_mirror() -> Result<()> {
    let exact = quadric(QuadricShape::Sphere { radius: 1.0, heights: [-1.0, 1.0] });
    for (sphere, tolerance) in
        [(exact.clone(), 1e-2), (exact, 1e-4), (nurbs_sphere(vec![]), 1e-2), (nurbs_sphere(vec![]), 1e-4)]
    {
        for (flip, centre) in [(1.0, DVec3::ZERO), (-1.0, DVec3::splat(4.5e6))] {
            let matrix = DAffine3::from_translation(centre) * DAffine3::from_scale(DVec3::ONE.with_x(flip));
            let mesh = sphere.transformed(&matrix).tessellated(Tolerance::Absolute(tolerance))?;
            let (points, faces, normals) =
                (mesh.points(), mesh.faces(), mesh.resolve::<DVec3>(Kind::Face, names::NORMAL));
            for (corner, &point) in faces.corners().iter().enumerate() {
                assert_close!(
                    *normals.get(Site::corner(faces, corner)).context("it has one")?,
                    points[point as usize] - centre,
                    1e-3
                );
                assert_close!(points[point as usize].distance(centre), 1.0, 1e-8);
            }
            let deepest =
                faces.iter().map(|face| 1.0 - face.centre(points).distance(centre)).fold(0.0, f64::max);
            assert!(deepest < tolerance && deepest > tolerance / 5.0, "{deepest}");
            assert_close!(
                mesh.info(&Cache::default()).volume.context("it is closed")?,
                4.0 * PI / 3.0,
                4.0 * PI * tolerance
            );
        }
    }
    Ok(())
}

#[test]
fn patches_of_any_size_and_direction_join_with_no_crack() -> Result<()> {
    let mut random = Rng::with_seed(7);
    for _ in 0..10 {
        // A torus of 3 by 3 bicubic patches, some rough and some smooth.
        let point = |place: u32| {
            let (out, up) = (
                DVec2::from_angle(f64::from(place % 9) * TAU / 9.0),
                DVec2::from_angle(f64::from(place / 9) * TAU / 9.0),
            );
            (out * (5.0 + up.x)).extend(up.y + 3.0 * random.f64().powi(12))
        };
        let (points, mut rows) = ((0..81).map(point).collect(), Vec::new());
        for patch in 0..9 {
            let turn: fn(u32, u32) -> [u32; 2] =
                [|u, v| [u, v], |u, v| [3 - v, u], |u, v| [3 - u, 3 - v]][random.usize(..3)];
            let control = |[u, v]: [u32; 2]| (patch / 3 * 3 + v) % 9 * 9 + (patch % 3 * 3 + u) % 9;
            rows.push((0..16).map(|place| control(turn(place % 4, place / 4))).collect());
        }
        let mesh =
            patches(points, rows, vec![PatchForm::Bicubic; 9]).tessellated(Tolerance::Relative(5e-3))?;
        assert!(mesh.info(&Cache::default()).closed);
    }
    Ok(())
}

#[test]
fn a_trim_and_its_complement_make_up_the_surface_and_meet_across_spans() -> Result<()> {
    let mut random = Rng::with_seed(8);
    let border = || {
        let points = vec![dvec2(0.0, 0.0), dvec2(4.0, 0.0), dvec2(4.0, 2.0), dvec2(0.0, 2.0)];
        vec![TrimCurve {
            points,
            spline: Spline { knots: Knots::clamped(2, 4).expect("it is valid"), weights: vec![] },
        }]
    };
    for _ in 0..10 {
        let (centre, (ring, spline)) =
            (dvec2(1.0 + 2.0 * random.f64(), 0.8 + 0.4 * random.f64()), arc(DVec2::X, 4));
        let circle =
            vec![TrimCurve { points: ring.iter().map(|point| centre + 0.6 * point).collect(), spline }];
        let mut area = 0.0;
        for trims in [vec![circle.clone()], vec![circle, border()]] {
            let info = nurbs_sphere(trims).tessellated(Tolerance::Absolute(1e-3))?.info(&Cache::default());
            // Either is one disc, with no crack or hole in it.
            assert_eq!(info.points + info.faces, info.edges + 1);
            area += info.area;
        }
        assert_close!(area, 4.0 * PI, 0.02);
    }
    Ok(())
}

#[test]
fn values_on_control_points_and_on_a_patchs_corners_blend_like_its_positions() -> Result<()> {
    let corners = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::ONE];
    let mesh = patches(corners.clone(), vec![vec![0, 1, 2, 3]], vec![PatchForm::Bilinear])
        .with_attribute(Domain::Point, "a", Attribute::new(corners.clone()))
        .with_attribute(Domain::Corner(Kind::Patch), "b", Attribute::new(corners.clone()))
        .with_attribute(Domain::PatchParameter, "c", Attribute::new(corners));
    for mesh in [mesh.clone(), mesh.with_patches_reversed(|_| true)] {
        let mesh = mesh.tessellated(Tolerance::EXPORT)?;
        assert!(mesh.faces().len() > 100);
        for (corner, &point) in mesh.faces().corners().iter().enumerate() {
            let at = mesh.points()[point as usize];
            assert_close!(at.z, at.x * at.y);
            for name in ["a", "b", "c"] {
                assert_close!(
                    *mesh
                        .resolve::<DVec3>(Kind::Face, name)
                        .get(Site::corner(mesh.faces(), corner))
                        .context(name)?,
                    at
                );
            }
        }
    }
    Ok(())
}

#[test]
fn the_teapot_stands_on_zero_and_faces_out() -> Result<()> {
    let (teapot, cache) = (quadric(QuadricShape::Teapot), Cache::default());
    let mesh = teapot.tessellated(Tolerance::EXPORT)?;
    let bounds = cache.bounds(&mesh);
    assert_eq!(
        (bounds.union(cache.bounds(&teapot)), bounds.min, bounds.max.z),
        (cache.bounds(&teapot), dvec3(-3.0, -2.0, 0.0), 3.15)
    );
    for direction in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::Z, DVec3::NEG_Z] {
        let reach = |face: &k3d_core::mesh::Face| face.centre(mesh.points()).dot(direction);
        let farthest = mesh
            .faces()
            .iter()
            .max_by(|one, other| reach(one).total_cmp(&reach(other)))
            .context("it has faces")?;
        assert!(farthest.normal(mesh.points()).dot(direction) > 0.0, "{direction}");
    }
    Ok(())
}
