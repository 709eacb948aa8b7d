//! Editing, evaluating and undoing.

use std::path::Path;

use fastrand::Rng;
use k3d_core::document::NodeError;
use k3d_core::node::{Cancelled, Link, Type};
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Value, props};

use crate::support::*;

fn text(doc: &Document) -> Result<String> {
    doc.to_text(Path::new("/"))
}

const TYPES: [&str; 9] = [
    "PolyCube",
    "PolyGrid",
    "PolyTorus",
    "TwistPoints",
    "TransformPoints",
    "CatmullClark",
    "MeshInstance",
    "FacePainter",
    "MultiPainter",
];

/// Any edit at all. Many are refused, which must change nothing.
fn random_edit(doc: &mut Document, random: &mut Rng) -> Result<()> {
    let nodes = doc.node_ids();
    let Some(&node) = random.choice(&nodes).filter(|_| random.u32(0..5) > 0) else {
        return doc.add(TYPES[random.usize(..TYPES.len())], props! {}).map(drop);
    };
    let property = random.choice(&doc[node].node_type().unwrap().properties).unwrap().clone();
    let mut giving = |wanted| random.choice(doc.nodes_giving(wanted)).map_or(Value::Nil, Value::from);
    let connection = match property.r#type {
        Type::List(&Type::Painter) => Some(Value::list([giving(Type::Painter), giving(Type::Painter)])),
        Type::Mesh | Type::Painter | Type::Instance => Some(giving(property.r#type)),
        _ => None,
    };
    let value = connection.unwrap_or_else(|| match property.r#type {
        Type::Integer if &*property.name == "level" => random.i32(0..2).into(),
        Type::Integer => random.i32(0..5).into(),
        Type::Real => random.f64().into(),
        Type::Boolean => random.bool().into(),
        Type::Vector => vector(random, 3.0).into(),
        Type::Matrix => DAffine3::from_translation(vector(random, 3.0)).into(),
        Type::List(_) => {
            Value::list((0..random.u32(0..400)).map(|_| DAffine3::from_translation(vector(random, 9.0))))
        }
        Type::Choice(names) => (*random.choice(names).unwrap()).into(),
        Type::Selection => Selection::Faces(vec![random.u32(0..8)]).into(),
        _ => Value::Nil,
    });
    match random.u32(0..20) {
        0 => doc.remove(node),
        1 => doc.rename(node, &format!("\"Nöde\" {}", random.u32(0..9))),
        2 => doc.reset(node, &property.name),
        3 => doc.set_up(Axis::Y),
        4 => doc.transaction(|doc| (0..3).try_for_each(|_| random_edit(doc, random))),
        _ => doc.set(node, &property.name, value),
    }
}

#[test]
fn any_edits_undone_give_back_the_same_text_and_so_does_redo() -> Result<()> {
    for seed in 0..30 {
        let (mut doc, mut random) = (document(), Rng::with_seed(seed));
        let mut texts = vec![text(&doc)?];
        for _ in 0..120 {
            let outcome = random_edit(&mut doc, &mut random);
            let now = text(&doc)?;
            assert!(
                outcome.is_ok() || Some(&now) == texts.last(),
                "seed {seed}: a refused edit changed the document"
            );
            texts.push(now);
        }
        texts.dedup();
        let mut retrace = |step: fn(&mut Document) -> bool| {
            let mut seen = vec![text(&doc)?];
            while step(&mut doc) {
                seen.push(text(&doc)?);
            }
            seen.dedup();
            Ok::<_, k3d_core::Error>(seen)
        };
        assert!(retrace(Document::undo)?.iter().eq(texts.iter().rev()), "seed {seed}");
        assert!(retrace(Document::redo)? == texts, "seed {seed}");
    }
    Ok(())
}

/// Each placement in the scene, in a form that two documents can compare.
fn placements(doc: &mut Document) -> Result<Vec<(String, u32, DAffine3, Mesh)>> {
    let scene = doc.scene()?.clone();
    let mut all = Vec::new();
    for batch in scene.batches() {
        for (chunk, bounds) in batch.chunks().iter().zip(batch.tree().leaves()) {
            assert_eq!(
                *bounds,
                chunk.placements.iter().map(|one| batch.mesh_bounds().transformed(&one.matrix)).collect()
            );
            all.extend(
                chunk
                    .placements
                    .iter()
                    .map(|one| (doc[one.node].name().to_owned(), one.copy, one.matrix, batch.mesh().clone())),
            );
        }
    }
    all.sort_by(|one, other| (&one.0, one.1).cmp(&(&other.0, other.1)));
    Ok(all)
}

#[test]
fn lazy_evaluation_equals_evaluating_from_scratch() -> Result<()> {
    let mut compared = 0;
    for seed in 0..30 {
        let (mut doc, mut random) = (document(), Rng::with_seed(seed));
        let cube = doc.add("PolyCube", props! {})?;
        (0..3).try_for_each(|_| doc.add("MeshInstance", props! { input_mesh: cube }).map(drop))?;
        for step in 1..=200 {
            match random.u32(0..12) {
                0 => drop(doc.undo()),
                1 => drop(doc.redo()),
                2 => drop(doc.scene()),
                3 => drop(random.choice(doc.node_ids()).map(|node| doc.output(node, None))),
                _ => drop(random_edit(&mut doc, &mut random)),
            }
            if step % 40 == 0 {
                let mut fresh = Document::from_text(doc.registry().clone(), &text(&doc)?, Path::new("/"))?;
                for node in doc.nodes_giving(Type::Mesh) {
                    let twin = fresh.find(doc[node].name())?;
                    let [lazy, scratch] = [doc.mesh(node), fresh.mesh(twin)]
                        .map(|mesh| mesh.map_err(|error| format!("{error:#}")));
                    assert_eq!(lazy, scratch, "seed {seed}");
                }
                let shown = placements(&mut doc)?;
                assert!(shown == placements(&mut fresh)?, "seed {seed}");
                compared += shown.len();
            }
        }
    }
    assert!(compared > 1000, "only {compared} placements were compared");
    Ok(())
}

fn chain(doc: &mut Document, length: usize) -> Result<Vec<NodeId>> {
    let mut nodes = vec![doc.add("PolyCube", props! { width: 2 })?];
    let step = DAffine3::from_translation(DVec3::X);
    for _ in 1..length {
        nodes.push(
            doc.add("TransformPoints", props! { input_mesh: nodes[nodes.len() - 1], input_matrix: step })?,
        );
    }
    Ok(nodes)
}

#[test]
fn a_chain_of_100_000_nodes_evaluates_and_cannot_be_closed() -> Result<()> {
    let mut doc = document();
    let nodes = chain(&mut doc, 100_000)?;
    let (first, last) = (nodes[0], nodes[99_999]);
    assert_eq!(Bounds::of(doc.mesh(last)?.points()).max.x, 100_000.0);

    doc.set(first, "width", 4)?;
    assert_eq!(Bounds::of(doc.mesh(last)?.points()).max.x, 100_001.0);
    assert_mentions!(message(doc.set(nodes[1], "input_mesh", last)), "cycle", "(99980 more)");
    Ok(())
}

#[test]
fn a_cycle_is_refused_with_its_path() -> Result<()> {
    let mut doc = document();
    let a = doc.add("TwistPoints", props! { name: "A" })?;
    let b = doc.add("TwistPoints", props! { name: "B", input_mesh: a })?;
    let c = doc.add("TwistPoints", props! { name: "C", input_mesh: b })?;
    assert_mentions!(message(doc.set(a, "input_mesh", c)), "cycle: A -> B -> C -> A");
    assert_mentions!(message(doc.set(a, "input_mesh", a)), "cycle: A -> A");
    assert_eq!(doc[a].stored("input_mesh"), None);
    Ok(())
}

#[test]
fn an_edit_runs_only_what_it_dirties_and_what_is_asked_for() -> Result<()> {
    let mut doc = document();
    let nodes = chain(&mut doc, 50)?;
    let hidden = doc.add("CatmullClark", props! { input_mesh: nodes[49] })?;
    doc.add("MeshInstance", props! { input_mesh: hidden, visible: false })?;
    doc.add("MeshInstance", props! { input_mesh: nodes[49] })?;
    doc.scene()?;

    doc.set(nodes[49], "input_matrix", DAffine3::from_scale(DVec3::splat(2.0)))?;
    doc.scene()?;
    assert!(nodes[..49].iter().all(|&node| doc[node].runs() == 1));
    assert_eq!((doc[nodes[49]].runs(), doc[hidden].runs()), (2, 0));
    assert_eq!(Hint::between(&doc.mesh(nodes[0])?, &doc.mesh(nodes[49])?), Hint::GEOMETRY);

    // The cube runs again, gives what it gave, and so nothing after it does.
    doc.set(nodes[0], "rows", 1)?;
    doc.scene()?;
    assert_eq!((doc[nodes[0]].runs(), doc[nodes[1]].runs()), (2, 1));
    Ok(())
}

#[test]
fn a_failing_node_is_named_by_its_dependants_and_spares_the_rest() -> Result<()> {
    let mut doc = document();
    let cube = doc.add("PolyCube", props! {})?;
    let bad = doc
        .add("TwistPoints", props! { name: "Bad", input_mesh: cube, selection: Selection::Faces(vec![6]) })?;
    let after = doc.add("CatmullClark", props! { name: "After", input_mesh: bad })?;
    for mesh in [after, cube] {
        doc.add("MeshInstance", props! { input_mesh: mesh })?;
    }

    assert_eq!(doc.scene()?.batches().count(), 1);
    assert_eq!(doc.scene_errors()[0].to_string(), "node `Bad`: selection: face 6 does not exist (6 faces)");
    let error = doc.mesh(after).unwrap_err();
    assert_eq!(error.downcast_ref::<NodeError>().map(|error| error.node), Some(bad));
    assert_mentions!(format!("{error:#}"), "`After`", "`Bad`");

    doc.reset(bad, "selection")?;
    assert_eq!(doc.scene()?.batches().count(), 2);
    assert_eq!(doc.scene_errors(), []);
    Ok(())
}

#[test]
fn bad_edits_say_what_is_wrong() -> Result<()> {
    let mut doc = document();
    let (cube, painter) = (doc.add("PolyCube", props! { name: "Cube" })?, doc.add("FacePainter", props! {})?);
    assert_mentions!(message(doc.add("PolyCub", props! {})), "did you mean `PolyCube`?");
    assert_mentions!(message(doc.set(cube, "widht", 1)), "`Cube`", "did you mean `width`?");
    assert_mentions!(message(doc.set(cube, "rows", 0)), "rows: 0 is less than the minimum, 1");
    assert_mentions!(message(doc.set(cube, "rows", 1.5)), "expected a whole number, found 1.5");
    assert_mentions!(message(doc.set(cube, "width", f64::NAN)), "expected a finite number");
    assert_mentions!(
        message(doc.add("TwistPoints", props! { input_mesh: painter })),
        "takes mesh",
        "gives painter"
    );
    assert_mentions!(message(doc.add("PolyGrid", props! { name: "Cube" })), "already a node called `Cube`");
    assert_eq!(doc.node_ids(), [cube, painter]);

    doc.remove(cube)?;
    assert_mentions!(message(doc.mesh(cube)), "not in the document");
    Ok(())
}

/// Gives the time, unless told otherwise.
#[derive(Node)]
struct Probe {
    panics: bool,
}

impl Evaluate for Probe {
    type Output = f64;

    fn evaluate(&self, cx: &Context) -> Result<f64> {
        assert!(!self.panics, "as asked");
        Ok(cx.time())
    }
}

#[test]
fn time_drives_any_input_and_reruns_only_those_that_read_it() -> Result<()> {
    let mut doc = document_with(|registry| _ = registry.add::<Probe>());
    let (clock, cube) = (doc.add("Probe", props! {})?, doc.add("PolyCube", props! {})?);
    let position = Value::list([Value::from(clock), 0.into(), 0.into()]);
    let instance = doc.add("MeshInstance", props! { input_mesh: cube, position: position })?;
    let matrix = Value::Link(Link { node: instance, output: Some("output_matrix".into()) });
    let baked = doc.add("TransformPoints", props! { input_mesh: cube, input_matrix: matrix })?;
    for time in [1.5, -4.0] {
        doc.set_time(time);
        assert_eq!(doc.scene()?.bounds().centre(), time * DVec3::X);
        assert_eq!(Bounds::of(doc.mesh(baked)?.points()).centre(), time * DVec3::X);
    }
    assert_eq!(doc[cube].runs(), 1);

    doc.set(cube, "rows", clock)?;
    assert_mentions!(message(doc.mesh(cube)), "rows: -4.0 is less than the minimum");
    doc.set(clock, "panics", true)?;
    assert_mentions!(message(doc.mesh(cube)), "node `Probe`: panicked: as asked");
    doc.remove(clock)?;
    assert_eq!(doc.scene()?.bounds().centre(), DVec3::ZERO);
    Ok(())
}

#[test]
fn a_cancelled_evaluation_keeps_no_error_and_can_go_on() -> Result<()> {
    let mut doc = document();
    let cube = doc.add("PolyCube", props! {})?;
    doc.add("MeshInstance", props! { input_mesh: cube })?;
    doc.canceller().cancel();
    assert_eq!(doc.scene().err(), Some(Cancelled));
    assert_eq!(doc.scene()?.batches().count(), 1);
    Ok(())
}

#[test]
fn a_copy_goes_through_its_matrix_then_its_instance_then_the_parent() -> Result<()> {
    let mut doc = document();
    let parent =
        doc.add("MeshInstance", props! { position: [0, 0, 7], rotation: [0.0, 0.0, 90f64.to_radians()] })?;
    let copies = Value::list([1.0, 2.0].map(|x| DAffine3::from_translation(x * DVec3::X)));
    doc.add(
        "MeshInstance",
        props! { input_mesh: Mesh::new([DVec3::ZERO]), parent: parent, scale: [3, 1, 1], matrices: copies },
    )?;
    let bounds = doc.scene()?.bounds();
    assert_close!(bounds.min, dvec3(0.0, 3.0, 7.0));
    assert_close!(bounds.max, dvec3(0.0, 6.0, 7.0));
    Ok(())
}

#[test]
fn painters_that_double_at_every_level_are_refused() -> Result<()> {
    let mut doc = document();
    let mut painter = doc.add("FacePainter", props! {})?;
    for _ in 0..64 {
        painter = doc.add("MultiPainter", props! { painters: Value::list([painter, painter]) })?;
    }
    assert_mentions!(message(doc.evaluate::<Painter>(painter)), "1023 painters; the limit is 1000");
    Ok(())
}
