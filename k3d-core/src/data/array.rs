//! The one array type.

use std::fmt;
use std::ops::Deref;

use super::borrowed::Borrowed;
use super::{Identity, Reuse, Shared};

/// An immutable, reference-counted, copy-on-write array. It reads like a slice.
///
/// ```
/// use k3d_core::{Array, data::Reuse};
///
/// let first = Array::from([1, 2, 3]);
/// let mut second = first.clone();
/// assert!(second.is(&first));
///
/// second.edit()[0] = 9;
/// assert!(!second.is(&first));
/// assert_eq!(first[0], 1);
/// ```
pub struct Array<T>(pub(super) Shared<Storage<T>>);

pub(super) enum Storage<T> {
    Own(Vec<T>),
    Borrowed(Box<Borrowed<T>>),
}

impl<T> Array<T> {
    /// What all clones of this array have in common. Empty arrays are all alike and have none.
    pub fn identity(&self) -> Option<&Identity> {
        (!self.is_empty()).then(|| match &*self.0 {
            Storage::Own(_) => self.0.identity(),
            Storage::Borrowed(borrowed) => borrowed.identity.identity(),
        })
    }

    /// The elements for writing, under a new identity. They are copied first if a clone exists.
    pub fn edit(&mut self) -> &mut Vec<T>
    where
        T: Clone,
    {
        if let Storage::Borrowed(_) = &*self.0 {
            *self = self.to_vec().into();
        }
        let Storage::Own(elements) = self.0.edit() else { unreachable!("it was just copied") };
        elements
    }
}

impl<T> Deref for Storage<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Own(elements) => elements,
            Self::Borrowed(borrowed) => borrowed.elements(),
        }
    }
}

impl<T: Clone> Clone for Storage<T> {
    fn clone(&self) -> Self {
        Self::Own(self.to_vec())
    }
}

impl<T: PartialEq> PartialEq for Array<T> {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self[..] == other[..]
    }
}

impl<T: PartialEq> Reuse for Array<T> {
    fn reuse(&mut self, earlier: &Self) {
        if self == earlier {
            *self = earlier.clone();
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.identity().map(Identity::number) == other.identity().map(Identity::number)
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Clone for Array<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(elements: Vec<T>) -> Self {
        Self(Shared::new(Storage::Own(elements)))
    }
}

impl<T, const N: usize> From<[T; N]> for Array<T> {
    fn from(elements: [T; N]) -> Self {
        Vec::from(elements).into()
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

impl<'a, T> IntoIterator for &'a Array<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for Array<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self[..].fmt(formatter)
    }
}
