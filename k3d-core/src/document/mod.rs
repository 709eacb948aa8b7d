//! The document: nodes, their connections, and the history of edits to them.
//!
//! ```
//! use k3d_core::{Document, Mesh, glam::DVec3, props};
//!
//! let mut doc = Document::default();
//! let base = doc.add("MeshInstance", props! { name: "Base", position: [1, 0, 0] })?;
//! doc.add("MeshInstance", props! { input_mesh: Mesh::new([DVec3::ZERO]), parent: base })?;
//! assert_eq!(doc.scene()?.bounds().centre(), DVec3::X);
//!
//! doc.set(base, "position", [0, 1, 0])?;
//! assert_eq!(doc.scene()?.bounds().centre(), DVec3::Y);
//!
//! doc.undo();
//! assert_eq!(doc.scene()?.bounds().centre(), DVec3::X);
//! # Ok::<(), k3d_core::Error>(())
//! ```

mod edit;
mod evaluate;
mod history;
mod load;
mod notes;
mod outside;
mod parameters;
mod staging;
mod text;
mod twin;
mod wiring;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::UVec2;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use slotmap::{SecondaryMap, SlotMap};

pub use evaluate::NodeError;
pub use history::UNDO_STEPS;
pub use notes::Notes;
pub use text::FORMAT_VERSION;
pub use twin::{Changes, Findings};
pub use wiring::Wire;

use crate::cache::Cache;
use crate::geometry::Axis;
use crate::node::{Canceller, Link, NodeType, Registry, Value, suggestion};
use crate::scene::Stage;
use crate::view::ViewSettings;

slotmap::new_key_type! {
    /// Names a node of one document. It is valid again when the node's removal is undone.
    pub struct NodeId;
}

impl From<NodeId> for u64 {
    fn from(id: NodeId) -> Self {
        id.0.as_ffi()
    }
}

impl NodeId {
    /// The one that became `number`, which is never 0.
    pub fn from_number(number: u64) -> Self {
        Self(slotmap::KeyData::from_ffi(number))
    }
}

/// A graph of nodes that is evaluated lazily: an edit costs what it dirties.
pub struct Document {
    registry: Arc<Registry>,
    cache: Cache,
    /// Shared with snapshots, so that an id names the same node in all of them.
    ids: Arc<Mutex<SlotMap<NodeId, ()>>>,
    /// Boxed, so that growing leaves little memory behind.
    nodes: SecondaryMap<NodeId, Box<DocumentNode>>,
    by_name: FxHashMap<Arc<str>, NodeId>,
    /// The last number given to a name, so that naming many nodes is not quadratic.
    name_numbers: FxHashMap<Arc<str>, u64>,
    wiring: wiring::Wiring,
    history: history::History,
    up: Axis,
    is_up_known: bool,
    time: f64,
    picture_size: UVec2,
    /// Rises with each new node and each run of one.
    clock: u64,
    canceller: Canceller,
    stage: Stage,
    /// Instances that may differ from what the stage shows.
    unstaged: BTreeSet<NodeId>,
    failed_instances: BTreeMap<NodeId, Arc<NodeError>>,
    /// Nodes whose warnings have not been taken yet.
    warned: BTreeSet<NodeId>,
    /// Nodes whose logs have not been taken yet.
    logged: BTreeSet<NodeId>,
    /// Nodes whose last run used the time, the picture's size or a file. Some may be gone.
    outward: BTreeSet<NodeId>,
    complaints: Vec<String>,
    outline_revision: u64,
    /// The commands that a twin has not had yet, while there is one.
    journal: Option<Vec<history::Command>>,
    /// In a twin, the nodes that ran since its findings were taken.
    ran: Option<Vec<NodeId>>,
}

/// A node as it stands in a document.
#[derive(Clone)]
pub struct DocumentNode {
    name: Arc<str>,
    type_name: Arc<str>,
    /// `None` for a type that this program does not know. Such a node is kept, and saved, whole.
    node_type: Option<Arc<NodeType>>,
    /// Only what the user set, by name.
    properties: Box<[(Arc<str>, Value)]>,
    /// Its place among the nodes, which is the order they were added in.
    order: u64,
    /// Most nodes have none.
    notes: Option<Box<Notes>>,
    state: evaluate::State,
}

impl DocumentNode {
    /// Its name, which no other node has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its type.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// Its type, if this program knows it.
    pub fn node_type(&self) -> Option<&NodeType> {
        self.node_type.as_deref()
    }

    /// What a property was set to, if it was.
    pub fn stored(&self, property: &str) -> Option<&Value> {
        self.properties.iter().find(|(name, _)| &**name == property).map(|(_, value)| value)
    }

    /// Each property that was set, by name.
    pub fn stored_properties(&self) -> impl Iterator<Item = (&Arc<str>, &Value)> {
        self.properties.iter().map(|(name, value)| (name, value))
    }

    /// The first connection into a property.
    pub fn link_into(&self, property: &str) -> Option<&Link> {
        self.stored(property)?.links().next()
    }

    /// Every connection into it.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.properties.iter().flat_map(|(_, value)| value.links())
    }
}

impl Document {
    /// An empty document whose nodes come from `registry`.
    pub fn new(registry: Arc<Registry>) -> Self {
        Self {
            registry,
            cache: Cache::default(),
            ids: Arc::default(),
            nodes: SecondaryMap::default(),
            by_name: FxHashMap::default(),
            name_numbers: FxHashMap::default(),
            wiring: wiring::Wiring::default(),
            history: history::History::default(),
            up: Axis::default(),
            is_up_known: true,
            time: 0.0,
            picture_size: ViewSettings::default().size,
            clock: 0,
            canceller: Canceller::default(),
            stage: Stage::default(),
            unstaged: BTreeSet::new(),
            failed_instances: BTreeMap::new(),
            warned: BTreeSet::new(),
            logged: BTreeSet::new(),
            outward: BTreeSet::new(),
            complaints: Vec::new(),
            outline_revision: 0,
            journal: None,
            ran: None,
        }
    }

    /// The node types and file formats.
    pub fn registry(&self) -> &Arc<Registry> {
        &self.registry
    }

    /// The cache that this document's nodes and painters share.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The axis that points up.
    pub fn up(&self) -> Axis {
        self.up
    }

    /// Says that the document only holds files that name no up axis, so an export must not turn them upright.
    pub fn doubt_up(&mut self) {
        self.is_up_known = false;
    }

    /// The time in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Changes when nodes come, go, or are renamed, annotated or rewired, and not when only a value does.
    pub fn outline_revision(&self) -> u64 {
        self.outline_revision
    }

    /// A handle that stops evaluation from another thread.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Every node, in the order they were added.
    pub fn node_ids(&self) -> Vec<NodeId> {
        self.in_order(self.nodes.keys())
    }

    fn in_order(&self, ids: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
        let mut ids = Vec::from_iter(ids);
        ids.sort_by_cached_key(|&id| self.nodes[id].order);
        ids
    }

    /// A node, unless it was removed.
    pub fn node(&self, id: NodeId) -> Result<&DocumentNode> {
        self.nodes.get(id).map(Box::as_ref).context("the node is not in the document")
    }

    /// The node called `name`.
    pub fn find(&self, name: &str) -> Result<NodeId> {
        self.by_name.get(name).copied().with_context(|| {
            format!("there is no node `{name}`{}", suggestion(name, self.by_name.keys().map(|name| &**name)))
        })
    }

    /// What a property holds: what it was set to, or else its default.
    ///
    /// The default of a script's parameter is in [`Document::property`].
    pub fn get(&self, id: NodeId, property: &str) -> Result<&Value> {
        match self.node(id)?.stored(property) {
            Some(value) => Ok(value),
            None => Ok(&self.known_type(id)?.property(property)?.1.default),
        }
    }

    /// The connections that leave a node, each with the node it enters.
    pub fn dependants(&self, id: NodeId) -> Result<impl Iterator<Item = (NodeId, &Wire)>> {
        self.node(id).map(|_| self.wiring.dependants(id))
    }

    fn known_type(&self, id: NodeId) -> Result<&Arc<NodeType>> {
        let node = self.node(id)?;
        node.node_type.as_ref().map_or_else(|| self.registry.node_type(&node.type_name), Ok)
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }
}

/// A document that knows only the core's node types.
impl Default for Document {
    fn default() -> Self {
        Self::new(Arc::default())
    }
}

/// As [`Document::node`], but it panics if the node was removed.
impl Index<NodeId> for Document {
    type Output = DocumentNode;

    fn index(&self, id: NodeId) -> &DocumentNode {
        &self.nodes[id]
    }
}
