//! Coarse solids that meet just as the inputs do, so that a boolean's cost follows the length of the cut.
//!
//! A triangle is near if the grid cells of its box hold part of another input. Its points are pinned. All other
//! points of a cell become one. A triangle that changes stays within its box, where no other input is, so it
//! crosses nothing and changes for no other input what is inside. Once the coarse solids are combined, each far
//! region that is left is exchanged for the real one.

use k3d_core::data::NONE;
use k3d_core::geometry::Random;
use k3d_core::prelude::*;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::grid::{Cells, Grid};
use super::soup::{Soup, Triangle};

/// The parent of a triangle that only stands in. The library's face numbers are signed.
const NO_FACE: u32 = i32::MAX as u32;

pub struct StandIn<'a> {
    pub coarse: Soup,
    real: &'a Soup,
    /// The input that each point belongs to.
    owners: Vec<u32>,
    /// The triangles on these points alone are in both soups.
    is_pinned: Vec<bool>,
    /// The connected region of far triangles that each point is in.
    regions: Vec<u32>,
}

impl<'a> StandIn<'a> {
    /// For the solids in `real`, whose points are the rows of `inputs`, unless it would save little.
    pub fn of(real: &'a Soup, inputs: &Offsets) -> Option<Self> {
        let densest = inputs.ranges().max_by_key(ExactSizeIterator::len)?;
        let cells = Cells::new(&real.points, Bounds::of(&real.points[densest]), real.triangles.len());
        let (mut grids, owners) = (cells.grids(), Vec::from_iter(inputs.element_rows()));
        let (finest, near) = grids.find_map(|grid| Some((grid, grid.near(&real.triangles, &owners)?)))?;

        let mut is_pinned = around_slivers(real);
        pin(&mut is_pinned, &real.triangles, &near);
        let regions = far_regions(real, &near);
        pin_lone_shells(&mut is_pinned, &regions);

        let mut coarse = real.clone();
        merge(&mut coarse, finest, &is_pinned);
        for grid in grids {
            let Some(near) = grid.near(&coarse.triangles, &owners) else { continue };
            let mut stays = is_pinned.clone();
            pin(&mut stays, &coarse.triangles, &near);
            merge(&mut coarse, grid, &stays);
        }
        let coarse = without_opposed_pairs(&coarse);
        let is_worthwhile = 3 * coarse.triangles.len() < 2 * real.triangles.len();
        is_worthwhile.then_some(Self { coarse, real, owners, is_pinned, regions })
    }

    /// The real result, from that of the coarse solids. An input `is_turned` if what is left of it faces inwards.
    ///
    /// `None` if the parts do not fit, as where an input overlaps itself.
    pub fn restore(&self, result: &Soup, is_turned: impl Fn(u32) -> bool) -> Option<Soup> {
        let Self { real, owners, is_pinned, regions, .. } = self;
        let far = parallel::filter(real.triangles.len(), |index| !is_on(is_pinned, &real.triangles[index]));
        let cut = parallel::filter(result.triangles.len(), |index| result.parents[index] != NO_FACE);
        let numbers = self.numbers(&far, result)?;

        let (mut whole, mut is_left) = (Soup::with_room(cut.len() + far.len()), vec![false; owners.len()]);
        let mut gaps = Gaps::default();
        for index in cut {
            let triangle = result.triangles[index as usize].map(|point| numbers[point as usize]);
            for &region in triangle.iter().filter_map(|&point| regions.get(point as usize)) {
                is_left[region as usize] = true;
            }
            gaps.add(triangle, |_| true);
            whole.push(triangle, result.parents[index as usize]);
        }
        for index in far {
            let [a, b, c] = real.triangles[index as usize];
            if is_left[regions[a as usize] as usize] {
                let triangle = if is_turned(owners[a as usize]) { [a, c, b] } else { [a, b, c] };
                // Every other side has its twin in the same region.
                gaps.add(triangle, |point| is_pinned[point as usize]);
                whole.push(triangle, real.parents[index as usize]);
            }
        }
        gaps.are_closed()
            .then(|| Soup { points: [&real.points[..], &result.points].concat().into(), ..whole })
    }

    /// The real point that each point of `result` is, where it meets the `far` triangles. The others are numbered
    /// after all real ones.
    ///
    /// The library may split a point and never moves one. So places tell, unless two real points share one.
    fn numbers(&self, far: &[u32], result: &Soup) -> Option<Vec<u32>> {
        let (points, bits) = (&self.real.points[..], |place: DVec3| place.to_array().map(f64::to_bits));
        let seam = points_of(&self.real.triangles, far).filter(|&point| self.is_pinned[point as usize]);
        let seam = FxHashMap::from_iter(seam.map(|point| (bits(points[point as usize]), point)));
        let number = |place: DVec3, own: usize| seam.get(&bits(place)).copied().unwrap_or(own as u32);
        let is_mistaken =
            |point: usize| self.is_pinned[point] && number(points[point], point) != point as u32;
        (!(0..points.len()).any(is_mistaken)).then(|| {
            parallel::tabulate(result.points.len(), |point| {
                number(result.points[point], points.len() + point)
            })
        })
    }
}

fn points_of(triangles: &[Triangle], chosen: &[u32]) -> impl Iterator<Item = u32> {
    chosen.iter().flat_map(|&index| triangles[index as usize])
}

fn pin(is_pinned: &mut [bool], triangles: &[Triangle], chosen: &[u32]) {
    points_of(triangles, chosen).for_each(|point| is_pinned[point as usize] = true);
}

#[inline]
fn is_on(points: &[bool], triangle: &Triangle) -> bool {
    triangle.iter().all(|&point| points[point as usize])
}

/// The points of triangles with no area and of their neighbours. The library mends those by changing both.
fn around_slivers(Soup { points, triangles, .. }: &Soup) -> Vec<bool> {
    // A hundred times the library's own tolerance.
    let Bounds { min, max } = Bounds::of(points);
    let thinnest = 1e-10 * min.abs().max(max.abs()).max_element();
    let slivers = parallel::filter(triangles.len(), |index| {
        let [a, b, c] = triangles[index].map(|point| points[point as usize]);
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        (b - a).cross(c - a).length_squared() <= thinnest * thinnest * longest
    });
    let mut is_pinned = vec![false; points.len()];
    pin(&mut is_pinned, triangles, &slivers);
    let neighbours = parallel::filter(triangles.len(), |index| {
        triangles[index].iter().any(|&point| is_pinned[point as usize])
    });
    pin(&mut is_pinned, triangles, &neighbours);
    is_pinned
}

/// Only its pinned points tell whether a region is left, so one that has none stays as it is.
fn pin_lone_shells(is_pinned: &mut [bool], regions: &[u32]) {
    let mut has_pins = vec![false; regions.len()];
    for (&region, &is_pinned) in regions.iter().zip(&*is_pinned) {
        has_pins[region as usize] |= is_pinned;
    }
    for (&region, is_pinned) in regions.iter().zip(is_pinned) {
        *is_pinned |= !has_pins[region as usize];
    }
}

fn far_regions(soup: &Soup, near: &[u32]) -> Vec<u32> {
    let (mut regions, mut near) = (UnionFind::new(soup.points.len()), near.iter().peekable());
    for (&[a, b, c], index) in soup.triangles.iter().zip(0..) {
        if near.next_if_eq(&&index).is_none() {
            regions.union(a, b);
            regions.union(a, c);
        }
    }
    regions.into_labeling()
}

/// Makes all points of a cell one, but for those that stay.
fn merge(Soup { points, triangles, parents }: &mut Soup, grid: Grid, stays: &[bool]) {
    let (mut firsts, points) = (vec![NONE; grid.count()], points.edit());
    let mut moved = |point: u32| {
        if stays[point as usize] {
            return point;
        }
        let first = &mut firsts[grid.cell(point)];
        if *first == NONE {
            // A triangle that folds over in the plane of a real one would mislead the library about its front.
            (*first, points[point as usize]) =
                (point, grid.within(point, 0.5 + 0.25 * Random::new(0, point as usize).direction()));
        }
        *first
    };
    let mut kept = 0;
    for index in 0..triangles.len() {
        let triangle @ [a, b, c] = triangles[index];
        let [a, b, c] = [moved(a), moved(b), moved(c)];
        (triangles[kept], parents[kept]) =
            ([a, b, c], if is_on(stays, &triangle) { parents[index] } else { NO_FACE });
        kept += usize::from(a != b && b != c && c != a);
    }
    triangles.truncate(kept);
    parents.truncate(kept);
}

/// Merging can lay triangles back to back, several deep, which the library takes for a fault.
fn without_opposed_pairs(soup: &Soup) -> Soup {
    let lowest_first = |[a, b, c]: Triangle| [a, b, c].min([b, c, a]).min([c, a, b]);
    let (mut unpaired, mut is_kept) =
        (FxHashMap::<_, Vec<usize>>::default(), vec![true; soup.triangles.len()]);
    for (index, &[a, b, c]) in
        soup.triangles.iter().enumerate().filter(|&(index, _)| soup.parents[index] == NO_FACE)
    {
        match unpaired.get_mut(&lowest_first([a, c, b])).and_then(Vec::pop) {
            Some(other) => (is_kept[index], is_kept[other]) = (false, false),
            None => unpaired.entry(lowest_first([a, b, c])).or_default().push(index),
        }
    }
    let kept = parallel::filter(is_kept.len(), |index| is_kept[index]);
    let (triangles, parents) =
        (parallel::gather(&soup.triangles, &kept), parallel::gather(&soup.parents, &kept));
    Soup { points: soup.points.clone(), triangles, parents }
}

/// For each edge, how many more sides run up it than down.
#[derive(Default)]
struct Gaps(FxHashMap<[u32; 2], i32>);

impl Gaps {
    /// Adds those sides whose two points count.
    #[inline]
    fn add(&mut self, [a, b, c]: Triangle, counts: impl Fn(u32) -> bool) {
        for (from, to) in
            [(a, b), (b, c), (c, a)].into_iter().filter(|&(from, to)| counts(from) && counts(to))
        {
            *self.0.entry([from.min(to), from.max(to)]).or_default() += to.cmp(&from) as i32;
        }
    }

    fn are_closed(&self) -> bool {
        self.0.values().all(|&excess| excess == 0)
    }
}
