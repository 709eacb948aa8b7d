//! Between the world, a viewport's pixels and the window's points.

use egui::{Pos2, Rect, pos2};
use k3d_core::Camera;
use k3d_core::glam::IVec2;
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;

#[derive(Clone, Copy)]
pub struct Lens {
    pub viewpoint: Viewpoint,
    /// The window's pixel that the picture starts at.
    pub corner: IVec2,
    /// Pixels per point.
    pub scale: f64,
}

impl Lens {
    pub fn new(camera: Camera, rect: Rect, scale: f32) -> Result<Self> {
        let pixel =
            |place: Pos2| dvec2((place.x * scale).into(), (place.y * scale).into()).round().as_ivec2();
        let size = (pixel(rect.max) - pixel(rect.min)).max(IVec2::ONE).as_uvec2();
        Ok(Self { viewpoint: Viewpoint::new(camera, size)?, corner: pixel(rect.min), scale: scale.into() })
    }

    pub fn pixel(&self, place: Pos2) -> DVec2 {
        dvec2(place.x.into(), place.y.into()) * self.scale - self.corner.as_dvec2()
    }

    /// `None` behind the eye.
    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        let seen = self.viewpoint.project(point);
        let place = (seen.truncate() + self.corner.as_dvec2()) / self.scale;
        (seen.z > 0.0 && place.abs().max_element() < 1e6).then(|| pos2(place.x as f32, place.y as f32))
    }

    /// The length in the world of one of the window's points, as deep as `point`.
    pub fn unit_at(&self, point: DVec3) -> f64 {
        self.scale * self.viewpoint.pixel_size(self.viewpoint.project(point).z).abs()
    }

    pub fn back(&self) -> DVec3 {
        self.viewpoint.axes().z_axis
    }

    /// What is under `place` in the plane through `origin`. One that is seen edge on turns to the eye.
    pub fn on_plane(&self, place: Pos2, origin: DVec3, normal: DVec3) -> DVec3 {
        let ray = self.viewpoint.ray(self.pixel(place));
        let normal = if ray.direction.dot(normal).abs() < 0.02 { self.back() } else { normal };
        ray.origin + ray.direction * (origin - ray.origin).dot(normal) / ray.direction.dot(normal)
    }

    /// How far a drag goes along a line. One that points at the eye takes the drag's height.
    pub fn along(&self, [from, to]: [Pos2; 2], origin: DVec3, direction: DVec3) -> f64 {
        let facing = self.viewpoint.towards_eye(origin).normalize_or_zero().reject_from_normalized(direction);
        if facing.length() < 0.1 {
            return f64::from(from.y - to.y) * self.unit_at(origin);
        }
        let [from, to] = [from, to].map(|place| self.on_plane(place, origin, facing.normalize()));
        (to - from).dot(direction)
    }

    /// A power of ten that is from 8 to 80 points long, as deep as `point`.
    pub fn round_length(&self, point: DVec3) -> f64 {
        10f64.powf((8.0 * self.unit_at(point)).log10().ceil())
    }
}
