//! K-3D's operators.

use std::f64::consts::SQRT_2;

use super::*;

#[test]
fn extruded_faces_rise_as_a_region_or_alone() -> Result<()> {
    let tower = node!(cube()? => ExtrudeFaces, selection: faces(&[4]), distance: 3, segments: 3)?;
    assert_eq!((counts(&tower), info(&tower).selected.faces), ([20, 18], 1));
    assert_close!(volume(&tower), 20.0);
    assert_close!(tower.faces().face(4).centre(tower.points()), 4.0 * DVec3::Z);

    let frustum = node!(cube()? => ExtrudeFaces, selection: faces(&[4]), distance: 3, inset: 0.5, select_new_faces: true)?;
    assert_close!(volume(&frustum), 8.0 + 4.0 + 2.0 + 1.0);
    assert_eq!(info(&frustum).selected.faces, 5);
    assert_close!(volume(&node!(cube()? => ExtrudeFaces, group_faces: false)?), 32.0);

    let block = node!(grid(4)? => ExtrudeFaces, selection: faces(&[5, 6, 9, 10]))?;
    assert_eq!((counts(&block), info(&block).area), ([33, 24], 24.0));
    let slanted =
        node!(cube()? => ExtrudeFaces, selection: faces(&[1, 4]), group_normals: true, distance: SQRT_2)?;
    assert_close!(volume(&slanted), 16.0);
    Ok(())
}

#[test]
fn bevelled_points_lose_tetrahedra() -> Result<()> {
    let cut = node!(cube()? => BevelPoints, selection: "all", fraction: 0.1, distance: 0.3)?;
    assert_close!(volume(&cut), 8.0 - 8.0 * 0.125 / 6.0);
    assert_eq!((counts(&cut), info(&cut).selected.points, info(&cut).selected.faces), ([24, 14], 24, 8));
    // A corner with one face gets no cap, and a point on a side does.
    assert_eq!(counts(&node!(grid(2)? => BevelPoints, selection: points(&[0, 5]))?), [12, 5]);
    Ok(())
}

#[test]
fn splitting_moves_nothing_opens_no_crack_and_keeps_uvs() -> Result<()> {
    let mesh = with_plan_uvs(cube()?);
    let cases = [
        (node!(mesh => SubdivideEdges, selection: edges(&[[0, 1]]), vertices: 3)?, [11, 6]),
        (node!(mesh => SubdivideFaces, selection: faces(&[4]), subdivision_type: "center")?, [9, 9]),
        (node!(mesh => SubdivideFaces, selection: faces(&[0, 4]))?, [17, 12]),
        (node!(mesh => SubdivideFaces, selection: faces(&[4]), subdivision_type: "midpoints")?, [12, 10]),
        (node!(node!(mesh => SubdivideEdges, vertices: 2)? => TriangulateFaces)?, [32, 60]),
        (node!(mesh => MakeHole, selection: faces(&[4]), add_face: true)?, [12, 8]),
        (node!(mesh => ConnectVertices, selection: points(&[0, 2]))?, [8, 7]),
        (node!(mesh => LoopCut, selection: edges(&[[0, 1], [1, 2]]), cuts: 2)?, [32, 30]),
        (node!(mesh => InsetFaces, selection: faces(&[4]))?, [12, 10]),
        (node!(mesh => Bisect, normal: [1, 1, 1], keep: "both", cap: false)?, [14, 12]),
    ];
    for (split, expected) in cases {
        assert_eq!((counts(&split), euler(&split)), (expected, 2));
        assert!(split.faces().iter().all(|face| face.area_vector(split.points()).length() > 0.01));
        assert_close!(info(&split).area, 24.0);
        assert_close!(volume(&split), 8.0);
        assert_plan_uvs(&split);
    }
    let octagon = node!(PolyCylinder, u_segments: 8, v_segments: 1)?;
    assert_eq!(counts(&node!(octagon => ConnectVertices, selection: points(&[0, 1, 4, 5]))?), [16, 12]);
    Ok(())
}

#[test]
fn holes_are_capped_by_kind() -> Result<()> {
    let holed = node!(grid(1)? => MakeHole)?;
    assert_close!(info(&holed).area, 0.75);
    assert_close!(info(&node!(holed => CapHoles, cap_polyhedra: false)?).area, 1.0);
    assert_close!(info(&node!(holed => CapHoles, cap_faces: false)?).area, 1.75);

    let tube = node!(cube()? => DeleteComponents, selection: faces(&[4, 5]))?;
    assert_close!(volume(&node!(tube => CapHoles)?), 8.0);
    assert_eq!(counts(&node!(tube => CapHoles, selection: edges(&[[0, 1]]))?), [8, 5]);
    // Holes that touch at a point get a face each.
    let pierced = node!(grid(4)? => DeleteComponents, selection: faces(&[5, 10]))?;
    assert_eq!(
        node!(pierced => CapHoles, cap_polyhedra: false)?.faces().offsets(),
        grid(4)?.faces().offsets()
    );
    Ok(())
}

#[test]
fn bridges_join_two_things_or_say_why_not() -> Result<()> {
    let pair = node!(MergeMesh, inputs: [cube()?, node!(cube()? => TranslatePoints, z: 5)?])?;
    assert_close!(volume(&node!(pair => BridgeFaces, selection: faces(&[4, 11]))?), 28.0);
    let tube = node!(cube()? => DeleteComponents, selection: faces(&[4]))?;
    assert_close!(volume(&node!(tube => BridgeEdges, selection: edges(&[[0, 1], [2, 3]]))?), 8.0);
    for node in ["BridgeFaces", "BridgeEdges", "ConnectVertices"] {
        let (same, warnings): (Mesh, _) = run(node, k3d_core::props! { input_mesh: tube.clone() })?;
        assert!(same == tube && warnings[0].starts_with("nothing changed"), "{node}");
    }
    Ok(())
}

#[test]
fn collapsing_makes_pyramids_and_wedges() -> Result<()> {
    assert_close!(volume(&node!(cube()? => CollapseFaces, selection: faces(&[4]))?), 8.0 / 3.0);
    assert_close!(volume(&node!(cube()? => CollapsePoints, selection: points(&[0, 1, 2, 3]))?), 8.0 / 3.0);
    assert_close!(volume(&node!(cube()? => CollapseEdges, selection: edges(&[[0, 1], [2, 3]]))?), 4.0);
    // The shared point counts for both edges.
    let bent = node!(cube()? => CollapseEdges, selection: edges(&[[0, 1], [1, 2]]))?;
    assert_close!(bent.points()[0], dvec3(0.5, 0.5, 1.0));

    let welded = node!(grid(2)? => WeldPoints, distance: 1.5)?;
    assert_eq!((counts(&welded), welded.points()[0]), ([4, 1], dvec3(1.0, 1.0, 0.0)));
    Ok(())
}

#[test]
fn deleting_takes_what_each_kind_of_component_says() -> Result<()> {
    assert_eq!(counts(&node!(grid(2)? => DeleteComponents, selection: edges(&[[1, 4]]))?), [6, 2]);
    let dented = node!(grid(2)? => DeleteComponents, selection: points(&[4]))?;
    assert_eq!(
        (counts(&dented), dented.faces().offsets().uniform_size(), dented.has_selection()),
        ([8, 4], Some(3), false)
    );
    assert_eq!(
        node!(node!(Particles, count: 5)? => DeleteComponents, selection: points(&[1, 3]))?.points().len(),
        3
    );
    assert_eq!(
        node!(Mesh::new([DVec3::X, DVec3::Y]) => DeleteComponents, selection: points(&[0]))?.points()[..],
        [DVec3::Y]
    );
    assert!(node!(cube()? => DeleteComponents)?.is_empty());
    Ok(())
}

#[test]
fn dissolving_keeps_outlines_and_holes() -> Result<()> {
    let ring = node!(with_plan_uvs(grid(3)?) => DissolveFaces, selection: faces(&[0, 1, 2, 3, 5, 6, 7, 8]))?;
    assert!(ring.faces().len() <= 4 && ring.points().len() == 16);
    assert_close!(info(&ring).area, 9.0);
    assert_plan_uvs(&ring);
    assert_eq!(counts(&node!(grid(2)? => DissolveFaces, selection: faces(&[0, 3]))?), [9, 4]);
    assert_fails(node!(cube()? => DissolveFaces), "face 0");

    let fine = node!(PolyCube, rows: 3, columns: 2, slices: 4)?;
    let plain = node!(node!(fine => MergeCoplanarFaces)? => MergeCollinearEdges)?;
    assert_eq!((counts(&plain), volume(&plain)), ([8, 6], 125.0));
    Ok(())
}

#[test]
fn flipping_turns_faces_patches_and_their_normals_over() -> Result<()> {
    let flipped = node!(node!(cube()? => CalculateNormals)? => FlipOrientation)?;
    assert_close!(volume(&flipped), -8.0);
    assert_eq!(
        flipped.attribute(Domain::FACE_CORNER, names::NORMAL).and_then(|normals| normals.get(16)),
        Some(&DVec3::NEG_Z)
    );
    assert_close!(
        volume(&node!(node!(node!(NurbsSphere, radius: 1)? => FlipOrientation)? => Polygonize)?),
        -4.18,
        0.02
    );
    Ok(())
}

#[test]
fn creases_follow_derose_kass_and_truong() -> Result<()> {
    let rim = edges(&[[0, 1], [1, 2], [2, 3], [3, 0]]);
    let corner = |sharpness: f64, level: u32| {
        let creased = node!(cube()? => CreaseEdges, selection: rim.clone(), sharpness: sharpness)?;
        Ok::<_, k3d_core::Error>(node!(creased => CatmullClark, level: level)?.points()[1])
    };
    let (smooth, sharp) = (DVec3::splat(5.0 / 9.0), dvec3(0.75, 0.75, 1.0));
    assert_close!(corner(1.0, 1)?, sharp);
    assert_close!(corner(0.25, 1)?, smooth.lerp(sharp, 0.25));
    assert!(corner(2.0, 2)?.z == 1.0 && corner(2.0, 3)?.z < 1.0 && corner(10.0, 4)?.z == 1.0);

    assert_close!(volume(&node!(node!(cube()? => CreaseEdges)? => CatmullClark, level: 3)?), 8.0);
    let pinned = node!(node!(grid(1)? => CreasePoints)? => CatmullClark, level: 3)?;
    assert_close!(info(&pinned).area, 1.0);
    Ok(())
}
