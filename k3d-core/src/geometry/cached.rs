//! The cache entries that many nodes and painters want.

use std::ffi::CStr;

use glam::{DVec3, Vec3};

use super::*;
use crate::cache::{Cache, Key};
use crate::data::{Array, Reuse};
use crate::mesh::{Attribute, Domain, Faces, Kind, Mesh, PatchForm, Quadric, names};

impl Cache {
    /// The box around the points and quadrics.
    pub fn bounds(&self, mesh: &Mesh) -> Bounds {
        let points =
            if mesh.points().is_empty() { Bounds::EMPTY } else { self.get(Bounds::of, (mesh.points(),)) };
        let forms = mesh.attribute(Domain::Primitive(Kind::Patch), names::FORM);
        forms.map_or(points, |forms| points.union(self.get(quadric_bounds, (forms,))))
    }

    /// The edges of the faces.
    pub fn edges(&self, mesh: &Mesh) -> Edges {
        let lent = || {
            Some(Edges {
                ends: self.lent_indices(mesh, c"edges")?,
                of_corners: self.lent_indices(mesh, c"corner_edges")?,
            })
        };
        lent().unwrap_or_else(|| self.get(Edges::of, (mesh.faces(), mesh.points().len())))
    }

    /// The unit normal of each face.
    pub fn face_normals(&self, mesh: &Mesh) -> Array<Vec3> {
        self.lent_normals(mesh, c"face_normals")
            .unwrap_or_else(|| self.get(face_normals, (mesh.points(), mesh.faces())))
    }

    /// The unit normal at each point: the mean direction of its faces.
    pub fn point_normals(&self, mesh: &Mesh) -> Array<Vec3> {
        self.lent_normals(mesh, c"point_normals").unwrap_or_else(|| {
            let around = self.get(faces_around, (mesh.faces(), mesh.points().len()));
            self.get(vertex_normals, (&self.face_normals(mesh), &around))
        })
    }

    /// Three points for each triangle of each face in turn.
    pub fn triangles(&self, mesh: &Mesh) -> Array<u32> {
        self.triangles_on(mesh, mesh.faces())
    }

    /// The same with face corners in place of points.
    pub fn corner_triangles(&self, mesh: &Mesh) -> Array<u32> {
        self.triangles_on(mesh, &self.get(Vertices::per_corner, (mesh.faces(),)).faces)
    }

    /// The same triangles, on `faces`: the mesh's own with other vertices at their corners.
    pub fn triangles_on(&self, mesh: &Mesh, faces: &Faces) -> Array<u32> {
        if faces.offsets().uniform_size() == Some(3) {
            return faces.corners().clone();
        }
        let lent = faces.is(mesh.faces()).then(|| self.lent_indices(mesh, c"triangles")).flatten();
        lent.unwrap_or_else(|| {
            self.get(triangles, (faces, &self.get(stable_cuts, (mesh.points(), mesh.faces(), self))))
        })
    }

    fn lent_indices(&self, mesh: &Mesh, name: &CStr) -> Option<Array<u32>> {
        self.1.as_ref()?.indices(mesh, name)
    }

    fn lent_normals(&self, mesh: &Mesh, name: &CStr) -> Option<Array<Vec3>> {
        self.1.as_ref()?.normals(mesh, name)
    }
}

fn quadric_bounds(forms: &Attribute) -> Bounds {
    (0..forms.len())
        .filter_map(|patch| forms.get::<PatchForm>(patch)?.quadric())
        .map(Quadric::bounds)
        .collect()
}

/// While points move and the same faces stay concave, the cuts keep their identity and the triangles stay.
fn stable_cuts(points: &[DVec3], faces: &Faces, cache: &Cache) -> Array<u32> {
    struct LastCuts;
    cache.stable(&Key::new::<LastCuts>().with(faces), unfannable_faces(points, faces))
}
