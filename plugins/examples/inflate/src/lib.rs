//! An example plugin: a modifier.

use k3d_core::mesh::move_towards;
use k3d_core::prelude::*;

/// Moves points along their normals.
#[derive(Node)]
pub struct InflatePoints {
    input_mesh: Mesh,
    selection: Selection,
    /// How far outwards.
    #[prop(default = 0.5)]
    distance: f64,
}

impl Evaluate for InflatePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (points, normals) = (mesh.points(), cx.cache().point_normals(&mesh));
        let goals = parallel::tabulate(points.len(), |point| {
            points[point] + self.distance * normals[point].as_dvec3()
        });
        let moved = move_towards(points, goals.into(), &mesh.point_weights(cx.cache()));
        Ok(mesh.with_points(moved).without_attribute(names::NORMAL))
    }
}

k3d_sdk::export!(InflatePoints);
