use k3d_core::geometry::corners_around;
use k3d_core::mesh::displace;
use k3d_core::prelude::*;

/// Moves each point towards the mean of its neighbours.
#[derive(Node)]
pub struct SmoothPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The part of the way that it goes.
    #[prop(default = 1.0)]
    pub smoothing: f64,
    /// How often.
    #[prop(default = 1, max = 1000)]
    pub iterations: u32,
}

impl Evaluate for SmoothPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mut mesh = self.selection.apply(&self.input_mesh)?;
        let faces = self.input_mesh.faces();
        let around = cx.cache().get(corners_around, (faces, mesh.points().len()));
        for _ in 0..self.iterations {
            cx.check_cancelled()?;
            let points = mesh.points();
            mesh = displace(cx, &mesh, |point, position| {
                let neighbours =
                    around[point].iter().flat_map(|&corner| [faces.previous(corner), faces.next(corner)]);
                let pull: DVec3 =
                    neighbours.map(|corner| points[faces.point(corner) as usize] - position).sum();
                position + self.smoothing * pull / (2 * around[point].len()).max(1) as f64
            });
        }
        Ok(mesh)
    }
}
