//! Changing the selection that a mesh carries.

use super::{Attribute, Domain, Mesh, Weights, names};
use crate::data::parallel;
use crate::{Cache, Choice};

/// What a mesh can mark as selected.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selectable {
    /// Points.
    Point,
    /// Edges, as numbered by [`Cache::edges`].
    Edge,
    /// Faces.
    #[default]
    Face,
}

impl Selectable {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Point, Self::Edge, Self::Face];

    /// Where its weights are stored.
    pub fn domain(self) -> Domain {
        [Domain::Point, Domain::FACE_CORNER, Domain::FACE][self as usize]
    }

    /// How many `mesh` has.
    pub fn count(self, mesh: &Mesh, cache: &Cache) -> usize {
        if self == Self::Edge { cache.edges(mesh).len() } else { mesh.count(self.domain()) }
    }
}

/// How what a node finds meets the selection that is there.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combine {
    /// Only what it finds is selected.
    #[default]
    Replace,
    /// That is selected as well.
    Add,
    /// That is no longer selected.
    Subtract,
    /// Only that stays selected.
    Intersect,
}

/// The weights of a mesh's points, edges and faces, each kind on its own. With no selection, all are 0.
pub struct Marks<'a> {
    mesh: &'a Mesh,
    cache: &'a Cache,
    layers: [Option<Vec<f64>>; 3],
}

impl<'a> Marks<'a> {
    /// Those that `mesh` carries.
    pub fn of(mesh: &'a Mesh, cache: &'a Cache) -> Self {
        Self { mesh, cache, layers: Default::default() }
    }

    /// One weight for each component of a kind.
    pub fn layer(&mut self, kind: Selectable) -> &mut Vec<f64> {
        let (mesh, cache) = (self.mesh, self.cache);
        self.layers[kind as usize].get_or_insert_with(|| {
            let is_marked = [kind.domain(), Domain::Detail]
                .iter()
                .any(|&domain| mesh.attribute(domain, names::SELECTION).is_some());
            let weights = is_marked.then(|| mesh.weights(kind, cache));
            parallel::tabulate(kind.count(mesh, cache), |at| {
                weights.as_ref().map_or(0.0, |weights| weights.of(at as u32))
            })
        })
    }

    /// Selects the components of a kind that pass `test`, besides those that are.
    pub fn add(&mut self, kind: Selectable, test: impl Fn(u32) -> bool + Sync) {
        let layer = self.layer(kind);
        *layer = parallel::tabulate(layer.len(), |at| if test(at as u32) { 1.0 } else { layer[at] });
    }

    /// The mesh with these weights. A kind with nothing selected is left out, so that it hides no other.
    pub fn finish(mut self) -> Mesh {
        let mut mesh = self.mesh.clone().without_attribute(names::SELECTION);
        for kind in Selectable::ALL {
            let stored =
                [kind.domain(), Domain::Detail].map(|domain| self.mesh.attribute(domain, names::SELECTION));
            if self.layers[kind as usize].is_none() && stored == [None; 2] {
                continue;
            }
            let mut weights = std::mem::take(self.layer(kind));
            if kind == Selectable::Edge {
                weights = parallel::gather(&weights, self.cache.edges(self.mesh).of_corners());
            }
            if weights.iter().any(|&weight| weight > 0.0) {
                mesh = mesh.with_attribute(kind.domain(), names::SELECTION, Attribute::new(weights));
            }
        }
        if mesh.has_selection() {
            mesh
        } else {
            mesh.with_attribute(Domain::Detail, names::SELECTION, Attribute::new([0.0]))
        }
    }
}

impl Mesh {
    /// The weights of one kind of component, from whichever kind is selected.
    pub fn weights(&self, kind: Selectable, cache: &Cache) -> Weights {
        match kind {
            Selectable::Point => self.point_weights(cache),
            Selectable::Edge => self.edge_weights(cache),
            Selectable::Face => self.face_weights(cache),
        }
    }

    /// This mesh with a selection of one kind alone, combined of its own and of the weights that are `found`.
    pub fn reselected(
        &self,
        kind: Selectable,
        combine: Combine,
        cache: &Cache,
        found: impl Fn(u32) -> f64 + Sync,
    ) -> Self {
        let (old, cleared) = (self.weights(kind, cache), self.clone().without_attribute(names::SELECTION));
        let combine =
            if combine == Combine::Add && !self.has_selection() { Combine::Replace } else { combine };
        let mut marks = Marks::of(&cleared, cache);
        *marks.layer(kind) = parallel::tabulate(kind.count(self, cache), |at| {
            let (old, found) = (old.of(at as u32), found(at as u32));
            match combine {
                Combine::Replace => found,
                Combine::Add => old.max(found),
                Combine::Subtract => old.min(1.0 - found),
                Combine::Intersect => old.min(found),
            }
        });
        marks.finish()
    }
}
