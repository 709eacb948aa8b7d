//! glTF 2.0, as JSON and as GLB.

mod file;
mod geometry;
mod meshes;
mod scene;
mod schema;
mod write;

use std::path::{Path, PathBuf};

use k3d_core::node::{AnyValue, Export, MeshFormat};
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Value};

use crate::source::Source;
use file::File;

/// The glTF format. Either kind reads both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gltf {
    /// `.gltf`. It is written as one file, with its data inside.
    Text,
    /// `.glb`.
    Binary,
}

fn read<T>(path: &Path, cx: &Context, finish: impl FnOnce(&File, Vec<Mesh>) -> Result<T>) -> Result<T> {
    Source::read(path, cx, |bytes, source| {
        let file = File::parse(bytes, source)?;
        file.warn_of_skipped();
        finish(&file, meshes::read(&file)?)
    })
}

/// The turn that stands a world whose up is `from` in one whose up is `to`.
fn turn_upright(from: Axis, to: Axis) -> DQuat {
    DQuat::from_rotation_arc(from.unit(), to.unit())
}

impl MeshFormat for Gltf {
    fn extension(&self) -> &'static str {
        if *self == Self::Text { "gltf" } else { "glb" }
    }

    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh> {
        read(path, cx, |file, meshes| scene::flattened(file, &meshes))
    }

    fn write(&self, path: &Path, export: &Export, cx: &Context) -> Result<()> {
        write::write(*self, path, export, cx)
    }

    fn up(&self) -> Option<Axis> {
        Some(Axis::Y)
    }

    fn open(&self, path: &Path, doc: &mut Document, painter: NodeId) -> Result<()> {
        let cx = doc.context();
        Source::read(path, &cx, |bytes, source| {
            let file = File::parse(bytes, source)?;
            doc.transaction(|doc| scene::open(&file, doc, painter))
        })
    }
}

/// Reads the meshes of a glTF file, each in its own coordinates. A `MeshPart` takes one of them.
#[derive(Node)]
pub struct GltfReader {
    /// The file.
    pub file: PathBuf,
}

impl Evaluate for GltfReader {
    type Output = Vec<Mesh>;

    fn evaluate(&self, cx: &Context) -> Result<Vec<Mesh>> {
        ensure!(!self.file.as_os_str().is_empty(), "`file` is not set");
        read(&self.file, cx, |_, meshes| Ok(meshes))
    }
}

/// One mesh of a list.
#[derive(Node)]
pub struct MeshPart {
    /// The list.
    pub meshes: AnyValue,
    /// Which, from 0.
    pub index: u32,
}

impl Evaluate for MeshPart {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        // Read as a list of meshes, each of a file's thousands of parts would go through them all.
        let Value::List(meshes) = &self.meshes.0 else {
            bail!("meshes: expected a list, found {}", self.meshes.0)
        };
        let mesh = meshes.get(self.index as usize);
        mesh.with_context(|| format!("mesh {} does not exist ({} meshes)", self.index, meshes.len()))?
            .read_as("meshes")
    }
}
