//! Fixed state, vertex streams and draw calls.

use std::ops::Range;

use glow::HasContext;
use k3d_core::paint::Shape;

use super::in_place::InPlace;
use super::objects::Storage;
use super::{Buffer, Device};

/// The vertex attributes that every GL 3.3 driver has.
pub(super) const LOCATIONS: usize = 16;

/// glow lacks it, as a core context has it always on.
const POINT_SPRITE: u32 = 0x8861;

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
    /// Whether dots are squares of whole pixels that need no `gl_PointCoord`, which llvmpipe draws sooner.
    pub has_plain_dots: bool,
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
        let sprites = self.is_compatible.then_some((POINT_SPRITE, !pipeline.has_plain_dots));
        // SAFETY: these take no pointers.
        unsafe {
            for (capability, is_on) in switches.into_iter().chain(sprites) {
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
        (0..LOCATIONS as u32).for_each(|location| unsafe { self.gl.disable_vertex_attrib_array(location) });
        self.streams.take();
    }

    pub fn set_stream(&self, stream: Stream) {
        let Stream { buffer, location, parts, offset, stride, per_instance } = stream;
        let (gl, parts, stride) = (&self.gl, parts as i32, stride as i32);
        self.streams.borrow_mut()[location as usize] = Some(buffer.clone());
        // SAFETY: with a buffer bound, the offset is into that. With none it is an address in an array, which
        // `streams` holds for as long as the attribute is on.
        unsafe {
            match &buffer.0 {
                Storage::Uploaded(object) => {
                    gl.bind_buffer(glow::ARRAY_BUFFER, Some(object.name.0));
                    gl.vertex_attrib_pointer_f32(location, parts, glow::FLOAT, false, stride, offset as i32);
                }
                Storage::InPlace(array) => {
                    let address = array.as_bytes()[offset..].as_ptr().cast();
                    gl.bind_buffer(glow::ARRAY_BUFFER, None);
                    (self.in_place().attribute_pointer)(location, parts, glow::FLOAT, 0, stride, address);
                }
            }
            gl.enable_vertex_attrib_array(location);
            gl.vertex_attrib_divisor(location, per_instance.into());
        }
    }

    /// Draws some primitives of the bound streams, through `indices` if there are any.
    pub fn draw(&self, shape: Shape, indices: Option<&Buffer>, primitives: Range<usize>, instances: usize) {
        let (gl, [first, count]) =
            (&self.gl, [primitives.start, primitives.len()].map(|number| number * shape as usize));
        // SAFETY: a draw list only holds draws whose indices and arrays were checked against their vertices.
        unsafe {
            match indices.map(|buffer| &buffer.0) {
                None => gl.draw_arrays_instanced(mode(shape), first as i32, count as i32, instances as i32),
                Some(Storage::Uploaded(object)) => {
                    gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(object.name.0));
                    gl.draw_elements_instanced(
                        mode(shape),
                        count as i32,
                        glow::UNSIGNED_INT,
                        4 * first as i32,
                        instances as i32,
                    );
                }
                Some(Storage::InPlace(array)) => self.draw_listed(
                    shape,
                    &bytemuck::cast_slice(array.as_bytes())[first..][..count],
                    0..instances,
                ),
            }
        }
    }

    /// Draws the primitives in `indices`, which are some of a draw's, for some of the bound instances.
    pub fn draw_listed(&self, shape: Shape, indices: &[u32], instances: Range<usize>) {
        let (count, address) = (indices.len() as i32, indices.as_ptr().cast());
        let (copies, first) = (instances.len() as i32, instances.start as u32);
        // SAFETY: `begin` unbound any index buffer, and this device makes none. So GL reads exactly the
        // slice, before it returns.
        unsafe {
            (self.in_place().draw_elements)(mode(shape), count, glow::UNSIGNED_INT, address, copies, first)
        }
    }

    fn in_place(&self) -> &InPlace {
        self.in_place.as_ref().expect("only a device that reads in place has such buffers")
    }
}

fn mode(shape: Shape) -> u32 {
    match shape {
        Shape::Points => glow::POINTS,
        Shape::Lines => glow::LINES,
        Shape::Triangles => glow::TRIANGLES,
    }
}
