//! From a document's instance nodes to its scene, and to files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Document, NodeError, NodeId};
use crate::node::{Cancelled, Placed, Property, Type, Value};
use crate::scene::{Camera, Instance, Scene, Source};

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

    /// The faults that kept instances out of the last scene, each once.
    pub fn scene_errors(&self) -> Vec<Arc<NodeError>> {
        let by_node =
            BTreeMap::from_iter(self.failed_instances.values().map(|error| (error.node, error.clone())));
        by_node.into_values().collect()
    }

    /// Each copy of each visible instance, in document order. It fails if any instance does.
    pub fn placed_meshes(&mut self) -> Result<Vec<Placed>> {
        let mut placed = Vec::new();
        for id in self.nodes_giving(Type::Instance) {
            if let Some(instance) = self.shown_instance(id)? {
                let (name, mesh, color) = (&self[id].name, &instance.mesh, instance.color);
                placed.extend(instance.copies().map(|matrix| Placed {
                    name: name.clone(),
                    mesh: mesh.clone(),
                    matrix,
                    color,
                }));
            } else if let Some(error) = self.failed_instances.get(&id) {
                return Err(NodeError::clone(error).into());
            }
        }
        Ok(placed)
    }

    /// Writes the visible instances in world space, in the format of the extension, and gives any warnings.
    ///
    /// `.ron` saves the document.
    pub fn export(&mut self, path: &Path) -> Result<Vec<String>> {
        let cx = self.context();
        if crate::files::extension(path) == "ron" {
            self.save(path)?;
        } else {
            cx.registry().format(path)?.write(path, &self.placed_meshes()?, &cx)?;
        }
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

    fn gives(&self, id: NodeId, output: Type) -> bool {
        self[id].node_type().is_some_and(|node_type| node_type.output_type() == output)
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
