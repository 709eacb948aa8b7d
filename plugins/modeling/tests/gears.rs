//! Gears and particles.

use std::f64::consts::{PI, TAU};

use k3d_core::prelude::*;
use k3d_modeling::{Gear, Particles, Region};

/// The sides of the top that are on its outline.
fn outline(teeth: u32) -> Result<Vec<[DVec2; 2]>> {
    let mesh = Gear { teeth, ..Gear::default() }.evaluate(&Context::default())?;
    let walls = mesh.faces().iter().filter(|face| face.normal(mesh.points()).z.abs() < 0.5);
    let sides =
        walls.flat_map(|face| face.sides()).map(|side| side.map(|point| mesh.points()[point as usize]));
    Ok(sides
        .filter(|side| side.iter().all(|end| end.z == 1.0))
        .map(|side| side.map(DVec3::truncate))
        .collect())
}

/// The least distance between two outlines, which is 0 if they cross.
fn gap(one: &[[DVec2; 2]], other: &[[DVec2; 2]]) -> f64 {
    let reach = |point: DVec2, [a, b]: [DVec2; 2]| {
        point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
    };
    let straddles =
        |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    let pairs = one.iter().flat_map(|&one| other.iter().map(move |&other| (one, other)));
    pairs
        .map(
            |(a, b)| {
                if straddles(a, b) && straddles(b, a) { 0.0 } else { reach(a[0], b).min(reach(b[0], a)) }
            },
        )
        .fold(f64::INFINITY, f64::min)
}

#[test]
fn gears_stay_in_touch_and_never_overlap_through_a_full_turn() -> Result<()> {
    for (first, second) in [(8, 8), (8, 12), (8, 16), (12, 12), (12, 16), (16, 16)] {
        let (outlines, radii) = ([outline(first)?, outline(second)?], [first, second].map(f64::from));
        // A prime number of steps meets each tooth at another phase.
        for turn in (0..251).map(|step| TAU * f64::from(step) / 251.0) {
            let place = |gear: usize, angle: f64, x: f64| {
                let sides = outlines[gear]
                    .iter()
                    .map(|side| side.map(|end| DVec2::from_angle(angle).rotate(end) + x * DVec2::X));
                Vec::from_iter(sides.filter(|side| side[0].x.abs() < 4.0))
            };
            let gap = gap(&place(0, turn * radii[1] / radii[0], -radii[0]), &place(1, -turn, radii[1]));
            assert!(gap > 0.0 && gap < 0.06, "{first} and {second} teeth are {gap} apart at {turn}");
        }
    }
    Ok(())
}

#[test]
fn a_gear_is_closed_and_its_tangents_lie_in_its_surface() -> Result<()> {
    for (teeth, bore) in [(6, 0.0), (13, 3.0), (90, 0.1)] {
        let mesh = Gear { teeth, bore, ..Gear::default() }.evaluate(&Context::default())?;
        let (points, faces) = (mesh.points(), mesh.faces());
        assert!(Cache::default().edges(&mesh).are_closed(faces));
        // Teeth and gaps are about alike, so it is nearly a disc of the pitch radius.
        let radius =
            (mesh.info(&Cache::default()).volume.context("no volume")? / (2.0 * PI) + bore * bore).sqrt();
        assert_close!(radius, f64::from(teeth), 0.4);
        let at = |name, corner| {
            mesh.attribute(Domain::FACE_CORNER, name)
                .and_then(|all| all.get::<DVec3>(corner))
                .copied()
                .context(name)
        };
        for (corner, face) in faces.offsets().element_rows().enumerate() {
            assert_close!(at("normal", corner)?.dot(at("tangent", corner)?), 0.0, 0.05);
            assert!(at("normal", corner)?.dot(faces.face(face as usize).normal(points)) > 0.95);
        }
    }
    Ok(())
}

#[test]
fn particles_spread_evenly_and_follow_their_seed() -> Result<()> {
    let cx = Context::default();
    let input_mesh = Mesh::new([DVec3::ZERO, DVec3::X, DVec3::Y, -3.0 * DVec3::X])
        .with_faces(Faces::from_iter([[0, 1, 2], [0, 2, 3]]));
    let xs = Attribute::new(Array::from_iter(input_mesh.points().iter().map(|point| point.x)));
    let input_mesh = input_mesh.with_attribute(Domain::Point, "x", xs);
    let make = |region, count, seed| {
        Particles { region, count, seed, input_mesh: input_mesh.clone(), ..Particles::default() }
            .evaluate(&cx)
    };
    // Each test holds for a quarter of its region.
    type Test = fn(&DVec3) -> bool;
    let quarters: [(_, Test); 4] = [
        (Region::Sphere, |point| point.x > 2.5 && (point.length() - 5.0).abs() < 1e-12),
        (Region::Ball, |point| point.length().powi(3) < 125.0 / 4.0),
        (Region::Box, |point| point.y > 2.5),
        (Region::Surface, |point| point.y > 0.5),
    ];
    for (region, is_inside) in quarters {
        let mesh = make(region, 20_000, 1)?;
        assert_close!(
            mesh.points().iter().filter(|point| is_inside(point)).count() as f64 / 20_000.0,
            0.25,
            0.012
        );
        assert_eq!(make(region, 50, 1)?.points()[..], mesh.points()[..50]);
        assert_ne!(make(region, 50, 2)?.points()[..], mesh.points()[..50]);
    }
    let mesh = make(Region::Auto, 1, 0)?;
    assert_close!(
        *mesh.attribute(Domain::Point, "x").and_then(|xs| xs.get::<f64>(0)).context("no x")?,
        mesh.points()[0].x
    );
    Ok(())
}
