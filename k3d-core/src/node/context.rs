//! What reaches a node from outside its properties.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Context as _, Result, ensure};
use glam::UVec2;
use parking_lot::Mutex;

use super::{NodeType, PropertyInfo, Registry, Value};
use crate::cache::Cache;
use crate::document::NodeId;
use crate::files::Stamp;
use crate::view::ViewSettings;

/// The most parameters that one node may declare.
const MOST_PARAMETERS: usize = 256;

/// Gives a running node the time, files and the cache, and records what it came to depend on.
///
/// A clone records into the same place.
#[derive(Clone)]
pub struct Context {
    cache: Cache,
    registry: Arc<Registry>,
    time: f64,
    picture_size: UVec2,
    pub(crate) parameters: Option<Arc<Parameters>>,
    canceller: Canceller,
    trace: Arc<Mutex<Trace>>,
}

/// What a node that declares parameters is run with.
pub(crate) struct Parameters {
    pub node_type: Arc<NodeType>,
    /// What is set on the node besides its type's properties.
    pub given: Vec<(Arc<str>, Value)>,
    /// The run is only to learn how this one is declared, and may end there.
    pub sought: Option<Arc<str>>,
}

/// What one run of a node used and said.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub reads_time: bool,
    pub reads_picture_size: bool,
    pub files: Vec<Stamp>,
    pub parameters: Vec<PropertyInfo>,
    pub warnings: Vec<String>,
    pub log: Vec<String>,
}

/// What a node has asked of its [`Context`], and told it.
pub struct Usage {
    /// Whether it asked for the time.
    pub reads_time: bool,
    /// Whether it asked for the picture's size.
    pub reads_picture_size: bool,
    /// The files that it read.
    pub files: Vec<PathBuf>,
    /// Its warnings.
    pub warnings: Vec<String>,
    /// The lines that it logged.
    pub log: Vec<String>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new(Arc::default(), Cache::default(), 0.0, Canceller::default())
    }
}

impl Context {
    /// A context outside any document.
    pub fn new(registry: Arc<Registry>, cache: Cache, time: f64, canceller: Canceller) -> Self {
        let picture_size = ViewSettings::default().size;
        Self { cache, registry, time, picture_size, parameters: None, canceller, trace: Arc::default() }
    }

    /// This context for a picture of another size.
    pub fn with_picture_size(self, picture_size: UVec2) -> Self {
        Self { picture_size, ..self }
    }

    /// The cache that all nodes and painters share.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The node types and file formats.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The document's time in seconds. A node that asks is rerun when it changes.
    pub fn time(&self) -> f64 {
        self.trace.lock().reads_time = true;
        self.time
    }

    /// The width and height of the picture that the document is shown in. A node that asks is rerun when
    /// they change.
    pub fn picture_size(&self) -> UVec2 {
        self.trace.lock().reads_picture_size = true;
        self.picture_size
    }

    /// All of a file. A node that asks is rerun when the document finds that the file changed.
    pub fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        let (stamp, bytes) = Stamp::read(path, self);
        self.trace.lock().files.push(stamp);
        bytes
    }

    /// Makes `info` a property of this one node, and gives its value. See [`Evaluate::HAS_PARAMETERS`].
    ///
    /// [`Evaluate::HAS_PARAMETERS`]: super::Evaluate::HAS_PARAMETERS
    pub fn parameter(&self, info: PropertyInfo) -> Result<Value> {
        let (name, declared) = (info.name.clone(), &mut self.trace.lock().parameters);
        info.check(&info.default).with_context(|| format!("the default of `{name}`"))?;
        let Some(Parameters { node_type, given, sought }) = self.parameters.as_deref() else {
            return Ok(info.default);
        };
        ensure!(declared.iter().all(|other| other.name != name), "parameter `{name}` is declared twice");
        ensure!(declared.len() < MOST_PARAMETERS, "a node may have {MOST_PARAMETERS} parameters");
        ensure!(!node_type.has_field(&name), "{} has a field `{name}` already", node_type.name);
        declared.push(info.clone());
        ensure!(sought.as_ref() != Some(&name), Cancelled);
        let value = given.iter().find(|(other, _)| *other == name).map_or(&info.default, |(_, value)| value);
        info.check(value).with_context(|| name.clone()).map(|()| value.clone())
    }

    /// This context with nothing recorded, for running a node's script again after the node has returned.
    pub fn afresh(&self) -> Self {
        Self { trace: Arc::default(), ..self.clone() }
    }

    /// Runs a node that is in no document, and gives its main output.
    pub fn run_node(
        &self,
        type_name: &str,
        properties: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<Value> {
        let node_type = self.registry.node_type(type_name)?;
        let mut inputs = Vec::from_iter(node_type.properties.iter().map(|property| property.default.clone()));
        for (name, value) in properties {
            inputs[node_type.property(&name)?.0] = value;
        }
        node_type.run(&inputs, &Self { parameters: None, ..self.clone() })
    }

    /// What the node has used and said so far.
    pub fn usage(&self) -> Usage {
        let Trace { reads_time, reads_picture_size, files, warnings, log, .. } = &*self.trace.lock();
        Usage {
            reads_time: *reads_time,
            reads_picture_size: *reads_picture_size,
            files: files.iter().map(|file| file.path.clone()).collect(),
            warnings: warnings.clone(),
            log: log.clone(),
        }
    }

    /// Passes on a line that a script printed.
    pub fn log(&self, line: impl Into<String>) {
        self.trace.lock().log.push(line.into());
    }

    /// Tells the user of something that did not stop the work.
    pub fn warn(&self, message: impl Into<String>) {
        self.trace.lock().warnings.push(message.into());
    }

    /// The warnings so far.
    pub fn warnings(&self) -> Vec<String> {
        self.trace.lock().warnings.clone()
    }

    /// Fails if the result is no longer wanted. Long work should ask between steps.
    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        if self.canceller.0.is_asked.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// What was recorded, unless that is nothing. A clone that lives on no longer records here.
    pub(crate) fn take_trace(&mut self) -> Option<Box<Trace>> {
        let trace = std::mem::take(&mut *self.trace.lock());
        if Arc::strong_count(&self.trace) > 1 {
            self.trace = Arc::default();
        }
        let Trace { reads_time, reads_picture_size, files, parameters, warnings, log } = &trace;
        let entries = files.len() + parameters.len() + warnings.len() + log.len();
        (*reads_time || *reads_picture_size || entries > 0).then(|| Box::new(trace))
    }
}

/// Stops a document's evaluation from any thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<Signals>);

#[derive(Debug, Default)]
struct Signals {
    is_asked: AtomicBool,
    /// A node's number, or zero.
    running: AtomicU64,
}

impl Canceller {
    /// Ends the running evaluation, or else the next, with [`Cancelled`]. Finished nodes keep their results.
    pub fn cancel(&self) {
        self.0.is_asked.store(true, Ordering::Relaxed);
    }

    /// The node that is running now.
    pub fn running(&self) -> Option<NodeId> {
        Some(self.0.running.load(Ordering::Relaxed)).filter(|&number| number != 0).map(NodeId::from_number)
    }

    pub(crate) fn note_running(&self, node: Option<NodeId>) {
        self.0.running.store(node.map_or(0, u64::from), Ordering::Relaxed);
    }

    /// Clears the request, and fails if there was one.
    pub fn take(&self) -> Result<(), Cancelled> {
        if self.0.is_asked.swap(false, Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}

/// The error of an evaluation that was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}
