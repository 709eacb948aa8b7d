//! What a camera sees through a rectangle, and through a point.

use glam::{DAffine3, DVec3, DVec4};

use super::Bounds;

/// How much of a box lies in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    /// Certainly none.
    Outside,
    /// Perhaps some.
    Partial,
    /// Certainly all.
    Inside,
}

/// The points `p` with `plane.dot(p.extend(1.0)) >= 0` for four sides and a front.
#[derive(Clone, Copy, Debug)]
pub struct Frustum(pub [DVec4; 5]);

impl Frustum {
    /// The same region, in the coordinates that `matrix` takes to this one's.
    pub fn in_space_of(&self, matrix: &DAffine3) -> Self {
        Self(self.0.map(|plane| {
            matrix
                .matrix3
                .transpose_mul_vec3(plane.truncate())
                .extend(plane.dot(matrix.translation.extend(1.0)))
        }))
    }

    /// How much of `bounds` is inside.
    #[inline]
    pub fn overlap(&self, bounds: &Bounds) -> Overlap {
        let mut overlap = Overlap::Inside;
        for plane in self.0 {
            let [least, greatest] = bounds.span_along(plane.truncate());
            if greatest + plane.w < 0.0 || bounds.is_empty() {
                return Overlap::Outside;
            } else if least + plane.w < 0.0 {
                overlap = Overlap::Partial;
            }
        }
        overlap
    }

    /// Cuts a point, segment or convex polygon down to the part inside (Sutherland and Hodgman's method).
    pub fn clip(&self, corners: &mut Vec<DVec3>) {
        for plane in self.0 {
            let (height, count) = (|point: DVec3| plane.dot(point.extend(1.0)), corners.len());
            if corners.iter().all(|&corner| height(corner) >= 0.0) {
                continue;
            }
            for place in 0..count {
                let (from, to) = (corners[place], corners[(place + 1) % count]);
                if height(from) >= 0.0 {
                    corners.push(from);
                }
                // A segment has one side, not two.
                if (height(from) >= 0.0) != (height(to) >= 0.0) && (count > 2 || place == 0) {
                    corners.push(from.lerp(to, height(from) / (height(from) - height(to))));
                }
            }
            corners.drain(..count);
        }
    }
}

/// A half line.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Where it goes, as a unit vector.
    pub direction: DVec3,
}

impl Ray {
    /// The point of a point, segment or triangle that the ray meets, or passes closest to.
    pub fn nearest_on(&self, corners: &[DVec3]) -> DVec3 {
        // Seen along the ray, it is a dot at the origin.
        let across = |point: DVec3| (point - self.origin).reject_from_normalized(self.direction);
        let weights = match *corners {
            [a, b] => {
                let (start, step) = (across(a), across(b) - across(a));
                let along = (-start.dot(step) / step.length_squared()).clamp(0.0, 1.0);
                DVec3::new(1.0 - along, along, 0.0)
            }
            [a, b, c] => {
                let area = |from, to| across(from).cross(across(to)).dot(self.direction);
                let areas = DVec3::new(area(b, c), area(c, a), area(a, b));
                let inside = (areas / areas.element_sum()).max(DVec3::ZERO);
                inside / inside.element_sum()
            }
            _ => DVec3::X,
        };
        let offset: DVec3 =
            corners.iter().zip(weights.to_array()).map(|(&corner, w)| (corner - corners[0]) * w).sum();
        if offset.is_finite() { corners[0] + offset } else { corners[0] }
    }
}
