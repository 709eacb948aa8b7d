//! What reaches a node from outside its properties.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;

use super::Registry;
use crate::cache::Cache;

/// Gives a running node the time, files and the cache, and records what it came to depend on.
#[derive(Default)]
pub struct Context {
    cache: Cache,
    registry: Arc<Registry>,
    time: f64,
    canceller: Canceller,
    trace: Mutex<Trace>,
}

/// What one run of a node used and said.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Trace {
    pub reads_time: bool,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Context {
    /// A context outside any document.
    pub fn new(registry: Arc<Registry>, cache: Cache, time: f64, canceller: Canceller) -> Self {
        Self { cache, registry, time, canceller, trace: Mutex::default() }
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

    /// All of a file. A node that asks is rerun when the document hears that the file changed.
    pub fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        self.trace.lock().files.push(path.into());
        crate::files::read(path)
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
        if self.canceller.0.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub(crate) fn take_trace(&mut self) -> Trace {
        std::mem::take(self.trace.get_mut())
    }
}

/// Stops a document's evaluation from any thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Ends the running evaluation, or else the next, with [`Cancelled`]. Finished nodes keep their results.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Clears the request, once it has been honoured.
    pub(crate) fn take(&self) -> Result<(), Cancelled> {
        if self.0.swap(false, Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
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
