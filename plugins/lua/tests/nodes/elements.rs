//! Expressions for each element.

use std::sync::Arc;

use k3d_core::prelude::*;
use k3d_core::{Document, Registry, Value, props};

fn run(type_name: &str, mut properties: Vec<(&str, Value)>) -> Result<Mesh> {
    let mut registry = Registry::default();
    k3d_lua::register(&mut registry);
    // A floor of 2 by 1, and a wall of 1 by 3 at its end.
    let points = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0], [2, 0, 3], [2, 1, 3]]
        .map(|point| DVec3::from(point.map(f64::from)));
    let mesh = Mesh::new(points)
        .with_faces(Faces::from_iter([[0, 1, 2, 3], [2, 1, 4, 5]]))
        .with_attribute(Domain::FACE, "part", Attribute::new(["floor".to_owned(), "wall".into()]))
        .with_attribute(Domain::Point, "heat", Attribute::new([0.0, 1.0, 2.0, 3.0, 4.0, 5.0]));
    properties.push(("input_mesh", mesh.into()));
    let mut doc = Document::new(Arc::new(registry));
    doc.set_time(10.0);
    let node = doc.add(type_name, properties)?;
    doc.mesh(node)
}

#[test]
fn an_attribute_is_set_where_it_is_selected() -> Result<()> {
    let inputs = Value::table([("gain", 2.into())]);
    let mesh = run(
        "SetAttribute",
        props! { attribute: "heat", expression: "gain * heat + z + time", inputs: inputs, selection: Selection::Points(vec![4]) },
    )?;
    let heat = mesh.attribute(Domain::Point, "heat").context("heat")?;
    assert_eq!([heat.get(3), heat.get(4)], [Some(&3.0), Some(&21.0)]);

    let mesh = run(
        "SetAttribute",
        props! { attribute: "color", domain: "face", expression: "{area / 4, normal.z, index / count}" },
    )?;
    assert_eq!(
        mesh.attribute(Domain::FACE, names::COLOR).and_then(|colors| colors.get(1)),
        Some(&Color::rgb(0.75, 0.0, 0.5))
    );
    let mesh =
        run("SetAttribute", props! { attribute: "uv", domain: "corner", expression: "{position[2], z}" })?;
    assert_eq!(
        mesh.attribute(Domain::FACE_CORNER, names::UV).and_then(|uvs| uvs.get(7)),
        Some(&dvec2(1.0, 3.0))
    );
    Ok(())
}

#[test]
fn an_expression_selects_points_edges_and_faces() -> Result<()> {
    let cases = [
        ("point", "heat >= 2", [4, 0, 0]),
        ("edge", "length == 3 or angle > 1", [0, 3, 0]),
        ("face", "part == 'wall' and sides == 4", [0, 0, 1]),
    ];
    for (component, expression, expected) in cases {
        let selected = run("SelectByExpression", props! { component: component, expression: expression })?
            .info(&Cache::default())
            .selected;
        assert_eq!([selected.points, selected.edges, selected.faces], expected);
    }
    for (expression, cause) in [
        ("\nhaet > 1", "expression:2: there is no input or function `haet`; did you mean `heat`?"),
        ("'yes'", "gave a string"),
    ] {
        let error = run("SelectByExpression", props! { expression: expression }).unwrap_err();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
    }
    Ok(())
}
