//! Putting calls through the [`Sieve`] on their way to the driver.

use k3d_core::geometry::TriangleLanes;
use k3d_core::paint::{Recorded, Shape};
use k3d_core::prelude::*;

use super::Pass;
use crate::cull::Call;
use crate::device::{Buffer, Pipeline};
use crate::sieve::Sieve;

/// With fewer triangles to an instance, the call that each needs would cost more than the sieve saves.
const LEAST_SIFTED: usize = 64;
/// How many triangles are laid out at once, which the nearest cache should hold.
const GATHERED: usize = 256;
/// A longer list is drawn before it grows further, so that the driver's other threads have work.
const LONGEST_LIST: usize = 4096;

/// What sifting the calls of one draw takes.
pub struct Sifting<'a> {
    recorded: &'a Recorded,
    positions: &'a [Vec3],
    reach: DVec3,
    snap: f32,
    lanes: Vec<TriangleLanes>,
    kept: Vec<[u32; 3]>,
}

impl Pass<'_> {
    /// Unless the driver is better left to itself, or the sieve's rules do not hold for the draw.
    pub(super) fn sifting<'a>(&self, recorded: &'a Recorded, positions: &'a Buffer) -> Option<Sifting<'a>> {
        let draw = &recorded.draw;
        let suits = draw.shape == Shape::Triangles
            && draw.primitive_count() >= LEAST_SIFTED
            && draw.overhang.is_finite()
            && !draw.is_displaced();
        // A pick's IDs count primitives, and several samples lie on no grid.
        let is_allowed = self.frame.culling && !self.is_pick() && self.target.samples == 1;
        Some(Sifting {
            snap: self.gpu.device().snap().filter(|_| suits && is_allowed)?,
            recorded,
            positions: positions.in_place()?,
            reach: 0.5 * self.cache.bounds(&recorded.mesh).size() + draw.overhang,
            lanes: Vec::new(),
            kept: Vec::new(),
        })
    }

    /// Draws what may show of `call`, whose places are in `triangles`.
    pub(super) fn draw_sifted(
        &mut self,
        sifting: &mut Sifting,
        call: &Call,
        triangles: &[[u32; 3]],
        pipeline: Pipeline,
    ) {
        let Sifting { recorded, positions, reach, snap, lanes, kept } = sifting;
        let (triangles, origin) =
            (&triangles[call.primitives.clone()], DAffine3::from_translation(recorded.origin));
        let dropped = pipeline
            .culled_side
            .map_or(0.0, |is_front| if is_front == pipeline.mirrored { -1.0 } else { 1.0 });
        // Several instances share one layout.
        let at_once = if call.instances.len() > 1 { triangles.len().max(1) } else { GATHERED };
        for (instance, placement) in recorded.runs[call.run].chunk[call.instances.clone()].iter().enumerate()
        {
            let sieve =
                Sieve::new(&self.frame.viewpoint, &(placement.matrix * origin), *reach, *snap, dropped);
            let mut batches = triangles.chunks(at_once);
            while let Some(batch) = batches.next() {
                if instance == 0 {
                    TriangleLanes::gather(lanes, batch, positions);
                }
                sieve.sift(batch, lanes, kept);
                if kept.len() >= LONGEST_LIST || (batches.len() == 0 && !kept.is_empty()) {
                    self.gpu.device().draw_listed(
                        Shape::Triangles,
                        kept.as_flattened(),
                        instance..instance + 1,
                    );
                    self.count_submitted(kept.len());
                    kept.clear();
                }
            }
        }
    }
}
