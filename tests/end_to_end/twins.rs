//! What an editor needs of a document: twins, joined steps, notes and pasting.

use std::path::Path;

use fastrand::Rng;
use k3d_core::document::Notes;
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, props};

use crate::support::{document, message};

fn text(doc: &Document) -> Result<String> {
    doc.to_text(Path::new("/"))
}

/// Many of these are refused, which must leave no trace either.
pub fn random_edit(doc: &mut Document, random: &mut Rng) -> Result<()> {
    const TYPES: [&str; 6] =
        ["PolyCube", "TwistPoints", "SubdivideEdges", "MeshInstance", "MeshInstance", "FacePainter"];
    let ids = doc.node_ids();
    let (Some(one), Some(other)) = (random.choice(ids.iter().copied()), random.choice(ids.iter().copied()))
    else {
        return doc.add("PolyCube", props! {}).map(drop);
    };
    match random.u8(..10) {
        0 | 1 if ids.len() < 24 => doc.add(TYPES[random.usize(..TYPES.len())], props! {}).map(drop),
        0 => doc.remove(one),
        1..=3 => doc.set(one, "input_mesh", other),
        4 => doc.set(one, ["painter", "parent"][random.usize(..2)], other),
        5 => doc.set(one, ["angle", "width"][random.usize(..2)], 0.1 + random.f64()),
        6 => doc.set(one, "position", crate::support::vector(random, 6.0)),
        7 => {
            doc.annotate(one, Notes { bypassed: random.bool(), at: Some([random.f32(), 2.0]), made_on: None })
        }
        8 => doc.rename(one, &format!("N{}", random.u8(..40))),
        _ if ids.len() < 24 => doc.paste(&doc.copy(vec![one], Path::new("/"))?, Path::new("/")).map(drop),
        _ => doc.remove(other),
    }
}

#[test]
fn a_twin_stays_equal_through_edits_undo_and_proposals_from_either_side() -> Result<()> {
    for seed in 0..20 {
        let (mut random, mut doc) = (Rng::with_seed(seed), document());
        let (mut twin, mut states) = (doc.twin(), std::collections::BTreeMap::new());
        for _ in 0..150 {
            match random.u8(..10) {
                0 => _ = doc.undo(),
                1 => _ = doc.redo(),
                2 => doc.join_steps(),
                3 => doc.retract(),
                4 => {
                    let edits = |twin: &mut Document| {
                        _ = random_edit(twin, &mut random);
                        random_edit(twin, &mut random)
                    };
                    twin.propose(edits).into_iter().try_for_each(|changes| doc.adopt(changes))?;
                }
                _ => _ = random_edit(&mut doc, &mut random),
            }
            twin.follow(doc.take_changes());
            assert_eq!(text(&twin)?, text(&doc)?, "seed {seed}");
            assert_eq!(*states.entry(doc.revision()).or_insert(text(&doc)?), text(&doc)?, "seed {seed}");
        }
        let mut reopened = Document::from_text(doc.registry().clone(), &text(&doc)?, Path::new("/"))?;
        assert_eq!(twin.scene()?.bounds(), reopened.scene()?.bounds(), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_document_tells_what_its_twin_found_and_runs_nothing() -> Result<()> {
    let mut doc = document();
    let (cube, lost) = (doc.add("PolyCube", props! {})?, doc.add("MeshReader", props! {})?);
    let mut twin = doc.twin();
    let (mesh, _) = (twin.mesh(cube)?, twin.mesh(lost));
    doc.learn(twin.take_findings());
    assert_eq!(doc[cube].last_output(), Some(&mesh.into()));
    assert_eq!(doc[lost].error(), twin[lost].error().filter(|error| error.node == lost));
    assert!(doc[lost].error().is_some());
    Ok(())
}

fn extruded_cube(doc: &mut Document) -> Result<[NodeId; 2]> {
    let cube = doc.add("PolyCube", props! {})?;
    Ok([cube, doc.add("ExtrudeFaces", props! { input_mesh: cube, selection: Selection::Faces(vec![4]) })?])
}

#[test]
fn a_bypassed_node_hands_its_input_on_and_is_saved_in_version_2() -> Result<()> {
    let mut doc = document();
    let [cube, extrude] = extruded_cube(&mut doc)?;
    assert!(text(&doc)?.contains("version: 1"));
    doc.annotate(extrude, Notes { bypassed: true, at: Some([-3.5, 20.0]), made_on: None })?;
    assert!(text(&doc)?.contains("version: 2"));

    let mut reopened = Document::from_text(doc.registry().clone(), &text(&doc)?, Path::new("/"))?;
    let again = reopened.find("ExtrudeFaces")?;
    assert_eq!((reopened[again].notes(), reopened.mesh(again)?), (doc[extrude].notes(), doc.mesh(cube)?));
    assert!(message(doc.annotate(cube, Notes { bypassed: true, ..Notes::default() })).contains("no input"));
    Ok(())
}

#[test]
fn a_stored_selection_warns_of_other_faces_and_not_of_moved_points() -> Result<()> {
    let mut doc = document();
    let [cube, extrude] = extruded_cube(&mut doc)?;
    let made_on = Some(doc.mesh(cube)?.topology_checksum(doc.cache()));
    doc.annotate(extrude, Notes { made_on, ..Notes::default() })?;
    for (property, warnings) in [("width", 0), ("rows", 1)] {
        doc.set(cube, property, 2)?;
        doc.mesh(extrude)?;
        assert_eq!(doc[extrude].warnings().len(), warnings);
    }
    doc.set(extrude, "selection", Selection::Faces(vec![5]))?;
    doc.mesh(extrude)?;
    assert!(doc[extrude].warnings().is_empty());
    Ok(())
}

#[test]
fn pasted_nodes_keep_their_own_wires_and_those_that_can_be_found() -> Result<()> {
    let (mut doc, root) = (document(), Path::new("/"));
    let [cube, extrude] = extruded_cube(&mut doc)?;
    let (both, one) = (doc.copy(vec![extrude, cube], root)?, doc.copy(vec![extrude], root)?);
    let input = |doc: &Document, id: NodeId| doc[id].main_input().map(|link| link.node);

    let pair = doc.paste(&both, root)?;
    assert_eq!((doc[pair[1]].name(), input(&doc, pair[1])), ("ExtrudeFaces2", Some(pair[0])));
    let single = doc.paste(&one, root)?;
    assert_eq!(input(&doc, single[0]), Some(cube));
    let mut other = document();
    let single = other.paste(&one, root)?;
    assert_eq!(input(&other, single[0]), None);

    let (before, cyclic) = (text(&doc)?, one.replace("PolyCube", "ExtrudeFaces"));
    assert!(message(doc.paste(&cyclic, root)).contains("cycle"));
    assert_eq!(text(&doc)?, before);
    Ok(())
}
