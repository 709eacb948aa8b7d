//! Finding the triangles that come near another input's.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use k3d_core::data::NONE;
use k3d_core::glam::UVec3;
use k3d_core::prelude::*;
use rayon::prelude::*;

use super::soup::Triangle;

/// In place of a cell's one input.
const SHARED: u32 = NONE - 1;

/// The cell that each point is in. The outer cells go on for ever.
pub struct Cells {
    of_points: Vec<UVec3>,
    last: UVec3,
    origin: DVec3,
    size: DVec3,
}

/// Those cells, or blocks of them.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    cells: &'a Cells,
    last: UVec3,
    level: u32,
}

impl Cells {
    /// About `count`, which fill `bounds`.
    pub fn new(points: &[DVec3], bounds: Bounds, count: usize) -> Self {
        // With a margin, what lies outside has cells of its own.
        let bounds = bounds.grown(0.05 * bounds.size().max_element());
        let shape = bounds.size() / bounds.size().max_element();
        let last = (shape * (count as f64 / shape.element_product()).cbrt()).as_uvec3();
        let (origin, size) = (bounds.min, bounds.size() / (last + 1).as_dvec3());
        Self {
            of_points: parallel::map(points, |&point| ((point - origin) / size).as_uvec3().min(last)),
            last,
            origin,
            size,
        }
    }

    /// From fine to coarse, each with cells four times as wide as the one before.
    pub fn grids(&self) -> impl Iterator<Item = Grid<'_>> {
        (0..)
            .step_by(2)
            .map(|level| Grid { cells: self, last: self.last >> level, level })
            .take_while(|grid| grid.last.max_element() >= 3)
    }
}

impl Grid<'_> {
    pub fn count(&self) -> usize {
        (self.last + 1).element_product() as usize
    }

    /// The number of a point's cell.
    #[inline]
    pub fn cell(&self, point: u32) -> usize {
        self.number(self.cells.of_points[point as usize] >> self.level)
    }

    /// A place in a point's cell, for `parts` of its sides from 0 to 1.
    pub fn within(&self, point: u32, parts: DVec3) -> DVec3 {
        let Cells { of_points, origin, size, .. } = self.cells;
        origin
            + ((of_points[point as usize] >> self.level).as_dvec3() + parts)
                * size
                * f64::from(1 << self.level)
    }

    /// The triangles whose boxes share a cell with that of another input's. `owners` has each point's input.
    ///
    /// `None` if they are so much larger than the cells that it would take long.
    pub fn near(&self, triangles: &[Triangle], owners: &[u32]) -> Option<Vec<u32>> {
        let all = || triangles.par_iter().with_min_len(4096);
        let volume = |[min, max]: [UVec3; 2]| (max - min + 1).element_product() as usize;
        if all().map(|triangle| volume(self.span(triangle))).sum::<usize>()
            > 16 * triangles.len() + 4 * self.count()
        {
            return None;
        }
        let cells = Vec::from_iter((0..self.count()).map(|_| AtomicU32::new(NONE)));
        all().for_each(|triangle| {
            let own = owners[triangle[0] as usize];
            let claim =
                |other| (other != own && other != SHARED).then_some(if other == NONE { own } else { SHARED });
            self.visit(triangle, |cell| _ = cells[cell].try_update(Relaxed, Relaxed, claim));
        });
        Some(parallel::filter(triangles.len(), |triangle| {
            let mut is_near = false;
            self.visit(&triangles[triangle], |cell| is_near |= cells[cell].load(Relaxed) == SHARED);
            is_near
        }))
    }

    #[inline]
    fn number(&self, cell: UVec3) -> usize {
        ((cell.z * (self.last.y + 1) + cell.y) * (self.last.x + 1) + cell.x) as usize
    }

    #[inline]
    fn span(&self, &[a, b, c]: &Triangle) -> [UVec3; 2] {
        let cells = &self.cells.of_points[..];
        let (a, b, c) = (cells[a as usize], cells[b as usize], cells[c as usize]);
        [a.min(b).min(c) >> self.level, a.max(b).max(c) >> self.level]
    }

    #[inline]
    fn visit(&self, triangle: &Triangle, mut visit: impl FnMut(usize)) {
        let [min, max] = self.span(triangle);
        for z in min.z..max.z + 1 {
            for y in min.y..max.y + 1 {
                let row = self.number(UVec3::new(0, y, z));
                (min.x..max.x + 1).for_each(|x| visit(row + x as usize));
            }
        }
    }
}
