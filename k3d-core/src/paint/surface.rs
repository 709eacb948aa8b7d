//! A mesh's faces as lit triangles, with as few vertices as their normals and attributes allow.

use glam::{DVec3, Vec3};

use super::{Draw, Sites, Sources};
use crate::cache::Key;
use crate::data::{Reuse, parallel};
use crate::geometry::{self, Vertices};
use crate::mesh::{Element, Numbers, Resolved, Site, names};
use crate::{Array, Cache, Faces, Kind, Mesh, Ragged};

/// Where shading is continuous.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smoothing {
    /// Within each face.
    Flat,
    /// Everywhere.
    Smooth,
    /// Across edges that bend by at most this many radians. Where the mesh stores normals, those count.
    ByAngle(f64),
}

/// Builds the draw for a mesh's faces. Every step is a shared cache entry.
///
/// A vertex is a point for as long as that will do. Smoothing and attributes with seams split points.
pub struct Surface<'a> {
    mesh: &'a Mesh,
    cache: &'a Cache,
    /// The vertices that smoothing alone asks for, if they are not the points.
    fans: Option<Vertices>,
    /// The vertices, if they are not the points.
    vertices: Option<Vertices>,
    stored_normals: Option<Resolved<'a, DVec3>>,
}

impl<'a> Surface<'a> {
    /// The faces of `mesh`.
    pub fn new(mesh: &'a Mesh, smoothing: Smoothing, cache: &'a Cache) -> Self {
        let (faces, stored) = (mesh.faces(), mesh.resolve(Kind::Face, names::NORMAL).stored());
        let (fans, stored_normals) = match smoothing {
            Smoothing::Flat => (Some(cache.get(Vertices::per_corner, (faces,))), None),
            Smoothing::Smooth => (None, None),
            Smoothing::ByAngle(_)
                if stored.is_some_and(|normals| cache.get(covers_all, (normals, faces))) =>
            {
                (None, stored)
            }
            Smoothing::ByAngle(angle) => (fans_by_angle(mesh, angle, cache), stored),
        };
        Self { mesh, cache, vertices: fans.clone(), fans, stored_normals }.split_by(stored_normals)
    }

    /// Splits vertices wherever `attribute` has a seam.
    pub fn split_by<T: Element>(mut self, attribute: Option<Resolved<T>>) -> Self {
        if let Some(attribute) = attribute.filter(Resolved::has_seams) {
            let arguments = (attribute, self.mesh.faces(), self.faces(), self.count(), self.cache);
            self.vertices = Some(self.cache.get(split_at_seams, arguments));
        }
        self
    }

    /// The same for an attribute of numbers, whatever their type.
    pub fn split_by_numbers(mut self, attribute: Resolved<Numbers>) -> Self {
        if attribute.has_seams() {
            let arguments = (attribute, self.mesh.faces(), self.faces(), self.count());
            self.vertices = Some(self.cache.get(split_at_numbers, arguments));
        }
        self
    }

    /// Where its vertices are on the mesh.
    pub fn sites(&self) -> Sites {
        let corners = self.vertices.as_ref().map(|vertices| vertices.corners.clone());
        Sites { primitives: Ragged::clone(self.mesh.faces()), corners, count: self.count() }
    }

    /// `convert(value)` at each vertex. The surface must be split by `attribute`, and `convert` captures nothing.
    pub fn values<T: Element, U, F>(&self, attribute: Resolved<T>, convert: F) -> Array<U>
    where
        U: Send + Sync + 'static,
        F: Fn(Option<&T>) -> U + Sync + 'static,
    {
        self.sites().values(attribute, move |attribute, site| convert(attribute.get(site)), self.cache)
    }

    /// Unlit triangles that stand for the faces.
    pub fn draw(&self) -> Draw {
        let (mesh, cache) = (self.mesh, self.cache);
        let positions = self.onto_vertices(mesh.points(), mesh.faces());
        let triangles = cache.get(geometry::triangle_offsets, (mesh.faces(),));
        Draw::triangles(positions)
            .indexed(cache.triangles_on(mesh, self.faces()))
            .sources(Sources::Grouped(triangles))
    }

    /// The normal at each vertex.
    pub fn normals(&self) -> Array<Vec3> {
        let Some(stored) = self.stored_normals else { return self.computed_normals() };
        let stored = self.values(stored, |normal| {
            normal.map_or(Vec3::ZERO, |normal| normal.normalize_or_zero().as_vec3())
        });
        if self.cache.get(has_gaps, (&stored,)) {
            self.cache.get(fill_gaps, (&stored, &self.computed_normals()))
        } else {
            stored
        }
    }

    fn computed_normals(&self) -> Array<Vec3> {
        let (mesh, cache) = (self.mesh, self.cache);
        let Some(fans) = &self.fans else {
            return self.onto_vertices(&cache.point_normals(mesh), mesh.faces());
        };
        let around = cache.get(geometry::faces_around, (&fans.faces, fans.corners.len()));
        self.onto_vertices(
            &cache.get(geometry::vertex_normals, (&cache.face_normals(mesh), &around)),
            &fans.faces,
        )
    }

    /// Spreads `values`, which the corners of `coarse` index, over the vertices.
    fn onto_vertices<T: Copy + Send + Sync + 'static>(&self, values: &Array<T>, coarse: &Faces) -> Array<T> {
        match self.vertices.as_ref().filter(|vertices| !vertices.faces.is(coarse)) {
            Some(vertices) => {
                self.cache.get(gather_at_corners, (values, coarse.corners(), &vertices.corners))
            }
            None => values.clone(),
        }
    }

    fn faces(&self) -> &Faces {
        self.vertices.as_ref().map_or(self.mesh.faces(), |vertices| &vertices.faces)
    }

    fn count(&self) -> usize {
        self.vertices.as_ref().map_or(self.mesh.points().len(), |vertices| vertices.corners.len())
    }
}

fn fans_by_angle(mesh: &Mesh, angle: f64, cache: &Cache) -> Option<Vertices> {
    let arguments = (mesh.faces(), &cache.face_normals(mesh), &cache.point_normals(mesh), angle, cache);
    let sharp = cache.get(stable_sharp_fans, arguments);
    (!sharp.is_empty()).then(|| cache.get(split_fans, (mesh.faces(), mesh.points().len(), &sharp)))
}

/// While points move and the same edges stay sharp, the result keeps its identity and the vertices stay.
fn stable_sharp_fans(
    faces: &Faces,
    face_normals: &[Vec3],
    point_normals: &[Vec3],
    angle: f64,
    cache: &Cache,
) -> Array<[u32; 2]> {
    struct LastFans;
    let sharp = geometry::sharp_fans(faces, face_normals, point_normals, angle, cache);
    cache.stable(&Key::new::<LastFans>().with(faces).with(angle), sharp)
}

fn split_fans(faces: &Faces, point_count: usize, sharp: &[[u32; 2]]) -> Vertices {
    let mut fans = vec![0; faces.corners().len()];
    sharp.iter().for_each(|&[corner, fan]| fans[corner as usize] = fan);
    Vertices::split(faces, point_count, &fans)
}

/// Splits the `count` vertices of `coarse`. Stable, as a deformer turns normals without moving their seams.
fn split_at_seams<T: Element>(
    attribute: Resolved<T>,
    faces: &Faces,
    coarse: &Faces,
    count: usize,
    cache: &Cache,
) -> Vertices {
    let values =
        parallel::tabulate(faces.corners().len(), |corner| attribute.get(Site::corner(faces, corner)));
    cache.stable(&Key::new::<(Vertices, T)>().with(coarse), Vertices::split(coarse, count, &values))
}

fn split_at_numbers(attribute: Resolved<Numbers>, faces: &Faces, coarse: &Faces, count: usize) -> Vertices {
    let values =
        parallel::tabulate(faces.corners().len(), |corner| attribute.numbers(Site::corner(faces, corner)));
    Vertices::split(coarse, count, &values)
}

fn covers_all(normals: Resolved<DVec3>, faces: &Faces) -> bool {
    let is_missing =
        |corner| normals.get(Site::corner(faces, corner)).is_none_or(|&normal| normal == DVec3::ZERO);
    parallel::filter(faces.corners().len(), is_missing).is_empty()
}

fn gather_at_corners<T: Copy + Send + Sync>(values: &[T], at_corners: &[u32], corners: &[u32]) -> Array<T> {
    parallel::tabulate(corners.len(), |vertex| values[at_corners[corners[vertex] as usize] as usize]).into()
}

fn has_gaps(normals: &[Vec3]) -> bool {
    normals.contains(&Vec3::ZERO)
}

fn fill_gaps(stored: &[Vec3], computed: &[Vec3]) -> Array<Vec3> {
    parallel::tabulate(stored.len(), |vertex| {
        if stored[vertex] == Vec3::ZERO { computed[vertex] } else { stored[vertex] }
    })
    .into()
}
