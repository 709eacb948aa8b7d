//! Sharing out a batch.

use std::ops::Range;

use crate::scene::{Batch, CHUNK, Placement};

/// Some of a batch's placements.
#[derive(Clone, Debug, Default)]
pub struct Part(Vec<Range<usize>>);

impl Part {
    /// Whether it has no placement.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The placements in some ranges of slots, unless those do not rise within `batch`.
    pub fn of_slots(slots: Vec<Range<usize>>, batch: &Batch) -> Option<Self> {
        let ends = slots.iter().flat_map(|slots| [slots.start, slots.end]);
        ends.chain([batch.count()])
            .is_sorted()
            .then(|| Self(slots.into_iter().filter(|slots| !slots.is_empty()).collect()))
    }

    /// Where its placements are, counted through the batch's chunks.
    pub fn slots(&self) -> &[Range<usize>] {
        &self.0
    }

    pub(super) fn whole(batch: &Batch) -> Self {
        Self(std::iter::once(0..batch.count()).collect())
    }

    /// Slots come in rising order.
    pub(super) fn push(&mut self, slot: usize) {
        match self.0.last_mut() {
            Some(last) if last.end == slot => last.end += 1,
            _ => self.0.push(slot..slot + 1),
        }
    }

    /// The same placements, in a batch that has `copies` of each.
    pub(super) fn repeated(&self, copies: usize) -> Self {
        Self(self.0.iter().map(|slots| copies * slots.start..copies * slots.end).collect())
    }

    /// Chunks, each with some consecutive places in it.
    pub(super) fn spans(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.0.iter().flat_map(|&Range { start, end }| {
            (start / CHUNK..end.div_ceil(CHUNK)).map(move |chunk| {
                (chunk, start.saturating_sub(chunk * CHUNK)..(end - chunk * CHUNK).min(CHUNK))
            })
        })
    }

    /// Each placement, with its slot.
    pub(super) fn placements<'a>(&self, batch: &'a Batch) -> impl Iterator<Item = (usize, &'a Placement)> {
        self.spans().flat_map(|(chunk, places)| {
            (chunk * CHUNK + places.start..).zip(&batch.chunks()[chunk].placements[places])
        })
    }
}
