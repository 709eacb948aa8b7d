use std::f64::consts::{PI, TAU};

use k3d_core::mesh::{Face, Site};
use k3d_core::prelude::*;

use crate::topology::polygons;

/// Gives faces texture coordinates, fitted to the box round the mesh. Other faces keep theirs.
#[derive(Node)]
pub struct ProjectUv {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// `"box"` is planar along whichever axis each face is nearest to, at one scale for all.
    pub projection: Projection,
    /// The axis that it looks along, or wraps round.
    #[prop(default = Axis::Z)]
    pub axis: Axis,
    /// How often the texture fits across and up.
    #[prop(default = [1.0; 2])]
    pub repeat: [f64; 2],
}

impl Evaluate for ProjectUv {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, selected, bounds) =
            (mesh.faces(), mesh.face_weights(cx.cache()), cx.cache().bounds(&mesh));
        let projected = parallel::fill_rows(faces.offsets(), |face, uvs| {
            self.project(faces.face(face), mesh.points(), bounds, uvs)
        });
        let old = mesh.resolve::<DVec2>(Kind::Face, names::UV);
        let uvs =
            parallel::tabulate(projected.len(), |corner| match selected.has(faces.face_at(corner as u32)) {
                true => Some(projected[corner] * DVec2::from(self.repeat)),
                false => old.get(Site::corner(faces, corner)).copied(),
            });
        Ok(mesh.clone().with_attribute(Domain::FACE_CORNER, names::UV, Attribute::partial(uvs)))
    }
}

/// How [`ProjectUv`] lays a texture on.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Projection {
    /// From six sides.
    #[default]
    Box,
    /// From one.
    Planar,
    /// Round an axis.
    Cylindrical,
    /// By longitude and latitude.
    Spherical,
}

/// To the right and up, as seen from along a coordinate axis, with z up where it can be.
fn picture_axes(towards_eye: DVec3) -> [DVec3; 2] {
    let up = if towards_eye.z == 0.0 { DVec3::Z } else { DVec3::Y };
    [up.cross(towards_eye), up]
}

impl ProjectUv {
    fn project(&self, face: Face, points: &[DVec3], bounds: Bounds, uvs: &mut [DVec2]) {
        let (mut axis, mut size) = (self.axis.unit(), bounds.size());
        if self.projection == Projection::Box {
            let area = face.area_vector(points);
            let nearest = area.abs().max_position();
            (axis, size) = (DVec3::AXES[nearest] * area[nearest].signum(), DVec3::splat(size.max_element()));
        }
        let [right, up] = picture_axes(axis);
        let fitted = |offset: DVec3, along: DVec3| {
            0.5 + offset.dot(along) / size.dot(along.abs()).max(f64::MIN_POSITIVE)
        };
        let turn = |offset: DVec3| 0.5 + offset.dot(up).atan2(offset.dot(right)) / TAU;
        // A face across the seam goes on past it, and a corner on the axis follows its face.
        let middle = turn(face.centre(points) - bounds.centre());
        let round = |offset: DVec3| {
            if offset.cross(axis).length() > 1e-9 * size.length() {
                turn(offset) - (turn(offset) - middle).round()
            } else {
                middle
            }
        };
        for (uv, offset) in
            uvs.iter_mut().zip(face.iter().map(|&point| points[point as usize] - bounds.centre()))
        {
            *uv = match self.projection {
                Projection::Box | Projection::Planar => dvec2(fitted(offset, right), fitted(offset, up)),
                Projection::Cylindrical => dvec2(round(offset), fitted(offset, axis)),
                Projection::Spherical => {
                    dvec2(round(offset), 0.5 + offset.dot(axis).atan2(offset.cross(axis).length()) / PI)
                }
            };
        }
    }
}
