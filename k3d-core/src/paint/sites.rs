//! From a mesh's attributes to a draw's vertices.

use crate::cache::Key;
use crate::data::{NONE, parallel};
use crate::mesh::{Resolved, Site};
use crate::{Array, Cache, Ragged};

/// Where the vertices of a draw are on a mesh.
#[derive(Clone, Debug, Default)]
pub struct Sites {
    /// The primitives that the corners belong to.
    pub primitives: Ragged<u32>,
    /// The corner of each vertex. Where there is none, or it is [`NONE`], vertex `i` is point `i`.
    pub corners: Option<Array<u32>>,
    /// The number of vertices.
    pub count: usize,
}

impl Sites {
    /// `read(attribute, site)` at each vertex, from the cache. `read` captures nothing.
    pub fn values<T: Sync, U, F>(&self, attribute: Resolved<T>, read: F, cache: &Cache) -> Array<U>
    where
        U: Send + Sync + 'static,
        F: Fn(Resolved<T>, Site) -> U + Sync + 'static,
    {
        const { assert!(size_of::<F>() == 0, "what `read` captures is not in the cache key") };
        let site = |vertex: usize| match self.corners.as_ref().map_or(NONE, |corners| corners[vertex]) {
            NONE => Site::point(vertex),
            corner => Site::corner(&self.primitives, corner as usize),
        };
        let key = Key::new::<F>()
            .with(attribute)
            .with(self.corners.as_ref())
            .with(&self.primitives)
            .with(self.count);
        cache.get_or_build(&key, || {
            parallel::tabulate(self.count, |vertex| read(attribute, site(vertex))).into()
        })
    }
}
