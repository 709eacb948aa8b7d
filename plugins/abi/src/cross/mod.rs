//! Taking the core's types across the interface. Arrays are never copied.
//!
//! Whatever is `unsafe` here asks one thing of its caller: that the C data is as `k3d.h` describes it.

mod array;
mod codes;
mod declaration;
mod draw;
mod mesh;
mod packed;
mod value;

use std::any::Any;
use std::ffi::{CStr, CString, c_char};

use k3d_core::paint::Image;
use k3d_core::prelude::*;
use parking_lot::Mutex;

pub use array::{Element, elements};
pub use declaration::lend_node_type;

use crate::c::{K3dArray, K3dHandle};

/// What the host and a plugin each do in their own way.
pub trait Side: Sized {
    /// Keeps what has been lent until the call ends.
    fn arena(&self) -> &Arena;

    /// Holds what is worked out once for an array.
    fn cache(&self) -> &Cache;

    /// `array`, with a handle.
    fn lend_array<T: Element>(&self, array: &Array<T>) -> K3dArray;

    /// The array whose `elements` were found in `raw`. There is at least one.
    ///
    /// # Safety
    /// The handle of `raw` is null or alive.
    unsafe fn take_array<T: Element>(&self, raw: &K3dArray, elements: &[T]) -> Array<T>;

    /// A handle on `mesh`, if this side can make one.
    fn lend_mesh(&self, mesh: &Mesh) -> *const K3dHandle;

    /// The mesh that `assemble` makes of the arrays that came with `handle`.
    fn take_mesh(&self, handle: *const K3dHandle, assemble: impl FnOnce() -> Result<Mesh>) -> Result<Mesh>;

    /// A handle on `painter`.
    fn lend_painter(&self, painter: &Painter) -> *const K3dHandle;

    /// The painter behind a handle.
    ///
    /// # Safety
    /// `handle` is null or alive.
    unsafe fn take_painter(&self, handle: *const K3dHandle) -> Result<Painter>;

    /// The pixels of an image file.
    fn decode(bytes: &[u8]) -> Result<Image>;
}

/// A type that has a form in C.
pub trait Cross: Sized {
    /// That form.
    type Raw;

    /// It points into the arena of `side`.
    fn lend(&self, side: &impl Side) -> Result<Self::Raw>;

    /// Checks all that can be checked.
    ///
    /// # Safety
    /// `raw` is as the header describes it.
    unsafe fn take(raw: &Self::Raw, side: &impl Side) -> Result<Self>;
}

/// Owns what C data points at.
#[derive(Default)]
pub struct Arena(Mutex<Vec<Box<dyn Any>>>);

impl Arena {
    /// Keeps `value` alive.
    pub fn keep(&self, value: impl Any) {
        self.0.lock().push(Box::new(value));
    }

    /// Where `items` now are, and their number.
    pub fn list<T: 'static>(&self, items: Vec<T>) -> (*const T, usize) {
        let place = (items.as_ptr(), items.len());
        self.keep(items);
        place
    }

    /// Where `item` now is.
    pub fn one<T: 'static>(&self, item: T) -> *const T {
        self.list(vec![item]).0
    }

    /// `text` as C has it.
    pub fn text(&self, text: &str) -> Result<*const c_char> {
        let text = CString::new(text).context("text for a plugin cannot hold a zero byte")?;
        Ok(self.list(text.into_bytes_with_nul()).0.cast())
    }

    /// Drops everything.
    pub fn clear(&self) {
        let kept = std::mem::take(&mut *self.0.lock());
        drop(kept);
    }
}

/// Text from C, unless the pointer is null.
///
/// # Safety
/// Otherwise it ends with a zero, and lasts for `'a`.
pub unsafe fn optional_text<'a>(text: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: the caller's promise.
    (!text.is_null())
        .then(|| unsafe { CStr::from_ptr(text) }.to_str().context("text is not UTF-8"))
        .transpose()
}

/// The same, with null for no letters.
///
/// # Safety
/// As for [`optional_text`].
pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    unsafe { optional_text(text) }.map(Option::unwrap_or_default)
}

/// A list from C.
///
/// # Safety
/// Unless `first` is null, there are `count` items that last for `'a`.
pub unsafe fn list<'a, T>(first: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    ensure!(!first.is_null(), "a pointer is null");
    ensure!(first.is_aligned(), "a pointer is not aligned to {} bytes", align_of::<T>());
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// One item from C.
///
/// # Safety
/// As for [`list`].
pub unsafe fn one<'a, T>(item: *const T) -> Result<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { list(item, 1) }.map(|items| &items[0])
}
