//! Nodes that make faces or matrices from curves.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod along;
mod path;
mod polygonize;
mod revolve;
mod skin;
mod sweep;

pub use along::*;
pub use polygonize::*;
pub use revolve::*;
pub use sweep::*;
