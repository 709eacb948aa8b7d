use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::path::{Path, Paths};

/// Gives matrices that space copies evenly along each curve, for a `MeshInstance` or a `CopyMesh`.
#[derive(Node)]
pub struct CopyAlongCurve {
    pub input_mesh: Mesh,
    /// How many on each. An open curve has one at each end.
    #[prop(default = 10)]
    pub count: u32,
    /// If it is set, as many as fit at this distance, in place of `count`.
    #[prop(min = 1e-9)]
    pub spacing: Option<f64>,
    /// How the copies turn. Their x points along the curve.
    pub align: Align,
}

impl Evaluate for CopyAlongCurve {
    type Output = Array<DAffine3>;

    fn evaluate(&self, _: &Context) -> Result<Array<DAffine3>> {
        let paths = Paths::of(&self.input_mesh, 1e-6)?;
        check_size(paths.all.iter().map(|path| self.layout(path).0).sum(), "copies")?;
        let mut matrices = Vec::new();
        for path in &paths.all {
            let ((count, spacing), frames) = (self.layout(path), path.frames());
            parallel::append(&mut matrices, count as usize, |copy| {
                let length = copy as f64 * spacing;
                let step = path.lengths[..path.steps()].partition_point(|&start| start <= length) - 1;
                let level = path.direction(step).with_z(0.0).normalize_or(DVec3::X);
                let (ahead, up) = match self.align {
                    Align::Upright => (level, DVec3::Z),
                    Align::Follow => (frames[step].z_axis, frames[step].y_axis),
                    Align::None => (DVec3::X, DVec3::Z),
                };
                DAffine3::from_cols(
                    ahead,
                    up.cross(ahead),
                    up,
                    path.points[step] + (length - path.lengths[step]) * path.direction(step),
                )
            });
        }
        Ok(matrices.into())
    }
}

/// How the copies of a [`CopyAlongCurve`] turn.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// Only about z, as posts do.
    #[default]
    Upright,
    /// With the curve, as beads do.
    Follow,
    /// Not at all.
    None,
}

impl CopyAlongCurve {
    /// The number of copies, and the distance from each to the next.
    fn layout(&self, path: &Path) -> (f64, f64) {
        let (count, at_end) = (f64::from(self.count), f64::from(!path.is_closed));
        match self.spacing {
            Some(spacing) => (((path.length() / spacing + 1e-4).floor() + at_end).max(1.0), spacing),
            None => (count, path.length() / (count - at_end).max(1.0)),
        }
    }
}
