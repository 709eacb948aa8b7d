//! The cache's bookkeeping. Removed entries are handed back, to be dropped outside the lock.

use std::any::{Any, TypeId};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::key::Label;
use super::{CacheStats, Entry, Key};

/// Charged for each entry, so that the budget bounds many tiny ones too.
const OVERHEAD_BYTES: usize = 256;

pub(super) struct Slot {
    entry: Box<dyn Any + Send + Sync>,
    bytes: usize,
    last_use: u64,
    identities: SmallVec<[u64; 4]>,
}

#[derive(Default)]
pub(super) struct Table {
    slots: FxHashMap<Label, Slot>,
    keyed_by: FxHashMap<u64, FxHashSet<Label>>,
    builds: FxHashMap<TypeId, usize>,
    budget: usize,
    bytes: usize,
    clock: u64,
}

impl Table {
    pub fn new(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn find<E: Entry>(&mut self, label: &Label) -> Option<E> {
        let slot = self.slots.get_mut(label)?;
        self.clock += 1;
        slot.last_use = self.clock;
        slot.entry.downcast_ref().cloned()
    }

    pub fn insert<E: Entry>(&mut self, key: &Key, entry: E) -> Vec<Slot> {
        let bytes = entry.bytes() + OVERHEAD_BYTES;
        let mut removed = Vec::from_iter(self.remove(&key.label));
        if self.bytes + bytes > self.budget {
            // Some room to spare saves sorting again on the next insertion.
            self.shrink_to((self.budget - self.budget / 8).saturating_sub(bytes), &mut removed);
        }
        let identities: SmallVec<_> = key.identities.iter().map(|identity| identity.number()).collect();
        for &identity in &identities {
            self.keyed_by.entry(identity).or_default().insert(key.label.clone());
        }
        self.clock += 1;
        self.bytes += bytes;
        self.slots.insert(
            key.label.clone(),
            Slot { entry: Box::new(entry), bytes, last_use: self.clock, identities },
        );
        removed
    }

    pub fn remove_keyed_by(&mut self, identity: u64) -> Vec<Slot> {
        let labels = self.keyed_by.remove(&identity).unwrap_or_default();
        labels.iter().filter_map(|label| self.remove(label)).collect()
    }

    pub fn count_build(&mut self, builder: TypeId) {
        *self.builds.entry(builder).or_default() += 1;
    }

    pub fn builds_of(&self, builder: TypeId) -> usize {
        self.builds.get(&builder).copied().unwrap_or(0)
    }

    pub fn stats(&self) -> CacheStats {
        CacheStats { entries: self.slots.len(), bytes: self.bytes, builds: self.builds.values().sum() }
    }

    fn remove(&mut self, label: &Label) -> Option<Slot> {
        let slot = self.slots.remove(label)?;
        self.bytes -= slot.bytes;
        for identity in &slot.identities {
            if let Some(labels) = self.keyed_by.get_mut(identity) {
                labels.remove(label);
            }
        }
        Some(slot)
    }

    fn shrink_to(&mut self, bytes: usize, removed: &mut Vec<Slot>) {
        let mut by_age: Vec<_> =
            self.slots.iter().map(|(label, slot)| (slot.last_use, label.clone())).collect();
        by_age.sort_unstable_by_key(|&(last_use, _)| last_use);
        for (_, label) in by_age {
            if self.bytes <= bytes {
                break;
            }
            removed.extend(self.remove(&label));
        }
    }
}
