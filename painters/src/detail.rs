//! How finely the view needs curves and patches.
//!
//! Tolerances go in steps of four, which halve or double the segments, so most moves of the camera change none.

use k3d_core::cache::Key;
use k3d_core::geometry::Overlap;
use k3d_core::prelude::*;
use k3d_core::scene::Placement;

/// The usual tolerance, in pixels.
pub const TOLERANCE: f64 = 0.3;

/// Up to this many instances, each primitive is fitted on its own, so one can look closely at a large model.
const FEW: usize = 8;
/// The range of tolerances, as parts of a primitive's size.
const FINEST: f64 = 1.0 / 16384.0;
const COARSEST: f64 = 1.0 / 64.0;
/// What is out of the picture may come into it while the view moves, so it must not be too rough.
const UNSEEN: f64 = 1.0 / 1024.0;

/// Calls `paint` on groups of instances, with a tolerance for each primitive that keeps it within `pixels`.
///
/// The array lasts no longer than the mesh, so it can stand for both in a key.
pub fn each(
    mesh: &Mesh,
    kind: Kind,
    pixels: f64,
    state: &mut PainterRenderState,
    mut paint: impl FnMut(&Array<f64>, &mut PainterRenderState) -> Result<()>,
) -> Result<()> {
    let (cache, batch, viewpoint) = (state.cache(), state.batch(), &state.frame().viewpoint);
    let boxes: Array<Bounds> = cache.get_or_build(&Key::new::<Bounds>().with(mesh).hashed(kind), || {
        parallel::tabulate(mesh.primitives(kind).len(), |primitive| mesh.primitive_bounds(kind, primitive))
            .into()
    });
    let picture = viewpoint.frustum(viewpoint.rect(), 0.0);
    let needed = |bounds: &Bounds, placement: &Placement| {
        let (size, placed) = (bounds.size().length(), bounds.transformed(&placement.matrix));
        let pixel = viewpoint.pixel_size(viewpoint.depths(&placed)[0].max(0.0)) / placement.scale();
        (pixels * pixel / size).max(if picture.overlap(&placed) == Overlap::Outside { UNSEEN } else { 0.0 })
    };

    if batch.count() <= FEW {
        let fit = |bounds: &Bounds| {
            let needs = batch.chunks()[0].placements.iter().map(|placement| needed(bounds, placement));
            bounds.size().length() * 0.25f64.powi(step(needs.fold(COARSEST, f64::min).max(FINEST)))
        };
        let key = state.view_key::<Bounds>().with(&boxes).with(pixels);
        return paint(&state.fitted_to_view(&key, || parallel::map(&boxes, fit).into()), state);
    }
    let whole = batch.mesh_bounds();
    let parts =
        state.partition(|placement| Some(step(needed(&whole, placement).clamp(FINEST, 1.0)) as usize));
    for (part, step) in parts.iter().zip(0..).filter(|(part, _)| !part.is_empty()) {
        let tolerances = cache.get(alike, (&boxes, whole.size().length() * 0.25f64.powi(step)));
        state.within(part, |state| paint(&tolerances, state))?;
    }
    Ok(())
}

/// How often 1 must be quartered to be within `part`.
fn step(part: f64) -> i32 {
    (-0.5 * part.log2()).ceil() as i32
}

fn alike(boxes: &[Bounds], tolerance: f64) -> Array<f64> {
    boxes.iter().map(|bounds| tolerance.min(COARSEST * bounds.size().length())).collect()
}
