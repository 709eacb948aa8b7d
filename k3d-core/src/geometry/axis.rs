//! The coordinate axes.

use glam::DVec3;

use super::sin_cos;
use crate::Choice;

/// A coordinate axis.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axis {
    /// The x axis.
    X,
    /// The y axis.
    Y,
    /// The z axis.
    #[default]
    Z,
}

impl Axis {
    /// The unit vector along it.
    #[inline]
    pub fn unit(self) -> DVec3 {
        DVec3::AXES[self as usize]
    }

    /// A function that turns a point about this axis by an angle, right-handed. It vectorises.
    #[inline]
    pub fn rotation(self) -> impl Fn(DVec3, f64) -> DVec3 + Copy {
        let axis = self.unit();
        move |point, angle| {
            let ((sin, cos), along) = (sin_cos(angle), axis * point);
            along + (point - along) * cos + axis.cross(point) * sin
        }
    }
}
