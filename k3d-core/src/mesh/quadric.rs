//! Shapes made by turning a profile about z.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::{Result, ensure};
use glam::{DAffine3, DVec3, dvec3};

use crate::geometry::Bounds;

/// An exact shape, with no caps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quadric {
    /// What is turned.
    pub shape: QuadricShape,
    /// How far, from +x towards +y.
    pub sweep: f64,
    /// From the shape's coordinates to the mesh's.
    pub matrix: DAffine3,
}

/// The profile of a [`Quadric`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum QuadricShape {
    /// Between two heights that are fractions of the radius.
    Sphere { radius: f64, heights: [f64; 2] },
    /// Between two heights.
    Cylinder { radius: f64, heights: [f64; 2] },
    /// With its base at z = 0.
    Cone { radius: f64, height: f64 },
    /// At one height.
    Disk { radius: f64, height: f64 },
    /// Between two angles round the tube, from its outermost line.
    Torus { major_radius: f64, minor_radius: f64, angles: [f64; 2] },
    /// With its tip at z = 0, and that radius at the second height.
    Paraboloid { radius: f64, heights: [f64; 2] },
    /// The segment between two points.
    Hyperboloid { ends: [DVec3; 2] },
    /// Martin Newell's teapot, which ignores the sweep.
    Teapot,
}

impl QuadricShape {
    /// The point `along` the profile, from 0 to 1, and the direction there.
    pub fn profile(&self, along: f64) -> [DVec3; 2] {
        let between = |[from, to]: [f64; 2]| from * (1.0 - along) + to * along;
        let segment = |from: DVec3, to: DVec3| [from * (1.0 - along) + to * along, to - from];
        let arc = |centre: f64, radius: f64, angles: [f64; 2]| {
            let (sin, cos) = between(angles).sin_cos();
            [
                dvec3(centre + radius * cos, 0.0, radius * sin),
                dvec3(-sin, 0.0, cos) * radius * (angles[1] - angles[0]),
            ]
        };
        match *self {
            Self::Sphere { radius, .. } => arc(0.0, radius, self.angles()),
            Self::Torus { major_radius, minor_radius, .. } => arc(major_radius, minor_radius, self.angles()),
            Self::Cylinder { radius, heights: [low, high] } => {
                segment(dvec3(radius, 0.0, low), dvec3(radius, 0.0, high))
            }
            Self::Cone { radius, height } => segment(radius * DVec3::X, height * DVec3::Z),
            Self::Disk { radius, height } => segment(dvec3(radius, 0.0, height), height * DVec3::Z),
            Self::Hyperboloid { ends: [from, to] } => segment(from, to),
            Self::Paraboloid { radius, heights: [low, high] } => {
                let start = if high == 0.0 { 0.0 } else { (low / high).max(0.0).sqrt() };
                let out = between([start, 1.0]);
                [
                    dvec3(radius * out, 0.0, high * out * out),
                    dvec3(radius, 0.0, 2.0 * high * out) * (1.0 - start),
                ]
            }
            Self::Teapot => [DVec3::ZERO; 2],
        }
    }

    /// The angles that a round profile runs between, at most a turn apart.
    pub(crate) fn angles(&self) -> [f64; 2] {
        match *self {
            Self::Sphere { heights, .. } => heights.map(|height| height.clamp(-1.0, 1.0).asin()),
            Self::Torus { angles: [from, to], .. } => [from, from + (to - from).clamp(-TAU, TAU)],
            _ => [0.0, FRAC_PI_2],
        }
    }
}

impl Quadric {
    /// A box around the whole turn of its profile.
    pub fn bounds(&self) -> Bounds {
        let around = |radius: f64, low: f64, high: f64| Bounds {
            min: dvec3(-radius, -radius, low),
            max: dvec3(radius, radius, high),
        };
        let [from, to] = [0.0, 1.0].map(|end| self.shape.profile(end)[0]);
        let (low, high) = (from.z.min(to.z), from.z.max(to.z));
        let own = match self.shape {
            QuadricShape::Teapot => Bounds { min: dvec3(-3.0, -2.0, 0.0), max: dvec3(3.44, 2.0, 3.15) },
            QuadricShape::Sphere { radius, .. } => around(radius.abs(), low, high),
            QuadricShape::Torus { major_radius, minor_radius, .. } => {
                around(major_radius.abs() + minor_radius.abs(), -minor_radius.abs(), minor_radius.abs())
            }
            _ => around(from.truncate().length().max(to.truncate().length()), low, high),
        };
        own.transformed(&self.matrix)
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_finite = self.shape.profile(0.5).iter().all(|vector| vector.is_finite());
        let Bounds { min, max } = self.bounds();
        ensure!(
            is_finite && self.sweep.is_finite() && min.is_finite() && max.is_finite(),
            "its numbers must be finite"
        );
        Ok(())
    }
}
