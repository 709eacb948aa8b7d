//! Putting calls through the [`Sieve`] on their way to the driver.

use k3d_core::geometry::TriangleLanes;
use k3d_core::paint::{Recorded, Shape};
use k3d_core::prelude::*;

use super::{LISTED, Pass};
use crate::cull::Call;
use crate::device::{Buffer, Pipeline, Uniforms};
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
    /// The places that passed, and their triangles.
    kept: Vec<u32>,
    list: Vec<[u32; 3]>,
}

impl Pass<'_> {
    /// Unless the driver is better left to itself, or the sieve's rules do not hold for the draw.
    pub(super) fn sifting<'a>(&self, recorded: &'a Recorded, positions: &'a Buffer) -> Option<Sifting<'a>> {
        let draw = &recorded.draw;
        let suits = draw.shape == Shape::Triangles
            && draw.primitive_count() >= LEAST_SIFTED
            && draw.overhang.is_finite()
            && !draw.is_displaced();
        // The sieve tests only pixels' centres.
        let is_allowed = self.frame.culling && self.target.samples == 1;
        Some(Sifting {
            snap: self.gpu.device().snap().filter(|_| suits && is_allowed)?,
            recorded,
            positions: positions.in_place()?,
            reach: 0.5 * self.cache.bounds(&recorded.mesh).size() + draw.overhang,
            lanes: Vec::new(),
            kept: Vec::new(),
            list: Vec::new(),
        })
    }

    /// Draws what may show of `call`, whose places are in `triangles`.
    pub(super) fn draw_sifted(
        &mut self,
        sifting: &mut Sifting,
        call: &Call,
        triangles: &[[u32; 3]],
        pipeline: Pipeline,
        uniforms: &Uniforms,
    ) {
        let Sifting { recorded, positions, reach, snap, lanes, kept, list } = sifting;
        let (all, origin) = (&call.primitives, DAffine3::from_translation(recorded.origin));
        let dropped = pipeline
            .culled_side
            .map_or(0.0, |is_front| if is_front == pipeline.mirrored { -1.0 } else { 1.0 });
        // Several instances share one layout.
        let at_once = if call.instances.len() > 1 { all.len().max(1) } else { GATHERED };
        for (instance, placement) in recorded.runs[call.run].chunk[call.instances.clone()].iter().enumerate()
        {
            let sieve =
                Sieve::new(&self.frame.viewpoint, &(placement.matrix * origin), *reach, *snap, dropped);
            for first in all.clone().step_by(at_once) {
                let end = all.end.min(first + at_once);
                if instance == 0 {
                    TriangleLanes::gather(lanes, &triangles[first..end], positions);
                }
                sieve.sift(first as u32..end as u32, lanes, kept);
                if kept.is_empty() || (kept.len() < LONGEST_LIST && end < all.end) {
                    continue;
                }
                if self.is_pick() {
                    uniforms
                        .integer("k3d_first_primitive", (LISTED + self.listed.len() as u32).cast_signed());
                    self.listed.extend(kept.iter().map(|&place| [instance as u32, place]));
                }
                list.clear();
                list.extend(kept.drain(..).map(|place| triangles[place as usize]));
                self.gpu.device().draw_listed(Shape::Triangles, list.as_flattened(), instance..instance + 1);
                self.count_submitted(list.len());
            }
        }
    }
}
