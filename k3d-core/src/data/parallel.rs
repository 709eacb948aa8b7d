//! Loops that use every core on large inputs and stay serial on small ones.
//!
//! Work is always cut at the same places, so results do not depend on the number of threads.

use std::ops::Range;

use bytemuck::Zeroable;
use multiversion::multiversion;
use rayon::prelude::*;
use sharded_vec_writer::{Shard, VecWriter};

use super::Offsets;

/// Fewer elements than this are not worth handing to another thread.
const GRAIN: usize = 4096;

/// `[element(0), element(1), ...]`.
pub fn tabulate<T: Send>(count: usize, element: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut elements = Vec::with_capacity(count);
    append(&mut elements, count, element);
    elements
}

/// Adds `element(0)`, `element(1)` and so on to `elements`.
pub fn append<T: Send>(elements: &mut Vec<T>, count: usize, element: impl Fn(usize) -> T + Sync) {
    // In a plain loop `element` is inlined, which in a parallel iterator is a matter of luck.
    #[inline(never)]
    fn fill<'a, T>(mut shard: Shard<'a, T>, first: usize, element: &impl Fn(usize) -> T) -> Shard<'a, T> {
        for index in first..first + shard.len() {
            shard.push(element(index));
        }
        shard
    }

    elements.reserve(count);
    let mut writer = VecWriter::new(elements);
    let shards = writer.take_shards((0..count).step_by(GRAIN).map(|first| GRAIN.min(count - first)));
    let filled =
        shards.into_par_iter().enumerate().map(|(number, shard)| fill(shard, number * GRAIN, &element));
    writer.return_shards(filled.collect());
}

/// `values[index]` for each of `indices`.
pub fn gather<T: Copy + Send + Sync>(values: &[T], indices: &[u32]) -> Vec<T> {
    tabulate(indices.len(), |place| values[indices[place] as usize])
}

/// Maps `inputs` in blocks, so that arithmetic with no branches runs on the widest vectors the CPU has.
pub fn map<T: Sync, U: Copy + Default + Send>(inputs: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    const BLOCK: usize = 32;

    #[multiversion(targets("x86_64+avx2"))]
    fn map_block<T, U: Copy + Default>(inputs: &[T; BLOCK], map: &impl Fn(&T) -> U) -> [U; BLOCK] {
        let mut outputs = [U::default(); BLOCK];
        for place in 0..BLOCK {
            outputs[place] = map(&inputs[place]);
        }
        outputs
    }

    let (blocks, rest) = inputs.as_chunks::<BLOCK>();
    let mut outputs = Vec::with_capacity(blocks.len() + 1);
    outputs.par_extend(blocks.par_iter().with_min_len(GRAIN / BLOCK).map(|block| map_block(block, &map)));
    let mut outputs = outputs.into_flattened();
    outputs.extend(rest.iter().map(map));
    outputs
}

/// One result for each stretch of `0..count`, in order.
pub fn stretches<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let stretch = |number: usize| work(number * GRAIN..count.min((number + 1) * GRAIN));
    (0..count.div_ceil(GRAIN)).into_par_iter().map(stretch).collect()
}

/// The indices below `count` that pass `test`, in order.
pub fn filter(count: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    stretches(count, |range| range.filter(|&index| test(index)).map(|index| index as u32).collect::<Vec<_>>())
        .concat()
}

/// The place of the first of `values` that passes `test`. It is fastest where none does.
pub fn position<T: Sync>(values: &[T], test: impl Fn(&T) -> bool + Sync) -> Option<usize> {
    // With no way out, the loop runs on vectors.
    let any = |range: Range<usize>| values[range].iter().fold(false, |any, value| any | test(value));
    let start = GRAIN * stretches(values.len(), any).iter().position(|&any| any)?;
    values[start..].iter().position(test).map(|place| start + place)
}

/// Rows laid out by `offsets`, each written by `fill(row, values)`.
pub fn fill_rows<T: Zeroable + Send>(offsets: &Offsets, fill: impl Fn(usize, &mut [T]) + Sync) -> Vec<T> {
    fn descend<T: Send>(
        rows: Range<usize>,
        values: &mut [T],
        offsets: &Offsets,
        fill: &(impl Fn(usize, &mut [T]) + Sync),
    ) {
        let base = offsets.start(rows.start);
        if rows.len() <= GRAIN {
            return rows.for_each(|row| {
                fill(row, &mut values[offsets.start(row) - base..offsets.start(row + 1) - base])
            });
        }
        let middle = rows.start.midpoint(rows.end);
        let (left, right) = values.split_at_mut(offsets.start(middle) - base);
        rayon::join(
            || descend(rows.start..middle, left, offsets, fill),
            || descend(middle..rows.end, right, offsets, fill),
        );
    }

    let mut values = bytemuck::zeroed_vec(offsets.total());
    descend(0..offsets.len(), &mut values, offsets, &fill);
    values
}
