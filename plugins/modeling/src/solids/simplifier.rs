//! Edge collapse on every core.
//!
//! The library works on one thread, and slows once a mesh outgrows the processor's cache. So a large mesh is
//! first thinned in small pieces that keep their borders. All pieces stop at one error, so that flat parts
//! still give way to detailed ones.

use k3d_core::geometry::{MortonOrder, clusters};
use k3d_core::prelude::*;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

/// These are in triangles.
const PIECE: usize = 16_384;
const LEAST_THINNED: usize = 8 * PIECE;
const SAMPLE: usize = 1024;
/// The error to stop at is found on this many samples, spread over the mesh.
const SAMPLES: usize = 32;

type Triangle = [u32; 3];

/// The vertices that triangles are simplified on.
pub struct Simplifier {
    pub positions: Vec<Vec3>,
    pub is_locked: Vec<bool>,
    pub keeps_boundary: bool,
}

impl Simplifier {
    /// `wanted` triangles for the shape of `triangles`, or more if that would stray by over `max_error`.
    pub fn simplify(
        &self,
        mut triangles: Vec<Triangle>,
        wanted: usize,
        max_error: Option<f32>,
        cx: &Context,
    ) -> Result<Vec<Triangle>> {
        let mut options =
            if self.keeps_boundary { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
        let order =
            std::cell::LazyCell::new(|| MortonOrder::of(&parallel::map(&self.positions, |at| at.as_dvec3())));
        // Each round measures its error from the one before, so a limit on the whole takes a single round.
        while max_error.is_none() && triangles.len() >= LEAST_THINNED.max(2 * wanted) {
            cx.check_cancelled()?;
            let (before, sorted) = (triangles.len(), clusters(Some(triangles.as_flattened()), 3, &order));
            // The last round needs some room, to even out the borders.
            let part = (1.3 * wanted as f64 / before as f64).max(0.1);
            triangles = self.thinned(&parallel::gather(&triangles, sorted.values()), part);
            options |= SimplifyOptions::Sparse;
            if 4 * triangles.len() > 3 * before {
                break;
            }
        }
        Ok(self.collapse(&triangles, wanted, max_error.unwrap_or(f32::MAX), options).0)
    }

    /// At least `part` of `triangles`, which are in spatial order.
    fn thinned(&self, triangles: &[Triangle], part: f64) -> Vec<Triangle> {
        let options = SimplifyOptions::LockBorder | SimplifyOptions::Sparse;
        // A border keeps about one triangle for each of its edges.
        let goal = |count: usize| (part * count as f64 + 4.0 * (count as f64).sqrt()) as usize;
        let samples =
            triangles.chunks_exact(triangles.len() / SAMPLES).flat_map(|stretch| &stretch[..SAMPLE]);
        let (_, error) =
            self.collapse(&Vec::from_iter(samples.copied()), SAMPLES * goal(SAMPLE), f32::MAX, options);
        let pieces = triangles
            .par_chunks(PIECE)
            .map(|piece| self.collapse(piece, goal(piece.len()), error, options).0);
        pieces.collect::<Vec<_>>().concat()
    }

    /// What is left, and how far it strays.
    fn collapse(
        &self,
        triangles: &[Triangle],
        wanted: usize,
        max_error: f32,
        options: SimplifyOptions,
    ) -> (Vec<Triangle>, f32) {
        let mut error = 0.0;
        let kept = meshopt::simplify_with_locks(
            triangles.as_flattened(),
            &VertexDataAdapter::new(bytemuck::cast_slice(&self.positions), size_of::<Vec3>(), 0)
                .expect("the stride fits"),
            &self.is_locked,
            3 * wanted.min(triangles.len()),
            max_error,
            options | SimplifyOptions::ErrorAbsolute,
            Some(&mut error),
        );
        (kept.as_chunks().0.to_vec(), error)
    }
}
