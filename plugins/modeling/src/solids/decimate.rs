use k3d_core::geometry::{Vertices, triangle_offsets};
use k3d_core::mesh::{Rebuild, Site};
use k3d_core::prelude::*;

use super::simplifier::Simplifier;
use crate::topology::polygons;

/// Replaces faces by fewer triangles that keep their shape, on some of their own points.
///
/// Seams in UVs, and borders between materials, stay.
#[derive(Node)]
pub struct Decimate {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The part of the triangles to keep.
    #[prop(default = 0.5, min = 0.0, max = 1.0)]
    pub ratio: f64,
    /// If it is set, it stops sooner than stray farther than this from the surface.
    #[prop(min = 0.0)]
    pub max_error: Option<f64>,
    /// Open edges stay as they are.
    pub keep_boundary: bool,
}

impl Evaluate for Decimate {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, cache, selected) = (mesh.faces(), cx.cache(), mesh.face_weights(cx.cache()));
        let (chosen, rows) = (selected.chosen(faces.len()), triangle_offsets(faces));
        if chosen.is_empty() || self.ratio == 1.0 {
            return Ok(mesh.clone());
        }
        let Vertices { faces: split, corners } = vertices(&mesh);
        let (all, mut triangles) = (cache.triangles_on(&mesh, &split), Vec::with_capacity(rows.total()));
        chosen.iter().for_each(|&face| triangles.extend(&all.as_chunks().0[rows.range(face as usize)]));
        let mut is_locked = vec![false; mesh.points().len()];
        (0..faces.len())
            .filter(|&face| !selected.has(face as u32))
            .flat_map(|face| &faces[face])
            .for_each(|&point| is_locked[point as usize] = true);

        // The library has 32 bits.
        let bounds = cache.bounds(&mesh);
        let (centre, size) = (bounds.centre(), bounds.size().max_element().max(f64::MIN_POSITIVE));
        let positions = parallel::map(&corners, |&corner| {
            ((mesh.points()[faces.point(corner) as usize] - centre) / size).as_vec3()
        });
        let is_locked = parallel::map(&corners, |&corner| is_locked[faces.point(corner) as usize]);
        let (wanted, max_error) = (
            (triangles.len() as f64 * self.ratio).round() as usize,
            self.max_error.map(|error| (error / size) as f32),
        );
        let kept = Simplifier { positions, is_locked, keeps_boundary: self.keep_boundary }
            .simplify(triangles, wanted, max_error, cx)?;
        if self.max_error.is_none() && kept.len() > wanted + wanted / 10 + 2 {
            cx.warn(format!("it stopped at {} triangles, not {wanted}: the rest hold seams, borders or the shape together", kept.len()));
        }

        let mut rebuild = Rebuild::new(&mesh);
        chosen.iter().for_each(|&face| rebuild.remove(face));
        let added = Vec::from_iter(kept.iter().filter_map(|triangle| {
            let triangle = triangle.map(|vertex| corners[vertex as usize]);
            rebuild.add(faces.face_at(triangle[0]), triangle.map(|corner| rebuild.corner(corner).across()))
        }));
        rebuild.select(Domain::FACE, added);
        Ok(rebuild.finish())
    }
}

/// The library takes vertices that share a place for a seam, and keeps it.
fn vertices(mesh: &Mesh) -> Vertices {
    let (faces, uvs, materials) = (
        mesh.faces(),
        mesh.resolve::<DVec2>(Kind::Face, names::UV),
        mesh.resolve::<String>(Kind::Face, names::MATERIAL),
    );
    if !uvs.has_seams() && !materials.has_seams() {
        let mut corners = vec![0; mesh.points().len()];
        faces.corners().iter().zip(0..).for_each(|(&point, corner)| corners[point as usize] = corner);
        return Vertices { faces: faces.clone(), corners: corners.into() };
    }
    let label = |corner| (uvs.get(Site::corner(faces, corner)), materials.get(Site::corner(faces, corner)));
    Vertices::split(faces, mesh.points().len(), &parallel::tabulate(faces.corners().len(), label))
}
