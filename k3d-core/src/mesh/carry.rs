//! Carrying attributes through a change of topology.

use std::cell::LazyCell;

use glam::DVec3;

use super::{Domain, Faces, Mesh, names};
use crate::data::{Array, NONE, Ragged};

/// Which old elements each new element was made from.
pub enum Origins {
    /// One each, or [`NONE`].
    Copied(Vec<u32>),
    /// Any number each, in equal parts.
    Blended(Ragged<u32>),
    /// Any number each, with weights.
    Weighted(Ragged<(u32, f64)>),
    /// Two steps; see [`Origins::then`].
    Chained(Box<[Origins; 2]>),
}

impl Origins {
    /// `next` applied to the elements that these make. Blending, then copying, lets elements share a blend.
    pub fn then(self, next: Self) -> Self {
        Self::Chained(Box::new([self, next]))
    }
}

/// Where the elements of a rebuilt mesh came from. Only domains that have attributes are asked for.
pub trait Lineage {
    /// Old points for each new point.
    fn points(&self) -> Origins;
    /// Old faces for each new face.
    fn faces(&self) -> Origins;
    /// Old face corners for each new corner.
    fn corners(&self) -> Origins;
    /// For each new corner, the old corners whose edges its own edge lies on.
    fn edges(&self) -> Origins;
}

impl Mesh {
    /// This mesh with the attributes of one domain carried over to its present elements.
    pub fn with_carried(self, domain: Domain, origins: impl FnOnce() -> Origins) -> Self {
        let (old, origins) = (self.clone(), LazyCell::new(origins));
        if self.count(domain) == 0 {
            return self.without_attributes(|other, _| other == domain);
        }
        let own = old.attributes().filter(|&(other, ..)| other == domain);
        own.fold(self, |mesh, (_, name, attribute)| {
            mesh.with_attribute(domain, name, attribute.carried(&origins))
        })
    }

    /// This mesh with new points and faces, and every attribute carried over to them.
    ///
    /// Other primitives stay as they are, so the points they use must keep their indices.
    pub fn rebuilt(&self, new_points: Array<DVec3>, new_faces: Faces, lineage: &impl Lineage) -> Self {
        let points = LazyCell::new(|| lineage.points());
        let faces = LazyCell::new(|| lineage.faces());
        let corners = LazyCell::new(|| lineage.corners());
        let mut rebuilt = self.clone().with_points(new_points).with_faces(new_faces);
        for (domain, name, attribute) in self.attributes() {
            let carried = match domain {
                Domain::Point => attribute.carried(&points),
                Domain::FACE => attribute.carried(&faces),
                Domain::FACE_CORNER if names::is_on_edges(name) => attribute.carried(&lineage.edges()),
                Domain::FACE_CORNER => attribute.carried(&corners),
                _ => continue,
            };
            rebuilt = rebuilt.with_attribute(domain, name, carried);
        }
        rebuilt
    }

    /// This mesh with no crease at the points from `first` on. A point between two sharp ones is not sharp.
    pub(crate) fn without_creases_from(self, first: usize) -> Self {
        let Some(creases) = self.attribute(Domain::Point, names::CREASE) else { return self };
        let kept = (0..creases.len()).map(|point| if point < first { point as u32 } else { NONE });
        let creases = creases.carried(&Origins::Copied(kept.collect()));
        self.with_attribute(Domain::Point, names::CREASE, creases)
    }
}
