//! Framebuffers.

use bytemuck::Pod;
use glow::{HasContext, PixelPackData, PixelUnpackData};
use k3d_core::glam::{IVec2, UVec2};
use k3d_core::{Color, Result, ensure};

use super::objects::{Name, Owned};
use super::{Device, Texture};

/// What a target's pixels hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Four bytes.
    Color,
    /// Four `u32`s.
    Ids,
    /// One `f32`, with no depth buffer.
    Float,
}

/// The internal format, the layout, the type of a part, and the bytes of a pixel.
struct Layout(u32, u32, u32, usize);

const DEPTH: Layout = Layout(glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT, 4);

impl Format {
    fn layout(self) -> Layout {
        match self {
            Self::Color => Layout(glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE, 4),
            Self::Ids => Layout(glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT, 16),
            Self::Float => Layout(glow::R32F, glow::RED, glow::FLOAT, 4),
        }
    }
}

/// Somewhere to draw.
pub struct Target {
    framebuffer: Owned<glow::Framebuffer>,
    _pixels: Texture,
    pub depth: Option<Texture>,
    pub size: UVec2,
    pub samples: u32,
    format: Format,
}

impl Device {
    /// The most samples per pixel that a target can have, up to `wanted`.
    pub fn usable_samples(&self, wanted: u32) -> u32 {
        let limits = [glow::MAX_COLOR_TEXTURE_SAMPLES, glow::MAX_DEPTH_TEXTURE_SAMPLES];
        limits.into_iter().fold(wanted, |samples, name| samples.min(self.limit(name))).max(1)
    }

    /// Whether a picture is drawn in one piece. A larger one would take gigabytes with several samples.
    pub fn takes_whole(&self, size: UVec2) -> bool {
        size.max_element() <= self.largest_side && size.as_u64vec2().element_product() <= 7680 * 4320
    }

    /// The target in `slot`, which is made anew unless it is as asked for.
    pub fn target<'a>(
        &self,
        slot: &'a mut Option<Target>,
        format: Format,
        size: UVec2,
        samples: u32,
    ) -> Result<&'a Target> {
        let fitting =
            slot.take().filter(|old| (old.format, old.size, old.samples) == (format, size, samples));
        Ok(slot.insert(fitting.map_or_else(|| self.new_target(format, size, samples), Ok)?))
    }

    fn new_target(&self, format: Format, size: UVec2, samples: u32) -> Result<Target> {
        ensure!(
            size.max_element() <= self.largest_side,
            "this driver cannot draw {}x{} pixels at once",
            size.x,
            size.y
        );
        // SAFETY: takes no arguments.
        let framebuffer = self.own(unsafe { self.gl.create_framebuffer() }, Name::Framebuffer)?;
        // SAFETY: the name was just made.
        unsafe { self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer.name)) };
        let pixels = self.attach(glow::COLOR_ATTACHMENT0, format.layout(), size.as_ivec2(), samples)?;
        let depth = (format != Format::Float)
            .then(|| self.attach(glow::DEPTH_ATTACHMENT, DEPTH, size.as_ivec2(), samples));
        // SAFETY: takes no pointers.
        let status = unsafe { self.gl.check_framebuffer_status(glow::FRAMEBUFFER) };
        ensure!(
            status == glow::FRAMEBUFFER_COMPLETE,
            "the driver has no room for {}x{} pixels of {samples} samples",
            size.x,
            size.y
        );
        Ok(Target { framebuffer, _pixels: pixels, depth: depth.transpose()?, size, samples, format })
    }

    fn attach(
        &self,
        attachment: u32,
        Layout(internal, layout, part, _): Layout,
        size: IVec2,
        samples: u32,
    ) -> Result<Texture> {
        let target = if samples > 1 { glow::TEXTURE_2D_MULTISAMPLE } else { glow::TEXTURE_2D };
        let texture = self.bound_texture(target, 0)?;
        // SAFETY: the storage is made without data, so no memory is read.
        unsafe {
            if samples > 1 {
                self.gl.tex_image_2d_multisample(
                    target,
                    samples as i32,
                    internal as i32,
                    size.x,
                    size.y,
                    true,
                );
            } else {
                self.gl.tex_image_2d(
                    target,
                    0,
                    internal as i32,
                    size.x,
                    size.y,
                    0,
                    layout,
                    part,
                    PixelUnpackData::Slice(None),
                );
                self.gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            }
            self.gl.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                attachment,
                target,
                Some(texture.object.name),
                0,
            );
        }
        Ok(texture)
    }

    /// Draws into `target` from now on. It is a window onto a picture of `size`, whose corner is at `origin`.
    pub fn bind(&self, target: &Target, origin: IVec2, size: UVec2) {
        // SAFETY: these take no pointers.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(target.framebuffer.name));
            self.gl.viewport(origin.x, origin.y, size.x as i32, size.y as i32);
        }
    }

    /// Clears `target`, which is bound. IDs become zero.
    pub fn clear(&self, target: &Target, color: Color) {
        // SAFETY: a colour clear reads four values, and a depth clear one.
        unsafe {
            self.gl.depth_mask(true);
            self.gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]);
            match target.format {
                Format::Ids => self.gl.clear_buffer_u32_slice(glow::COLOR, 0, &[0; 4]),
                _ => self.gl.clear_buffer_f32_slice(glow::COLOR, 0, &color.to_array()),
            }
        }
    }

    /// Clears the window, and draws into it from now on.
    pub fn clear_window(&self, color: Color) {
        // SAFETY: a colour clear reads four values.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, None);
            self.gl.clear_buffer_f32_slice(glow::COLOR, 0, &color.to_array());
        }
    }

    /// Copies colours to a target or to the window, with their lower left at `corner`, and merges samples.
    pub fn copy(&self, from: &Target, to: Option<&Target>, corner: IVec2) {
        let (IVec2 { x, y }, end) = (from.size.as_ivec2(), corner + from.size.as_ivec2());
        // SAFETY: these take no pointers.
        unsafe {
            self.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(from.framebuffer.name));
            self.gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, to.map(|to| to.framebuffer.name));
            self.gl.blit_framebuffer(
                0,
                0,
                x,
                y,
                corner.x,
                corner.y,
                end.x,
                end.y,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
        }
    }

    /// The pixels of a target with one sample each, row by row from the top.
    pub fn read<Pixel: Pod>(&self, target: &Target) -> Vec<Pixel> {
        let (Layout(_, layout, part, bytes), size) = (target.format.layout(), target.size.as_ivec2());
        assert_eq!(size_of::<Pixel>(), bytes);
        let (width, height) = (size.x as usize, size.y as usize);
        let mut pixels = bytemuck::zeroed_vec(width * height);
        // SAFETY: there is room for every pixel, as asserted, and rows of whole words need no padding.
        unsafe {
            self.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(target.framebuffer.name));
            let destination = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
            self.gl.read_pixels(0, 0, size.x, size.y, layout, part, destination);
        }
        let (lower, upper) = pixels.split_at_mut(width * (height / 2));
        lower
            .chunks_mut(width)
            .zip(upper.rchunks_mut(width))
            .for_each(|(one, other)| one.swap_with_slice(other));
        pixels
    }
}
