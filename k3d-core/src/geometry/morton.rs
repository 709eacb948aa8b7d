//! Sorting points along Morton's Z curve, which keeps neighbours in space close in the order.

use std::ops::Range;

use glam::DVec3;

use super::Bounds;
use crate::cache::Footprint;
use crate::data::parallel;

/// The indices of some points, in Z order.
pub struct MortonOrder {
    /// Each is a point's code above its index, so that one word sorts both.
    keys: Vec<u64>,
    index_bits: u32,
}

impl MortonOrder {
    /// Sorts `points`.
    pub fn of(points: &[DVec3]) -> Self {
        let (bounds, index_bits) = (Bounds::of(points), usize::BITS - points.len().leading_zeros());
        let steps = f64::from((1u32 << ((64 - index_bits) / 3)) - 1);
        let scale = steps / bounds.size().max_element();
        let mut keys = parallel::tabulate(points.len(), |point| {
            let cell = ((points[point] - bounds.min) * scale).as_uvec3();
            (spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2) << index_bits | point as u64
        });
        sort(&mut keys);
        Self { keys, index_bits }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    /// The index at one place in the order.
    #[inline]
    pub fn index(&self, place: usize) -> usize {
        (self.keys[place] & ((1 << self.index_bits) - 1)) as usize
    }

    /// The indices, in order.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).map(|place| self.index(place))
    }

    /// The place of each index.
    pub fn places(&self) -> Vec<u32> {
        let mut places = vec![0; self.count()];
        self.indices().zip(0..).for_each(|(index, place)| places[index] = place);
        places
    }

    /// Cuts the order into cells of at most `capacity` points.
    ///
    /// A cut falls where the curve jumps farthest, so that each cell is a compact box.
    pub fn cells(&self, capacity: usize) -> Vec<Range<usize>> {
        let (mut cells, mut pending) =
            (Vec::new(), Vec::from_iter((!self.keys.is_empty()).then_some(0..self.keys.len())));
        while let Some(places) = pending.pop() {
            let keys = &self.keys[places.clone()];
            if keys.len() <= capacity.max(1) {
                cells.push(places);
                continue;
            }
            let highest_difference = 1 << (keys[0] ^ keys[keys.len() - 1]).ilog2();
            let cut = places.start + keys.partition_point(|key| key & highest_difference == 0);
            pending.extend([cut..places.end, places.start..cut]);
        }
        cells
    }
}

impl Footprint for MortonOrder {
    fn bytes(&self) -> usize {
        size_of_val(&self.keys[..])
    }
}

/// The standard library's sort has no branches to miss, which makes it quicker than rayon's on these keys.
fn sort(keys: &mut [u64]) {
    if keys.len() < 1 << 17 {
        return keys.sort_unstable();
    }
    let (lower, _, higher) = keys.select_nth_unstable(keys.len() / 2);
    rayon::join(|| sort(lower), || sort(higher));
}

/// Moves bit `i` of a 21-bit number to place `3 i`.
#[inline]
fn spread(number: u32) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.iter().fold(number.into(), |bits, (shift, mask)| (bits | bits << shift) & mask)
}
