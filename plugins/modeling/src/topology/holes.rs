//! Opening holes, and closing them.

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::Rebuild;
use k3d_core::prelude::*;

use super::polygons;
use crate::outlines::{Rim, area_of};

/// Closes each loop of open edges that holds a selected edge, with one face.
#[derive(Node)]
pub struct CapHoles {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Closes the openings of a surface.
    #[prop(default = true)]
    pub cap_polyhedra: bool,
    /// Closes holes that lie flat within the faces round them.
    #[prop(default = true)]
    pub cap_faces: bool,
}

impl Evaluate for CapHoles {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, mut rebuild, selected) =
            (Adjacency::of(&mesh, cx.cache()), Rebuild::new(&mesh), mesh.edge_weights(cx.cache()));
        let (rims, stray) = Rim::find(&around, |_| true);
        if let Some([from, to]) = stray.map(|side| around.side(side)) {
            cx.warn(format!("the open edge from point {from} to point {to} is in no loop, and stays open"));
        }
        let normals = cx.cache().face_normals(&mesh);
        for rim in rims.iter().filter(|rim| rim.0.iter().any(|&(side, _)| selected.has(around.edge(side)))) {
            let cap = rim.cap(&around);
            let normal = area_of(&Vec::from_iter(cap.iter().map(|corner| rebuild.position(corner.point))))
                .normalize_or_zero()
                .as_vec3();
            let is_within_face = rim
                .0
                .iter()
                .all(|&(side, _)| normals[around.face_at(side) as usize].dot(normal) > 1.0 - 1e-6);
            if [self.cap_polyhedra, self.cap_faces][usize::from(is_within_face)] {
                rebuild.add(around.face_at(rim.0[0].0), cap);
            }
        }
        Ok(rebuild.finish_keeping_points())
    }
}

/// Gives faces a hole of their own shape. What is left of each is two faces.
#[derive(Node)]
pub struct MakeHole {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The size of the hole, as a part of its face.
    #[prop(default = 0.5, min = 0.0, max = 1.0)]
    pub scaling: f64,
    /// Fills the hole with a face of its own.
    pub add_face: bool,
}

impl Evaluate for MakeHole {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, mut rebuild) = (mesh.faces(), Rebuild::new(&mesh));
        for face in mesh.face_weights(cx.cache()).chosen(faces.len()) {
            let (centre, corners) = (faces.face(face as usize).centre(mesh.points()), faces.corners_of(face));
            let outer = Vec::from_iter(corners.clone().map(|corner| rebuild.corner(corner)));
            let inner = Vec::from_iter(corners.map(|corner| {
                let point = rebuild.copy_point(
                    faces.point(corner),
                    centre.lerp(rebuild.position(faces.point(corner)), self.scaling),
                );
                rebuild.slid(corner, point).across()
            }));
            let count = outer.len();
            for (from, to) in [(0, count / 2), (count / 2, count)] {
                let back = (from..=to).rev().map(|place| inner[place % count]);
                rebuild.put(
                    face,
                    outer[from..to].iter().copied().chain([outer[to % count].across()]).chain(back),
                );
            }
            if self.add_face {
                rebuild.put(face, inner);
            }
        }
        Ok(rebuild.finish_keeping_points())
    }
}
