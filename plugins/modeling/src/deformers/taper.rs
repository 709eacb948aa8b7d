use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Narrows a mesh towards both ends of an axis.
#[derive(Node)]
pub struct TaperPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The axis that it narrows along.
    #[prop(default = Axis::Z)]
    pub axis: Axis,
    /// At 1, the farthest points shrink to nothing.
    pub taper_factor: f64,
    /// Whether x shrinks.
    #[prop(default = true)]
    pub displace_x: bool,
    /// Whether y shrinks.
    #[prop(default = true)]
    pub displace_y: bool,
    /// Whether z shrinks.
    pub displace_z: bool,
}

impl Evaluate for TaperPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (mesh, axis) = (&self.input_mesh, self.axis.unit());
        let rate = self.taper_factor / cx.cache().bounds(mesh).reach_along(axis);
        if !rate.is_normal() {
            return self.selection.apply(mesh);
        }
        let rates = DVec3::select(
            [self.displace_x, self.displace_y, self.displace_z].into(),
            DVec3::splat(rate),
            DVec3::ZERO,
        );
        deform(cx, mesh, &self.selection, |p| p * (1.0 - rates * p.dot(axis).abs()))
    }
}
