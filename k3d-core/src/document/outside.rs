//! What nodes depend on besides their properties: the time, the picture's size and files.

use std::path::Path;

use glam::UVec2;

use super::Document;
use crate::node::Trace;

impl Document {
    /// Sets the time in seconds. It is not saved, and not an undo step.
    pub fn set_time(&mut self, time: f64) {
        if std::mem::replace(&mut self.time, time) != time {
            self.invalidate_where(|trace| trace.reads_time);
        }
    }

    /// Whether any node asked for the time when it last ran.
    pub fn is_animated(&self) -> bool {
        let mut traces = self.outward.iter().filter_map(|&id| self.nodes.get(id)?.state.trace.as_ref());
        traces.any(|trace| trace.reads_time)
    }

    /// Says how large the picture is, which a canvas script lays itself out by. Like the time, it is not saved.
    pub fn set_picture_size(&mut self, size: UVec2) {
        if std::mem::replace(&mut self.picture_size, size) != size {
            self.invalidate_where(|trace| trace.reads_picture_size);
        }
    }

    /// Reruns, when they are next needed, the nodes that read `path`.
    pub fn file_changed(&mut self, path: &Path) {
        let resolved = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let path = resolved(path);
        self.invalidate_where(|trace| trace.files.iter().any(|file| resolved(&file.path) == path));
    }

    /// Does the same for every file that is no longer as it was read, and says whether there was one.
    pub fn check_files(&mut self) -> bool {
        self.invalidate_where(|trace| trace.files.extract_if(.., |file| !file.is_current()).count() > 0)
    }

    fn invalidate_where(&mut self, test: impl Fn(&mut Trace) -> bool) -> bool {
        let mut affected = Vec::new();
        self.outward.retain(|&id| {
            let trace = self.nodes.get_mut(id).and_then(|node| node.state.trace.as_deref_mut());
            trace.map(|trace| affected.extend(test(trace).then_some(id))).is_some()
        });
        affected.iter().for_each(|&id| self.invalidate(id));
        !affected.is_empty()
    }
}
