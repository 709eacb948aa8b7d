use std::f64::consts::TAU;

use k3d_core::geometry::{Random, scatter};
use k3d_core::mesh::{Weights, check_size};
use k3d_core::prelude::*;

/// Gives matrices that spread copies evenly at random over a surface, for a `MeshInstance` or a `CopyMesh`.
///
/// Asking for more keeps those that there are.
#[derive(Node)]
pub struct Scatter {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How many.
    #[prop(default = 100)]
    pub count: u32,
    /// Each copy's z points along the surface's normal. Otherwise it stays upright.
    #[prop(default = true)]
    pub align: bool,
    /// Each is turned about its z at random.
    #[prop(default = true)]
    pub spin: bool,
    /// The size of the smallest.
    #[prop(default = 1.0)]
    pub min_scale: f64,
    /// The size of the largest.
    #[prop(default = 1.0)]
    pub max_scale: f64,
    /// Another seed gives other places.
    pub seed: u32,
}

impl Evaluate for Scatter {
    type Output = Array<DAffine3>;

    fn evaluate(&self, cx: &Context) -> Result<Array<DAffine3>> {
        check_size(self.count.into(), "copies")?;
        let mut surface = self.selection.apply(&self.input_mesh)?;
        if let selected @ Weights::Each(_) = surface.face_weights(cx.cache()) {
            surface = surface
                .with_only(Kind::Face, &selected.chosen(surface.faces().len()))
                .with_only(Kind::Patch, &[]);
        }
        let spots = scatter(&surface, self.count as usize, self.seed, cx.cache())?;
        let normals = spots.attribute(Domain::Point, names::NORMAL).filter(|_| self.align);
        let matrix = |copy: usize| {
            let (mut random, up) = (
                Random::new(!self.seed, copy),
                normals.and_then(|normals| normals.get(copy)).unwrap_or(&DVec3::Z),
            );
            let spin = DQuat::from_rotation_z(TAU * random.real() * f64::from(self.spin));
            let scale = DVec3::splat(self.min_scale + (self.max_scale - self.min_scale) * random.real());
            DAffine3::from_scale_rotation_translation(
                scale,
                DQuat::from_rotation_arc(DVec3::Z, *up) * spin,
                spots.points()[copy],
            )
        };
        Ok(parallel::tabulate(self.count as usize, matrix).into())
    }
}
