//! A camera together with the pixels it fills.

use anyhow::{Result, ensure};
use glam::dcamera::rh::proj::opengl;
use glam::{DMat3, DMat4, DVec2, DVec3, IVec2, UVec2, dvec2};

use super::Camera;
use crate::geometry::{Bounds, Frustum, Overlap, Ray};

/// The pixels from `min` up to but not including `max`, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelRect {
    /// The top left pixel.
    pub min: IVec2,
    /// One past the bottom right pixel.
    pub max: IVec2,
}

impl PixelRect {
    /// The pixels between two opposite corners, both included.
    pub fn spanning(corner: IVec2, opposite: IVec2) -> Self {
        Self { min: corner.min(opposite), max: corner.max(opposite).saturating_add(IVec2::ONE) }
    }

    /// The pixels in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// With `pixels` more on every side.
    pub fn grown(self, pixels: i32) -> Self {
        Self {
            min: self.min.saturating_sub(IVec2::splat(pixels)),
            max: self.max.saturating_add(IVec2::splat(pixels)),
        }
    }

    /// The width and height.
    pub fn size(self) -> UVec2 {
        self.max.saturating_sub(self.min).max(IVec2::ZERO).as_uvec2()
    }

    /// Whether `pixel` is one of them.
    pub fn contains(self, pixel: IVec2) -> bool {
        pixel.cmpge(self.min).all() && pixel.cmplt(self.max).all()
    }
}

/// Converts between the world and a picture. Depth is the distance in front of the eye.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    camera: Camera,
    size: UVec2,
    axes: DMat3,
    /// A pixel's size in the world is `pixel[0] + pixel[1] * depth`.
    pixel: [f64; 2],
}

impl Viewpoint {
    /// `camera` taking a picture of `size` pixels.
    pub fn new(camera: Camera, size: UVec2) -> Result<Self> {
        camera.check()?;
        ensure!(size.min_element() > 0, "a picture must be at least one pixel each way");
        let growth = 2.0 * camera.slope() / f64::from(size.y);
        let pixel = if camera.orthographic { [growth * camera.distance(), 0.0] } else { [0.0, growth] };
        Ok(Self { camera, size, axes: camera.axes(), pixel })
    }

    /// The camera.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The picture's width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The whole picture.
    pub fn rect(&self) -> PixelRect {
        PixelRect { min: IVec2::ZERO, max: self.size.as_ivec2() }
    }

    /// The picture's right, up and backward directions in the world.
    pub fn axes(&self) -> &DMat3 {
        &self.axes
    }

    /// The size in the world of a pixel at `depth`.
    #[inline]
    pub fn pixel_size(&self, depth: f64) -> f64 {
        self.pixel[0] + self.pixel[1] * depth
    }

    /// The least and greatest depth in `bounds`.
    #[inline]
    pub fn depths(&self, bounds: &Bounds) -> [f64; 2] {
        Bounds { min: bounds.min - self.camera.eye, max: bounds.max - self.camera.eye }
            .span_along(-self.axes.z_axis)
    }

    /// How much of `bounds` is near enough for a pixel to be no larger than `coarsest_pixel`.
    #[inline]
    pub fn within_detail(&self, bounds: &Bounds, coarsest_pixel: f64) -> Overlap {
        let [near, far] = self.depths(bounds);
        match (self.pixel_size(near) > coarsest_pixel, self.pixel_size(far) > coarsest_pixel) {
            (true, _) => Overlap::Outside,
            (false, true) => Overlap::Partial,
            (false, false) => Overlap::Inside,
        }
    }

    /// Where a point lands: x and y in pixels from the top left corner, and its depth.
    #[inline]
    pub fn project(&self, point: DVec3) -> DVec3 {
        let seen = self.axes.transpose_mul_vec3(point - self.camera.eye);
        (0.5 * self.size.as_dvec2() + dvec2(seen.x, -seen.y) / self.pixel_size(-seen.z)).extend(-seen.z)
    }

    /// From a point towards the eye, at any length.
    #[inline]
    pub fn towards_eye(&self, point: DVec3) -> DVec3 {
        if self.camera.orthographic { self.axes.z_axis } else { self.camera.eye - point }
    }

    /// The ray through a place in the picture. A pixel's centre is at +0.5.
    pub fn ray(&self, place: DVec2) -> Ray {
        let offset = place - 0.5 * self.size.as_dvec2();
        let aside = self.axes.x_axis * offset.x - self.axes.y_axis * offset.y;
        Ray {
            origin: self.camera.eye + aside * self.pixel[0],
            direction: (aside * self.pixel[1] - self.axes.z_axis).normalize(),
        }
    }

    /// What lands within `margin` pixels of `rect`.
    pub fn frustum(&self, rect: PixelRect, margin: f64) -> Frustum {
        let middle = 0.5 * self.size.as_dvec2();
        let (min, max) = (rect.min.as_dvec2() - middle - margin, rect.max.as_dvec2() - middle + margin);
        let (right, down, forward) = (self.axes.x_axis, -self.axes.y_axis, -self.axes.z_axis);
        let plane = |normal: DVec3, offset: f64| normal.extend(-normal.dot(self.camera.eye) - offset);
        // Inside is where the offset along `inward` is at least `pixels` times the size of a pixel.
        let side = |inward: DVec3, pixels: f64| {
            plane(inward - forward * (pixels * self.pixel[1]), pixels * self.pixel[0])
        };
        Frustum([
            side(right, min.x),
            side(-right, -max.x),
            side(down, min.y),
            side(-down, -max.y),
            plane(forward, 0.0),
        ])
    }

    /// What a depth buffer holds for `depth`, from 0 at the near plane to 1 at the far one.
    #[inline]
    pub fn buffer_depth(&self, depth: f64, [near, far]: [f64; 2]) -> f64 {
        (depth - near) / (far - near) * if self.camera.orthographic { 1.0 } else { far / depth }
    }

    /// The point at a place in the picture for which a depth buffer holds `buffer_depth`.
    pub fn unproject(&self, place: DVec2, buffer_depth: f64, depth_range: [f64; 2]) -> DVec3 {
        let clip = (place / self.size.as_dvec2()).extend(buffer_depth) * 2.0 - 1.0;
        self.camera.eye
            + self.axes * self.projection(depth_range).inverse().project_point3(clip.with_y(-clip.y))
    }

    /// From the camera's axes, centred on the eye, to OpenGL's clip space.
    pub fn projection(&self, [near, far]: [f64; 2]) -> DMat4 {
        let half = 0.5 * self.size.as_dvec2() * self.pixel_size(near);
        let project = if self.camera.orthographic { opengl::orthographic } else { opengl::frustum };
        project(-half.x, half.x, -half.y, half.y, near, far)
    }
}
