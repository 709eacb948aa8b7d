//! The edges of faces. They are derived, never stored.

use crate::cache::{Footprint, argument};
use crate::data::{Array, Ragged};
use crate::mesh::Faces;

/// Each pair of points that a side of some face joins, sorted by lower point and then by higher.
#[derive(Clone, Debug, PartialEq)]
pub struct Edges {
    pub(super) ends: Array<u32>,
    pub(super) of_corners: Array<u32>,
}

impl Edges {
    /// Finds the edges of `faces`, which use `point_count` points at most.
    pub fn of(faces: &Faces, point_count: usize) -> Self {
        let sides = faces.sides().enumerate();
        let by_lower_end =
            Ragged::group(point_count, sides.map(|(corner, [a, b])| (a.min(b), [a.max(b), corner as u32])));

        let mut ends = Vec::with_capacity(faces.corners().len());
        let (mut of_corners, mut sorted) = (vec![0; faces.corners().len()], Vec::new());
        for (lower, sides) in by_lower_end.rows().enumerate() {
            sorted.clear();
            sorted.extend_from_slice(sides);
            sorted.sort_unstable_by_key(|&[higher, _]| higher);
            for edge in sorted.chunk_by(|one, other| one[0] == other[0]) {
                edge.iter().for_each(|&[_, corner]| of_corners[corner as usize] = (ends.len() / 2) as u32);
                ends.extend([lower as u32, edge[0][0]]);
            }
        }
        Self { ends: ends.into(), of_corners: of_corners.into() }
    }

    /// The number of edges.
    pub fn len(&self) -> usize {
        self.ends.len() / 2
    }

    /// Whether there is no edge.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The two points of each edge.
    pub fn pairs(&self) -> &[[u32; 2]] {
        self.ends.as_chunks().0
    }

    /// The two points of each edge, end to end, as a draw takes them.
    pub fn ends(&self) -> &Array<u32> {
        &self.ends
    }

    /// The edge that leaves each face corner.
    pub fn of_corners(&self) -> &Array<u32> {
        &self.of_corners
    }

    /// Whether there are faces, and each edge is walked exactly once in each direction.
    pub fn are_closed(&self, faces: &Faces) -> bool {
        !self.is_empty() && self.faults(faces).all(|fault| fault.is_none())
    }

    /// Fails at the first edge with a fault that `is_fatal` accepts, and names it.
    pub fn check(&self, faces: &Faces, is_fatal: impl Fn(EdgeFault) -> bool) -> anyhow::Result<()> {
        match self
            .faults(faces)
            .zip(self.pairs())
            .find_map(|(fault, ends)| Some((fault.filter(|&fault| is_fatal(fault))?, ends)))
        {
            Some((fault, [from, to])) => anyhow::bail!("the edge from point {from} to point {to} {fault}"),
            None => Ok(()),
        }
    }

    /// What is wrong with each edge, if anything.
    pub fn faults(&self, faces: &Faces) -> impl Iterator<Item = Option<EdgeFault>> + use<> {
        let mut walks = vec![[0u8; 2]; self.len()];
        for ([from, to], &edge) in faces.sides().zip(&self.of_corners) {
            let count = &mut walks[edge as usize][usize::from(from < to)];
            *count = count.saturating_add(1);
        }
        walks.into_iter().map(|walks| match walks {
            [1, 1] => None,
            [1, 0] | [0, 1] => Some(EdgeFault::Open),
            [2, 0] | [0, 2] => Some(EdgeFault::Flipped),
            _ => Some(EdgeFault::NonManifold),
        })
    }
}

/// Why an edge keeps a surface from being closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeFault {
    /// It has one face.
    Open,
    /// It has more than two.
    NonManifold,
    /// Its two faces disagree on which side is out.
    Flipped,
}

/// The end of a sentence about an edge.
impl std::fmt::Display for EdgeFault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Open => "has only one face; WeldPoints or CapHoles may close the mesh",
            Self::NonManifold => "has more than two faces; RemoveDegenerate may mend that",
            Self::Flipped => "joins faces that disagree on which side is out; OrientFaces mends that",
        })
    }
}

impl Footprint for Edges {
    fn bytes(&self) -> usize {
        self.ends.bytes() + self.of_corners.bytes()
    }
}

argument!(<'a> &'a Edges, |edges, key| [&edges.ends, &edges.of_corners].iter().for_each(|array| array.describe(key)));
