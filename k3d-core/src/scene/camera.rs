//! Where the world is seen from.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::DMat3;

use super::Scene;
use crate::prelude::*;

/// A point of view. A document's first camera is the one that pictures use.
#[derive(Node, Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    #[prop(default = dvec3(14.0, -20.0, 12.0))]
    pub eye: DVec3,
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// The direction that is up in the picture.
    #[prop(default = DVec3::Z)]
    pub up: DVec3,
    /// The angle from the bottom of the picture to its top.
    #[prop(default = 40f64.to_radians(), unit = Angle)]
    pub fov: f64,
    /// Looks along parallel rays. Things at the target keep the size they have in perspective.
    pub orthographic: bool,
    /// The colour behind everything, where a view asks for none.
    pub background: Option<Color>,
}

impl Evaluate for Camera {
    type Output = Arc<Camera>;

    fn evaluate(&self, _: &Context) -> Result<Arc<Camera>> {
        self.check().map(|()| Arc::new(*self))
    }
}

impl Camera {
    /// The default camera, from the front, right and above, for a world whose `up` axis is given.
    pub fn three_quarter(up: Axis) -> Self {
        let camera = Self::default();
        let turn = DQuat::from_rotation_arc(camera.up, up.unit());
        Self { eye: turn * camera.eye, up: up.unit(), ..camera }
    }

    /// Checks that it can take a picture.
    pub fn check(&self) -> Result<()> {
        ensure!(
            (self.eye - self.target).try_normalize().is_some(),
            "the eye and the target must be different, finite points"
        );
        ensure!(self.up.try_normalize().is_some(), "the up direction must be finite and not zero");
        ensure!(self.fov > 0.0 && self.fov < PI, "the field of view must be above 0 and below 180 degrees");
        Ok(())
    }

    /// From the eye to the target.
    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// Half the picture's height at a distance of 1.
    pub fn slope(&self) -> f64 {
        (self.fov / 2.0).tan()
    }

    /// The picture's right, up and backward directions in the world.
    pub fn axes(&self) -> DMat3 {
        let back = (self.eye - self.target).normalize();
        // Looking straight along `up`, as in a plan view, puts x (or else y) to the right.
        let fallback =
            || if back.x.abs() < 0.9 { DVec3::X } else { DVec3::Y }.reject_from_normalized(back).normalize();
        let right = self.up.normalize().cross(back);
        let right = if right.length() > 1e-9 { right.normalize() } else { fallback() };
        DMat3::from_cols(right, back.cross(right), back)
    }

    /// This camera moved, without turning, so that `scene` fills a picture whose width is `aspect` heights.
    pub fn framing(self, scene: &Scene, aspect: f64) -> Self {
        const MARGIN: f64 = 1.1;
        let (axes, bounds) = (self.axes(), scene.bounds());
        let (centre, radius) = (bounds.centre(), 0.5 * bounds.size().length());
        if radius == 0.0 {
            return Self { eye: centre + (self.eye - self.target), target: centre, ..self };
        }
        // Slide each side of the view inwards until it touches something, then stand where opposite ones meet.
        let slopes = dvec2(aspect, 1.0) * self.slope() / MARGIN;
        let lean = if self.orthographic { DVec2::ZERO } else { slopes };
        let sides = [
            dvec3(1.0, 0.0, lean.x),
            dvec3(-1.0, 0.0, lean.x),
            dvec3(0.0, 1.0, lean.y),
            dvec3(0.0, -1.0, lean.y),
            DVec3::Z,
        ];
        let [right, left, top, bottom, nearest] = sides.map(|side| scene.extent_along(axes * side, centre));
        let to_fit = (dvec2(right + left, top + bottom) / (2.0 * slopes)).max_element();
        // The floor keeps the eye outside, also for a rod seen end on.
        let distance = to_fit.max(nearest + 0.1 * radius);
        let target = centre + axes * dvec3(right - left, top - bottom, 0.0) / 2.0;
        Self { eye: target + axes.z_axis * distance, target, ..self }
    }
}
