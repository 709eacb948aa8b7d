//! Edits to the shape of the graph.

use std::convert::Infallible;
use std::sync::Arc;

use k3d_core::document::Notes;
use k3d_core::node::{Link, PropertyInfo, Type};
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Value};

/// A property that a connection enters.
pub type Inlet = (NodeId, Arc<str>);

pub fn link_to(node: NodeId) -> Link {
    Link { node, output: None }
}

/// Whether values of a type only ever come through a connection.
pub fn is_wired(r#type: Type) -> bool {
    match r#type {
        Type::List(Type::Matrix)
        | Type::Mesh
        | Type::Painter
        | Type::Instance
        | Type::Camera
        | Type::Image => true,
        Type::List(item) => is_wired(*item),
        _ => false,
    }
}

/// The properties of a node's type, and then those that its script declared.
pub fn properties(doc: &Document, id: NodeId) -> impl Iterator<Item = &PropertyInfo> {
    doc[id].node_type().into_iter().flat_map(|known| &known.properties).chain(doc[id].parameters())
}

pub fn declared(doc: &Document, id: NodeId, name: &str) -> Result<PropertyInfo> {
    let node = doc.node(id)?.name();
    let found = properties(doc, id).find(|info| &*info.name == name);
    found.cloned().with_context(|| format!("node `{node}` has no property `{name}`"))
}

pub fn output_type(doc: &Document, link: &Link) -> Option<Type> {
    Some(doc.node(link.node).ok()?.node_type()?.output(link.output.as_deref()).ok()?.r#type)
}

/// Whether a property can take an output, as its value or as one of its items.
pub fn fits(wanted: Type, given: Type) -> bool {
    let is_made_up = given == Type::Any && is_wired(wanted);
    !is_made_up
        && (wanted.accepts(given)
            || wanted == Type::Table
            || matches!(wanted, Type::List(item) if item.accepts(given)))
}

/// Connects an output. A list or a table gets it as one more item.
pub fn connect(doc: &mut Document, from: &Link, (id, name): &Inlet) -> Result<()> {
    let (info, given) = (declared(doc, *id, name)?, output_type(doc, from).unwrap_or(Type::Any));
    let (new, old) = (Value::Link(from.clone()), doc[*id].stored(name));
    let value = match (info.r#type, old) {
        (wanted, _) if wanted.accepts(given) && wanted != Type::Table => new,
        (Type::List(_), Some(Value::List(items))) => Value::list(items.iter().cloned().chain([new])),
        (Type::List(_), _) => Value::list([new]),
        (Type::Table, old) => {
            let mut entries =
                if let Some(Value::Table(entries)) = old { (**entries).clone() } else { Default::default() };
            entries.insert(doc[from.node].name().to_lowercase(), new);
            entries.into()
        }
        _ => new,
    };
    doc.set_declared(*id, &info, value)
}

/// Puts another output, or nothing, where `old` enters one property.
pub fn replace(doc: &mut Document, (id, name): &Inlet, old: &Link, new: Option<&Link>) -> Result<()> {
    let info = declared(doc, *id, name)?;
    let mut swap = |link: &Link| {
        let kept = if is_same(doc, link, old) { new } else { Some(link) };
        Ok::<_, Infallible>(kept.cloned().map(Value::Link))
    };
    let Ok(value) = doc[*id].stored(name).map_or(Ok(None), |value| value.map_links(&mut swap));
    match value {
        Some(value) if new.is_some() || matches!(info.r#type, Type::List(_) | Type::Table) => {
            doc.set_declared(*id, &info, value)
        }
        _ if doc[*id].stored(name).is_some() => doc.reset(*id, name),
        _ => Ok(()),
    }
}

/// The main output can be named, or not.
fn is_same(doc: &Document, one: &Link, other: &Link) -> bool {
    let port = |link: &Link| Some(doc[link.node].node_type()?.output(link.output.as_deref()).ok()?.name);
    one.node == other.node && port(one) == port(other)
}

/// The properties that an output enters.
pub fn users(doc: &Document, output: &Link) -> Vec<Inlet> {
    let wires = doc.dependants(output.node).into_iter().flatten();
    let from_it =
        wires.filter(|(_, wire)| is_same(doc, output, &Link { output: wire.output.clone(), ..*output }));
    from_it.map(|(user, wire)| (user, wire.property.clone())).collect()
}

/// The first property of a node that can take an output.
pub fn inlet_for(doc: &Document, id: NodeId, from: &Link) -> Option<Inlet> {
    let given = output_type(doc, from)?;
    properties(doc, id).find(|info| fits(info.r#type, given)).map(|info| (id, info.name.clone()))
}

/// Puts node `id` between an output and some of its users.
pub fn splice(doc: &mut Document, id: NodeId, from: &Link, users: &[Inlet]) -> Result<()> {
    let inlet = inlet_for(doc, id, from);
    let inlet = inlet
        .with_context(|| format!("`{}` has no input for `{}`", doc[id].name(), doc[from.node].name()))?;
    users.iter().try_for_each(|user| replace(doc, user, from, Some(&link_to(id))))?;
    connect(doc, from, &inlet)
}

/// Removes nodes. What each one worked on goes on to its users, so that a chain stays whole.
pub fn dissolve(doc: &mut Document, ids: impl IntoIterator<Item = NodeId>) -> Result<()> {
    for id in ids {
        let is_modifier = output_type(doc, &link_to(id)) == Some(Type::Mesh);
        if let Some(input) = doc[id].main_input().filter(|_| is_modifier).cloned() {
            users(doc, &link_to(id))
                .iter()
                .try_for_each(|user| replace(doc, user, &link_to(id), Some(&input)))?;
        }
        doc.remove(id)?;
    }
    Ok(())
}

pub fn place(doc: &mut Document, id: NodeId, at: Option<[f32; 2]>) -> Result<()> {
    doc.annotate(id, Notes { at, ..doc.node(id)?.notes() })
}

pub fn toggle_bypass(doc: &mut Document, id: NodeId) -> Result<()> {
    let notes = doc.node(id)?.notes();
    doc.annotate(id, Notes { bypassed: !notes.bypassed, ..notes })
}

/// Nodes as text. Its paths start at the root, so that it can be pasted into any document.
pub fn copy(doc: &Document, ids: Vec<NodeId>) -> Result<String> {
    ensure!(!ids.is_empty(), "select some nodes first");
    doc.copy(ids, &std::path::absolute("/")?)
}

pub fn paste(doc: &mut Document, text: &str) -> Result<Vec<NodeId>> {
    let ids = doc.paste(text, &std::path::absolute("/")?).context("cannot paste")?;
    for &id in &ids {
        place(doc, id, doc[id].notes().at.map(|[x, y]| [x + 30.0, y + 30.0]))?;
    }
    Ok(ids)
}

/// The nodes that made an instance's or a node's mesh, from the source on, and then the node itself.
pub fn history(doc: &Document, id: NodeId) -> Vec<NodeId> {
    let before = |&id: &NodeId| Some(doc[id].main_input().or_else(|| mesh_of(doc, id))?.node);
    let mut chain = Vec::from_iter(std::iter::successors(Some(id), before));
    chain.reverse();
    chain
}

/// Where an instance gets its mesh.
pub fn mesh_of(doc: &Document, instance: NodeId) -> Option<&Link> {
    doc.node(instance).ok()?.link_into("input_mesh")
}

pub fn parent_of(doc: &Document, instance: NodeId) -> Option<NodeId> {
    Some(doc.node(instance).ok()?.link_into("parent")?.node)
}
