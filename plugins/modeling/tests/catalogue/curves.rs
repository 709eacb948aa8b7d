use std::f64::consts::{PI, TAU};

use super::*;

fn line(points: &[[i32; 3]], closed: bool) -> Result<Mesh> {
    node!(Polyline, points: points.to_vec(), closed: closed)
}

#[test]
fn a_lathe_makes_solids_whichever_way_the_profile_runs() -> Result<()> {
    let profile = [[0, 0, 0], [1, 0, 0], [1, 0, 2], [0, 0, 2]];
    for profile in [profile, [3, 2, 1, 0].map(|at| profile[at])] {
        let can = node!(line(&profile, false)? => Revolve, segments: 4)?;
        assert_eq!(counts(&can), [10, 12]);
        assert_close!(volume(&can), 4.0);
    }
    // Pappus: an area of 1, with its centre 2.5 from the axis.
    let square = line(&[[2, 0, 0], [3, 0, 0], [3, 0, 1], [2, 0, 1]], true)?;
    for angle in [TAU, 1.0, -2.0] {
        assert_close!(
            volume(&node!(square => Revolve, angle: angle, segments: 999)?),
            2.5 * angle.abs(),
            1e-3
        );
    }
    assert_fails(node!(cube()? => Revolve), "no curves");
    Ok(())
}

#[test]
fn a_sweep_has_the_volume_of_its_profile_times_its_length() -> Result<()> {
    let elbow = line(&[[0, 0, 0], [9, 0, 0], [9, 0, 0], [9, 9, 0], [9, 9, 9]], false)?;
    assert_close!(volume(&node!(elbow => Sweep, sides: 4, radius: 1)?), 2.0 * 27.0);
    let pipe = node!(MergeMesh, inputs: [node!(NurbsPolygon, radius: 2)?, node!(NurbsPolygon, radius: 1)?])?;
    let hollow = node!(elbow => Sweep, profile: pipe)?;
    assert_close!(volume(&hollow), 6.0 * 27.0);
    assert_eq!(euler(&hollow), 0);
    assert_close!(
        volume(&node!(line(&[[0, 0, 0], [0, 0, 3]], false)? => Sweep, sides: 4, radius: 1, end_scale: 0)?),
        2.0
    );

    // A knot's frames must meet again, or its last ring of quads would be wrung.
    let knot = node!(node!(LinearKnot, edge_count: 400)? => Sweep)?;
    let lengths = knot.faces().iter().map(|face| face.area_vector(knot.points()).length());
    assert!(
        euler(&knot) == 0 && lengths.clone().fold(0.0, f64::max) < 4.0 * lengths.fold(f64::MAX, f64::min)
    );
    assert_close!(
        volume(&node!(node!(NurbsCircle)? => Sweep, sides: 4, tolerance: 1e-6)?),
        0.125 * 10.0 * PI,
        1e-4
    );
    Ok(())
}

#[test]
fn copies_are_evenly_spaced_and_turn_with_the_curve() -> Result<()> {
    let stairs = line(&[[0, 0, 0], [4, 0, 3], [4, 7, 3]], false)?;
    let (posts, _): (Array<DAffine3>, _) = output!(CopyAlongCurve, input_mesh: stairs.clone(), count: 4)?;
    assert_close!(posts[1].translation, dvec3(3.2, 0.0, 2.4));
    assert_close!(posts[3].translation, dvec3(4.0, 7.0, 3.0));
    assert_eq!([posts[1].z_axis, posts[2].x_axis], [DVec3::Z, DVec3::Y]);
    let (beads, _): (Array<DAffine3>, _) =
        output!(CopyAlongCurve, input_mesh: stairs, spacing: 5, align: "follow")?;
    assert_eq!(beads.len(), 3);
    assert_close!(beads[0].x_axis, dvec3(0.8, 0.0, 0.6));
    let (ring, _): (Array<DAffine3>, _) = output!(CopyAlongCurve, input_mesh: node!(NurbsCircle)?, count: 8)?;
    assert_close!(ring[7].translation, 5.0 * DVec2::from_angle(-TAU / 8.0).extend(0.0), 1e-4);
    Ok(())
}

#[test]
fn filled_curves_nest() -> Result<()> {
    let squares = [3, 2, 1].map(|radius| node!(NurbsPolygon, radius: radius));
    let curves = node!(MergeMesh, inputs: squares.into_iter().collect::<Result<Vec<_>>>()?)?;
    let filled = node!(curves => Polygonize, fill_curves: true)?;
    assert_close!(info(&filled).area, 18.0 - 8.0 + 2.0);
    assert_eq!(info(&filled).curves, 0);
    Ok(())
}
