//! Algorithms that nodes and painters share, as functions on slices that know no document.
//!
//! [`Cache`](crate::Cache) has a method for each result that is worth keeping.

mod axis;
mod bounds;
mod cached;
mod clusters;
mod edges;
mod frustum;
mod measure;
mod morton;
mod normals;
mod solid;
mod subdivide;
mod tree;
mod triangulate;
mod trig;
mod vertices;

pub use axis::Axis;
pub use bounds::Bounds;
pub use clusters::{ClusterBounds, NormalCone, cluster_bounds, clusters};
pub use edges::Edges;
pub use frustum::{Frustum, Overlap, Ray};
pub use measure::{Magnitude, area, volume};
pub use morton::MortonOrder;
pub use normals::{corners_around, face_normals, faces_around, normal_matrix, sharp_fans, vertex_normals};
pub use solid::is_solid;
pub use subdivide::{Refinement, subdivide};
pub use tree::BoundsTree;
pub use triangulate::{triangle_offsets, triangles, unfannable_faces};
pub use trig::sin_cos;
pub use vertices::Vertices;
