//! What a kind of mesh file must do, and what it is given to write.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use glam::DAffine3;

use super::Context;
use crate::geometry::Axis;
use crate::scene::{Camera, Instance};
use crate::{Choice, Color, Document, Mesh, NodeId, props};

/// A kind of mesh file.
pub trait MeshFormat: Send + Sync {
    /// The extension of its files, in lower case.
    fn extension(&self) -> &'static str;

    /// Reads a file into a valid mesh, through [`Context::read_file`].
    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh>;

    /// Writes a file, atomically.
    fn write(&self, path: &Path, export: &Export, cx: &Context) -> Result<()>;

    /// The axis that points up, if the format says.
    fn up(&self) -> Option<Axis> {
        None
    }

    /// Adds the nodes that show a file. Most formats need a `MeshReader` and an instance.
    fn open(&self, path: &Path, doc: &mut Document, painter: NodeId) -> Result<()> {
        let reader = doc.add("MeshReader", props! { file: path.to_path_buf() })?;
        let name = doc.unused_name(&crate::files::stem(path));
        doc.add("MeshInstance", props! { name: name, input_mesh: reader, painter: painter }).map(drop)
    }
}

/// How numbers are stored, in a format that has a choice.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// With the least significant byte first.
    #[default]
    Binary,
    /// As text.
    Ascii,
    /// With the most significant byte first.
    BigEndian,
}

/// What a document gives a file.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// The visible instances in document order, and then the hidden ones that are their parents.
    pub nodes: Vec<ExportedNode>,
    /// The cameras, by name.
    pub cameras: Vec<(Arc<str>, Camera)>,
    /// The axis that points up. A file that is only being converted has none.
    pub up: Option<Axis>,
    /// What the user asked for.
    pub encoding: Encoding,
}

/// One instance of an [`Export`].
#[derive(Clone, Debug)]
pub struct ExportedNode {
    /// Its name.
    pub name: Arc<str>,
    /// Its parent's place among the nodes.
    pub parent: Option<usize>,
    /// What it shows, and where in the world.
    pub instance: Arc<Instance>,
}

/// One mesh at one place in the world.
#[derive(Clone, Debug)]
pub struct Placed {
    /// The name of its instance.
    pub name: Arc<str>,
    /// The mesh, in its own coordinates.
    pub mesh: Mesh,
    /// From those to the world's.
    pub matrix: DAffine3,
    /// The instance's colour.
    pub color: Option<Color>,
}

impl Export {
    /// Each copy of each visible instance.
    pub fn placed(&self) -> Vec<Placed> {
        let copies = self.nodes.iter().filter(|node| node.instance.visible).flat_map(
            |ExportedNode { name, instance, .. }| {
                instance.copies().map(|matrix| Placed {
                    name: name.clone(),
                    mesh: instance.mesh.clone(),
                    matrix,
                    color: instance.color,
                })
            },
        );
        copies.collect()
    }
}

impl FromIterator<Placed> for Export {
    fn from_iter<I: IntoIterator<Item = Placed>>(meshes: I) -> Self {
        let node = |Placed { name, mesh, matrix, color }| {
            let instance = Instance {
                uniforms: Default::default(),
                mesh,
                painter: None,
                matrix,
                matrices: None,
                color,
                visible: true,
            };
            ExportedNode { name, parent: None, instance: Arc::new(instance) }
        };
        Self { nodes: meshes.into_iter().map(node).collect(), ..Self::default() }
    }
}
