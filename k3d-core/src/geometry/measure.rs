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

/// The shares of a triangle's corners in the foot of `point` on its plane, unless it is a sliver.
pub fn barycentric([a, b, c]: [DVec3; 3], point: DVec3) -> Option<DVec3> {
    let (first, second, offset) = (b - a, c - a, point - a);
    let normal = first.cross(second);
    let shares = glam::dvec2(offset.cross(second).dot(normal), first.cross(offset).dot(normal))
        / normal.length_squared();
    let has_area = normal.length_squared() > 1e-16 * first.length_squared() * second.length_squared();
    (has_area && shares.is_finite()).then(|| DVec3::new(1.0 - shares.x - shares.y, shares.x, shares.y))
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
