//! One store for all that is derived from meshes, shared by nodes, painters and viewports.

mod entry;
mod key;
mod table;

use std::any::TypeId;
use std::convert::Infallible;
use std::ffi::CStr;
use std::sync::{Arc, Weak};

use glam::Vec3;
use parking_lot::Mutex;

pub use entry::{Entry, Footprint};
pub(crate) use key::argument;
pub use key::{Argument, Builder, Key};
use table::Table;

use crate::data::Watcher;
use crate::{Array, Mesh};

/// Remembers the results of plain functions. Clones share their entries.
///
/// An entry is filed under its builder and arguments, so it cannot go stale. It goes when an array among
/// those arguments does, or, least recently used first, when the budget is reached. An entry must
/// therefore not hold one of its own arguments.
///
/// ```
/// use k3d_core::prelude::*;
///
/// fn heights(points: &[DVec3], scale: f64) -> Array<f64> {
///     points.iter().map(|point| point.z * scale).collect()
/// }
///
/// let (cache, points) = (Cache::default(), Array::from([DVec3::Z]));
/// assert_eq!(cache.get(heights, (&points, 2.0))[..], [2.0]);
/// assert_eq!(cache.get(heights, (&points, 2.0))[..], [2.0]);
/// assert_eq!(cache.stats().builds, 1);
///
/// drop(points);
/// assert_eq!(cache.stats().entries, 0);
/// ```
#[derive(Clone)]
pub struct Cache(Arc<Mutex<Table>>, pub(crate) Option<Arc<dyn Lender>>);

/// Has the usual entries of some meshes in another cache, as the host has for a plugin.
pub trait Lender: Send + Sync {
    /// `"triangles"`, `"edges"` or `"corner_edges"`.
    fn indices(&self, mesh: &Mesh, name: &CStr) -> Option<Array<u32>>;

    /// `"face_normals"` or `"point_normals"`.
    fn normals(&self, mesh: &Mesh, name: &CStr) -> Option<Array<Vec3>>;
}

/// What a cache holds and has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheStats {
    /// The entries it holds.
    pub entries: usize,
    /// Their memory.
    pub bytes: usize,
    /// The entries it has ever built.
    pub builds: usize,
}

#[derive(PartialEq)]
enum IfPresent {
    Keep,
    Replace,
}

impl Cache {
    /// The memory a cache may hold unless told otherwise.
    pub const DEFAULT_BUDGET: usize = 4000 << 20;

    /// An empty cache that holds about `bytes` at most.
    pub fn with_budget(bytes: usize) -> Self {
        Self(Arc::new(Mutex::new(Table::new(bytes))), None)
    }

    /// This cache, asking `lender` before it builds triangles, edges or normals.
    pub fn borrowing_from(&self, lender: Arc<dyn Lender>) -> Self {
        Self(self.0.clone(), Some(lender))
    }

    /// `builder(arguments...)`, built only if it is not here yet.
    pub fn get<'a, Arguments: Copy, B>(&self, builder: B, arguments: Arguments) -> B::Entry
    where
        B: Builder<'a, Arguments, Entry: Entry>,
    {
        self.get_or_build(&B::key(arguments), || builder.build(arguments))
    }

    /// The entry under `key`, from `build` if there is none. `key` must hold all that `build` reads.
    pub fn get_or_build<E: Entry>(&self, key: &Key, build: impl FnOnce() -> E) -> E {
        let Ok(entry) = self.try_get_or_build(key, || Ok::<_, Infallible>(build()));
        entry
    }

    /// The same for a `build` that can fail. A failure is not kept.
    pub fn try_get_or_build<E: Entry, Failure>(
        &self,
        key: &Key,
        build: impl FnOnce() -> Result<E, Failure>,
    ) -> Result<E, Failure> {
        if let Some(entry) = self.find(key) {
            return Ok(entry);
        }
        // No lock is held: a thread that waits inside rayon may pick up work that needs the cache.
        let built = build()?;
        self.0.lock().count_build(key.label.0);
        Ok(self.store(key, built, IfPresent::Keep))
    }

    /// The value last given under `key` if it equals `value`, and otherwise `value`.
    ///
    /// A result that depends on points but seldom changes with them, such as which quads are concave,
    /// keeps its identity this way, and so keeps all that was built on it.
    pub fn stable<E: Entry + PartialEq>(&self, key: &Key, value: E) -> E {
        let unchanged = self.find::<E>(key).filter(|last| *last == value);
        unchanged.unwrap_or_else(|| self.store(key, value, IfPresent::Replace))
    }

    /// What the cache holds and has done.
    pub fn stats(&self) -> CacheStats {
        self.0.lock().stats()
    }

    /// How often `builder` has run.
    pub fn builds_of<B: 'static>(&self, _builder: B) -> usize {
        self.0.lock().builds_of(TypeId::of::<B>())
    }

    /// The entry under `key`, if there is one.
    pub fn find<E: Entry>(&self, key: &Key) -> Option<E> {
        self.0.lock().find(&key.label)
    }

    /// Files `entry`, and returns the one that is then in the table.
    fn store<E: Entry>(&self, key: &Key, entry: E, if_present: IfPresent) -> E {
        let watcher: Weak<dyn Watcher> = Arc::<Mutex<Table>>::downgrade(&self.0);
        key.identities.iter().for_each(|identity| identity.watch(&watcher));
        let mut table = self.0.lock();
        let present = table.find(&key.label).filter(|_| if_present == IfPresent::Keep);
        let evicted = present.is_none().then(|| table.insert(key, entry.clone()));
        // Dropping an entry can end identities, which calls back into the table.
        drop(table);
        drop(evicted);
        present.unwrap_or(entry)
    }
}

impl Default for Cache {
    fn default() -> Self {
        Self::with_budget(Self::DEFAULT_BUDGET)
    }
}

impl Watcher for Mutex<Table> {
    fn forget(&self, identity: u64) {
        let removed = self.lock().remove_keyed_by(identity);
        drop(removed);
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::data::{Reuse, parallel};

    fn doubled(values: &[u32]) -> Array<u32> {
        parallel::tabulate(values.len(), |index| 2 * values[index]).into()
    }

    #[test]
    fn entries_built_on_entries_go_with_the_first_array() {
        let (cache, values) = (Cache::default(), Array::from([1, 2]));
        assert_eq!(cache.get(doubled, (&cache.get(doubled, (&values,)),))[..], [4, 8]);
        assert_eq!(cache.stats().entries, 2);

        drop(values);

        assert_eq!(cache.stats(), CacheStats { entries: 0, bytes: 0, builds: 2 });
    }

    #[test]
    fn editing_an_array_in_place_cannot_leave_a_stale_entry() {
        let (cache, mut values) = (Cache::default(), Array::from([1]));
        cache.get(doubled, (&values,));
        values.edit()[0] = 5;
        assert_eq!(cache.get(doubled, (&values,))[..], [10]);
        assert_eq!(cache.stats().entries, 1);
    }

    #[test]
    fn the_budget_drops_the_least_recently_used() {
        let cache = Cache::with_budget(1_000_000);
        let [first, second, third] = [0, 1, 2].map(|value| Array::from(vec![value; 100_000]));
        for values in [&first, &second, &first, &third, &first] {
            cache.get(doubled, (values,));
        }
        assert_eq!((cache.stats().entries, cache.builds_of(doubled)), (2, 3));
        cache.get(doubled, (&second,));
        assert_eq!(cache.builds_of(doubled), 4);
    }

    #[test]
    fn racing_parallel_builders_agree_on_one_entry() {
        let (cache, values) = (Cache::default(), Array::from(vec![1; 100_000]));
        let entries: Vec<_> = (0..64).into_par_iter().map(|_| cache.get(doubled, (&values,))).collect();
        assert!(entries.iter().all(|entry| entry.is(&entries[0])));
    }
}
