use k3d_core::cache::Key;
use k3d_core::geometry::subdivide;
use k3d_core::mesh::{Weights, check_size};
use k3d_core::prelude::*;

/// Smooths faces by Catmull-Clark subdivision.
///
/// A border becomes a smooth curve, and faces that are not selected gain the points they need to stay
/// joined. Creases from `CreaseEdges` and `CreasePoints` stay sharp. Attributes are interpolated linearly.
/// Stored normals are dropped.
#[derive(Node)]
pub struct CatmullClark {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How many times to split. Each level makes four times as many faces.
    #[prop(default = 1, min = 0)]
    pub level: u32,
}

impl Evaluate for CatmullClark {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mut mesh = super::polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, mut chosen) = (mesh.faces(), None);
        let mut corners = faces.corners().len();
        if let Weights::Each(weights) = mesh.face_weights(cx.cache()) {
            let selected = Array::from(parallel::filter(faces.len(), |face| weights[face] > 0.0));
            corners = selected.iter().map(|&face| faces[face as usize].len()).sum();
            // The same faces as last time find their tables again.
            chosen = Some(cx.cache().stable(&Key::new::<Self>().with(faces), selected));
        }
        if corners == 0 {
            return Ok(mesh);
        }
        check_size(corners as f64 * 4f64.powf(f64::from(self.level) - 1.0), "faces")?;
        for _ in 0..self.level {
            cx.check_cancelled()?;
            (mesh, chosen) = subdivide(cx.cache(), &mesh, chosen.as_ref());
        }
        Ok(mesh)
    }
}
