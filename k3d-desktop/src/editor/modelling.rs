//! Adding nodes where the selection says they belong.

use std::collections::BTreeSet;

use k3d_core::document::Notes;
use k3d_core::node::{Category, Link, Type};
use k3d_core::prelude::*;
use k3d_core::scene::{angles_of, rotation_of};
use k3d_core::{Document, NodeId, Value, props};

use super::Editor;
use super::animation::{assign, read};
use super::selection::Combine;
use super::wiring::{self, Inlet, link_to, mesh_of, parent_of};

/// A place in the pipeline for a new modifier.
pub struct Site {
    from: Link,
    users: Vec<Inlet>,
    selection: Selection,
    /// Set if the selection lists components.
    made_on: Option<u32>,
}

impl Site {
    /// A mesh may carry what an earlier tool left selected. Only a selection node's is meant to be acted on.
    pub fn new(doc: &Document, from: Link, users: Vec<Inlet>) -> Self {
        let source = &doc[from.node];
        let is_meant = source.node_type().is_some_and(|known| Category::of(known) == Category::Selection);
        let is_left_over = matches!(source.last_output(), Some(Value::Mesh(mesh)) if mesh.has_selection());
        let selection = if is_left_over && !is_meant { Selection::All } else { Selection::Input };
        Self { from, users, selection, made_on: None }
    }

    pub fn user_count(&self) -> usize {
        self.users.len()
    }

    pub fn insert(
        &self,
        doc: &mut Document,
        type_name: &str,
        properties: Vec<(&str, Value)>,
    ) -> Result<NodeId> {
        let id = doc.add(type_name, properties)?;
        wiring::splice(doc, id, &self.from, &self.users)?;
        let selects = doc[id].node_type().is_some_and(|known| known.property("selection").is_ok());
        if selects && self.selection != Selection::Input {
            doc.set(id, "selection", self.selection.clone())?;
        }
        let made_on = self.made_on.filter(|_| selects || type_name == "TweakPoints");
        doc.annotate(id, Notes { made_on, ..Notes::default() }).map(|()| id)
    }
}

pub fn is_shown(doc: &Document, instance: NodeId) -> bool {
    doc[instance].stored("visible") != Some(&Value::Boolean(false))
}

pub fn set_shown(doc: &mut Document, instance: NodeId, is_now_shown: bool) -> Result<()> {
    match (is_shown(doc, instance), is_now_shown) {
        (false, true) => doc.reset(instance, "visible"),
        (true, false) => assign(doc, instance, "visible", false.into()),
        _ => Ok(()),
    }
}

impl Editor {
    /// The end of an instance's pipeline. All instances of that mesh get what is put there.
    pub(crate) fn site_of(&self, instance: NodeId) -> Result<Site> {
        let doc = &self.doc;
        let from =
            mesh_of(doc, instance).with_context(|| format!("`{}` has no mesh", doc[instance].name()))?;
        let mut users = wiring::users(doc, from);
        users.retain(|(user, _)| doc.gives(*user, Type::Instance));
        let mut site = Site::new(doc, from.clone(), users);
        if let Some(selection) = self.selected.stored_for(instance, doc.cache()) {
            site.selection = selection;
            site.made_on = self.instance(instance).map(|shown| shown.mesh.topology_checksum(doc.cache()));
        }
        Ok(site)
    }

    /// Where a modifier goes: after the selected components' meshes, the selected instances', or the active node.
    pub(crate) fn sites(&mut self) -> Result<Vec<Site>> {
        self.catch_up()?;
        let (doc, mut sources) = (&self.doc, BTreeSet::new());
        let mut instances = Vec::from_iter(self.selected.live.picked.keys().copied());
        if instances.is_empty() {
            instances = self.selected.instances(doc);
        }
        instances.retain(|&id| mesh_of(doc, id).is_some_and(|link| sources.insert(link)));
        let node = self.selected.active.filter(|&id| instances.is_empty() && doc.gives(id, Type::Mesh));
        let after_node =
            node.map(link_to).map(|from| Ok(Site::new(doc, from.clone(), wiring::users(doc, &from))));
        instances.into_iter().map(|id| self.site_of(id)).chain(after_node).collect()
    }

    /// Applies a modifier to the selection, as the start of `gesture`.
    pub(crate) fn modify(
        &mut self,
        gesture: egui::Id,
        type_name: &str,
        properties: Vec<(&str, Value)>,
    ) -> Result<Vec<NodeId>> {
        let sites = self.sites()?;
        ensure!(!sites.is_empty(), "select something to apply {type_name} to");
        let insert = |doc: &mut Document| {
            sites.iter().map(|site| site.insert(doc, type_name, properties.clone())).collect()
        };
        self.end_gesture();
        let ids: Vec<_> = self.edit_in(gesture, insert).unwrap_or_default();
        self.show_properties(ids.last().copied());
        Ok(ids)
    }

    /// Subdivides whole meshes. One that ends in a subdivision already gets the new level.
    pub(crate) fn smooth(&mut self, level: u32) -> Result<()> {
        let sites = self.sites()?;
        ensure!(!sites.is_empty(), "select something to smooth");
        let smooth = |doc: &mut Document, site: Site| {
            let last = &doc[site.from.node];
            if last.type_name() == "CatmullClark" && last.stored("selection") == Some(&"all".into()) {
                return doc.set(site.from.node, "level", level).map(|()| site.from.node);
            }
            Site { selection: Selection::All, made_on: None, ..site }.insert(
                doc,
                "CatmullClark",
                props! { level: level },
            )
        };
        let last = self.edit(|doc| sites.into_iter().try_fold(None, |_, site| smooth(doc, site).map(Some)));
        self.show_properties(last.flatten());
        Ok(())
    }

    /// Makes a node the active one, and keeps the instances selected.
    fn show_properties(&mut self, id: Option<NodeId>) {
        let instances = self.selected.instances(&self.doc);
        self.choose_nodes(instances.into_iter().chain(id), Combine::Replace);
    }

    /// Adds a node as its kind suggests: a source as a new object, and others on what is selected.
    pub(crate) fn add_node(&mut self, type_name: &str) -> Result<()> {
        let node_type = self.doc.registry().node_type(type_name)?.clone();
        let instances = self.selected.instances(&self.doc);
        let joins = node_type.properties.first().is_some_and(|first| first.r#type == Type::List(&Type::Mesh));
        let socket = match Category::of(&node_type) {
            Category::Sources => return self.add_object(type_name),
            Category::Modifiers if joins && instances.len() > 1 => return self.join(type_name, instances),
            Category::Modifiers | Category::Selection if !self.sites()?.is_empty() => {
                return self.modify(egui::Id::new("add"), type_name, Vec::new()).map(drop);
            }
            Category::Painters => Some("painter"),
            Category::Layouts if node_type.output_type() == Type::List(&Type::Matrix) => Some("matrices"),
            _ => None,
        };
        let added = self.edit(|doc| {
            let id = doc.add(type_name, props! {})?;
            socket
                .iter()
                .try_for_each(|socket| instances.iter().try_for_each(|&user| doc.set(user, socket, id)))?;
            Ok(id)
        });
        self.show_properties(added);
        Ok(())
    }

    fn add_object(&mut self, type_name: &str) -> Result<()> {
        let added = self.edit(|doc| {
            let source = doc.add(type_name, props! {})?;
            let short = type_name.strip_prefix("Poly").filter(|rest| rest.starts_with(char::is_uppercase));
            let name = doc.unused_name(&short.map_or_else(|| format!("{type_name}Object"), String::from));
            Ok([doc.add("MeshInstance", props! { name: name, input_mesh: source })?, source])
        });
        self.pick(Default::default(), Combine::Replace);
        self.choose_nodes(added.into_iter().flatten(), Combine::Replace);
        Ok(())
    }

    /// Gives a node such as `Boolean` the other instances, as and where they stand, and hides them.
    ///
    /// The result goes to the active instance. Moving one of the others later moves its part.
    fn join(&mut self, type_name: &str, mut others: Vec<NodeId>) -> Result<()> {
        self.catch_up()?;
        let place = others.iter().position(|&id| Some(id) == self.selected.active).unwrap_or(0);
        let kept = others.remove(place);
        let (mut site, to_kept) = (self.site_of(kept)?, self.matrix_of(kept).inverse());
        site.users.retain(|(user, _)| !others.contains(user));
        let added = self.edit(|doc| {
            let id = site.insert(doc, type_name, Vec::new())?;
            for &other in &others {
                let mut part = mesh_of(doc, other).context("an instance has no mesh")?.clone();
                let placed = Value::Link(Link { node: other, output: Some("output_matrix".into()) });
                for matrix in
                    [placed].into_iter().chain((to_kept != DAffine3::IDENTITY).then(|| to_kept.into()))
                {
                    let set =
                        props! { input_mesh: Value::Link(part), selection: "all", input_matrix: matrix };
                    part = link_to(doc.add("TransformPoints", set)?);
                }
                wiring::connect(
                    doc,
                    &part,
                    &wiring::inlet_for(doc, id, &part).context("it takes no meshes")?,
                )?;
                doc.set(other, "visible", false)?;
            }
            Ok(id)
        });
        self.choose_nodes([kept].into_iter().chain(added), Combine::Replace);
        Ok(())
    }

    /// Removes the selected nodes. With instances go the nodes that only they used, if `with_history`.
    pub(crate) fn delete_nodes(&mut self, with_history: bool) -> Result<()> {
        let mut ids = if with_history {
            self.selected.instances(&self.doc)
        } else {
            self.selected.nodes.iter().copied().collect()
        };
        ensure!(!ids.is_empty(), "select something to delete");
        self.edit(|doc| {
            while let Some(id) = ids.pop() {
                let inputs =
                    BTreeSet::from_iter(doc[id].links().map(|link| link.node).filter(|_| with_history));
                wiring::dissolve(doc, [id])?;
                let is_unused =
                    |&input: &NodeId| doc.dependants(input).is_ok_and(|mut users| users.next().is_none());
                ids.extend(
                    inputs.into_iter().filter(|&input| !doc.gives(input, Type::Instance)).filter(is_unused),
                );
            }
            Ok(())
        });
        Ok(())
    }

    /// Makes the other selected instances children of `parent`, or of nothing, without moving them.
    pub(crate) fn set_parent(&mut self, children: &[NodeId], parent: Option<NodeId>) -> Result<()> {
        self.catch_up()?;
        let world = |id: Option<NodeId>| {
            id.and_then(|id| self.instance(id)).map_or(DAffine3::IDENTITY, |shown| shown.matrix)
        };
        let moves = children.iter().filter(|&&child| Some(child) != parent);
        let moves = Vec::from_iter(
            moves.map(|&child| (child, world(parent).inverse() * world(parent_of(&self.doc, child)))),
        );
        self.edit(|doc| {
            for (child, change) in moves {
                match parent {
                    Some(parent) => doc.set(child, "parent", parent)?,
                    None => doc.reset(child, "parent")?,
                }
                if !change.abs_diff_eq(DAffine3::IDENTITY, 1e-12) {
                    set_transform(doc, child, change * transform_of(doc, child)?)?;
                }
            }
            Ok(())
        });
        Ok(())
    }

    /// The switches of every `EdgePainter`, or whichever, within a `MultiPainter`.
    fn switches(doc: &Document, type_name: &str) -> Vec<(NodeId, usize)> {
        let looks =
            doc.nodes_giving(Type::Painter).into_iter().filter(|&id| doc[id].type_name() == "MultiPainter");
        let of_look = |look: NodeId| {
            let children = doc[look].stored("painters").into_iter().flat_map(Value::links).enumerate();
            children
                .filter(|(_, child)| doc[child.node].type_name() == type_name)
                .map(move |(place, _)| (look, place))
        };
        looks.flat_map(of_look).collect()
    }

    pub(crate) fn is_painter_on(&self, type_name: &str) -> bool {
        let switches = Self::switches(&self.doc, type_name);
        switches.is_empty() || switches.iter().any(|&(look, place)| is_enabled(&self.doc, look, place))
    }

    /// Switches one kind of painter for every instance. Those with the default look get it as nodes first.
    pub(crate) fn toggle_painter(&mut self, type_name: &str) {
        let is_on = !self.is_painter_on(type_name);
        self.edit(|doc| {
            let mut plain = doc.nodes_giving(Type::Instance);
            plain.retain(|&id| doc[id].stored("painter").is_none());
            if !plain.is_empty() {
                let look = k3d_painters::add_default_look(doc)?;
                plain.into_iter().try_for_each(|id| doc.set(id, "painter", look))?;
            }
            Self::switches(doc, type_name)
                .into_iter()
                .try_for_each(|(look, place)| enable(doc, look, place, is_on))
        });
    }
}

pub fn is_enabled(doc: &Document, look: NodeId, place: usize) -> bool {
    read::<Vec<bool>>(doc, look, "enabled").is_ok_and(|switches| switches.get(place) != Some(&false))
}

/// Switches one child of a `MultiPainter`.
pub fn enable(doc: &mut Document, look: NodeId, place: usize, is_on: bool) -> Result<()> {
    let mut switches: Vec<bool> = read(doc, look, "enabled")?;
    switches.resize(switches.len().max(place + 1), true);
    switches[place] = is_on;
    doc.set(look, "enabled", switches)
}

fn transform_of(doc: &Document, id: NodeId) -> Result<DAffine3> {
    let (scale, angles, position) =
        (read(doc, id, "scale")?, read(doc, id, "rotation")?, read(doc, id, "position")?);
    Ok(DAffine3::from_scale_rotation_translation(scale, rotation_of(angles), position))
}

/// A shear, which scale and rotation cannot say, goes into `input_matrix`.
fn set_transform(doc: &mut Document, id: NodeId, matrix: DAffine3) -> Result<()> {
    let (scale, rotation, position) = matrix.to_scale_rotation_translation();
    for (property, value) in
        [("scale", scale), ("rotation", angles_of(rotation.normalize())), ("position", position)]
    {
        if !read::<DVec3>(doc, id, property)?.abs_diff_eq(value, 1e-12) {
            assign(doc, id, property, value.into())?;
        }
    }
    let rest = transform_of(doc, id)?.inverse() * matrix;
    if !rest.abs_diff_eq(DAffine3::IDENTITY, 1e-9) {
        let first: Option<DAffine3> = read(doc, id, "input_matrix")?;
        doc.set(id, "input_matrix", rest * first.unwrap_or_default())?;
    }
    Ok(())
}
