//! What the user has selected: nodes, and components of instances' meshes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use k3d_core::data::Reuse;
use k3d_core::mesh::Weights;
use k3d_core::node::{Property, Type};
use k3d_core::paint::LiveSelection;
use k3d_core::prelude::*;
use k3d_core::view::Hit;
use k3d_core::{Document, NodeId, Value};

use super::{Editor, instance};

/// How new picks meet the selection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Subtract,
    Toggle,
}

#[derive(Default)]
pub struct Selected {
    /// Of any type.
    pub nodes: BTreeSet<NodeId>,
    /// The node that the properties show.
    pub active: Option<NodeId>,
    /// The instances among the nodes, or their components in rising order.
    pub live: LiveSelection,
    /// Rises with each change.
    pub revision: u64,
    pub last_hit: Option<Hit>,
    /// The mesh that each instance's components are of.
    meshes: BTreeMap<NodeId, Mesh>,
    /// What was selected on meshes that edits have replaced, by instance, mode and topology.
    earlier: VecDeque<((NodeId, Component, u32), Array<u32>)>,
    /// The last change was an undo or a redo, which brings an earlier selection back.
    pub(super) is_retracing: bool,
}

const MOST_EARLIER: usize = 64;

impl Selected {
    pub fn choose_nodes(&mut self, doc: &Document, ids: impl IntoIterator<Item = NodeId>, how: Combine) {
        if how == Combine::Replace {
            (self.nodes, self.active) = Default::default();
        }
        for id in ids {
            if how == Combine::Subtract || (how == Combine::Toggle && self.nodes.contains(&id)) {
                self.nodes.remove(&id);
            } else {
                self.nodes.insert(id);
                self.active = Some(id);
            }
        }
        self.active = self.active.filter(|id| self.nodes.contains(id)).or(self.nodes.last().copied());
        if self.live.mode == Component::Node {
            self.live.picked = self.instances(doc).into_iter().map(|id| (id, Array::default())).collect();
            self.last_hit = None;
        }
        self.revision += 1;
    }

    /// In node mode the components are ignored.
    pub fn pick(&mut self, doc: &Document, picks: BTreeMap<NodeId, Vec<u32>>, how: Combine) {
        if self.live.mode == Component::Node {
            return self.choose_nodes(doc, picks.into_keys(), how);
        }
        if how == Combine::Replace {
            (self.live.picked, self.meshes) = Default::default();
        }
        let touched = Vec::from_iter(picks.keys().copied());
        for (id, mut new) in picks {
            let Some(instance) = instance(doc, id) else { continue };
            new.sort_unstable();
            new.dedup();
            let old = self.live.picked.remove(&id).unwrap_or_default();
            let stays = |one: &u32| how == Combine::Add || new.binary_search(one).is_err();
            let comes = |one: &u32| how != Combine::Subtract && old.binary_search(one).is_err();
            let mut all =
                Vec::from_iter(old.iter().copied().filter(stays).chain(new.iter().copied().filter(comes)));
            all.sort();
            self.put(id, &instance.mesh, all);
        }
        if !touched.is_empty() && how != Combine::Subtract {
            self.choose_nodes(doc, touched, if how == Combine::Replace { how } else { Combine::Add });
        }
        self.last_hit = None;
        self.revision += 1;
    }

    /// Selects another kind of component, keeping what the present ones stand for.
    pub fn set_mode(&mut self, doc: &Document, mode: Component) {
        let old = std::mem::replace(&mut self.live, LiveSelection { mode, ..Default::default() });
        for (id, mesh) in std::mem::take(&mut self.meshes) {
            let marked =
                old.picked.get(&id).map(|picked| stored(&mesh, old.mode, picked, doc.cache()).apply(&mesh));
            if let Some(Ok(marked)) = marked.filter(|_| mode != Component::Node) {
                self.put(id, &mesh, carried(&marked, mode, doc.cache()));
            }
        }
        self.last_hit = None;
        self.choose_nodes(doc, None, Combine::Add);
    }

    /// The selected nodes that are instances.
    pub fn instances(&self, doc: &Document) -> Vec<NodeId> {
        self.nodes.iter().copied().filter(|&id| doc.gives(id, Type::Instance)).collect()
    }

    /// The selected components of one instance, as a modifier takes them.
    pub fn stored_for(&self, id: NodeId, cache: &Cache) -> Option<Selection> {
        Some(stored(self.meshes.get(&id)?, self.live.mode, self.live.picked.get(&id)?, cache))
    }

    /// Each instance with selected components, its mesh, and the points of those.
    pub fn points(&self, cache: &Cache) -> impl Iterator<Item = (NodeId, &Mesh, Vec<u32>)> {
        let picked = self.meshes.iter().filter_map(|(id, mesh)| Some((*id, mesh, self.live.picked.get(id)?)));
        picked.map(|(id, mesh, components)| (id, mesh, points_of(mesh, self.live.mode, components, cache)))
    }

    pub(super) fn forget_removed(&mut self, doc: &Document) {
        let is_gone = |id: &NodeId| doc.node(*id).is_err();
        if self.nodes.iter().chain(self.meshes.keys()).any(is_gone) {
            self.live.picked.retain(|id, _| !is_gone(id));
            self.meshes.retain(|id, _| !is_gone(id));
            self.nodes.retain(|id| !is_gone(id));
            self.last_hit = None;
            self.choose_nodes(doc, None, Combine::Add);
        }
    }

    /// Indices mean nothing on other faces. What the new mesh marks takes their place, as after an extrusion.
    pub(super) fn follow_meshes(&mut self, doc: &Document) {
        let mut meshes = std::mem::take(&mut self.meshes);
        let mode = self.live.mode;
        for &((id, ..), _) in self.earlier.iter().filter(|_| self.is_retracing && mode != Component::Node) {
            meshes.entry(id).or_default();
        }
        for (id, old) in meshes {
            let new = instance(doc, id).map(|instance| instance.mesh.clone()).unwrap_or_default();
            let is_alike = |kind| {
                let (old, new) = (old.primitives(kind), new.primitives(kind));
                (old.values().is(new.values()) && old.len() == new.len()) || old == new
            };
            if old.points().len() == new.points().len() && Kind::ALL.into_iter().all(is_alike) {
                self.meshes.extend(self.live.picked.contains_key(&id).then_some((id, new)));
                continue;
            }
            let key = |mesh: &Mesh| (id, mode, mesh.topology_checksum(doc.cache()));
            let fits = |picked: &Array<u32>| {
                picked.last().is_some_and(|&last| (last as usize) < count(&new, mode, doc.cache()))
            };
            let earlier = self
                .earlier
                .iter()
                .find(|(other, picked)| self.is_retracing && *other == key(&new) && fits(picked));
            let components = match earlier {
                Some((_, picked)) => picked.to_vec(),
                None if old.is_empty() || new.attribute(Domain::Detail, names::SELECTION).is_some() => {
                    Vec::new()
                }
                None => carried(&new, mode, doc.cache()),
            };
            self.live
                .picked
                .get(&id)
                .into_iter()
                .for_each(|picked| self.earlier.push_front((key(&old), picked.clone())));
            self.earlier.truncate(MOST_EARLIER);
            self.put(id, &new, components);
            self.last_hit = None;
            self.revision += 1;
        }
    }

    fn put(&mut self, id: NodeId, mesh: &Mesh, components: Vec<u32>) {
        if components.is_empty() {
            self.live.picked.remove(&id);
            self.meshes.remove(&id);
        } else {
            self.live.picked.insert(id, components.into());
            self.meshes.insert(id, mesh.clone());
        }
    }
}

impl Editor {
    /// The selected instances, or their selected components.
    pub fn selection(&self) -> &LiveSelection {
        &self.selected.live
    }

    pub(crate) fn choose_nodes(&mut self, ids: impl IntoIterator<Item = NodeId>, how: Combine) {
        self.selected.choose_nodes(&self.doc, ids, how);
    }

    pub(crate) fn pick(&mut self, picks: BTreeMap<NodeId, Vec<u32>>, how: Combine) {
        self.log.news = None;
        self.selected.pick(&self.doc, picks, how);
    }

    pub(crate) fn set_mode(&mut self, mode: Component) {
        self.selected.set_mode(&self.doc, mode);
    }

    /// Picks everything: of the instances that are being worked on, or else of all that show.
    pub(crate) fn pick_all(&mut self, how: Combine) {
        let mode = self.selected.live.mode;
        let mut ids =
            Vec::from_iter(self.selected.meshes.keys().copied().chain(self.selected.instances(&self.doc)));
        if ids.is_empty() || mode == Component::Node {
            ids = self.doc.nodes_giving(Type::Instance);
        }
        let all = ids.into_iter().filter_map(|id| {
            let shown = self.instance(id).filter(|_| super::modelling::is_shown(&self.doc, id))?;
            Some((id, Vec::from_iter(0..count(&shown.mesh, mode, self.doc.cache()) as u32)))
        });
        self.pick(all.collect(), how);
    }

    /// Replaces the selected components with what a selection node, such as `GrowSelection`, makes of them.
    pub(crate) fn reselect(&mut self, type_name: &str) -> Result<()> {
        ensure!(!self.selected.meshes.is_empty(), "select some points, edges or faces first");
        let mut picks = BTreeMap::new();
        for (&id, mesh) in &self.selected.meshes {
            let selection = self.selected.stored_for(id, self.doc.cache()).unwrap_or_default();
            let marked = self.run_selector(type_name, mesh, selection)?;
            picks.insert(id, carried(&marked, self.selected.live.mode, self.doc.cache()));
        }
        self.pick(picks, Combine::Replace);
        Ok(())
    }

    /// Picks the loop that runs along an edge, or the ring that runs across it. A loop of faces runs across.
    pub(crate) fn pick_through_edge(
        &mut self,
        id: NodeId,
        edge: [u32; 2],
        across: bool,
        how: Combine,
    ) -> Result<()> {
        let (mesh, mode) =
            (self.instance(id).context("the instance is gone")?.mesh.clone(), self.selected.live.mode);
        let type_name = if across || mode == Component::Face { "SelectEdgeRings" } else { "SelectEdgeLoops" };
        let (marked, cache) =
            (self.run_selector(type_name, &mesh, Selection::Edges(vec![edge]))?, self.doc.cache());
        let components = if mode == Component::Face {
            let (edges, weights) = (cache.edges(&mesh), marked.edge_weights(cache));
            let sides = |face| edges.of_corners()[mesh.faces().offsets().range(face)].iter();
            parallel::filter(mesh.faces().len(), |face| {
                sides(face).filter(|&&edge| weights.has(edge)).count() > 1
            })
        } else {
            carried(&marked, mode, cache)
        };
        self.pick([(id, components)].into(), how);
        Ok(())
    }

    fn run_selector(&self, type_name: &str, mesh: &Mesh, selection: Selection) -> Result<Mesh> {
        let inputs =
            [("input_mesh".into(), Value::from(mesh.clone())), ("selection".into(), selection.into())];
        Mesh::from_value(&self.doc.context().run_node(type_name, inputs)?)
    }

    /// Where an instance is, or that copy of it which was last clicked.
    pub(crate) fn matrix_of(&self, id: NodeId) -> DAffine3 {
        let copy = self.selected.last_hit.as_ref().filter(|hit| hit.node == id).map_or(0, |hit| hit.instance);
        self.instance(id).and_then(|instance| instance.copies().nth(copy as usize)).unwrap_or_default()
    }

    /// The box around what is selected, and the point that it turns about.
    pub(crate) fn selection_extent(&self) -> Option<(Bounds, DVec3)> {
        let (mut bounds, mut sum, mut count, cache) = (Bounds::EMPTY, DVec3::ZERO, 0.0, self.doc.cache());
        if self.selected.live.mode == Component::Node {
            for instance in self.selected.live.picked.keys().filter_map(|&id| self.instance(id)) {
                let own = cache.bounds(&instance.mesh);
                let origin = instance.matrix.translation;
                let placed =
                    instance.copies().filter(|_| !own.is_empty()).map(|matrix| own.transformed(&matrix));
                bounds =
                    bounds.union(placed.reduce(Bounds::union).unwrap_or(Bounds::EMPTY.including(origin)));
                (sum, count) = (sum + origin, count + 1.0);
            }
        }
        for (id, mesh, points) in self.selected.points(cache) {
            let matrix = self.matrix_of(id);
            for point in points.iter().map(|&point| matrix.transform_point3(mesh.points()[point as usize])) {
                (bounds, sum, count) = (bounds.including(point), sum + point, count + 1.0);
            }
        }
        (count > 0.0).then(|| (bounds, sum / count))
    }
}

pub fn kind_of(mode: Component) -> Option<Kind> {
    match mode {
        Component::Face => Some(Kind::Face),
        Component::Curve => Some(Kind::Curve),
        Component::Patch => Some(Kind::Patch),
        Component::Node | Component::Point | Component::Edge => None,
    }
}

fn count(mesh: &Mesh, mode: Component, cache: &Cache) -> usize {
    match (mode, kind_of(mode)) {
        (_, Some(kind)) => mesh.primitives(kind).len(),
        (Component::Point, _) => mesh.points().len(),
        (Component::Edge, _) => cache.edges(mesh).len(),
        _ => 0,
    }
}

fn points_of(mesh: &Mesh, mode: Component, components: &[u32], cache: &Cache) -> Vec<u32> {
    let mut points = match (mode, kind_of(mode)) {
        (_, Some(kind)) => {
            components.iter().flat_map(|&one| &mesh.primitives(kind)[one as usize]).copied().collect()
        }
        (Component::Edge, _) => parallel::gather(cache.edges(mesh).pairs(), components).into_flattened(),
        _ => components.to_vec(),
    };
    points.sort_unstable();
    points.dedup();
    points
}

fn stored(mesh: &Mesh, mode: Component, components: &[u32], cache: &Cache) -> Selection {
    match mode {
        Component::Face => Selection::Faces(components.to_vec()),
        Component::Edge => Selection::Edges(parallel::gather(cache.edges(mesh).pairs(), components)),
        _ => Selection::Points(points_of(mesh, mode, components, cache)),
    }
}

/// The components that the mesh's own selection stands for.
fn carried(mesh: &Mesh, mode: Component, cache: &Cache) -> Vec<u32> {
    let weights = match (mode, kind_of(mode)) {
        _ if !mesh.has_selection() => return Vec::new(),
        (Component::Edge, _) => mesh.edge_weights(cache),
        (Component::Face, _) => mesh.face_weights(cache),
        (_, None) => mesh.point_weights(cache),
        (_, Some(kind)) => {
            let points = mesh.point_weights(cache);
            let is_whole = |own: &[u32]| !own.is_empty() && own.iter().all(|&point| points.has(point));
            Weights::Each(mesh.primitives(kind).par_map(|own| f64::from(is_whole(own))))
        }
    };
    weights.chosen(count(mesh, mode, cache))
}
