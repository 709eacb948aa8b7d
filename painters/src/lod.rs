use std::sync::{Arc, Mutex};

use k3d_core::NodeId;
use k3d_core::cache::Footprint;
use k3d_core::paint::{Frame, Occasion};
use k3d_core::prelude::*;
use k3d_core::scene::Placement;
use rustc_hash::FxHashMap;

/// Draws each instance with one of several painters, by how far away it is, how small, or how slow the view.
///
/// With neither `distances`, `pixels` nor `budget`, the second painter takes over below 160 pixels, the third
/// below 40, and so on.
#[derive(Painter)]
pub struct LodPainter {
    /// The painters, from the finest to the cheapest.
    pub painters: Vec<Painter>,
    /// Rising distances from the eye, beyond each of which the next painter takes over. If there is none
    /// left, the instance is not drawn.
    pub distances: Vec<f64>,
    /// The same by falling sizes in the picture.
    #[prop(unit = Pixels)]
    pub pixels: Vec<f64>,
    /// The seconds that a frame may take while the view moves. Cheaper painters are used until it does.
    #[prop(min = 0.0)]
    pub budget: Option<f64>,
}

/// An instance keeps its level until it is this factor past a threshold.
const SLACK: f64 = 1.05;

/// What one view did last.
#[derive(Default)]
struct Memory {
    /// The levels of the placements that are near a threshold.
    wavering: FxHashMap<(NodeId, u32), usize>,
    /// The last frame, and whether it was hurried.
    frame: (u64, bool),
    /// For each level that the budget has given up, the seconds of a frame with it and of the first without.
    savings: Vec<(f64, Option<f64>)>,
}

#[derive(Clone, Default)]
struct Remembered(Arc<Mutex<Memory>>);

impl Footprint for Remembered {}

impl Memory {
    /// How many levels the budget takes off this frame.
    fn levels_given_up(&mut self, frame: &Frame, budget: f64, most: usize, is_pick: bool) -> usize {
        if !is_pick && frame.number != self.frame.0 {
            let last = std::mem::replace(&mut self.frame, (frame.number, frame.occasion == Occasion::Moving));
            if last.1 {
                self.learn(frame.last_duration.as_secs_f64(), budget, most);
            }
        }
        if self.frame.1 { self.savings.len() } else { 0 }
    }

    fn learn(&mut self, took: f64, budget: f64, most: usize) {
        let finer_would_take =
            self.savings.last_mut().map(|(with, without)| took * *with / *without.get_or_insert(took));
        if took > budget && self.savings.len() < most {
            self.savings.push((took, None));
        } else if finer_would_take.is_some_and(|seconds| seconds < 0.6 * budget) {
            self.savings.pop();
        }
    }
}

impl LodPainter {
    fn pixel_thresholds(&self) -> Result<Vec<f64>> {
        ensure!(self.distances.is_sorted(), "`distances` must rise");
        ensure!(self.pixels.iter().rev().is_sorted(), "`pixels` must fall");
        let is_unset = self.distances.is_empty() && self.pixels.is_empty() && self.budget.is_none();
        let usual = (1..self.painters.len() as i32).map(|level| 640.0 * 0.25f64.powi(level));
        Ok(if is_unset { usual.collect() } else { self.pixels.clone() })
    }
}

impl ImeshPainter for LodPainter {
    fn paint_mesh(&self, _: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let Some(cheapest) = self.painters.len().checked_sub(1) else { return Ok(()) };
        let (frame, bounds, pixels) = (state.frame(), state.batch().mesh_bounds(), self.pixel_thresholds()?);
        let thresholds = self.distances.iter().chain(&pixels).chain(&self.budget);
        let key = thresholds.fold(state.view_key::<Memory>(), |key, &threshold| key.with(threshold));
        let remembered = if frame.occasion.has_memory() {
            state.cache().get_or_build(&key, Remembered::default)
        } else {
            Remembered::default()
        };
        let mut memory = remembered.0.lock().map_err(|_| anyhow!("it failed before"))?;
        let given_up = self
            .budget
            .map_or(0, |budget| memory.levels_given_up(frame, budget, cheapest, state.pick().is_some()));

        let (viewpoint, centre, size) = (&frame.viewpoint, bounds.centre(), bounds.size().length());
        let parts = state.partition(|placement: &Placement| {
            let distance = placement.matrix.transform_point3(centre).distance(viewpoint.camera().eye);
            let width = if pixels.is_empty() {
                0.0
            } else {
                size * placement.scale() / viewpoint.pixel_size(distance)
            };
            let [finest, plain, coarsest] = [SLACK.recip(), 1.0, SLACK].map(|factor| {
                let by_distance = self.distances.iter().filter(|&&limit| distance * factor > limit).count();
                by_distance.max(pixels.iter().filter(|&&limit| width < limit * factor).count())
            });
            let id = (placement.node, placement.copy);
            let level = if finest == coarsest {
                memory.wavering.remove(&id);
                plain
            } else {
                *memory
                    .wavering
                    .entry(id)
                    .and_modify(|level| *level = finest.max(*level).min(coarsest))
                    .or_insert(plain)
            };
            (level <= cheapest).then_some((level + given_up).min(cheapest))
        });
        drop(memory);

        let levels = parts.iter().zip(&self.painters).filter(|(part, _)| !part.is_empty());
        levels
            .map(|(part, painter)| state.within(part, |state| state.delegate(&**painter)))
            .fold(Ok(()), Result::and)
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        self.painters.iter().for_each(|painter| painter.mesh_changed(mesh, hint));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_settles_on_the_finest_level_that_fits_and_follows_the_load() {
        let (mut memory, budget) = (Memory::default(), 0.02);
        let mut run = |costs: [f64; 3]| {
            Vec::from_iter((0..8).map(|_| {
                memory.learn(costs[memory.savings.len()], budget, 2);
                memory.savings.len()
            }))
        };
        assert_eq!(run([0.09, 0.021, 0.002]), [1, 2, 2, 2, 2, 2, 2, 2]);
        assert_eq!(run([0.045, 0.0105, 0.001]), [1; 8]);
        assert_eq!(run([0.009, 0.0021, 0.0002]), [0; 8]);
    }
}
