//! What a plugin's handles stand for, and what the host keeps of a plugin's.

use std::any::Any;
use std::sync::Arc;

use k3d_abi::c::{K3dHandle, K3dOwned};
use k3d_core::data::{Identity, Shared};
use k3d_core::prelude::*;

pub trait Held: Any + Send + Sync {
    fn identity(&self) -> Option<&Identity>;
}

impl<T: Send + Sync + 'static> Held for Array<T> {
    fn identity(&self) -> Option<&Identity> {
        self.identity()
    }
}

impl Held for Mesh {
    fn identity(&self) -> Option<&Identity> {
        Some(self.identity())
    }
}

impl Held for Shared<()> {
    fn identity(&self) -> Option<&Identity> {
        Some(self.identity())
    }
}

impl Held for Painter {
    fn identity(&self) -> Option<&Identity> {
        None
    }
}

/// Elements that lie in a plugin.
pub struct Wrapped {
    pub owner: Arc<Owned>,
    pub identity: Shared<()>,
}

impl Held for Wrapped {
    fn identity(&self) -> Option<&Identity> {
        Some(self.identity.identity())
    }
}

/// Something of a plugin's, which is destroyed with this.
pub struct Owned(pub K3dOwned);

// SAFETY: the header says that any thread may use and destroy it.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and the library is never unloaded.
        self.0.destroy.into_iter().for_each(|destroy| unsafe { destroy(self.0.pointer) });
    }
}

/// A handle is the pointer of an `Arc` of this.
pub type Object = Box<dyn Held>;

/// # Safety
/// `handle` is null, or alive for `'a`.
pub unsafe fn held<'a>(handle: *const K3dHandle) -> Option<&'a dyn Held> {
    // SAFETY: the caller's promise.
    unsafe { handle.cast::<Object>().as_ref() }.map(|object| &**object)
}

/// What `handle` stands for, if that is a `T`.
///
/// # Safety
/// As for [`held`].
pub unsafe fn held_as<'a, T: Held>(handle: *const K3dHandle) -> Option<&'a T> {
    // SAFETY: the caller's promise.
    (unsafe { held(handle) }? as &dyn Any).downcast_ref()
}

pub unsafe extern "C" fn retain(handle: *const K3dHandle) {
    if !handle.is_null() {
        // SAFETY: a live handle is an `Arc`'s pointer.
        unsafe { Arc::increment_strong_count(handle.cast::<Object>()) }
    }
}

pub unsafe extern "C" fn release(handle: *const K3dHandle) {
    if !handle.is_null() {
        // SAFETY: the plugin gives back the count that it took with `retain`.
        unsafe { Arc::decrement_strong_count(handle.cast::<Object>()) }
    }
}
