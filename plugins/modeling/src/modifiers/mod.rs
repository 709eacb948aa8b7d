//! Nodes that change a mesh.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod catmull_clark;
mod transform;
mod twist;

pub use catmull_clark::CatmullClark;
pub use transform::TransformPoints;
pub use twist::TwistPoints;
