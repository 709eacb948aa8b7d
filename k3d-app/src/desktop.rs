//! What the desktop gets from this program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use k3d_core::node::{ProgressDisplay, ScriptLimits};
use k3d_core::{Document, ErrorContext, Registry, Result};
use k3d_host::{Plugin, Plugins};
use parking_lot::Mutex;

/// The built-in nodes and formats, and some plugins, for a [`k3d_desktop::App`].
pub struct Desktop {
    plugins: Mutex<Plugins>,
    script_limits: ScriptLimits,
}

impl Desktop {
    /// Plugins that were loaded as copies are loaded again when they are rebuilt.
    pub fn new(plugins: Plugins, script_limits: ScriptLimits) -> Self {
        Self { plugins: Mutex::new(plugins), script_limits }
    }
}

impl k3d_desktop::Program for Desktop {
    fn registry(&self, progress: ProgressDisplay) -> Result<Arc<Registry>> {
        let mut registry = crate::registry_with(&self.plugins.lock())?;
        (registry.script_limits, registry.progress_display) = (self.script_limits, Some(progress));
        Ok(Arc::new(registry))
    }

    fn refresh_plugins(&self) -> Option<Vec<String>> {
        let mut plugins = self.plugins.lock();
        let changed = Some(plugins.refresh()).filter(|changed| !changed.is_empty())?;
        Some(changed.into_iter().filter_map(Plugin::complaint).collect())
    }

    fn open(&self, registry: Arc<Registry>, paths: &[PathBuf]) -> Result<Document> {
        check_files(paths).and_then(|()| crate::open_with(registry, paths))
    }

    fn import(&self, doc: &mut Document, path: &Path) -> Result<()> {
        check_files(&[path.into()]).and_then(|()| crate::import(doc, path))
    }
}

/// Readers only run once the window shows. A name that was mistyped should fail before that.
pub fn check_files(paths: &[PathBuf]) -> Result<()> {
    // A script may be opened before it is written, and shows when it is saved.
    let mut needed = paths.iter().filter(|path| k3d_core::files::extension(path) != "lua");
    needed.try_for_each(|path| {
        std::fs::File::open(path).map(drop).with_context(|| format!("cannot read {}", path.display()))
    })
}
