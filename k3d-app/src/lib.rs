//! The `k3d` program: the one crate that knows all the others.

pub mod cli;
mod describe;
mod desktop;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use k3d_core::{Document, Registry, Result, ensure, files, props};

/// Every built-in node type, painter and file format.
pub fn registry() -> Arc<Registry> {
    let mut registry = Registry::default();
    k3d_painters::register(&mut registry);
    k3d_modeling::register(&mut registry);
    k3d_formats::register(&mut registry);
    Arc::new(registry)
}

/// Opens a document, mesh files, or both as one document.
///
/// Each mesh file gets a `MeshReader` and an instance named after the file. They share the default look.
pub fn open(paths: &[PathBuf]) -> Result<Document> {
    let (documents, meshes): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| files::extension(path) == "ron");
    ensure!(documents.len() <= 1, "only one document can be open at a time");
    let mut doc = documents
        .first()
        .map_or_else(|| Ok(Document::new(registry())), |path| Document::open(registry(), path))?;
    if !meshes.is_empty() {
        add_mesh_files(&mut doc, meshes.into_iter().map(PathBuf::as_path))?;
    }
    doc.clear_history();
    Ok(doc)
}

fn add_mesh_files<'a>(doc: &mut Document, paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let look = k3d_painters::add_default_look(doc)?;
    for path in paths {
        doc.registry().format(path)?;
        let reader = doc.add("MeshReader", props! { file: path.to_path_buf() })?;
        let name = doc.unused_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        doc.add("MeshInstance", props! { name: name, input_mesh: reader, painter: look })?;
    }
    Ok(())
}
