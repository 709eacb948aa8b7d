//! Walking from face to face. A corner also stands for the side that leaves it, as a half-edge does.

use std::ops::Deref;

use super::Edges;
use crate::data::{NONE, parallel};
use crate::{Array, Cache, Faces, Mesh, Offsets, Ragged};

/// How the faces of a mesh meet. It reads like those [`Faces`], and its tables are in the cache.
pub struct Adjacency<'a> {
    faces: &'a Faces,
    /// The edges.
    pub edges: Edges,
    on_edges: Ragged<u32>,
    twins: Array<u32>,
}

impl<'a> Adjacency<'a> {
    /// That of `mesh`.
    pub fn of(mesh: &'a Mesh, cache: &Cache) -> Self {
        let (faces, edges) = (mesh.faces(), cache.edges(mesh));
        let on_edges = cache.get(corners_on_edges, (&edges,));
        Self { faces, twins: cache.get(twins, (faces, &edges, &on_edges)), edges, on_edges }
    }

    /// The edge that leaves a corner.
    #[inline]
    pub fn edge(&self, corner: u32) -> u32 {
        self.edges.of_corners()[corner as usize]
    }

    /// The two points of an edge, the lower first.
    #[inline]
    pub fn ends(&self, edge: u32) -> [u32; 2] {
        self.edges.pairs()[edge as usize]
    }

    /// The corners whose sides lie on an edge.
    #[inline]
    pub fn on_edge(&self, edge: u32) -> &[u32] {
        &self.on_edges[edge as usize]
    }

    /// Whether no other face shares a corner's side.
    #[inline]
    pub fn is_open(&self, corner: u32) -> bool {
        self.on_edge(self.edge(corner)).len() == 1
    }

    /// The side that runs the other way, if the edge has just those two.
    #[inline]
    pub fn twin(&self, corner: u32) -> Option<u32> {
        Some(self.twins[corner as usize]).filter(|&twin| twin != NONE)
    }

    /// The corner at the same point in the next face anticlockwise.
    #[inline]
    pub fn turn(&self, corner: u32) -> Option<u32> {
        self.twin(self.previous(corner))
    }

    /// Whether a fan goes all the way round its point.
    pub fn is_closed(&self, fan: &[u32]) -> bool {
        fan.last().and_then(|&last| self.turn(last)) == fan.first().copied()
    }

    /// The corners that `is_wanted` accepts, in fans: runs of neighbours that go anticlockwise round a point.
    pub fn fans(&self, is_wanted: impl Fn(u32) -> bool) -> Ragged<u32> {
        let (mut is_seen, mut corners, mut sizes) = (vec![false; self.twins.len()], Vec::new(), Vec::new());
        for seed in (0..self.twins.len() as u32).filter(|&corner| is_wanted(corner)) {
            if is_seen[seed as usize] {
                continue;
            }
            let back = |&corner: &u32| {
                Some(self.next(self.twin(corner)?)).filter(|&other| other != seed && is_wanted(other))
            };
            let first = std::iter::successors(Some(seed), back).last().unwrap_or(seed);
            let on = |&corner: &u32| self.turn(corner).filter(|&other| other != first && is_wanted(other));
            let start = corners.len();
            corners.extend(
                std::iter::successors(Some(first), on).inspect(|&corner| is_seen[corner as usize] = true),
            );
            sizes.push(corners.len() - start);
        }
        Ragged::new(Offsets::from_sizes(sizes), corners)
    }
}

impl Deref for Adjacency<'_> {
    type Target = Faces;

    #[inline]
    fn deref(&self) -> &Faces {
        self.faces
    }
}

fn corners_on_edges(edges: &Edges) -> Ragged<u32> {
    Ragged::group(edges.len(), edges.of_corners().iter().copied().zip(0..))
}

fn twins(faces: &Faces, edges: &Edges, on_edges: &Ragged<u32>) -> Array<u32> {
    let twin = |corner: usize| match on_edges[edges.of_corners()[corner] as usize] {
        [one, other] if faces.point(one) != faces.point(other) => one + other - corner as u32,
        _ => NONE,
    };
    parallel::tabulate(faces.corners().len(), twin).into()
}
