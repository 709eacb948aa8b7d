//! Which plugins a program has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use k3d_core::node::NodeType;
use k3d_core::prelude::*;
use k3d_core::{Registry, files};

use crate::library;

/// How a plugin's file is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// Where it is.
    InPlace,
    /// From a copy, so that it can be rebuilt and loaded again.
    Copy,
}

/// One file that was named or found.
pub struct Plugin {
    /// Where it is.
    pub path: PathBuf,
    /// Whether the user named it.
    pub is_named: bool,
    /// Its node types. After a failed reload they are the earlier ones.
    pub node_types: Vec<Arc<NodeType>>,
    /// Why its last load failed, if it did.
    pub failure: Option<String>,
    /// The file as it was when it was last loaded, and when it was last looked at.
    loaded: Stamp,
    seen: Stamp,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

impl Plugin {
    /// Its failure, with its path.
    pub fn complaint(&self) -> Option<String> {
        self.failure.as_ref().map(|failure| format!("plugin {}: {failure}", self.path.display()))
    }
}

/// Where plugins are looked for: the entries of `K3D_PLUGIN_PATH`, and then the user's plugin folder.
pub fn folders() -> Vec<PathBuf> {
    let listed = std::env::var_os("K3D_PLUGIN_PATH").unwrap_or_default();
    // An empty entry must not come to mean the working folder, where a document may have brought a library.
    let listed = std::env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
    listed.chain(dirs::data_dir().map(|data| data.join("k3d").join("plugins"))).collect()
}

/// Some plugins, in the order that they claim their type names.
pub struct Plugins {
    plugins: Vec<Plugin>,
    folders: Vec<PathBuf>,
    built_in: BTreeSet<Arc<str>>,
    loading: Loading,
}

impl Plugins {
    /// Loads the `named` files, and then the libraries in `folders`. None may have a type of `built_in`.
    pub fn load(named: &[PathBuf], folders: Vec<PathBuf>, built_in: &Registry, loading: Loading) -> Self {
        let built_in = built_in.node_types().map(|node_type| node_type.name.clone()).collect();
        let mut this = Self { plugins: Vec::new(), folders, built_in, loading };
        named.iter().for_each(|path| this.add(path, true));
        this.discover();
        (0..this.plugins.len()).for_each(|place| this.reload(place));
        this
    }

    /// Each one, sound or not.
    pub fn iter(&self) -> impl Iterator<Item = &Plugin> {
        self.plugins.iter()
    }

    /// Adds their node types to a registry that has the built-in ones.
    pub fn register(&self, registry: &mut Registry) -> Result<()> {
        self.iter()
            .flat_map(|plugin| &plugin.node_types)
            .try_for_each(|node_type| registry.add_type(node_type.clone()))
    }

    /// Loads each file that is new or has changed, once it is as it was at the last call. Gives those.
    pub fn refresh(&mut self) -> Vec<&Plugin> {
        self.discover();
        let mut changed = Vec::new();
        for place in 0..self.plugins.len() {
            let plugin = &mut self.plugins[place];
            let now = stamp(&plugin.path);
            // A linker takes a while, and a file that is gone may be about to come back.
            if std::mem::replace(&mut plugin.seen, now) == now && now.is_some() && now != plugin.loaded {
                self.reload(place);
                changed.push(place);
            }
        }
        changed.into_iter().map(|place| &self.plugins[place]).collect()
    }

    fn discover(&mut self) {
        for folder in self.folders.clone() {
            let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let libraries = entries.filter(|path| files::extension(path) == std::env::consts::DLL_EXTENSION);
            let itself = folder.is_file().then(|| folder.clone());
            BTreeSet::from_iter(libraries.chain(itself)).iter().for_each(|path| self.add(path, false));
        }
    }

    fn add(&mut self, path: &Path, is_named: bool) {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        if self.iter().all(|other| other.path != path)
            && self.iter().all(|other| real(&other.path) != real(path))
        {
            let (path, node_types) = (path.into(), Vec::new());
            self.plugins.push(Plugin { path, is_named, node_types, failure: None, loaded: None, seen: None });
        }
    }

    fn reload(&mut self, place: usize) {
        let (path, loaded) = (&self.plugins[place].path, stamp(&self.plugins[place].path));
        let outcome =
            library::load(path, self.loading).and_then(|new| self.check_names(place, &new).map(|()| new));
        let plugin = &mut self.plugins[place];
        (plugin.loaded, plugin.seen) = (loaded, loaded);
        plugin.failure =
            outcome.map(|new| plugin.node_types = new).err().map(|failure| format!("{failure:#}"));
    }

    fn check_names(&self, place: usize, node_types: &[Arc<NodeType>]) -> Result<()> {
        let mut own = BTreeSet::new();
        for name in node_types.iter().map(|node_type| &node_type.name) {
            ensure!(!self.built_in.contains(name), "its node type `{name}` has the name of a built-in one");
            ensure!(own.insert(name), "it declares the node type `{name}` twice");
            let mut others = self.iter().enumerate().filter(|&(other, _)| other != place);
            if let Some((_, other)) =
                others.find(|(_, other)| other.node_types.iter().any(|known| known.name == *name))
            {
                bail!("its node type `{name}` is in {} already", other.path.display());
            }
        }
        Ok(())
    }
}
