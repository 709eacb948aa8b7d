//! The `k3d` program: the one crate that knows all the others.

pub mod cli;
mod describe;
mod desktop;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use k3d_core::{Document, NodeId, Registry, Result, ensure, files, props};

/// Every built-in node type, painter and file format.
pub fn registry() -> Arc<Registry> {
    let mut registry = Registry::default();
    k3d_painters::register(&mut registry);
    k3d_modeling::register(&mut registry);
    k3d_formats::register(&mut registry);
    k3d_lua::register(&mut registry);
    Arc::new(registry)
}

/// Opens a document, mesh files, poly scripts, or all of them as one document.
///
/// Each mesh file or script gets a source node and an instance named after the file. Mesh files share the
/// default look. A script is drawn by a `PolyPainter` and seen through a `PolyCanvas`.
pub fn open(paths: &[PathBuf]) -> Result<Document> {
    open_with(registry(), paths)
}

/// The same, with the node types and formats of `registry`.
pub fn open_with(registry: Arc<Registry>, paths: &[PathBuf]) -> Result<Document> {
    let (documents, others): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| files::extension(path) == "ron");
    ensure!(documents.len() <= 1, "only one document can be open at a time");
    let mut doc = match documents.first() {
        Some(path) => Document::open(registry, path)?,
        None => Document::new(registry),
    };
    let (scripts, meshes): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|path| files::extension(path) == "lua");
    if !meshes.is_empty() {
        let look = k3d_painters::add_default_look(&mut doc)?;
        for path in meshes {
            doc.registry().format(path)?;
            add_file(&mut doc, "MeshReader", path, look)?;
        }
    }
    for path in scripts {
        let painter = doc.add("PolyPainter", props! {})?;
        let source = add_file(&mut doc, "LuaPoly", path, painter)?;
        doc.add("PolyCanvas", props! { input_mesh: source })?;
    }
    doc.clear_history();
    Ok(doc)
}

/// Gives the source node.
fn add_file(doc: &mut Document, source_type: &str, path: &Path, painter: NodeId) -> Result<NodeId> {
    let source = doc.add(source_type, props! { file: path.to_path_buf() })?;
    let name = doc.unused_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    doc.add("MeshInstance", props! { name: name, input_mesh: source, painter: painter })?;
    Ok(source)
}
