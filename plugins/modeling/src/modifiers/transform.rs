use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Moves points by a matrix.
#[derive(Node)]
pub struct TransformPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Sixteen numbers, row by row, with the translation in places 3, 7 and 11.
    pub input_matrix: DAffine3,
}

impl Evaluate for TransformPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let matrix = self.input_matrix;
        if matrix == DAffine3::IDENTITY {
            return self.selection.apply(&self.input_mesh);
        }
        deform(cx, &self.input_mesh, &self.selection, |p| matrix.transform_point3(p))
    }
}
