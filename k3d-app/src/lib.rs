//! The `k3d` program: the one crate that knows all the others.

pub mod cli;
mod desktop;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use desktop::Desktop;
use k3d_core::{Document, ErrorContext, Registry, Result, ensure, files, props};

/// Every built-in node type, painter and file format.
pub fn registry() -> Arc<Registry> {
    Arc::new(built_in())
}

/// The same, and the node types of `plugins`.
pub fn registry_with(plugins: &k3d_host::Plugins) -> Result<Registry> {
    let mut registry = built_in();
    plugins.register(&mut registry).map(|()| registry)
}

fn built_in() -> Registry {
    let mut registry = Registry::default();
    k3d_painters::register(&mut registry);
    k3d_modeling::register(&mut registry);
    k3d_formats::register(&mut registry);
    k3d_lua::register(&mut registry);
    registry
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
    let registry = doc.registry().clone();
    let formats = meshes.iter().map(|path| registry.format(path)).collect::<Result<Vec<_>>>()?;
    if documents.is_empty() {
        match formats.first().and_then(|format| format.up()) {
            Some(up) => doc.set_up(up)?,
            None => doc.doubt_up(),
        }
    }
    if !meshes.is_empty() {
        let look = k3d_painters::add_default_look(&mut doc)?;
        meshes.into_iter().zip(formats).try_for_each(|(path, format)| format.open(path, &mut doc, look))?;
    }
    scripts.into_iter().try_for_each(|path| add_script(&mut doc, path))?;
    doc.clear_history();
    Ok(doc)
}

/// Adds the nodes of a document, or those that show a mesh file or a poly script, as one undo step.
pub fn import(doc: &mut Document, path: &Path) -> Result<()> {
    let registry = doc.registry().clone();
    doc.transaction(|doc| match files::extension(path).as_str() {
        "ron" => {
            let pasted = doc.paste(&files::decode(&files::read(path)?), &files::folder_of(path)?);
            pasted.map(drop).with_context(|| path.display().to_string())
        }
        "lua" => add_script(doc, path),
        _ => {
            let (format, look) = (registry.format(path)?, k3d_painters::add_default_look(doc)?);
            format.open(path, doc, look)
        }
    })
}

fn add_script(doc: &mut Document, path: &Path) -> Result<()> {
    let (source, painter) =
        (doc.add("LuaPoly", props! { file: path.to_path_buf() })?, doc.add("PolyPainter", props! {})?);
    let name = doc.unused_name(&files::stem(path));
    doc.add("MeshInstance", props! { name: name, input_mesh: source, painter: painter })?;
    doc.add("PolyCanvas", props! { input_mesh: source }).map(drop)
}

/// Its examples must compile.
#[cfg(doctest)]
#[doc = include_str!("../../CONTRIBUTING.md")]
struct Contributing;
