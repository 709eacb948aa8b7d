//! Nodes that only store attributes.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod creases;
mod curvature;
mod normals;
mod uv;

pub use creases::*;
pub use curvature::*;
pub use normals::*;
pub use uv::*;
