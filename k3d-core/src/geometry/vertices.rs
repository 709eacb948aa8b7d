//! Giving a point several vertices where its corners differ.

use super::corners_around;
use crate::cache::{Footprint, argument};
use crate::data::Array;
use crate::mesh::Faces;

/// The faces of a mesh on vertices, each of which stands for some of the corners at one point.
#[derive(Clone, Debug, PartialEq)]
pub struct Vertices {
    /// The mesh's faces, with a vertex at each corner.
    pub faces: Faces,
    /// One corner for each vertex.
    pub corners: Array<u32>,
}

impl Vertices {
    /// A vertex of its own for every corner.
    pub fn per_corner(faces: &Faces) -> Self {
        let corners: Array<u32> = (0..faces.corners().len() as u32).collect();
        Self { faces: faces.with_corners(corners.clone()), corners }
    }

    /// Splits each of the `count` vertices of `faces`, so that only corners with equal `labels` share one.
    pub fn split<T: PartialEq>(faces: &Faces, count: usize, labels: &[T]) -> Self {
        // Bounds the search at a pole. Missing a match costs a vertex and nothing else.
        const LOOK_BACK: usize = 8;

        let (mut vertex_of, mut corners) = (vec![0; labels.len()], Vec::<u32>::with_capacity(count));
        for around in corners_around(faces, count).rows() {
            let first = corners.len();
            for &corner in around {
                let mut recent = (first..corners.len()).rev().take(LOOK_BACK);
                let alike =
                    recent.find(|&vertex| labels[corners[vertex] as usize] == labels[corner as usize]);
                vertex_of[corner as usize] = alike.unwrap_or(corners.len()) as u32;
                corners.extend(alike.is_none().then_some(corner));
            }
        }
        Self { faces: faces.with_corners(vertex_of), corners: corners.into() }
    }
}

impl Footprint for Vertices {
    fn bytes(&self) -> usize {
        self.faces.bytes() + self.corners.bytes()
    }
}

argument!(<'a> &'a Vertices, |vertices, key| {
    vertices.faces.describe(key);
    vertices.corners.describe(key)
});
