//! What there is to see: instances, gathered into batches, and the cameras that look at them.

mod batch;
mod camera;
mod instance;
mod stage;
mod uniforms;
mod viewpoint;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

pub(crate) use batch::CHUNK;
pub use batch::{Batch, Chunk, Placement, Pose};
pub use camera::Camera;
pub use instance::{Instance, MeshInstance};
pub(crate) use stage::{Source, Stage};
pub use uniforms::{Uniforms, numbers_in};
pub use viewpoint::{PixelRect, Viewpoint};

use crate::cache::Cache;
use crate::geometry::Bounds;
use crate::{NodeId, Painter};

/// The visible instances of a document at one moment. A clone is a cheap snapshot that any thread can draw.
#[derive(Clone, Default)]
pub struct Scene {
    batches: BTreeMap<[Source; 2], Arc<Batch>>,
    cache: Cache,
    time: f64,
}

impl Scene {
    /// A scene of one batch, outside any document.
    pub fn of(batch: Arc<Batch>, cache: Cache, time: f64) -> Self {
        Self { batches: [([Source::Unset; 2], batch)].into(), cache, time }
    }

    /// One batch for each pair of a mesh and a painter.
    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.batches.values().map(|batch| &**batch)
    }

    /// This scene with another painter for the instances that take theirs from `node`.
    pub fn with_painter(mut self, node: NodeId, painter: &Painter) -> Self {
        for batch in self.batches.values_mut().filter(|batch| batch.painter_node == Some(node)) {
            Arc::make_mut(batch).painter = Some(painter.clone());
        }
        self
    }

    /// A box around every instance.
    pub fn bounds(&self) -> Bounds {
        self.batches().map(Batch::bounds).collect()
    }

    /// At least the greatest `(point - origin).dot(direction)` of any point of any instance.
    pub fn extent_along(&self, direction: DVec3, origin: DVec3) -> f64 {
        self.batches().map(|batch| batch.extent_along(direction, origin)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The document's cache.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The document's time in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }
}
