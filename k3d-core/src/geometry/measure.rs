//! Area and volume.

use glam::{DVec2, DVec3, Vec3};

use crate::data::parallel;
use crate::mesh::{Face, Faces};

/// The summed area of `faces`.
pub fn area(points: &[DVec3], faces: &Faces) -> f64 {
    sum_over(faces, |face| face.area_vector(points).length())
}

/// The volume that closed `faces` hold, by the divergence theorem; negative if they point inwards.
pub fn volume(points: &[DVec3], faces: &Faces) -> f64 {
    // Any apex gives the same sum, and one on the mesh keeps the terms small.
    let apex = faces.corners().first().map_or(DVec3::ZERO, |&point| points[point as usize]);
    sum_over(faces, |face| (face.centre(points) - apex).dot(face.area_vector(points))) / 3.0
}

fn sum_over(faces: &Faces, term: impl Fn(Face) -> f64 + Sync) -> f64 {
    let sums =
        parallel::stretches(faces.len(), |range| range.map(|face| term(faces.face(face))).sum::<f64>());
    sums.into_iter().fold(0.0, |total, sum| total + sum)
}

/// The size of a difference, for [`assert_close`](crate::assert_close).
pub trait Magnitude {
    /// The absolute value or length.
    fn magnitude(self) -> f64;
}

impl Magnitude for f64 {
    fn magnitude(self) -> f64 {
        self.abs()
    }
}

impl Magnitude for DVec2 {
    fn magnitude(self) -> f64 {
        self.length()
    }
}

impl Magnitude for DVec3 {
    fn magnitude(self) -> f64 {
        self.length()
    }
}

impl Magnitude for Vec3 {
    fn magnitude(self) -> f64 {
        self.length().into()
    }
}
