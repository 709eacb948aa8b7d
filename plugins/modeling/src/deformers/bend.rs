use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Bends a mesh at a joint on a coordinate axis. What lies beyond the joint turns as a whole.
#[derive(Node)]
pub struct BendPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far the far end turns.
    #[prop(min = -1e6, max = 1e6, unit = Angle)]
    pub angle: f64,
    /// At 1 the joint is a sharp knee, and at 0 it is twice as long as the mesh.
    #[prop(default = 0.6, min = 0.0, max = 1.0)]
    pub tightness: f64,
    /// Where the joint is, from one end of the mesh to the other.
    #[prop(default = 0.5, min = 0.0, max = 1.0)]
    pub position: f64,
    /// The axis that is bent.
    #[prop(default = Axis::Z)]
    pub along: Axis,
    /// The axis that it bends about.
    #[prop(default = Axis::X)]
    pub around: Axis,
}

impl Evaluate for BendPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (mesh, along, turn) = (&self.input_mesh, self.along.unit(), self.around.rotation());
        let [low, high] = cx.cache().bounds(mesh).span_along(along);
        if self.along == self.around || self.angle == 0.0 || low == high {
            return self.selection.apply(mesh);
        }
        let (joint, half) = (low + self.position * (high - low), (1.0 - self.tightness) * (high - low));
        let start = joint - half;
        let pivot = start * along + self.around.unit().cross(along) * half / (0.5 * self.angle).tan();
        deform(cx, mesh, &self.selection, |p| match p.dot(along) - start {
            ..=0.0 => p,
            past if past >= 2.0 * half => joint * along + turn(p - joint * along, self.angle),
            past => pivot + turn(p - past * along - pivot, self.angle * past / (2.0 * half)),
        })
    }
}
