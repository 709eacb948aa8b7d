//! Parameters that scripts declare, and the inputs of expressions.

use std::path::Path;

use k3d_core::node::Type;
use k3d_core::prelude::*;
use k3d_core::{Document, Value, props};

use crate::{assert_fails, document, run, work_out};

const SCRIPT: &str = "
    local size = parameter('size', 2, {min = 0, max = 10, doc = 'How far.'})
    local tint, is_high = parameter('tint', '#ff0000'), parameter('high', false)
    local side = parameter('side', 'left', {choices = {'left', 'right'}})
    poly{point = {{p = {side == 'left' and -size or size, tint[2], is_high and 1 or 0}}}, prim = {}}";

#[test]
fn parameters_are_properties_that_can_be_set_connected_undone_and_saved() -> Result<()> {
    let mut doc = document();
    let node = doc.add("LuaPoly", props! { high: true, script: SCRIPT })?;
    assert_eq!(doc.mesh(node)?.points()[0], dvec3(-2.0, 0.0, 1.0));
    let size = &doc[node].parameters()[0];
    assert_eq!(
        (size.r#type, size.max, &*size.doc, doc[node].parameters().len()),
        (Type::Real, Some(10.0), "How far.", 4)
    );

    let driver = doc.add("Expression", props! { expression: "2.5 * time" })?;
    doc.set(node, "side", "RIGHT")?;
    doc.set(node, "tint", [0, 1, 0])?;
    doc.set(node, "size", driver)?;
    let mut doc = Document::from_text(doc.registry().clone(), &doc.to_text(Path::new("/"))?, Path::new("/"))?;
    doc.set_time(3.0);
    let node = doc.find("LuaPoly")?;
    assert_eq!(doc.mesh(node)?.points()[0], dvec3(7.5, 1.0, 1.0));
    doc.reset(node, "size")?;
    assert_eq!(doc.mesh(node)?.points()[0].x, 2.0);
    doc.undo();
    doc.set_time(5.0);
    assert_fails(doc.mesh(node), "size: 12.5 is more than the maximum, 10");
    Ok(())
}

#[test]
fn a_bad_value_is_refused_without_running_the_rest_of_the_script() -> Result<()> {
    let mut doc = document();
    let node = doc.add("LuaPoly", props! { script: &*format!("{SCRIPT} error('too far')") })?;
    assert_fails(doc.set(node, "size", 11), "11 is more than the maximum, 10");
    assert_fails(doc.set(node, "high", 1), "expected true or false");
    assert_fails(doc.set(node, "side", "up"), "expected one of left, right");
    doc.set(node, "script", SCRIPT)?;
    assert_fails(doc.set(node, "siez", 1), "LuaPoly has no property `siez`; did you mean `size`?");
    Ok(())
}

#[test]
fn a_value_outlives_its_declaration_with_a_warning() -> Result<()> {
    let mut doc = document();
    let node = doc.add("LuaPoly", props! { script: SCRIPT, size: 5 })?;
    doc.set(node, "script", "parameter('sizes', 1)")?;
    doc.mesh(node)?;
    assert_eq!(
        doc.take_warnings(),
        ["node `LuaPoly`: LuaPoly has no property `size`; did you mean `sizes`?"]
    );
    doc.undo();
    assert_eq!(doc.mesh(node)?.points()[0].x, -5.0);
    Ok(())
}

#[test]
fn a_bad_declaration_is_an_error() {
    assert_fails(run("parameter('file', 1)"), "LuaPoly has a field `file` already");
    assert_fails(run("parameter('a', 1) parameter('a', 2)"), "declared twice");
    assert_fails(run("parameter('a', 1, {min = 2})"), "the default of `a`: 1.0 is less than the minimum");
    assert_fails(run("parameter('a', 1, {mni = 2})"), "there is no option `mni`");
    assert_fails(run("parameter('a', 1.5, {type = 'integer'})"), "expected a whole number");
    assert_fails(run("parameter('a b', 1)"), "a name is a letter");
}

#[test]
fn an_expression_turns_an_instance_and_reruns_only_if_it_reads_the_time() -> Result<()> {
    let mut doc = document();
    let rate = doc.add("Expression", props! { expression: "pi / 40" })?;
    let angle = doc.add(
        "Expression",
        props! { expression: "20 * time * rate", inputs: Value::table([("rate", rate.into())]) },
    )?;
    let rotation = Value::list([0.into(), 0.into(), Value::from(angle)]);
    doc.add("MeshInstance", props! { input_mesh: Mesh::new([DVec3::X]), rotation: rotation })?;
    for (time, expected) in [(0.0, DVec3::X), (1.0, DVec3::Y), (2.0, DVec3::NEG_X)] {
        doc.set_time(time);
        assert_close!(doc.scene()?.bounds().centre(), expected);
    }
    assert_eq!((doc[rate].runs(), doc[angle].runs()), (1, 3));
    assert_fails(
        work_out("2 * tiem"),
        "expression:1: there is no input or function `tiem`; did you mean `time`?",
    );
    Ok(())
}
