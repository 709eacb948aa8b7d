//! Reading and writing each format.

mod gltf;
mod k3d_xml;
mod obj;
mod ply;
mod round_trips;
mod stl;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use k3d_core::mesh::{Element, Site};
use k3d_core::node::{Encoding, Export, Placed};
use k3d_core::prelude::*;
use k3d_core::{Document, Registry};

/// Somewhere to read and write files, with the warnings that gave.
struct Folder {
    root: tempfile::TempDir,
    cx: Context,
}

impl Folder {
    fn new() -> Self {
        Self { root: tempfile::tempdir().expect("there is a temporary folder"), cx: document().context() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), bytes).expect("the folder is writable");
        self
    }

    fn read(&self, name: &str) -> Result<Mesh> {
        let mesh = self.cx.registry().format(name.as_ref())?.read(&self.path(name), &self.cx)?;
        mesh.validate().expect("a reader gives only valid meshes");
        Ok(mesh)
    }

    fn write(&self, name: &str, meshes: &[Placed], encoding: Encoding) -> Result<()> {
        let export = Export { encoding, ..meshes.iter().cloned().collect() };
        self.cx.registry().format(name.as_ref())?.write(&self.path(name), &export, &self.cx)
    }

    fn warnings(&self) -> String {
        self.cx.warnings().join("\n")
    }
}

fn document() -> Document {
    let mut registry = Registry::default();
    k3d_formats::register(&mut registry);
    Document::new(Arc::new(registry))
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh> {
    Folder::new().with(name, bytes).read(name)
}

fn placed(mesh: &Mesh) -> Placed {
    Placed { name: "Mesh".into(), mesh: mesh.clone(), matrix: DAffine3::IDENTITY, color: None }
}

fn at_corners<T: Element>(mesh: &Mesh, kind: Kind, name: &str) -> Vec<Option<T>> {
    let (block, resolved) = (mesh.primitives(kind), mesh.resolve::<T>(kind, name));
    (0..block.values().len()).map(|corner| resolved.get(Site::corner(block, corner)).cloned()).collect()
}

/// With its right angle at the origin, and a volume of 1/6.
fn tetrahedron() -> Mesh {
    Mesh::new([DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]).with_faces(Faces::from_iter([
        [0, 2, 1],
        [0, 1, 3],
        [0, 3, 2],
        [1, 2, 3],
    ]))
}

/// A TGA file of one red pixel.
const PIXEL: [u8; 21] = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 0, 0, 255];

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, expected: &str) {
    assert_says(&outcome.err().map(|error| format!("{error:#}")).unwrap_or_default(), expected);
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{text:?} does not say {expected:?}");
}
