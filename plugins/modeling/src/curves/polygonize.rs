use k3d_core::geometry::Tolerance;
use k3d_core::mesh::Origins;
use k3d_core::prelude::*;

use super::skin::as_faces;
use crate::outlines::{Holes, nested};

/// Makes faces of patches and quadrics, and polylines or faces of curves.
#[derive(Node)]
pub struct Polygonize {
    pub input_mesh: Mesh,
    /// How far straight pieces may stray from a shape, as a part of its size.
    #[prop(default = 5e-4, min = 1e-6)]
    pub tolerance: f64,
    /// Closed curves become faces. One that lies inside another is a hole in it.
    pub fill_curves: bool,
}

impl Evaluate for Polygonize {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let mesh = self.input_mesh.tessellated(Tolerance::Relative(self.tolerance))?;
        let curves = mesh.primitives(Kind::Curve);
        let is_filled = |curve: usize| {
            self.fill_curves && curves[curve].len() > 3 && curves[curve].first() == curves[curve].last()
        };
        let [closed, open] =
            [true, false].map(|wanted| parallel::filter(curves.len(), |curve| is_filled(curve) == wanted));
        if closed.is_empty() {
            return Ok(mesh.clone());
        }
        let rings = closed
            .iter()
            .map(|&curve| curves.offsets().range(curve as usize).skip(1).map(|corner| corner as u32));
        let corners = Ragged::from_iter(rings);
        let points = parallel::gather(curves.values(), corners.values());
        let faces = Faces::from(corners.clone()).with_corners(Array::from_iter(0..points.len() as u32));
        let flat = Mesh::new(parallel::gather(mesh.points(), &points)).with_faces(faces);
        let is_other = |domain, _: &str| matches!(domain, Domain::Primitive(kind) | Domain::Corner(kind) if kind != Kind::Curve);
        let flat = as_faces(
            &mesh.clone().without_attributes(is_other),
            flat,
            [points, corners.values().to_vec(), closed].map(Origins::Copied),
        );
        Mesh::concat(&[
            mesh.with_only(Kind::Curve, &open).without_points_freed_from(&mesh),
            nested(&flat, 0, Holes::All)?,
        ])
    }
}
