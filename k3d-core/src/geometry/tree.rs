//! A bounding hierarchy over boxes that are already in spatial order.

use super::{Bounds, Overlap};

const FAN_OUT: usize = 8;

/// Each box of a level holds eight neighbours of the level below, so the tree needs no pointers.
#[derive(Clone, Debug)]
pub struct BoundsTree {
    /// The leaves come first.
    levels: Vec<Vec<Bounds>>,
}

impl BoundsTree {
    /// A tree over `leaves`.
    pub fn new(leaves: Vec<Bounds>) -> Self {
        let above = |level: &Vec<Bounds>| {
            (level.len() > 1)
                .then(|| level.chunks(FAN_OUT).map(|boxes| boxes.iter().copied().collect()).collect())
        };
        Self { levels: std::iter::successors(Some(leaves), above).collect() }
    }

    /// The boxes it was built over.
    pub fn leaves(&self) -> &[Bounds] {
        &self.levels[0]
    }

    /// The box around all of them.
    pub fn bounds(&self) -> Bounds {
        self.levels.last().into_iter().flatten().copied().collect()
    }

    /// Changes one leaf, and the boxes above it.
    pub fn refit(&mut self, mut place: usize, mut bounds: Bounds) {
        for level in &mut self.levels {
            level[place] = bounds;
            place /= FAN_OUT;
            bounds = level[place * FAN_OUT..].iter().take(FAN_OUT).copied().collect();
        }
    }

    /// Visits, in order, each leaf that `overlap` does not put outside, along with its verdict.
    pub fn visit(&self, overlap: impl Fn(&Bounds) -> Overlap, mut visit: impl FnMut(usize, Overlap)) {
        self.descend(self.levels.len() - 1, 0, &overlap, &mut visit);
    }

    fn descend(
        &self,
        level: usize,
        place: usize,
        overlap: &impl Fn(&Bounds) -> Overlap,
        visit: &mut impl FnMut(usize, Overlap),
    ) {
        match self.levels[level].get(place).map_or(Overlap::Outside, overlap) {
            Overlap::Outside => {}
            Overlap::Partial if level > 0 => {
                (0..FAN_OUT)
                    .for_each(|child| self.descend(level - 1, place * FAN_OUT + child, overlap, visit));
            }
            verdict => {
                let width = FAN_OUT.pow(level as u32);
                (place * width..self.leaves().len()).take(width).for_each(|leaf| visit(leaf, verdict));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_refitted_tree_finds_what_a_scan_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut some_box = || Bounds::EMPTY.including(DVec3::new(random.f64(), random.f64(), 0.0)).grown(0.1);
        for count in [0, 1, 7, 8, 9, 64, 65, 600] {
            let mut tree = BoundsTree::new((0..count).map(|_| some_box()).collect());
            (0..count).step_by(3).for_each(|leaf| tree.refit(leaf, some_box()));
            let (probe, mut found) = (some_box(), Vec::new());

            let overlap =
                |bounds: &Bounds| if bounds.touches(&probe) { Overlap::Partial } else { Overlap::Outside };
            tree.visit(overlap, |leaf, _| found.push(leaf));

            assert_eq!(found, Vec::from_iter((0..count).filter(|&leaf| tree.leaves()[leaf].touches(&probe))));
            assert_eq!(tree.bounds(), tree.leaves().iter().copied().collect());
        }
    }
}
