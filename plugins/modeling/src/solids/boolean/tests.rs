use k3d_core::geometry::area;

use super::*;
use crate::{BevelPoints, PolyCube, PolySphere, PolyTorus};

fn shapes(cx: &Context) -> Result<Vec<Mesh>> {
    let cube = |rows, width| {
        PolyCube { rows, columns: rows, slices: rows, width, ..PolyCube::default() }.evaluate(cx)
    };
    let ball =
        |radius| PolySphere { u_segments: 60, v_segments: 30, radius, ..PolySphere::default() }.evaluate(cx);
    let ring = PolyTorus {
        u_segments: 80,
        v_segments: 30,
        major_radius: 3.0,
        minor_radius: 1.0,
        ..PolyTorus::default()
    };
    let hollow = Mesh::concat(&[ball(3.0)?, ball(1.0)?.with_faces_reversed(|_| true)])?;
    let slivers = BevelPoints { input_mesh: cube(8, 5.0)?, fraction: 1e-13, ..BevelPoints::default() };
    Ok(vec![
        cube(20, 5.0)?,
        cube(20, 0.25)?,
        cube(1, 5.0)?,
        ball(2.5)?,
        ring.evaluate(cx)?,
        hollow,
        slivers.evaluate(cx)?,
    ])
}

#[test]
fn stand_ins_give_the_surface_that_the_whole_solids_do() -> Result<()> {
    let (mut random, cx) = (fastrand::Rng::with_seed(9), &Context::default());
    let (shapes, mut tried) = (shapes(cx)?, 0);
    for round in 0..90 {
        let inputs = Vec::from_iter((0..random.u32(2..=3)).map(|_| {
            let mut vector = || dvec3(random.f64(), random.f64(), random.f64()) * 4.0 - 2.0;
            // In every other round they lie on a lattice, so that faces, edges and points coincide.
            let matrix = match round % 2 {
                0 => DAffine3::from_rotation_translation(DQuat::from_scaled_axis(vector()), vector()),
                _ => DAffine3::from_translation(1.25 * vector().round()),
            };
            shapes[random.usize(..shapes.len())].transformed(&matrix)
        }));
        let operation = [Operation::Union, Operation::Intersection, Operation::Difference][round % 3];
        let soup = Soup::of(&inputs, cx.cache());
        let rows = Offsets::from_sizes(inputs.iter().map(|input| input.points().len()));
        let Some(stand_in) = StandIn::of(&soup, &rows) else { continue };

        let coarse = stand_in.coarse.combined(&rows, operation, cx)?;
        let quick = stand_in.restore(&coarse, |input| operation.turns(input as usize));

        let quick = quick.with_context(|| format!("round {round} does not fit"))?.mesh();
        let whole = soup.combined(&rows, operation, cx)?.mesh();
        for measure in [volume, area] {
            assert_close!(
                measure(quick.points(), quick.faces()),
                measure(whole.points(), whole.faces()),
                1e-8
            );
        }
        assert!(quick.is_empty() || cx.cache().edges(&quick).are_closed(quick.faces()), "round {round}");
        tried += 1;
    }
    assert!(tried > 30, "only {tried} rounds had stand-ins");
    Ok(())
}
