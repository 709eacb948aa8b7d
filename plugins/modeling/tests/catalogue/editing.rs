//! Bevels, insets, loop cuts, shells and cuts by a plane.

use std::f64::consts::PI;

use super::*;

#[test]
fn a_bevelled_cube_is_a_chamfered_or_a_rounded_one() -> Result<()> {
    let chamfered = node!(cube()? => BevelEdges, width: 0.5)?;
    assert_eq!(counts(&chamfered), [24, 26]);
    assert_close!(volume(&chamfered), 1.0 + 6.0 * 0.5 + 12.0 * 0.125 + 8.0 * 0.125 / 6.0);
    for segments in [2, 3, 4, 7, 32] {
        let rounded = node!(cube()? => BevelEdges, width: 0.5, segments: segments)?;
        // Each point is the radius away from the inner cube.
        rounded
            .points()
            .iter()
            .for_each(|point| assert_close!((point.abs() - 0.5).max(DVec3::ZERO).length(), 0.5));
        assert!(
            rounded
                .faces()
                .iter()
                .all(
                    |face| face.normal(rounded.points()).dot(face.centre(rounded.points()).normalize()) > 0.7
                )
        );
        assert_eq!(euler(&rounded), 2);
        assert_close!(
            volume(&rounded),
            1.0 + 3.0 + 0.75 * PI + PI / 6.0,
            2.0 / f64::from(segments * segments)
        );
    }
    Ok(())
}

#[test]
fn a_bevel_ends_in_a_face_turns_a_corner_and_meets_a_border() -> Result<()> {
    let one = node!(cube()? => BevelEdges, selection: edges(&[[0, 1]]), width: 0.5, segments: 64)?;
    assert_eq!((one.faces().len(), info(&one).selected.faces), (70, 64));
    assert_close!(volume(&one), 8.0 - 2.0 * 0.25 * (1.0 - PI / 4.0), 1e-4);

    let rim = node!(cube()? => BevelEdges, selection: faces(&[4]), width: 0.5)?;
    assert_eq!(counts(&rim), [12, 10]);
    assert_close!(volume(&rim), 6.0 + 0.5 / 3.0 * 7.0);

    let flat =
        node!(with_plan_uvs(grid(4)?) => BevelEdges, selection: edges(&[[2, 7], [7, 12]]), segments: 2)?;
    assert_close!(info(&flat).area, 16.0);
    assert_plan_uvs(&flat);
    assert_eq!(node!(grid(4)? => BevelEdges, min_angle: 0.1)?, grid(4)?);
    Ok(())
}

#[test]
fn any_bevel_of_a_solid_is_a_solid_and_too_wide_a_one_is_narrowed() -> Result<()> {
    let (mut random, stepped) = (
        fastrand::Rng::with_seed(4),
        node!(node!(PolyCube, rows: 2)? => ExtrudeFaces, selection: faces(&[6]))?,
    );
    for mesh in [
        stepped,
        node!(PolyIcosahedron)?,
        node!(PolyTorus, u_segments: 5, v_segments: 4)?,
        node!(cube()? => SubdivideEdges)?,
    ] {
        for _ in 0..40 {
            let chosen = Vec::from_iter(
                Cache::default().edges(&mesh).pairs().iter().copied().filter(|_| random.bool()),
            );
            let bevelled = node!(mesh => BevelEdges, selection: edges(&chosen), width: 0.02, segments: random.u32(1..5))?;
            assert_eq!(euler(&bevelled), euler(&mesh));
            assert_close!(volume(&bevelled) / volume(&mesh), 1.0, 0.02);
        }
    }
    let (narrowed, warnings): (Mesh, _) = output!(BevelEdges, input_mesh: cube()?, width: 5)?;
    assert_close!(volume(&narrowed), 4.0 / 3.0, 0.02);
    assert!(warnings[0].contains("only 0.999"));
    Ok(())
}

#[test]
fn an_inset_leaves_an_even_border_and_loops_slide_together() -> Result<()> {
    let inset = node!(grid(2)? => InsetFaces, thickness: 0.25)?;
    assert_close!(
        (0..4).map(|face| inset.faces().face(face).area_vector(inset.points()).z).sum::<f64>(),
        2.25
    );

    let cut = node!(cube()? => LoopCut, selection: edges(&[[0, 4]]), slide: 0.5)?;
    assert_eq!(Vec::from_iter(cut.points()[8..].iter().map(|point| point.z)), [-0.5; 4]);
    assert_eq!(info(&cut).selected.points, 4);
    assert_eq!(
        counts(
            &node!(node!(PolyCylinder, u_segments: 5, v_segments: 2)? => LoopCut, selection: edges(&[[0, 1]]))?
        ),
        [18, 14]
    );
    Ok(())
}

#[test]
fn a_shell_is_equally_thick_everywhere() -> Result<()> {
    assert_close!(volume(&node!(grid(3)? => Solidify, thickness: 0.5)?), 4.5);
    assert_close!(volume(&node!(cube()? => Solidify, thickness: 0.5)?), 7.0, 1e-6);
    let open_box = node!(node!(cube()? => TriangulateFaces)? => Bisect, origin: [0.0, 0.0, 0.5], cap: false)?;
    assert_close!(volume(&node!(open_box => Solidify, thickness: 0.5, offset: 1)?), 9.0 * 2.0 - 6.0, 1e-6);
    let twisted = node!(cube()? => FlipOrientation, selection: faces(&[0]))?;
    assert_fails(node!(twisted => Solidify), "the edge from point 0 to point 1 joins faces that disagree");
    Ok(())
}

#[test]
fn the_halves_of_a_bisected_solid_are_solids_that_add_up() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    for mesh in [
        cube()?,
        node!(PolyTorus, u_segments: 8, v_segments: 4)?,
        node!(Gear)?,
        node!(Text, text: "8", depth: 1)?,
    ] {
        let centre = info(&mesh).bounds.centre();
        let slanted = (0..10).map(|_| {
            (centre + DVec3::X * random.f64(), dvec3(random.f64(), random.f64(), random.f64()) - 0.5)
        });
        // Through points, along edges, and in faces.
        for (origin, normal) in
            slanted.chain([(centre, DVec3::Z), (centre, DVec3::X), (centre, dvec3(1.0, 1.0, 0.0))])
        {
            let half = |keep| node!(mesh => Bisect, origin: origin, normal: normal, keep: keep);
            assert_close!(volume(&half("front")?) + volume(&half("back")?), volume(&mesh), 1e-7);
            assert_close!(volume(&half("both")?), volume(&mesh), 1e-7);
            assert!(half("front")?.points().iter().all(|&point| (point - origin).dot(normal) > -1e-7));
        }
    }
    assert_eq!(node!(cube()? => Bisect, origin: [0, 0, 1])?, cube()?);
    assert!(node!(cube()? => Bisect, origin: [0, 0, 1], keep: "front")?.is_empty());
    Ok(())
}
