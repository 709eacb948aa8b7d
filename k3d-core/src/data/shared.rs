//! Immutable, reference-counted values that can be told apart without reading them.

use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// Hears when the data behind an identity is gone.
pub(crate) trait Watcher: Send + Sync {
    fn forget(&self, identity: u64);
}

/// Names one version of one piece of data. Unlike an address, its number is never reused.
pub struct Identity {
    number: u64,
    watchers: Mutex<Vec<Weak<dyn Watcher>>>,
}

impl Identity {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { number: NEXT.fetch_add(1, Ordering::Relaxed), watchers: Mutex::default() }
    }

    /// The number, which is never 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub(crate) fn watch(&self, watcher: &Weak<dyn Watcher>) {
        let mut watchers = self.watchers.lock();
        watchers.retain(|other| other.strong_count() > 0 && !other.ptr_eq(watcher));
        watchers.push(watcher.clone());
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        for watcher in self.watchers.get_mut().iter().filter_map(Weak::upgrade) {
            watcher.forget(self.number);
        }
    }
}

/// A copy-on-write value with an [`Identity`]. Cloning it copies no data.
pub struct Shared<T>(Arc<(Identity, T)>);

impl<T> Shared<T> {
    /// Gives `value` a new identity.
    pub fn new(value: T) -> Self {
        Self(Arc::new((Identity::new(), value)))
    }

    /// What all clones of this value have in common.
    pub fn identity(&self) -> &Identity {
        &self.0.0
    }

    /// Whether `other` is a clone of this.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The value for writing, under a new identity. It is copied first if a clone exists.
    pub fn edit(&mut self) -> &mut T
    where
        T: Clone,
    {
        if Arc::get_mut(&mut self.0).is_none() {
            *self = Self::new(T::clone(self));
        }
        let (identity, value) = Arc::get_mut(&mut self.0).expect("no clone is left");
        *identity = Identity::new();
        value
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Default> Default for Shared<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.1
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, formatter)
    }
}
