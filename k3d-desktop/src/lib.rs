//! The desktop modeller of k3d.
//!
//! An [`Editor`] holds the document and what is selected in it, and has it evaluated on another thread. An
//! [`App`] shows the editor in panels. [`run`] puts the app in a window.

mod actions;
mod app;
mod editor;
mod examples;
mod panels;
mod storage;
mod theme;
mod viewport;
mod wheel;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use k3d_core::node::ProgressDisplay;
use k3d_core::{Document, Registry, Result};

pub use actions::keys_as_markdown;
pub use app::App;
pub use editor::Editor;
pub use examples::{EXAMPLES, Example};
pub use storage::Storage;
pub use window::run;

/// What the desktop needs from the program around it, which alone knows every node type and plugin.
pub trait Program: Send + Sync + 'static {
    /// The node types and formats as they are now.
    fn registry(&self, progress: ProgressDisplay) -> Result<Arc<Registry>>;

    /// Loads the plugins that are new or were rebuilt. If there were any, it gives why some failed.
    fn refresh_plugins(&self) -> Option<Vec<String>>;

    /// A document, mesh files or poly scripts, as one document.
    fn open(&self, registry: Arc<Registry>, paths: &[PathBuf]) -> Result<Document>;

    /// Adds what a file holds to a document.
    fn import(&self, doc: &mut Document, path: &Path) -> Result<()>;
}
