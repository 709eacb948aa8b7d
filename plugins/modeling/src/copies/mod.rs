//! Nodes that repeat or gather meshes, and the matrices that they do it by.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod arrays;
mod layouts;
mod merge;
mod mirror;
mod scatter;

pub use arrays::*;
pub use layouts::*;
pub use merge::*;
pub use mirror::*;
pub use scatter::*;
