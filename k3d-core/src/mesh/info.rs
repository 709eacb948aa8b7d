//! A mesh in figures.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Domain, Kind, Mesh, Weights, names};
use crate::cache::Cache;
use crate::geometry::{self, Bounds};

/// Counts and measures of a mesh.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MeshInfo {
    /// The number of points.
    pub points: usize,
    /// The number of edges of faces, each counted once.
    pub edges: usize,
    /// The number of faces.
    pub faces: usize,
    /// The number of triangles that the faces are cut into.
    pub triangles: usize,
    /// The number of curves.
    pub curves: usize,
    /// The number of particles.
    pub particles: usize,
    /// The number of patches, quadrics among them.
    pub patches: usize,
    /// The box around the points and quadrics.
    pub bounds: Bounds,
    /// The area of the faces.
    pub area: f64,
    /// The volume inside, negative if the faces point inwards. Only a closed mesh has one.
    pub volume: Option<f64>,
    /// Whether there are faces, and every edge joins two that agree on which side is out.
    pub closed: bool,
    /// What the mesh marks as selected.
    pub selected: SelectedCounts,
    /// The attributes.
    pub attributes: Vec<AttributeInfo>,
}

/// How many components are selected.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SelectedCounts {
    /// Points.
    pub points: usize,
    /// Edges.
    pub edges: usize,
    /// Faces.
    pub faces: usize,
}

/// An attribute, without its values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct AttributeInfo {
    /// Its name.
    pub name: String,
    /// Where it is stored.
    pub domain: String,
    /// What it holds.
    pub r#type: &'static str,
}

impl MeshInfo {
    /// The figures of both meshes as one. A part with no faces does not keep the whole from being closed.
    pub fn merged(self, other: Self) -> Self {
        let with_faces = Vec::from_iter([&self, &other].into_iter().filter(|part| part.faces > 0));
        let volume =
            with_faces.iter().map(|part| part.volume).reduce(|one, other| Some(one? + other?)).flatten();
        let attributes = BTreeSet::from_iter(self.attributes.into_iter().chain(other.attributes));
        Self {
            points: self.points + other.points,
            edges: self.edges + other.edges,
            faces: self.faces + other.faces,
            triangles: self.triangles + other.triangles,
            curves: self.curves + other.curves,
            particles: self.particles + other.particles,
            patches: self.patches + other.patches,
            bounds: self.bounds.union(other.bounds),
            area: self.area + other.area,
            volume,
            closed: volume.is_some(),
            selected: SelectedCounts {
                points: self.selected.points + other.selected.points,
                edges: self.selected.edges + other.selected.edges,
                faces: self.selected.faces + other.selected.faces,
            },
            attributes: attributes.into_iter().collect(),
        }
    }
}

impl Mesh {
    /// Counts and measures this mesh.
    pub fn info(&self, cache: &Cache) -> MeshInfo {
        let (points, faces, edges) = (self.points(), self.faces(), cache.edges(self));
        let closed = edges.are_closed(faces);
        let is_all = self.attribute(Domain::Detail, names::SELECTION).is_some()
            && self.point_weights(cache) == Weights::All;
        let count = |all: usize, selected: &[u32]| if is_all { all } else { selected.len() };
        MeshInfo {
            points: points.len(),
            edges: edges.len(),
            faces: faces.len(),
            triangles: faces.corners().len() - 2 * faces.len(),
            curves: self.primitives(Kind::Curve).len(),
            particles: self.primitives(Kind::Particle).len(),
            patches: self.primitives(Kind::Patch).len(),
            bounds: cache.bounds(self),
            area: geometry::area(points, faces),
            volume: closed.then(|| geometry::volume(points, faces)),
            closed,
            selected: SelectedCounts {
                points: count(points.len(), &self.selected_points(cache)),
                edges: count(edges.len(), &self.selected_edges(cache)),
                faces: count(faces.len(), &self.selected_faces(cache)),
            },
            attributes: Vec::from_iter(self.attributes().map(|(domain, name, attribute)| AttributeInfo {
                name: name.into(),
                domain: domain.to_string(),
                r#type: attribute.values().type_name(),
            })),
        }
    }
}
