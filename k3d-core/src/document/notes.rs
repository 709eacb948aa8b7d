//! What a node carries besides its properties.

use anyhow::{Result, ensure};

use super::history::Command;
use super::{Document, DocumentNode, NodeId};
use crate::mesh::Mesh;
use crate::node::{Context, Link, Value};

/// What an editor says about a node. It is saved, and undone, like a property.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Notes {
    /// It hands its input on unchanged.
    pub bypassed: bool,
    /// Where it was put in the graph's picture.
    pub at: Option<[f32; 2]>,
    /// The [`Mesh::topology_checksum`] of the input that its indices were chosen on.
    pub made_on: Option<u32>,
}

impl DocumentNode {
    /// Its notes.
    pub fn notes(&self) -> Notes {
        self.notes.as_deref().copied().unwrap_or_default()
    }

    /// The first connection into a property of its own output's type: what it works on.
    pub fn main_input(&self) -> Option<&Link> {
        let node_type = self.node_type()?;
        let output = node_type.output_type();
        let alike =
            node_type.properties.iter().filter(|info| info.r#type.item().unwrap_or(info.r#type) == output);
        alike.filter(|info| &*info.name != "parent").find_map(|info| self.link_into(&info.name))
    }

    /// Indices chosen on one mesh mean other components on another, which the user must hear of.
    pub(super) fn warn_of_other_topology(&self, inputs: &[Value], cx: &Context) {
        if let (Some(made_on), Some(Value::Mesh(input))) = (self.notes().made_on, inputs.first())
            && input.topology_checksum(cx.cache()) != made_on
        {
            cx.warn("its input has other faces than when its components were chosen, so they may be the wrong ones");
        }
    }
}

impl Document {
    /// Replaces a node's notes.
    pub fn annotate(&mut self, id: NodeId, notes: Notes) -> Result<()> {
        let node = self.node(id)?;
        ensure!(
            !notes.bypassed || node.notes().bypassed || node.main_input().is_some(),
            "node `{}` cannot be bypassed, as it has no input to hand on",
            node.name
        );
        ensure!(notes.at.into_iter().flatten().all(f32::is_finite), "a node's place must be finite");
        if node.notes() == notes { Ok(()) } else { self.perform(Command::Annotate(id, notes)) }
    }
}

impl Mesh {
    /// A number, never zero, that changes with the count of points and with the faces, and not when points move.
    ///
    /// It is saved in documents, so its formula is part of their format.
    pub fn topology_checksum(&self, cache: &crate::Cache) -> u32 {
        fn checksum(faces: &crate::Faces, points: usize) -> u32 {
            // FNV-1a, on whole words.
            let words =
                [points as u32, faces.len() as u32].into_iter().chain(faces.corners().iter().copied());
            words.fold(0x811c_9dc5, |hash: u32, word| (hash ^ word).wrapping_mul(0x0100_0193)).max(1)
        }
        cache.get(checksum, (self.faces(), self.points().len()))
    }
}
