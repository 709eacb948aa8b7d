//! The host's side of one call into a plugin.

use std::sync::{Arc, LazyLock};

use k3d_abi::c::{K3dArray, K3dCall, K3dHandle};
use k3d_abi::cross::{Arena, Element, Side};
use k3d_core::data::Identity;
use k3d_core::node::NodeType;
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use k3d_core::{Error, Value};
use parking_lot::Mutex;

use crate::handle::{Held, Object, Wrapped, held_as};

/// The plugins' own entries. A mesh can change, or be in two documents, with no document's cache at hand.
pub static ENTRIES: LazyLock<Cache> = LazyLock::new(Cache::default);

/// What a plugin was called for.
pub enum Task<'a, 'b> {
    Register(Vec<NodeType>),
    Evaluate { cx: &'a Context, output: Value },
    Paint(&'a mut PainterRenderState<'b>),
    Change(&'a Mesh),
}

pub struct Call<'a, 'b> {
    pub task: Mutex<Task<'a, 'b>>,
    /// Has the entries that all share.
    pub shared: Cache,
    arena: Arena,
    failure: Mutex<Option<Error>>,
}

impl<'a, 'b> Call<'a, 'b> {
    /// Gives back `task` as `work` and the plugin left it, or the first failure.
    pub fn run(task: Task<'a, 'b>, work: impl FnOnce(&Self) -> Result<()>) -> Result<Task<'a, 'b>> {
        let shared = match &task {
            Task::Evaluate { cx, .. } => cx.cache(),
            Task::Paint(state) => state.cache(),
            Task::Register(_) | Task::Change(_) => &ENTRIES,
        };
        let call =
            Self { shared: shared.clone(), task: task.into(), arena: Arena::default(), failure: None.into() };
        work(&call)?;
        call.failure.into_inner().map_or(Ok(call.task.into_inner()), Err)
    }

    pub fn raw(&self) -> *const K3dCall {
        std::ptr::from_ref(self).cast()
    }

    /// Serves a plugin's request. A failure becomes the call's, and the plugin gets the default.
    ///
    /// # Safety
    /// `raw` is a call that has not returned.
    pub unsafe fn serve<T: Default>(raw: *const K3dCall, work: impl FnOnce(&Call) -> Result<T>) -> T {
        // SAFETY: the caller's promise.
        let Some(call) = (unsafe { raw.cast::<Call>().as_ref() }) else { return T::default() };
        k3d_core::guarded(|| work(call)).unwrap_or_else(|failure| {
            call.failure.lock().get_or_insert(failure);
            T::default()
        })
    }

    /// A handle that lasts through this call.
    pub fn handle(&self, held: impl Held) -> *const K3dHandle {
        let object = Arc::<Object>::new(Box::new(held));
        let handle = Arc::as_ptr(&object).cast();
        self.arena.keep(object);
        handle
    }
}

impl Side for Call<'_, '_> {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn cache(&self) -> &Cache {
        &ENTRIES
    }

    fn lend_array<T: Element>(&self, array: &Array<T>) -> K3dArray {
        let identity = array.identity().map_or(0, Identity::number);
        K3dArray { identity, handle: self.handle(array.clone()), ..K3dArray::of(array) }
    }

    unsafe fn take_array<T: Element>(&self, raw: &K3dArray, elements: &[T]) -> Array<T> {
        // SAFETY: the caller vouches for the handle, and the owner of wrapped elements keeps them as they are.
        unsafe {
            if let Some(Wrapped { owner, identity }) = held_as(raw.handle) {
                return Array::borrowed(elements, owner.clone(), identity.clone());
            }
            let whole = held_as::<Array<T>>(raw.handle).filter(|own| std::ptr::eq(&own[..], elements));
            whole.cloned().unwrap_or_else(|| elements.to_vec().into())
        }
    }

    fn lend_mesh(&self, mesh: &Mesh) -> *const K3dHandle {
        self.handle(mesh.clone())
    }

    fn take_mesh(&self, _: *const K3dHandle, assemble: impl FnOnce() -> Result<Mesh>) -> Result<Mesh> {
        assemble().and_then(|mesh| mesh.validate().map(|()| mesh)).context("it made an invalid mesh")
    }

    fn lend_painter(&self, painter: &Painter) -> *const K3dHandle {
        self.handle(painter.clone())
    }

    unsafe fn take_painter(&self, handle: *const K3dHandle) -> Result<Painter> {
        // SAFETY: the caller's promise.
        unsafe { held_as(handle) }.cloned().context("a handle is not a painter's")
    }

    fn decode(bytes: &[u8]) -> Result<Image> {
        k3d_formats::decode_texture(bytes)
    }
}
