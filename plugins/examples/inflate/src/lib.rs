//! An example plugin: a modifier.

use k3d_core::mesh::displace;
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
        let normals = cx.cache().point_normals(&mesh);
        Ok(displace(cx, &mesh, |index, point| point + self.distance * normals[index].as_dvec3()))
    }
}

k3d_sdk::export!(InflatePoints);
