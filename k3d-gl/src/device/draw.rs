//! Fixed state, vertex streams and draw calls.

use std::ops::Range;

use glow::HasContext;
use k3d_core::paint::Shape;

use super::{Buffer, Device};

/// The vertex attributes that every GL 3.3 driver has.
const LOCATIONS: u32 = 16;

/// How a pixel meets the one that is there.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Blend {
    #[default]
    Replace,
    Over,
    Add,
}

/// All fixed state that differs between draws.
#[derive(Clone, Copy, Default)]
pub struct Pipeline {
    pub tests_depth: bool,
    pub writes_depth: bool,
    pub blend: Blend,
    /// Whether to drop the triangles that face away (`false`) or towards the eye (`true`).
    pub culled_side: Option<bool>,
    pub mirrored: bool,
    /// Pushes triangles back by what their slope gains over this many pixels.
    pub yield_pixels: f32,
    /// And by this many steps of the depth buffer, which are coarse once the near plane is close to the eye.
    pub yield_steps: f32,
    pub depth_only: bool,
}

/// One vertex attribute of `f32`s.
pub struct Stream<'a> {
    pub buffer: &'a Buffer,
    pub location: u32,
    pub parts: usize,
    /// In bytes.
    pub offset: usize,
    pub stride: usize,
    pub per_instance: bool,
}

impl Device {
    pub fn set_pipeline(&self, pipeline: Pipeline) {
        let gl = &self.gl;
        let switches = [
            (glow::DEPTH_TEST, pipeline.tests_depth),
            (glow::BLEND, pipeline.blend != Blend::Replace),
            (glow::CULL_FACE, pipeline.culled_side.is_some()),
            (glow::POLYGON_OFFSET_FILL, pipeline.yield_steps > 0.0),
        ];
        // SAFETY: these take no pointers.
        unsafe {
            for (capability, is_on) in switches {
                if is_on { gl.enable(capability) } else { gl.disable(capability) }
            }
            gl.polygon_offset(pipeline.yield_pixels, pipeline.yield_steps);
            let paints = !pipeline.depth_only;
            gl.color_mask(paints, paints, paints, paints);
            gl.depth_func(glow::LEQUAL);
            gl.depth_mask(pipeline.writes_depth);
            let kept = if pipeline.blend == Blend::Add { glow::ONE } else { glow::ONE_MINUS_SRC_ALPHA };
            gl.blend_func_separate(glow::SRC_ALPHA, kept, glow::ZERO, glow::ONE);
            gl.cull_face(if pipeline.culled_side == Some(true) { glow::FRONT } else { glow::BACK });
            gl.front_face(if pipeline.mirrored { glow::CW } else { glow::CCW });
        }
    }

    /// Starts a draw's vertex input afresh.
    pub fn reset_streams(&self) {
        // SAFETY: takes no pointers.
        (0..LOCATIONS).for_each(|location| unsafe { self.gl.disable_vertex_attrib_array(location) });
    }

    pub fn set_stream(&self, stream: Stream) {
        let Stream { buffer, location, parts, offset, stride, per_instance } = stream;
        // SAFETY: with a buffer bound, the offset is into that buffer and not an address.
        unsafe {
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.name()));
            self.gl.enable_vertex_attrib_array(location);
            self.gl.vertex_attrib_pointer_f32(
                location,
                parts as i32,
                glow::FLOAT,
                false,
                stride as i32,
                offset as i32,
            );
            self.gl.vertex_attrib_divisor(location, per_instance.into());
        }
    }

    /// Draws some primitives of the bound streams, through `indices` if there are any.
    pub fn draw(&self, shape: Shape, indices: Option<&Buffer>, primitives: Range<usize>, instances: usize) {
        let mode = match shape {
            Shape::Points => glow::POINTS,
            Shape::Lines => glow::LINES,
            Shape::Triangles => glow::TRIANGLES,
        };
        let [first, count] =
            [primitives.start, primitives.len()].map(|number| (number * shape as usize) as i32);
        // SAFETY: a draw list only holds draws whose indices and arrays were checked against their vertices.
        unsafe {
            if let Some(indices) = indices {
                self.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(indices.name()));
                self.gl.draw_elements_instanced(mode, count, glow::UNSIGNED_INT, 4 * first, instances as i32);
            } else {
                self.gl.draw_arrays_instanced(mode, first, count, instances as i32);
            }
        }
    }
}
