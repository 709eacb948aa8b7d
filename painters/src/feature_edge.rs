use std::f64::consts::PI;

use k3d_core::data::NONE;
use k3d_core::geometry::{Edges, Overlap};
use k3d_core::prelude::*;
use rustc_hash::FxHashMap;

use crate::layer::{Layer, Layers};

/// Draws the edges that carry a shape: silhouettes, creases and boundaries.
#[derive(Painter)]
pub struct FeatureEdgePainter {
    /// Draws the edges where the surface turns away from the eye.
    #[prop(default = true)]
    pub silhouettes: bool,
    /// Draws the edges that bend by more than `crease_angle`.
    #[prop(default = true)]
    pub creases: bool,
    /// The most that an edge may bend and be no crease.
    #[prop(default = crate::CREASE, min = 0.0, max = PI, unit = Angle)]
    pub crease_angle: f64,
    /// Draws the edges that have one face, or more than two.
    #[prop(default = true)]
    pub boundaries: bool,
    /// Fills the surface with the background's colour, so that it hides the lines behind it.
    pub fill: bool,
    /// The colour. With none it is dark or light, to stand out.
    pub color: Option<Color>,
    /// The width of a line.
    #[prop(default = 1.5, min = 0.1, max = 64.0, unit = Pixels)]
    pub width: f64,
}

impl FeatureEdgePainter {
    fn outline(&self, surface: &Layer, state: &mut PainterRenderState) -> Result<()> {
        let (mesh, cache) = (&surface.mesh, state.cache());
        let (edges, normals) = (cache.edges(mesh), cache.face_normals(mesh));
        let sides = cache.get(faces_of_edges, (&edges, mesh.faces()));
        let (fixed, smooth) = cache
            .get(sorted_out, (&sides, &normals, self.creases.then_some(self.crease_angle), self.boundaries));

        let mut lines = Draw::lines(mesh.points().clone())
            .indexed(edges.ends().clone())
            .size(self.width)
            .color(crate::ink(self.color, state));
        if let Some(origins) = &surface.origins {
            lines = lines.standing_for(&cache.get(origins_of_edges, (&sides, origins)), cache);
        }
        let component = if surface.origins.is_some() { surface.component } else { Component::Edge };
        state.show(lines.subset(&fixed, cache), component)?;
        if !self.silhouettes || smooth.is_empty() {
            return Ok(());
        }

        // Instances that are seen alike have the same silhouette, and share a draw.
        let (viewpoint, bounds, mut found) =
            (&state.frame().viewpoint, state.batch().mesh_bounds(), FxHashMap::default());
        let (picture, camera) = (viewpoint.frustum(viewpoint.rect(), self.width), viewpoint.camera());
        let parts = state.partition(|placement| {
            (picture.overlap(&bounds.transformed(&placement.matrix)) != Overlap::Outside).then(|| {
                let to_mesh = placement.matrix.inverse();
                let (eye, backward) = (
                    to_mesh.transform_point3(camera.eye),
                    to_mesh.transform_vector3(viewpoint.axes().z_axis),
                );
                let turns = parallel::filter(smooth.len(), |place| {
                    let edge = smooth[place] as usize;
                    let towards_eye = if camera.orthographic {
                        backward
                    } else {
                        eye - mesh.points()[edges.pairs()[edge][0] as usize]
                    };
                    let [one, other] =
                        sides[edge].map(|face| normals[face as usize].as_dvec3().dot(towards_eye) > 0.0);
                    one != other
                });
                let number = found.len();
                *found.entry(parallel::gather(&smooth, &turns)).or_insert(number)
            })
        });
        let mut found = Vec::from_iter(found);
        found.sort_unstable_by_key(|&(_, number)| number);
        for (silhouette, number) in found {
            let silhouette =
                cache.stable(&state.view_key::<Self>().with(&smooth).with(number), Array::from(silhouette));
            state.within(&parts[number], |state| state.show(lines.subset(&silhouette, cache), component))?;
        }
        Ok(())
    }
}

impl ImeshPainter for FeatureEdgePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        Layers { mesh_colors: false, ..Layers::default() }.surfaces(
            mesh,
            state,
            |surface: Layer, state: &mut PainterRenderState| {
                if self.fill {
                    let blank = Draw { normals: None, takes_instance_color: false, ..surface.draw.clone() };
                    state.show(blank.color(state.frame().background.with_alpha(1.0)), surface.component)?;
                }
                self.outline(&surface, state)
            },
        )
    }
}

/// The faces on each edge. The second is `NONE` unless there are exactly two.
fn faces_of_edges(edges: &Edges, faces: &Faces) -> Array<[u32; 2]> {
    let around =
        Ragged::group(edges.len(), edges.of_corners().iter().copied().zip(faces.offsets().element_rows()));
    around.par_map(|faces| [faces[0], if faces.len() == 2 { faces[1] } else { NONE }])
}

fn origins_of_edges(sides: &[[u32; 2]], origins: &[u32]) -> Array<u32> {
    parallel::map(sides, |&[face, _]| origins[face as usize]).into()
}

/// The edges that are drawn from every side, and those that could be a silhouette.
fn sorted_out(
    sides: &[[u32; 2]],
    normals: &[Vec3],
    crease_angle: Option<f64>,
    boundaries: bool,
) -> (Array<u32>, Array<u32>) {
    let cosine = |edge: usize| match sides[edge].map(|face| normals.get(face as usize)) {
        [Some(&one), Some(&other)] => {
            Some(if one == Vec3::ZERO || other == Vec3::ZERO { 1.0 } else { one.dot(other) })
        }
        _ => None,
    };
    let least = crease_angle.map_or(-2.0, |angle| angle.cos() as f32 - 1e-5);
    (
        parallel::filter(sides.len(), |edge| cosine(edge).map_or(boundaries, |cosine| cosine < least)).into(),
        parallel::filter(sides.len(), |edge| cosine(edge).is_some_and(|cosine| cosine >= least)).into(),
    )
}
