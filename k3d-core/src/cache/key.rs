//! What a cache entry is filed under: a builder and its arguments.

use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use glam::DVec3;
use smallvec::SmallVec;

use super::Cache;
use crate::Color;
use crate::data::{Array, Identity, Offsets, Ragged, Shared};

/// A builder's type and the words that its arguments came to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Label(pub TypeId, SmallVec<[u64; 8]>);

/// A cache key under construction.
pub struct Key<'a> {
    pub(super) label: Label,
    /// The entry goes when any of these does.
    pub(super) identities: SmallVec<[&'a Identity; 6]>,
}

impl<'a> Key<'a> {
    /// A key among those of `Family`, which keeps unrelated entries apart.
    pub fn new<Family: 'static>() -> Self {
        Self { label: Label(TypeId::of::<Family>(), SmallVec::new()), identities: SmallVec::new() }
    }

    /// Adds an argument.
    pub fn with(mut self, argument: impl Argument<'a>) -> Self {
        argument.describe(&mut self);
        self
    }

    /// Adds a parameter that is not a number, such as a name, by a 64-bit hash.
    pub fn hashed(mut self, parameter: impl Hash) -> Self {
        self.word(BuildHasherDefault::<DefaultHasher>::new().hash_one(parameter));
        self
    }

    /// Adds a plain parameter.
    pub fn word(&mut self, word: u64) {
        self.label.1.push(word);
    }

    /// Adds shared data, without keeping it alive.
    pub fn identity(&mut self, identity: Option<&'a Identity>) {
        self.word(identity.map_or(0, Identity::number));
        self.identities.extend(identity);
    }
}

/// Something a builder can take.
pub trait Argument<'a>: Copy {
    /// What the builder receives.
    type Passed;

    /// Adds to `key` all that tells this argument from another.
    fn describe(self, key: &mut Key<'a>);

    /// Hands the argument over.
    fn pass(self) -> Self::Passed;
}

impl<'a, T> Argument<'a> for &'a Array<T> {
    type Passed = &'a [T];

    fn describe(self, key: &mut Key<'a>) {
        key.identity(self.identity());
    }

    fn pass(self) -> &'a [T] {
        self
    }
}

impl<'a, T> Argument<'a> for &'a Shared<T> {
    type Passed = &'a T;

    fn describe(self, key: &mut Key<'a>) {
        key.identity(Some(self.identity()));
    }

    fn pass(self) -> &'a T {
        self
    }
}

impl<'a, A: Argument<'a>> Argument<'a> for Option<A> {
    type Passed = Option<A::Passed>;

    fn describe(self, key: &mut Key<'a>) {
        key.word(self.is_some().into());
        self.into_iter().for_each(|argument| argument.describe(key));
    }

    fn pass(self) -> Self::Passed {
        self.map(A::pass)
    }
}

/// Implements [`Argument`] for a type that builders receive as it is.
macro_rules! argument {
    (<$life:lifetime $(, $parameter:ident)*> $type:ty, |$this:pat_param, $key:pat_param| $describe:expr) => {
        impl<$life $(, $parameter)*> $crate::cache::Argument<$life> for $type {
            type Passed = Self;

            fn describe(self, $key: &mut $crate::cache::Key<$life>) {
                let $this = self;
                $describe;
            }

            fn pass(self) -> Self {
                self
            }
        }
    };
}
pub(crate) use argument;

argument!(<'a> bool, |flag, key| key.word(flag.into()));
argument!(<'a> u32, |number, key| key.word(number.into()));
argument!(<'a> usize, |number, key| key.word(number as u64));
argument!(<'a> f64, |number, key| key.word(number.to_bits()));
argument!(<'a> DVec3, |vector, key| vector.to_array().iter().for_each(|part| part.describe(key)));
argument!(<'a> Color, |color, key| color.to_array().iter().for_each(|part| part.to_bits().describe(key)));
// A builder that takes the cache can stand on other entries.
argument!(<'a> &'a Cache, |_, _| {});
argument!(<'a> &'a Offsets, |offsets, key| {
    offsets.total().describe(key);
    offsets.len().describe(key);
    offsets.starts().describe(key)
});
argument!(<'a, T> &'a Ragged<T>, |rows, key| {
    rows.offsets().describe(key);
    rows.values().describe(key)
});

/// A plain function whose arguments are all [`Argument`]s.
pub trait Builder<'a, Arguments>: 'static {
    /// What it builds.
    type Entry;

    /// The key of this builder's entry for `arguments`.
    fn key(arguments: Arguments) -> Key<'a>;

    /// Calls the function.
    fn build(self, arguments: Arguments) -> Self::Entry;
}

macro_rules! builder {
    ($($argument:ident $place:tt),+) => {
        impl<'a, Function, Entry, $($argument: Argument<'a>),+> Builder<'a, ($($argument,)+)> for Function
        where
            Function: Fn($($argument::Passed),+) -> Entry + 'static,
        {
            type Entry = Entry;

            fn key(arguments: ($($argument,)+)) -> Key<'a> {
                const { assert!(size_of::<Function>() == 0, "what a builder captures is not in its key") };
                Key::new::<Function>()$(.with(arguments.$place))+
            }

            fn build(self, arguments: ($($argument,)+)) -> Entry {
                self($(arguments.$place.pass()),+)
            }
        }
    };
}

builder!(A 0);
builder!(A 0, B 1);
builder!(A 0, B 1, C 2);
builder!(A 0, B 1, C 2, D 3);
builder!(A 0, B 1, C 2, D 3, E 4);
builder!(A 0, B 1, C 2, D 3, E 4, F 5);
