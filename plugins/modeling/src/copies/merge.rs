//! Making one mesh of several.

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

/// Makes one mesh of several, in order. Nothing is welded.
#[derive(Node)]
pub struct MergeMesh {
    /// The meshes.
    pub inputs: Vec<Mesh>,
}

impl Evaluate for MergeMesh {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        Mesh::concat(&self.inputs)
    }
}

/// Makes one mesh of a copy for each matrix. To only show the copies, a `MeshInstance` is far cheaper.
#[derive(Node)]
pub struct CopyMesh {
    pub input_mesh: Mesh,
    /// Where each copy goes, as from `Scatter` or `CopyAlongCurve`.
    pub matrices: Array<DAffine3>,
}

impl Evaluate for CopyMesh {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        copied(&self.input_mesh, self.matrices.len() as f64, |copy| self.matrices[copy])
    }
}

/// `count` copies of `mesh` as one. The count is a real, so that it cannot overflow on its way here.
pub(super) fn copied(mesh: &Mesh, count: f64, matrix: impl Fn(usize) -> DAffine3 + Sync) -> Result<Mesh> {
    /// Few enough that the copies on their way take little memory.
    const BATCH: usize = 1024;

    check_size(count * mesh.points().len() as f64, "points")?;
    check_size(
        count * Kind::ALL.iter().map(|&kind| mesh.primitives(kind).len() as f64).sum::<f64>(),
        "primitives",
    )?;
    let count = if mesh.is_empty() { 0 } else { count as usize };
    let batch = |first: usize| {
        Mesh::concat(&Vec::from_iter(
            (first..count.min(first + BATCH)).map(|copy| mesh.transformed(&matrix(copy))),
        ))
    };
    Mesh::concat(&(0..count).step_by(BATCH).map(batch).collect::<Result<Vec<_>>>()?)
}
