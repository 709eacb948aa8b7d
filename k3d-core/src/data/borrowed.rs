//! Arrays whose elements lie on the other side of the plugin boundary.

#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use super::array::Storage;
use super::{Array, Shared};

pub(super) struct Borrowed<T> {
    elements: NonNull<[T]>,
    owner: Box<dyn Any + Send + Sync>,
    pub identity: Shared<()>,
}

// SAFETY: it only ever gives shared access to elements that `Array::borrowed` required to be `Sync`.
unsafe impl<T> Send for Borrowed<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Borrowed<T> {}

impl<T> Borrowed<T> {
    #[inline]
    pub fn elements(&self) -> &[T] {
        // SAFETY: `owner` keeps them valid and unchanged.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> Array<T> {
    /// An array of `elements` that are not copied. All that are made with one `identity` count as one array.
    ///
    /// # Safety
    /// The elements must stay valid and unchanged until `owner` is dropped.
    pub unsafe fn borrowed(elements: &[T], owner: impl Any + Send + Sync, identity: Shared<()>) -> Self
    where
        T: Sync,
    {
        let borrowed = Borrowed { elements: elements.into(), owner: Box::new(owner), identity };
        Self(Shared::new(Storage::Borrowed(Box::new(borrowed))))
    }

    /// The owner that a borrowed array was made with, if that is an `Owner`.
    pub fn owner<Owner: Any>(&self) -> Option<&Owner> {
        if let Storage::Borrowed(borrowed) = &*self.0 { borrowed.owner.downcast_ref() } else { None }
    }
}
