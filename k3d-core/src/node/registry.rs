//! The node types and file formats that a program offers.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use super::{MeshFormat, Node, NodeType, ProgressDisplay, suggestion};
use crate::files;
use crate::paint::Painter;
use crate::scene::{Camera, MeshInstance};

/// How far one run of a script in a document may go. The program sets them, never the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptLimits {
    /// Wall time.
    pub time: Duration,
    /// Bytes, for the script's own values and the meshes it makes together.
    pub memory: usize,
}

impl Default for ScriptLimits {
    fn default() -> Self {
        Self { time: Duration::from_secs(8), memory: 1 << 30 }
    }
}

/// Node types and file formats by name. It starts with `MeshInstance` and `Camera`.
pub struct Registry {
    node_types: BTreeMap<Arc<str>, Arc<NodeType>>,
    formats: Vec<Box<dyn MeshFormat>>,
    /// Draws the instances that name no painter.
    pub default_painter: Option<Painter>,
    /// How far scripts in documents may go.
    pub script_limits: ScriptLimits,
    /// Shows how far long work has come.
    pub progress_display: Option<ProgressDisplay>,
}

impl Registry {
    /// Adds a node type or painter.
    ///
    /// # Panics
    /// If one of that name is here already.
    pub fn add<N: Node>(&mut self) -> &mut Self {
        self.add_type(Arc::new(N::node_type())).expect("each built-in type has its own name");
        self
    }

    /// Adds a node type, unless one of that name is here already.
    pub fn add_type(&mut self, node_type: Arc<NodeType>) -> Result<()> {
        ensure!(
            !self.node_types.contains_key(&node_type.name),
            "there is a node type `{}` already",
            node_type.name
        );
        self.node_types.insert(node_type.name.clone(), node_type);
        Ok(())
    }

    /// Adds a file format.
    pub fn add_format(&mut self, format: impl MeshFormat + 'static) -> &mut Self {
        self.formats.push(Box::new(format));
        self
    }

    /// Every node type, by name.
    pub fn node_types(&self) -> impl Iterator<Item = &Arc<NodeType>> {
        self.node_types.values()
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Arc<NodeType>> {
        self.node_types.get(name)
    }

    /// The extension of each file format.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        self.formats.iter().map(|format| format.extension())
    }

    /// The node type called `name`.
    pub fn node_type(&self, name: &str) -> Result<&Arc<NodeType>> {
        self.find(name).with_context(|| {
            format!(
                "there is no node type `{name}`{}",
                suggestion(name, self.node_types.keys().map(|name| &**name))
            )
        })
    }

    /// The format of `path`, going by its extension.
    pub fn format(&self, path: &Path) -> Result<&dyn MeshFormat> {
        let extension = files::extension(path);
        self.formats
            .iter()
            .map(|format| &**format)
            .find(|format| format.extension() == extension)
            .with_context(|| {
                let known = Vec::from_iter(self.extensions().map(|extension| format!(".{extension}")));
                format!("{}: not a known kind of mesh file (known: {})", path.display(), known.join(", "))
            })
    }
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            node_types: BTreeMap::new(),
            formats: Vec::new(),
            default_painter: None,
            script_limits: ScriptLimits::default(),
            progress_display: None,
        };
        registry.add::<MeshInstance>().add::<Camera>();
        registry
    }
}
