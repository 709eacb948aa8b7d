//! Boxes along the axes.

use glam::{BVec3, DAffine3, DVec3};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::data::parallel;

/// The smallest box along the axes that holds some points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The bounds of nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The bounds of `points`. A point that is not finite makes them infinite.
    pub fn of(points: &[DVec3]) -> Self {
        let of_stretch = |stretch: &[DVec3]| {
            // Comparisons skip NaN, but a sum keeps it.
            let (bounds, probe) =
                stretch.iter().fold((Self::EMPTY, DVec3::ZERO), |(bounds, probe), &point| {
                    (bounds.including(point), probe + point * 0.0)
                });
            if probe.is_nan() { Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY } } else { bounds }
        };
        parallel::stretches(points.len(), |range| of_stretch(&points[range])).into_iter().collect()
    }

    /// Whether it holds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// These bounds widened to hold `point`.
    #[inline]
    pub fn including(self, point: DVec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The bounds of both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// These bounds with `margin` added on every side.
    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether the two share a point.
    pub fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The middle, or the origin if empty.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { 0.5 * self.min + 0.5 * self.max }
    }

    /// The extent along each axis, or zero if empty.
    #[inline]
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// The eight corners.
    #[inline]
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// The least and greatest `point.dot(direction)` in the box.
    #[inline]
    pub fn span_along(&self, direction: DVec3) -> [f64; 2] {
        let (middle, half) = (self.centre().dot(direction), 0.5 * self.size().dot(direction.abs()));
        [middle - half, middle + half]
    }

    /// The greatest `|point.dot(direction)|` in the box.
    pub fn reach_along(&self, direction: DVec3) -> f64 {
        let [least, greatest] = self.span_along(direction);
        greatest.max(-least)
    }

    /// The bounds of this box after `matrix`.
    #[inline]
    pub fn transformed(&self, matrix: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let (centre, half) =
            (matrix.transform_point3(self.centre()), matrix.matrix3.abs() * (0.5 * self.size()));
        Self { min: centre - half, max: centre + half }
    }
}

impl FromIterator<DVec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

/// As `{min, max}`, or as nothing if empty.
impl Serialize for Bounds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_empty() {
            return serializer.serialize_none();
        }
        let mut fields = serializer.serialize_struct("Bounds", 2)?;
        fields.serialize_field("min", &self.min.to_array())?;
        fields.serialize_field("max", &self.max.to_array())?;
        fields.end()
    }
}
