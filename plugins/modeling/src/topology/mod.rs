//! Nodes that change which faces there are.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod bevel_edges;
mod bevel_points;
mod bisect;
mod bridge;
mod catmull_clark;
mod collapse;
mod connect;
mod corner_patch;
mod cuts;
mod delete;
mod dissolve;
mod extrude;
mod holes;
mod loop_cut;
mod orient;
mod repair;
mod solidify;
mod subdivide;

pub use bevel_edges::*;
pub use bevel_points::*;
pub use bisect::*;
pub use bridge::*;
pub use catmull_clark::*;
pub use collapse::*;
pub use connect::*;
pub use delete::*;
pub use dissolve::*;
pub use extrude::*;
pub use holes::*;
pub use loop_cut::*;
pub use orient::*;
pub use repair::*;
pub use solidify::*;
pub use subdivide::*;

pub(crate) use dissolve::merge_faces;
pub(crate) use loop_cut::rings;

use k3d_core::prelude::*;

/// `mesh` carrying `selection`, for a node that acts only on faces.
pub(crate) fn polygons(mesh: &Mesh, selection: &Selection, cx: &Context) -> Result<Mesh> {
    if mesh.faces().is_empty() && !mesh.is_empty() {
        cx.warn("the mesh has no faces to work on; Polygonize makes them of patches and curves");
    }
    selection.apply(mesh)
}

/// The result of a node that cannot do what it was asked, and says why.
fn unchanged(mesh: &Mesh, why: &str, cx: &Context) -> Result<Mesh> {
    cx.warn(format!("nothing changed: {why}"));
    Ok(mesh.clone())
}

/// The step that moves a corner one unit from both its sides, given the unit step for each.
fn mitre(one: DVec3, other: DVec3) -> DVec3 {
    // The tip of a sliver would otherwise fly off.
    (one + other) / (1.0 + one.dot(other)).max(1e-3)
}

/// The unit step from a corner's side into its face, whose `normal` is given.
fn inwards(mesh: &Mesh, corner: u32, normal: DVec3) -> DVec3 {
    let [from, to] = mesh.faces().side(corner).map(|point| mesh.points()[point as usize]);
    normal.cross(to - from).normalize_or_zero()
}
