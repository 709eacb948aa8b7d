//! Nodes that stand on a geometry library.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod boolean;
mod decimate;
mod hull;
mod simplifier;

pub use boolean::*;
pub use decimate::*;
pub use hull::*;
