//! Algorithms that nodes and painters share, as functions on slices that know no document.
//!
//! [`Cache`](crate::Cache) has a method for each result that is worth keeping.

mod adjacency;
mod axis;
mod bounds;
mod cached;
mod clusters;
mod creases;
mod edges;
mod frustum;
mod knots;
mod lanes;
mod measure;
mod morton;
mod normals;
mod planar;
mod random;
mod scatter;
mod solid;
mod subdivide;
mod tessellate;
mod tree;
mod triangulate;
mod trig;
mod vertices;
mod weld;
mod wire;

pub use adjacency::Adjacency;
pub use axis::Axis;
pub use bounds::Bounds;
pub use clusters::{ClusterBounds, NormalCone, cluster_bounds, clusters};
pub use edges::{EdgeFault, Edges};
pub use frustum::{Frustum, Overlap, Ray};
pub use knots::{Knots, MAX_ORDER, Span};
pub use lanes::TriangleLanes;
pub use measure::{Magnitude, area, barycentric, volume};
pub use morton::MortonOrder;
pub use normals::{corners_around, face_normals, faces_around, normal_matrix, sharp_fans, vertex_normals};
pub use planar::{is_inside, without_holes};
pub use random::Random;
pub use scatter::scatter;
pub use solid::is_solid;
pub use subdivide::{Refinement, subdivide};
pub use tessellate::{Tessellation, Tolerance, Tolerances, tessellate_curves, tessellate_patches};
pub use tree::BoundsTree;
pub use triangulate::{triangle_offsets, triangles, unfannable_faces};
pub use trig::sin_cos;
pub use vertices::Vertices;
pub use weld::{Groups, weld};
pub use wire::{NormalCluster, Wire};
