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
pub use instance::{Instance, MeshInstance, angles_of, rotation_of};
pub(crate) use stage::{Source, Stage};
pub use uniforms::{Uniforms, numbers_in};
pub use viewpoint::{PixelRect, Viewpoint};

use crate::cache::Cache;
use crate::geometry::Bounds;
use crate::{Color, Mesh, NodeId, Painter};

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

    /// This scene and a mesh that is no instance of the document, such as an editor's grid.
    pub fn with_scenery(mut self, mesh: &Mesh, painter: Painter) -> Self {
        let (uniforms, node, matrix) = Default::default();
        let placement = Placement { matrix, color: Color::UNSET, uniforms, node, copy: 0, mirrored: false };
        let mut batch = Batch::of(mesh, std::iter::once(placement), None, &self.cache);
        let key = [Source::Given(mesh.identity().number()), Source::Given(painter.number())];
        batch.painter = Some(painter);
        self.batches.insert(key, Arc::new(batch));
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
