//! From a document's instance nodes to its scene, and to files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Document, NodeError, NodeId};
use crate::node::{Cancelled, Encoding, Export, ExportedNode, Placed, Property, Type, Value};
use crate::scene::{Camera, Instance, Scene, Source, Stage};

impl Document {
    /// The visible instances, after running what they need. Only instances that changed are touched.
    ///
    /// An instance that fails is left out, and [`Document::scene_errors`] says why.
    pub fn scene(&mut self) -> Result<&Scene, Cancelled> {
        while let Some(&id) = self.unstaged.first() {
            let instance = self.shown_instance(id)?;
            let sources = ["input_mesh", "painter"].map(|property| self.source(id, property));
            self.stage.place(
                id,
                instance.as_deref(),
                sources,
                self.registry.default_painter.as_ref(),
                &self.cache,
            );
            self.unstaged.pop_first();
        }
        Ok(self.stage.finish(&self.cache, self.time))
    }

    /// Makes the next scene from nothing, so that its order does not depend on earlier edits or times.
    pub fn restage(&mut self) {
        self.stage = Stage::default();
        self.unstaged.extend(self.nodes_giving(Type::Instance));
    }

    /// The faults that kept instances out of the last scene, each once.
    pub fn scene_errors(&self) -> Vec<Arc<NodeError>> {
        let by_node =
            BTreeMap::from_iter(self.failed_instances.values().map(|error| (error.node, error.clone())));
        by_node.into_values().collect()
    }

    /// Each copy of each visible instance, in document order. It fails if any instance does.
    pub fn placed_meshes(&mut self) -> Result<Vec<Placed>> {
        Ok(Export { nodes: self.exported_nodes()?, ..Export::default() }.placed())
    }

    fn exported_nodes(&mut self) -> Result<Vec<ExportedNode>> {
        let mut ids = Vec::new();
        for id in self.nodes_giving(Type::Instance) {
            if self.shown_instance(id)?.is_some() {
                ids.push(id);
            } else if let Some(error) = self.failed_instances.get(&id) {
                return Err(NodeError::clone(error).into());
            }
        }
        let (mut places, mut nodes) = (FxHashMap::from_iter(ids.iter().copied().zip(0..)), Vec::new());
        while let Some(&id) = ids.get(nodes.len()) {
            let parent = self[id].link_into("parent").map(|link| {
                *places.entry(link.node).or_insert_with(|| {
                    ids.push(link.node);
                    ids.len() - 1
                })
            });
            nodes.push(ExportedNode { name: self[id].name.clone(), parent, instance: self.evaluate(id)? });
        }
        Ok(nodes)
    }

    /// Writes the visible instances in world space, in the format of the extension, and gives any warnings.
    ///
    /// `.ron` saves the document.
    pub fn export(&mut self, path: &Path) -> Result<Vec<String>> {
        self.export_as(path, Encoding::default())
    }

    /// The same, with a choice of encoding for the formats that have one.
    pub fn export_as(&mut self, path: &Path, encoding: Encoding) -> Result<Vec<String>> {
        let cx = self.context();
        if crate::files::extension(path) == "ron" {
            return self.save(path).map(|()| Vec::new());
        }
        let (format, nodes) = (cx.registry().format(path)?, self.exported_nodes()?);
        // Most formats have no use for a camera, so one that fails does not stop them.
        let cameras = self.nodes_giving(Type::Camera).into_iter();
        let cameras = cameras
            .filter_map(|id| Some((self[id].name.clone(), *self.evaluate::<Arc<Camera>>(id).ok()?)))
            .collect();
        format.write(
            path,
            &Export { nodes, cameras, up: self.is_up_known.then_some(self.up), encoding },
            &cx,
        )?;
        Ok(cx.warnings())
    }

    /// The first camera, if there is one.
    pub fn camera(&mut self) -> Result<Option<Arc<Camera>>> {
        self.nodes_giving(Type::Camera).first().map(|&id| self.evaluate(id)).transpose()
    }

    /// The first camera, or else one that frames everything from three quarters, in the picture's size.
    pub fn camera_or_framing(&mut self) -> Result<Camera> {
        let (unplaced, size) = (Camera::three_quarter(self.up), self.picture_size.as_dvec2());
        Ok(match self.camera()? {
            Some(camera) => *camera,
            None => unplaced.framing(self.scene()?, size.x / size.y),
        })
    }

    /// The nodes whose main output is of one type, in document order.
    pub fn nodes_giving(&self, output: Type) -> Vec<NodeId> {
        self.in_order(self.nodes.keys().filter(|&id| self.gives(id, output)))
    }

    pub(super) fn mark_unstaged(&mut self, id: NodeId) {
        if self.gives(id, Type::Instance) {
            self.unstaged.insert(id);
        }
    }

    /// Whether a node is there, and its main output has this type.
    pub fn gives(&self, id: NodeId, output: Type) -> bool {
        self.nodes
            .get(id)
            .and_then(|node| node.node_type())
            .is_some_and(|known| known.output_type() == output)
    }

    fn shown_instance(&mut self, id: NodeId) -> Result<Option<Arc<Instance>>, Cancelled> {
        self.failed_instances.remove(&id);
        // Hiding an instance must also spare the work of making its mesh.
        if self.nodes.get(id).is_none_or(|node| node.stored("visible") == Some(&Value::Boolean(false))) {
            return Ok(None);
        }
        match self.pull(id)?.clone() {
            Ok(value) => Ok(Arc::<Instance>::from_value(&value).ok().filter(|instance| instance.visible)),
            Err(error) => {
                self.failed_instances.insert(id, error);
                Ok(None)
            }
        }
    }

    fn source(&self, id: NodeId, property: &str) -> Source {
        match self.nodes.get(id).and_then(|node| node.stored(property)) {
            Some(Value::Link(link)) => {
                let outputs = self[link.node].node_type().map_or(&[][..], |node_type| &node_type.outputs);
                let output =
                    outputs.iter().position(|port| Some(port.name) == link.output.as_deref()).unwrap_or(0);
                Source::Node { order: self[link.node].order, output: output as u32, id: link.node }
            }
            Some(Value::Mesh(mesh)) => Source::Given(mesh.identity().number()),
            Some(Value::Painter(painter)) => Source::Given(painter.number()),
            _ => Source::Unset,
        }
    }
}
