//! Deformers that are told where each point goes.

use k3d_core::mesh::displace;
use k3d_core::prelude::*;

/// Blends a mesh towards others that number their points alike.
#[derive(Node)]
pub struct MorphPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The other meshes. One that has too few points leaves the rest alone.
    pub targets: Vec<Mesh>,
    /// The part of the way to each.
    pub amounts: Vec<f64>,
}

impl Evaluate for MorphPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (targets, amounts) = (self.targets.len(), self.amounts.len());
        ensure!(targets == amounts, "there are {targets} targets and {amounts} amounts");
        Ok(displace(cx, &self.selection.apply(&self.input_mesh)?, |point, position| {
            let pulls = self.targets.iter().zip(&self.amounts);
            position
                + pulls
                    .filter_map(|(target, amount)| Some(amount * (target.points().get(point)? - position)))
                    .sum::<DVec3>()
        }))
    }
}

/// Moves some points, each by an offset of its own.
#[derive(Node)]
pub struct TweakPoints {
    pub input_mesh: Mesh,
    /// Their indices.
    pub points: Vec<u32>,
    /// How far each one moves.
    pub offsets: Vec<DVec3>,
}

impl Evaluate for TweakPoints {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let (points, offsets) = (self.points.len(), self.offsets.len());
        ensure!(points == offsets, "there are {points} points and {offsets} offsets");
        let mut moved = self.input_mesh.points().to_vec();
        for (&point, offset) in self.points.iter().zip(&self.offsets) {
            let count = moved.len();
            *moved
                .get_mut(point as usize)
                .with_context(|| format!("point {point} does not exist ({count} points)"))? += offset;
        }
        Ok(self.input_mesh.with_points_moved(moved.into()))
    }
}
