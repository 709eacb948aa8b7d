//! The containers everything else is made of.

mod array;
mod borrowed;
pub mod parallel;
mod ragged;
mod shared;

pub use array::Array;
pub use ragged::{Offsets, Ragged};
pub(crate) use shared::Watcher;
pub use shared::{Identity, Shared};

/// Stands for "no element" in an array of indices.
pub const NONE: u32 = u32::MAX;

/// Data that can take over the storage, and so the identities, of an equal earlier version.
///
/// Whatever was cached for those identities then stays valid.
pub trait Reuse {
    /// Replaces each part that equals the same part of `earlier` by that part.
    fn reuse(&mut self, earlier: &Self);

    /// Whether both are the very same data, going by identities alone.
    fn is(&self, other: &Self) -> bool;
}

impl<T: Reuse> Reuse for Option<T> {
    fn reuse(&mut self, earlier: &Self) {
        if let (Some(this), Some(earlier)) = (self, earlier) {
            this.reuse(earlier);
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(this), Some(other)) => this.is(other),
            _ => self.is_none() && other.is_none(),
        }
    }
}
