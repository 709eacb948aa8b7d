//! `k3d run`.

use std::path::Path;
use std::sync::Arc;

use k3d_core::view::{ViewSettings, Viewer};
use k3d_core::{Document, Registry, Result};
use k3d_gl::{LazyGpu, View};

use super::DocumentOptions;

/// `words` are the script's path and its arguments.
pub fn script(options: DocumentOptions, words: &[String]) -> Result<()> {
    k3d_lua::run_script(
        Program { registry: options.load_registry()?, options, gpu: LazyGpu::default() },
        Path::new(&words[0]),
        &words[1..],
    )
}

struct Program {
    options: DocumentOptions,
    registry: Arc<Registry>,
    gpu: LazyGpu,
}

impl k3d_lua::Host for Program {
    fn new_document(&self) -> Document {
        Document::new(self.registry.clone())
    }

    fn open(&self, path: &Path) -> Result<Document> {
        self.options.open_with(self.registry.clone(), &[path.into()], |_| Ok(()))
    }

    fn view(&self, settings: ViewSettings) -> Result<Box<dyn Viewer>> {
        Ok(Box::new(View::new(self.gpu.get()?, settings)))
    }

    fn warn(&self, message: &str) {
        super::warn(message);
    }

    fn log(&self, line: &str) {
        eprintln!("{line}");
    }
}
