use super::*;

/// Points, edges and faces.
fn selected(mesh: Result<Mesh>) -> Result<[usize; 3]> {
    mesh.map(|mesh| info(&mesh).selected).map(|counts| [counts.points, counts.edges, counts.faces])
}

#[test]
fn k3d_s_selection_nodes_start_from_nothing_and_keep_kinds_apart() -> Result<()> {
    let mesh = grid(4)?;
    assert_eq!(selected(node!(mesh => GrowSelection))?, [0; 3]);
    assert_eq!(selected(node!(mesh => GrowSelection, selection: edges(&[[7, 12]])))?, [0, 7, 0]);
    assert_eq!(selected(node!(mesh => SelectBoundaryEdges, selection: faces(&[5])))?, [0, 16, 1]);
    assert_eq!(selected(node!(mesh => SelectNSided, operator: "less_or_equal"))?, [0, 0, 16]);
    assert_eq!(
        selected(
            node!(mesh => SelectCube, x1: 0, x2: -1, input_matrix: DAffine3::from_translation(3.0 * DVec3::X))
        )?,
        [5, 0, 0]
    );
    assert_eq!(selected(node!(mesh => SelectDegenerateFaces, selection: faces(&[5])))?, [0; 3]);
    // Nothing selected is not the same as no selection.
    assert_eq!(node!(node!(mesh => SelectNSided)? => TranslatePoints, x: 1)?.points(), mesh.points());

    let pair = node!(MergeMesh, inputs: [cube()?, cube()?])?;
    assert_eq!(
        selected(node!(pair => SelectConnectedComponents, selection: points(&[9]), select_edges: false))?,
        [8, 0, 6]
    );
    let colors =
        Attribute::indexed([Color::BLACK, Color::WHITE], Array::from_iter((0..16).map(|face| face / 4 % 2)));
    let striped = mesh.with_attribute(Domain::FACE, names::COLOR, colors);
    assert_eq!(
        selected(node!(striped => SelectConnectedComponents, selection: faces(&[0]), same_attributes: true))?,
        [10, 13, 4]
    );
    Ok(())
}

#[test]
fn rules_select_and_combine() -> Result<()> {
    let top = node!(cube()? => SelectByNormal)?;
    assert_eq!(top.selected_faces(&Cache::default())[..], [4]);
    assert_eq!(selected(node!(top => InvertSelection))?, [0, 0, 5]);
    assert_eq!(selected(node!(cube()? => InvertSelection))?, [8, 12, 6]);
    for (combine, expected) in [("replace", 5), ("add", 5), ("subtract", 0), ("intersect", 1)] {
        assert_eq!(
            selected(node!(top => SelectByNormal, direction: "-x", angle: 1.6, combine: combine))?,
            [0, 0, expected]
        );
    }
    let groups = Attribute::indexed(["lid".to_owned(), "wall paint".into()], [1, 1, 1, 1, 0, u32::MAX]);
    let named = cube()?.with_attribute(Domain::FACE, names::GROUP, groups).with_attribute(
        Domain::Point,
        "id",
        Attribute::new(Array::from_iter(0..8i64)),
    );
    assert_eq!(selected(node!(named => SelectByAttribute, value: "paint"))?, [0, 0, 4]);
    assert_eq!(selected(node!(named => SelectByAttribute))?, [0, 0, 5]);
    assert_eq!(
        selected(node!(named => SelectByAttribute, attribute: "id", value: 3, tolerance: 1))?,
        [3, 0, 0]
    );
    assert_fails(node!(named => SelectByAttribute, attribute: "groups"), "did you mean `group`");
    Ok(())
}

#[test]
fn loops_and_rings_go_round_and_stop_at_corners() -> Result<()> {
    let (can, sheet) = (node!(PolyCylinder, u_segments: 6, v_segments: 3)?, grid(4)?);
    for (mesh, edge, in_loop, in_ring) in [
        (&can, [6, 7], 6, 4),
        (&can, [0, 1], 6, 4),
        (&can, [0, 6], 3, 6),
        (&sheet, [1, 2], 4, 5),
        (&sheet, [7, 12], 4, 5),
    ] {
        assert_eq!(selected(node!(mesh => SelectEdgeLoops, selection: edges(&[edge])))?, [0, in_loop, 0]);
        assert_eq!(selected(node!(mesh => SelectEdgeRings, selection: edges(&[edge])))?, [0, in_ring, 0]);
    }
    Ok(())
}

#[test]
fn a_soft_selection_fades_through_space_or_along_edges() -> Result<()> {
    for (connected, diagonal) in [(false, 2f64.sqrt()), (true, 2.0)] {
        let soft = node!(grid(4)? => SoftSelection, selection: points(&[0]), radius: 4, falloff: "linear", connected: connected)?;
        let lifted = node!(soft => TranslatePoints, z: 4)?;
        assert_close!(
            dvec3(lifted.points()[0].z, lifted.points()[6].z, lifted.points()[24].z),
            dvec3(4.0, 4.0 - diagonal, 0.0)
        );
    }
    Ok(())
}
