//! What the cache can hold.

use crate::data::{Array, Offsets, Ragged, Shared};
use crate::geometry::Bounds;

/// Data that can say how much memory it holds, for the cache's budget.
pub trait Footprint {
    /// Roughly the bytes that dropping it would free.
    fn bytes(&self) -> usize {
        0
    }
}

/// A cache entry. It is cloned for each caller, so it should be small or made of shared arrays.
pub trait Entry: Footprint + Clone + Send + Sync + 'static {}

impl<T: Footprint + Clone + Send + Sync + 'static> Entry for T {}

impl Footprint for bool {}
impl Footprint for u32 {}
impl Footprint for usize {}
impl Footprint for f64 {}
impl Footprint for Bounds {}

impl<T> Footprint for Array<T> {
    fn bytes(&self) -> usize {
        size_of_val::<[T]>(self)
    }
}

impl Footprint for Offsets {
    fn bytes(&self) -> usize {
        self.starts().bytes()
    }
}

impl<T> Footprint for Ragged<T> {
    fn bytes(&self) -> usize {
        self.offsets().bytes() + self.values().bytes()
    }
}

impl<T: Footprint> Footprint for Shared<T> {
    fn bytes(&self) -> usize {
        T::bytes(self)
    }
}

impl<T: Footprint> Footprint for Vec<T> {
    fn bytes(&self) -> usize {
        size_of_val::<[T]>(self) + self.iter().map(T::bytes).sum::<usize>()
    }
}

impl<T: Footprint> Footprint for Option<T> {
    fn bytes(&self) -> usize {
        self.as_ref().map_or(0, T::bytes)
    }
}

impl<A: Footprint, B: Footprint> Footprint for (A, B) {
    fn bytes(&self) -> usize {
        self.0.bytes() + self.1.bytes()
    }
}
