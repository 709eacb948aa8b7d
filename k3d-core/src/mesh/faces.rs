//! Polygons.

use std::ops::{Deref, Range};

use glam::DVec3;

use crate::cache::{Footprint, argument};
use crate::data::{Array, Ragged};

/// The point indices at the corners of each face.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faces(pub(super) Ragged<u32>);

impl Faces {
    /// One face.
    #[inline]
    pub fn face(&self, index: usize) -> Face<'_> {
        Face(&self.0[index])
    }

    /// Each face.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Face<'_>> + Clone {
        self.rows().map(Face)
    }

    /// The point at each corner, face after face.
    pub fn corners(&self) -> &Array<u32> {
        self.values()
    }

    /// Each corner's point and the next point round its face.
    pub fn sides(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        self.iter().flat_map(Face::sides)
    }

    /// The point at a corner.
    #[inline]
    pub fn point(&self, corner: u32) -> u32 {
        self.corners()[corner as usize]
    }

    /// The face that a corner is in.
    #[inline]
    pub fn face_at(&self, corner: u32) -> u32 {
        self.offsets().row_of(corner as usize) as u32
    }

    /// The corners of a face.
    #[inline]
    pub fn corners_of(&self, face: u32) -> Range<u32> {
        let Range { start, end } = self.offsets().range(face as usize);
        start as u32..end as u32
    }

    /// The next corner round the same face.
    #[inline]
    pub fn next(&self, corner: u32) -> u32 {
        let Range { start, end } = self.corners_of(self.face_at(corner));
        if corner + 1 == end { start } else { corner + 1 }
    }

    /// The one before.
    #[inline]
    pub fn previous(&self, corner: u32) -> u32 {
        let Range { start, end } = self.corners_of(self.face_at(corner));
        (if corner == start { end } else { corner }) - 1
    }

    /// The points at the start and the end of the side that leaves a corner.
    #[inline]
    pub fn side(&self, corner: u32) -> [u32; 2] {
        [self.point(corner), self.point(self.next(corner))]
    }

    /// One result per face, computed in parallel.
    pub fn par_map<T: Send>(&self, map: impl Fn(Face) -> T + Sync) -> Array<T> {
        self.0.par_map(
            #[inline(always)]
            |corners| map(Face(corners)),
        )
    }

    /// The same faces on other points, one for each corner.
    pub fn with_corners(&self, corners: impl Into<Array<u32>>) -> Self {
        Self(Ragged::new(self.offsets().clone(), corners))
    }
}

impl Deref for Faces {
    type Target = Ragged<u32>;

    #[inline]
    fn deref(&self) -> &Ragged<u32> {
        &self.0
    }
}

impl From<Ragged<u32>> for Faces {
    fn from(corners: Ragged<u32>) -> Self {
        Self(corners)
    }
}

impl<Corners: IntoIterator<Item = u32>> FromIterator<Corners> for Faces {
    fn from_iter<I: IntoIterator<Item = Corners>>(faces: I) -> Self {
        Self(faces.into_iter().collect())
    }
}

impl Footprint for Faces {
    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

argument!(<'a> &'a Faces, |faces, key| faces.0.describe(key));

/// The point indices of one face. It reads like a slice.
#[derive(Clone, Copy, Debug)]
pub struct Face<'a>(&'a [u32]);

impl<'a> Face<'a> {
    #[inline]
    pub(crate) fn new(points: &'a [u32]) -> Self {
        Self(points)
    }

    /// Each corner's point and the next one.
    #[inline]
    pub fn sides(self) -> impl Iterator<Item = [u32; 2]> + Clone + use<'a> {
        let corners = self.0;
        (0..corners.len())
            .map(move |corner| [corners[corner], *corners.get(corner + 1).unwrap_or(&corners[0])])
    }

    /// The mean of the corners.
    #[inline]
    pub fn centre(self, points: &[DVec3]) -> DVec3 {
        self.iter().map(|&point| points[point as usize]).sum::<DVec3>() * (self.len() as f64).recip()
    }

    /// A vector out of the front, as long as the face's area. It is right for concave faces too.
    #[inline(always)]
    pub fn area_vector(self, points: &[DVec3]) -> DVec3 {
        fn of_fan(corners: &[u32], points: &[DVec3]) -> DVec3 {
            let spoke = |point: u32| points[point as usize] - points[corners[0] as usize];
            corners[1..].array_windows().map(|&[from, to]| spoke(from).cross(spoke(to))).sum()
        }
        let at = |point: u32| points[point as usize];
        // Differences first: far from the origin, products of positions would cancel to noise.
        0.5 * match *self.0 {
            [a, b, c] => (at(b) - at(a)).cross(at(c) - at(a)),
            [a, b, c, d] => (at(c) - at(a)).cross(at(d) - at(b)),
            _ => of_fan(self.0, points),
        }
    }

    /// The unit normal, or zero if the face has no area.
    #[inline(always)]
    pub fn normal(self, points: &[DVec3]) -> DVec3 {
        self.area_vector(points).normalize_or_zero()
    }
}

impl Deref for Face<'_> {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        self.0
    }
}
