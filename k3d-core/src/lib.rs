//! The core of k3d, a procedural 3D modeller. It needs no GL, Lua or window.
//!
//! An edit to a [`Document`] dirties some of its nodes. Asking for its [`Scene`] reruns them, which
//! gives [`Mesh`]es and their instances. Each instance's [`ImeshPainter`] records [`Draw`]s, and a
//! renderer runs those. Nodes and painters share what they derive from a mesh through one [`Cache`].

// Lets the derive macros name this crate from inside it.
extern crate self as k3d_core;

pub mod cache;
mod color;
pub mod data;
pub mod document;
pub mod files;
pub mod geometry;
pub mod mesh;
pub mod node;
pub mod paint;
pub mod scene;
pub mod view;
pub mod words;

pub use anyhow::{Context as ErrorContext, Error, Result, anyhow, bail, ensure};
pub use glam;
pub use k3d_derive::{Choice, Node, Painter};

pub use cache::Cache;
pub use color::Color;
pub use data::{Array, Offsets, Ragged};
pub use document::{Document, NodeId};
pub use geometry::{Axis, Bounds};
pub use mesh::{Attribute, Domain, Faces, Hint, Kind, Mesh, Selection};
pub use node::{Context, Evaluate, Node, Registry, Value};
pub use paint::{Component, Draw, ImeshPainter, Painter, PainterRenderState, PainterSelectionState};
pub use scene::{Camera, Scene};

/// What nearly every node and painter needs.
pub mod prelude {
    pub use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3, dvec2, dvec3};

    pub use crate::data::parallel;
    pub use crate::mesh::names;
    pub use crate::view::Viewer;
    pub use crate::{
        Array, Attribute, Axis, Bounds, Cache, Choice, Color, Component, Context, Domain, Draw, ErrorContext,
        Evaluate, Faces, Hint, ImeshPainter, Kind, Mesh, Node, Offsets, Painter, PainterRenderState,
        PainterSelectionState, Ragged, Result, Selection, anyhow, assert_close, bail, ensure,
    };
}

/// Asserts that two reals or vectors differ by at most a tolerance, 1e-9 unless one is given.
#[macro_export]
macro_rules! assert_close {
    ($left:expr, $right:expr $(,)?) => {
        $crate::assert_close!($left, $right, 1e-9)
    };
    ($left:expr, $right:expr, $tolerance:expr $(,)?) => {{
        let (left, right) = ($left, $right);
        let distance = $crate::geometry::Magnitude::magnitude(left - right);
        assert!(distance <= $tolerance, "{left:?} is {distance:e} away from {right:?}");
    }};
}

/// Runs code that others wrote, turning a panic into an error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        bail!("panicked: {}", text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message"))
    })
}
