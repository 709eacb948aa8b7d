//! A plugin's side of one call from the host.
//!
//! Each library counts its own identities. So each of the host's gets a twin here, which the host's cache
//! keeps until the original goes, and each of ours gets a twin there, which our cache keeps.

use std::any::TypeId;
use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, LazyLock, OnceLock};

use k3d_abi::c::*;
use k3d_abi::cross::{Arena, Cross, Element, Side};
use k3d_core::cache::{Footprint, Key, Lender};
use k3d_core::data::{Reuse, Shared};
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use parking_lot::{Mutex, RwLock};

use crate::painter::{self, HostPainter};

pub static HOST: OnceLock<&K3dHost> = OnceLock::new();
static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);

thread_local! {
    static CURRENT: RefCell<Option<Arc<Call>>> = const { RefCell::new(None) };
}

pub fn host() -> &'static K3dHost {
    HOST.get().expect("the host registers a plugin first")
}

/// Keeps something of the host's alive.
pub struct Retained(pub *const K3dHandle);

// SAFETY: the host's handles serve any thread.
unsafe impl Send for Retained {}
// SAFETY: as above.
unsafe impl Sync for Retained {}

impl Retained {
    /// # Safety
    /// `handle` is alive.
    unsafe fn new(handle: *const K3dHandle) -> Self {
        // SAFETY: the caller's promise.
        unsafe { (host().retain)(handle) };
        Self(handle)
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        // SAFETY: it was retained.
        unsafe { (host().release)(self.0) }
    }
}

impl Footprint for Retained {}

/// Hands `value` to the host, which will destroy it.
pub fn owned<T: Send + Sync>(value: T) -> K3dOwned {
    unsafe extern "C" fn destroy<T>(pointer: *mut c_void) {
        // SAFETY: it came from the box below, and the host destroys it once.
        let value = unsafe { Box::from_raw(pointer.cast::<T>()) };
        // A panic may not unwind into the host.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(value)));
    }
    K3dOwned { pointer: Box::into_raw(Box::new(value)).cast(), destroy: Some(destroy::<T>) }
}

pub struct Call {
    pub raw: *const K3dCall,
    arena: Arena,
    /// The host's meshes that came with it.
    meshes: Mutex<Vec<(Mesh, *const K3dHandle)>>,
    /// A cache that a node keeps can outlive the call.
    is_over: RwLock<bool>,
}

// SAFETY: other threads reach it only as a `Lender`, whose requests the host serves from any thread, and
// the arena is emptied by the call's own.
unsafe impl Send for Call {}
// SAFETY: as above.
unsafe impl Sync for Call {}

impl Call {
    /// Runs `work` with a cache that borrows from the host's. An error or a panic becomes the call's failure.
    ///
    /// # Safety
    /// `raw` is the call that is running.
    pub unsafe fn answer(raw: *const K3dCall, work: impl FnOnce(&Self, Cache) -> Result<()>) {
        let call =
            Arc::new(Self { raw, arena: Arena::default(), meshes: Mutex::default(), is_over: false.into() });
        let outer = CURRENT.replace(Some(call.clone()));
        if let Err(failure) = k3d_core::guarded(|| work(&call, CACHE.borrowing_from(call.clone()))) {
            let message = call.arena.text(&format!("{failure:#}").replace('\0', " ")).unwrap_or_default();
            // SAFETY: the caller's promise.
            unsafe { (host().fail)(raw, message) };
        }
        CURRENT.set(outer);
        *call.is_over.write() = true;
        call.meshes.lock().clear();
        call.arena.clear();
    }

    /// The innermost call on this thread.
    pub fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// What `make` gives, made once for as long as all of `handles` last.
    pub fn twin<T: Clone + Send + Sync + 'static>(
        &self,
        handles: &[*const K3dHandle],
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let words = [BuildHasherDefault::<DefaultHasher>::new().hash_one(TypeId::of::<T>())];
        let key = K3dKey {
            family: std::ptr::from_ref(&HOST).cast(),
            handles: handles.as_ptr(),
            handle_count: handles.len(),
            words: words.as_ptr(),
            word_count: words.len(),
        };
        // SAFETY: the call is running, and only a `T` is ever filed under this key.
        unsafe {
            let mut entry = (host().find_entry)(self.raw, &key);
            if entry.is_null() {
                entry = (host().keep_entry)(self.raw, &key, owned(make()?), size_of::<T>());
            }
            entry.cast::<T>().as_ref().cloned().context("the host kept no entry")
        }
    }

    /// The twin of an identity of the host's.
    pub fn identity(&self, handle: *const K3dHandle) -> Shared<()> {
        self.twin(&[handle], || Ok(Shared::default())).unwrap_or_default()
    }

    fn shared<T: Element>(&self, mesh: &Mesh, name: &CStr) -> Option<Array<T>> {
        let _running = Some(self.is_over.read()).filter(|is_over| !**is_over)?;
        let handle = self
            .meshes
            .lock()
            .iter()
            .find(|(own, _)| own.points().is(mesh.points()) && own.faces().is(mesh.faces()))?
            .1;
        // SAFETY: the call cannot end while the lock is held, and the handle came with it.
        unsafe { Array::take(&(host().shared_array)(self.raw, handle, name.as_ptr()), self) }.ok()
    }
}

impl Lender for Call {
    fn indices(&self, mesh: &Mesh, name: &CStr) -> Option<Array<u32>> {
        self.shared(mesh, name)
    }

    fn normals(&self, mesh: &Mesh, name: &CStr) -> Option<Array<Vec3>> {
        self.shared(mesh, name)
    }
}

impl Side for Call {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn cache(&self) -> &Cache {
        &CACHE
    }

    fn lend_array<T: Element>(&self, array: &Array<T>) -> K3dArray {
        if let Some(&Retained(handle)) = array.owner() {
            self.arena.keep(array.clone());
            return K3dArray { handle, ..K3dArray::of(array) };
        }
        // SAFETY: the call is running, and the clone keeps the elements as they are.
        unsafe {
            let new = || Shared::new(Retained::new((host().new_identity)(self.raw)));
            let identity = CACHE.get_or_build(&Key::new::<Retained>().with(array), new);
            (host().wrap_array)(self.raw, K3dArray::of(array), owned(array.clone()), identity.0)
        }
    }

    unsafe fn take_array<T: Element>(&self, raw: &K3dArray, elements: &[T]) -> Array<T> {
        // SAFETY: the host gives each array a handle, which keeps its elements as they are.
        unsafe { Array::borrowed(elements, Retained::new(raw.handle), self.identity(raw.handle)) }
    }

    fn lend_mesh(&self, _: &Mesh) -> *const K3dHandle {
        std::ptr::null()
    }

    fn take_mesh(&self, handle: *const K3dHandle, assemble: impl FnOnce() -> Result<Mesh>) -> Result<Mesh> {
        let mesh = self.twin(&[handle], assemble)?;
        self.meshes.lock().push((mesh.clone(), handle));
        Ok(mesh)
    }

    fn lend_painter(&self, painter: &Painter) -> *const K3dHandle {
        // SAFETY: the call is running.
        unsafe { (host().wrap_painter)(self.raw, painter::lend(painter)) }
    }

    unsafe fn take_painter(&self, handle: *const K3dHandle) -> Result<Painter> {
        // SAFETY: the caller's promise.
        Ok(Painter::new(HostPainter(unsafe { Retained::new(handle) })))
    }

    fn decode(bytes: &[u8]) -> Result<Image> {
        let call =
            Self::current().context("a plugin can decode a texture only on the thread that called it")?;
        // SAFETY: the call is running.
        let image = unsafe { Image::take(&(host().decode_image)(call.raw, K3dArray::of(bytes)), &*call) }?;
        ensure!(!image.pixels.is_empty(), "a texture cannot be decoded");
        Ok(image)
    }
}
