//! What a pass tells the shaders of the camera, the draw and the placement.

use k3d_core::geometry::normal_matrix;
use k3d_core::glam::DMat4;
use k3d_core::paint::{Phase, Recorded, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::Placement;

use super::Pass;
use crate::device::{Pipeline, Uniforms};
use crate::upload::high_and_low;

impl Pass<'_> {
    pub(super) fn set_uniforms(&self, uniforms: &Uniforms, Recorded { draw, origin, .. }: &Recorded) {
        let viewpoint = &self.frame.viewpoint;
        let [eye_high, eye_low] = high_and_low(viewpoint.camera().eye);
        uniforms.floats("k3d_eye_high", eye_high.as_ref());
        uniforms.floats("k3d_eye_low", eye_low.as_ref());
        uniforms.floats("k3d_origin", origin.as_vec3().as_ref());
        // Farther out, single floats could not hold a vertex, so a vertex shader gets it from the middle.
        let nearby_origin = if origin.length() < 1e4 { origin.as_vec3() } else { Vec3::ZERO };
        uniforms.floats("k3d_nearby_origin", nearby_origin.as_ref());
        uniforms.matrix("k3d_turn", DMat4::from_mat3(viewpoint.axes().transpose()).as_mat4());
        self.set_projection(uniforms, 0.0);
        let at_eye = viewpoint.pixel_size(0.0);
        uniforms.floats("k3d_pixel", &[at_eye as f32, (viewpoint.pixel_size(1.0) - at_eye) as f32]);
        uniforms.floats("k3d_viewport", self.viewport().size().as_vec2().as_ref());
        uniforms.floats("k3d_color", &draw.color.to_array());
        uniforms.floats("k3d_highlight", &Color::HIGHLIGHT.to_array());
        uniforms.floats("k3d_size", &[draw.size as f32]);
    }

    /// All that is drawn counts as deeper by `sunk` pixels' worth.
    pub(super) fn set_projection(&self, uniforms: &Uniforms, sunk: f64) {
        let viewpoint = &self.frame.viewpoint;
        let (DMat4 { x_axis, y_axis, z_axis, w_axis }, sunk) =
            (viewpoint.projection(self.depth_range), sunk * viewpoint.pixel_size(1.0));
        let offset = if viewpoint.camera().orthographic {
            w_axis.z - sunk * z_axis.z
        } else {
            w_axis.z / (1.0 + sunk)
        };
        let (viewport, size) = (self.viewport(), viewpoint.size().as_dvec2());
        let (zoom, shift) = (
            size / viewport.size().as_dvec2(),
            (size - (viewport.min + viewport.max).as_dvec2()) / viewport.size().as_dvec2(),
        );
        uniforms.floats("k3d_shift", &[shift.x as f32, -shift.y as f32]);
        uniforms.floats(
            "k3d_zoom_and_depth",
            &[zoom.x * x_axis.x, zoom.y * y_axis.y, z_axis.z, offset].map(|part| part as f32),
        );
        uniforms.floats("k3d_divisor", &[z_axis.w as f32, w_axis.w as f32]);
    }

    pub(super) fn set_depth_uniforms(&self, uniforms: &Uniforms, draw: &Draw, pipeline: Pipeline) {
        // Well above rounding, and well below what an eye would see, in pixels.
        const SAME_DEPTH: f64 = 0.02;
        let lift = match draw.shape {
            _ if draw.has_area() && pipeline.depth_only => -SAME_DEPTH,
            _ if draw.has_area() => SAME_DEPTH,
            // Triangles already yield enough to a thin line.
            Shape::Lines => (draw.size - 0.75).max(0.25),
            _ => draw.size.max(0.25),
        };
        uniforms.floats("k3d_lift", &[lift as f32]);
        uniforms.floats("k3d_rise", &[f32::from(!pipeline.depth_only)]);
        uniforms.floats("k3d_least_alpha", &[if pipeline.depth_only { 0.998 } else { 0.002 }]);
        let is_smooth = self.target.samples > 1 && draw.phase != Phase::Opaque;
        uniforms.floats("k3d_feather", &[f32::from(is_smooth)]);
    }

    pub(super) fn set_placement(&self, uniforms: &Uniforms, placement: &Placement, origin: DVec3) {
        let viewpoint = &self.frame.viewpoint;
        let turn = viewpoint.axes().transpose();
        let (linear, offset) = (
            turn * placement.matrix.matrix3,
            placement.matrix.transform_point3(origin) - viewpoint.camera().eye,
        );
        uniforms.matrix("k3d_placement", DMat4::from_mat3_translation(linear, turn * offset).as_mat4());
        uniforms.matrix("k3d_normal_placement", DMat4::from_mat3(normal_matrix(linear)).as_mat4());
        uniforms.floats("k3d_instance_color", &placement.color.to_array());
    }
}
