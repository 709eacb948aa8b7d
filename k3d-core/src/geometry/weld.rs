//! Finding points that are at the same place.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::data::{NONE, Offsets, Ragged};

/// Items in groups, which are numbered in the order that they first appear.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Groups {
    /// The group of each item.
    pub groups: Vec<u32>,
    /// The first item of each group.
    pub firsts: Vec<u32>,
}

impl Groups {
    /// Groups the items below `count` that have equal keys.
    pub fn of_equal<K: Copy + Eq + Hash + Send + Sync>(
        count: usize,
        key: impl Fn(usize) -> K + Sync,
    ) -> Self {
        // Three passes, each in tables that fit the CPU's cache: most repeats within stretches, where they are
        // cheap to find; the rest by shards of the keys; and then the numbering.
        let (mut groups, shards) = (vec![0u32; count], (count / STRETCH).clamp(1, 256));
        let stretches: Vec<_> = groups
            .par_chunks_mut(STRETCH)
            .enumerate()
            .map(|(number, groups)| Stretch::of(number * STRETCH, groups, shards, &key))
            .collect();

        let starts = Offsets::from_sizes(stretches.iter().map(|stretch| stretch.items.len()));
        let leaders = Vec::from_iter((0..starts.total()).map(|_| AtomicU32::new(0)));
        let table = || FxHashMap::with_capacity_and_hasher(starts.total() / shards, FxBuildHasher);
        (0..shards).into_par_iter().for_each_init(table, |known, shard| {
            known.clear();
            for (Stretch { by_shard, keys, .. }, range) in stretches.iter().zip(starts.ranges()) {
                for (slot, &place) in by_shard.offsets().range(shard).zip(&by_shard[shard]) {
                    let leader = *known.entry(keys[slot]).or_insert(range.start as u32 + place);
                    leaders[range.start + slot].store(leader, Relaxed);
                }
            }
        });

        let (mut numbers, mut firsts) = (vec![0; leaders.len()], Vec::new());
        for (stretch, range) in stretches.iter().zip(starts.ranges()) {
            for (&place, leader) in stretch.by_shard.values().iter().zip(&leaders[range.clone()]) {
                numbers[range.start + place as usize] = leader.load(Relaxed);
            }
        }
        for (own, &item) in stretches.iter().flat_map(|stretch| &stretch.items).enumerate() {
            let leader = numbers[own] as usize;
            numbers[own] = if leader == own { firsts.len() as u32 } else { numbers[leader] };
            firsts.extend((leader == own).then_some(item));
        }
        groups.par_chunks_mut(STRETCH).enumerate().for_each(|(number, groups)| {
            let numbers = &numbers[starts.range(number)];
            groups.iter_mut().for_each(|group| *group = numbers[*group as usize])
        });
        Self { groups, firsts }
    }
}

const STRETCH: usize = 1 << 16;

/// The items of one stretch that were not found to repeat an earlier one.
struct Stretch<K> {
    items: Vec<u32>,
    /// Places among those.
    by_shard: Ragged<u32>,
    /// In the order of `by_shard`, so that a shard reads, and writes beside them, in one run.
    keys: Vec<K>,
}

impl<K: Copy + Eq + Hash> Stretch<K> {
    /// Sets each of `places` to where its item, or an equal one, is among the items.
    fn of(first: usize, places: &mut [u32], shards: usize, key: impl Fn(usize) -> K) -> Self {
        // A key that is pushed out of its slot is only found again later.
        let mut slots = vec![NONE; places.len().next_power_of_two().min(1 << 14)];
        let (mut items, mut shard_of, mask) =
            (Vec::<(K, u32)>::with_capacity(places.len() / 4), Vec::new(), slots.len() - 1);
        for (item, place) in (first..).zip(places) {
            let key = key(item);
            let hash = FxBuildHasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let slot = &mut slots[(hash >> 50) as usize & mask];
            if items.get(*slot as usize).is_none_or(|(other, _)| *other != key) {
                *slot = items.len() as u32;
                items.push((key, item as u32));
                shard_of.push(((hash >> 32 & 0xffff) as u32 * shards as u32) >> 16);
            }
            *place = *slot;
        }
        let by_shard = Ragged::group(shards, shard_of.iter().copied().zip(0..));
        let keys = by_shard.values().iter().map(|&place| items[place as usize].0).collect();
        Self { items: items.iter().map(|&(_, item)| item).collect(), by_shard, keys }
    }
}

/// Equal for equal points: adding zero turns -0 into 0.
#[inline]
fn bits(point: DVec3) -> (u64, u64, u64) {
    let [x, y, z] = (point + 0.0).to_array().map(f64::to_bits);
    // Round numbers end in zeros, which a multiplying hash would keep.
    (x.rotate_left(29), y.rotate_left(29), z.rotate_left(29))
}

/// In order, each point that is left takes in the later ones that are less than `distance` from it on every
/// axis. Equal points always go together.
pub fn weld(points: &[DVec3], distance: f64) -> Groups {
    if distance <= 0.0 {
        return Groups::of_equal(points.len(), |point| bits(points[point]));
    }
    let (mut leaders, mut windows) = (Leaders::new(points.len(), distance), Vec::new());
    let mut found = Groups { groups: Vec::with_capacity(points.len()), firsts: Vec::new() };
    for batch in points.chunks(256) {
        windows.clear();
        windows.extend(
            batch.iter().map(|&point| [point - distance, point + distance].map(|end| leaders.cell(end))),
        );
        leaders.warm(windows.as_flattened());
        for (&point, window) in batch.iter().zip(&windows) {
            let group = leaders.first_near(point, window).unwrap_or_else(|| {
                found.firsts.push(found.groups.len() as u32);
                leaders.add(point)
            });
            found.groups.push(group);
        }
    }
    found
}

type Cell = [u64; 3];

/// The first point of each group, in a hashed grid.
struct Leaders {
    distance: f64,
    cells_per_unit: f64,
    buckets: Vec<Bucket>,
    /// Each with the group that came before it in its bucket.
    points: Vec<(DVec3, u32)>,
}

/// Cells that share a bucket share its list.
#[derive(Clone, Copy)]
struct Bucket {
    /// The newest group in its cells.
    last: u32,
    /// A bit among 32 for each of those cells, which rules most others out without reading the list.
    tags: u32,
}

impl Leaders {
    fn new(point_count: usize, distance: f64) -> Self {
        Self {
            distance,
            // In cells this large most points need to look in only one or two.
            cells_per_unit: (0.125 / distance).min(1e150),
            buckets: vec![Bucket { last: NONE, tags: 0 }; point_count / 2 + 1],
            points: Vec::new(),
        }
    }

    fn cell(&self, point: DVec3) -> Cell {
        // Adding this rounds to a whole number, with no call to the maths library.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        (point * self.cells_per_unit + 0.377 + ROUNDER).to_array().map(f64::to_bits)
    }

    /// Its bucket and its tag.
    fn address(&self, [x, y, z]: Cell) -> (usize, u32) {
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = mix(mix(mix(0, x), y), z);
        ((((hash >> 32) * self.buckets.len() as u64) >> 32) as usize, 1 << (hash >> 27 & 31))
    }

    /// In a loop of their own, these reads wait for memory together rather than one by one.
    fn warm(&self, cells: &[Cell]) {
        std::hint::black_box(
            cells.iter().fold(0, |all, &cell| all | self.buckets[self.address(cell).0].tags),
        );
    }

    /// The first group near `point`, among the up to eight cells from `low` to `high`.
    fn first_near(&self, point: DVec3, [low, high]: &[Cell; 2]) -> Option<u32> {
        let ends =
            |axis: usize| [low[axis], high[axis]].into_iter().take(1 + usize::from(low[axis] != high[axis]));
        let mut first = NONE;
        for x in ends(0) {
            for y in ends(1) {
                first = ends(2).fold(first, |first, z| first.min(self.first_in([x, y, z], point)));
            }
        }
        (first != NONE).then_some(first)
    }

    #[inline(always)]
    fn first_in(&self, cell: Cell, point: DVec3) -> u32 {
        let (bucket, tag) = self.address(cell);
        let Bucket { last, tags } = self.buckets[bucket];
        let (mut first, mut group) = (NONE, if tags & tag == 0 { NONE } else { last });
        while let Some(&(leader, earlier)) = self.points.get(group as usize) {
            if (leader - point).abs().cmplt(DVec3::splat(self.distance)).all() {
                first = group;
            }
            group = earlier;
        }
        first
    }

    /// Starts a group.
    fn add(&mut self, point: DVec3) -> u32 {
        let ((bucket, tag), group) = (self.address(self.cell(point)), self.points.len() as u32);
        let bucket = &mut self.buckets[bucket];
        self.points.push((point, std::mem::replace(&mut bucket.last, group)));
        bucket.tags |= tag;
        group
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn welding_equals_comparing_every_pair() {
        let mut random = fastrand::Rng::with_seed(6);
        for count in [0, 1, 300, 140_000] {
            let mut part = || f64::from(random.i8(-9..9)) * 0.1;
            let points = Vec::from_iter((0..count).map(|_| DVec3::new(part(), part(), -0.0 * part())));
            for distance in [0.0, 0.05, 0.25] {
                let mut expected = Groups::default();
                for (point, index) in points.iter().zip(0..) {
                    let is_near = |&first: &u32| {
                        points[first as usize] == *point
                            || (points[first as usize] - point).abs().max_element() < distance
                    };
                    let group = expected.firsts.iter().position(is_near).unwrap_or(expected.firsts.len());
                    expected.firsts.extend((group == expected.firsts.len()).then_some(index));
                    expected.groups.push(group as u32);
                }
                assert_eq!(weld(&points, distance), expected);
            }
        }
    }
}
