use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Twists points around an axis.
#[derive(Node)]
pub struct TwistPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The axis to twist around.
    #[prop(default = Axis::Z)]
    pub axis: Axis,
    /// The turn of the point farthest along the axis.
    #[prop(min = -1e6, max = 1e6, unit = Angle)]
    pub angle: f64,
}

impl Evaluate for TwistPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (mesh, axis, turn) = (&self.input_mesh, self.axis.unit(), self.axis.rotation());
        let rate = self.angle / cx.cache().bounds(mesh).reach_along(axis);
        if !rate.is_normal() {
            return self.selection.apply(mesh);
        }
        deform(cx, mesh, &self.selection, move |p| turn(p, rate * p.dot(axis)))
    }
}
