//! GL objects that free themselves, and the two kinds that hold plain data.

use std::sync::Arc;

use bytemuck::Pod;
use glow::{HasContext, PixelUnpackData};
use k3d_core::cache::Footprint;
use k3d_core::paint::Image;
use k3d_core::{Array, Error, Result, ensure};
use parking_lot::Mutex;

use super::Device;

/// The texture units that a draw may use. The next is for making textures, which must not unbind one in use.
pub const IMAGE_UNITS: usize = 16;

/// So that replacing thousands of meshes at once does not take the square of that.
const SPARES_SEARCHED: usize = 32;

#[derive(Clone, Copy)]
pub enum Name {
    /// With its size in bytes.
    Buffer((glow::Buffer, usize)),
    Texture(glow::Texture),
    Framebuffer(glow::Framebuffer),
    Program(glow::Program),
}

impl Name {
    pub fn delete(self, gl: &glow::Context) {
        // SAFETY: its one owner was dropped, so the name is of this context and is not used again.
        unsafe {
            match self {
                Self::Buffer((buffer, _)) => gl.delete_buffer(buffer),
                Self::Texture(texture) => gl.delete_texture(texture),
                Self::Framebuffer(framebuffer) => gl.delete_framebuffer(framebuffer),
                Self::Program(program) => gl.delete_program(program),
            }
        }
    }
}

/// Owns a GL object, and hands it back to its device when dropped.
pub struct Owned<T: Copy> {
    pub name: T,
    kind: fn(T) -> Name,
    dropped: Arc<Mutex<Vec<Name>>>,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        self.dropped.lock().push((self.kind)(self.name));
    }
}

/// Bytes that the renderer can read. Clones share them.
#[derive(Clone)]
pub struct Buffer(pub(super) Storage);

#[derive(Clone)]
pub(super) enum Storage {
    Uploaded(Arc<Owned<(glow::Buffer, usize)>>),
    /// A software renderer reads them where they are.
    InPlace(Arc<dyn Bytes>),
}

pub(super) trait Bytes: Send + Sync {
    fn as_bytes(&self) -> &[u8];
}

impl<T: Pod + Send + Sync> Bytes for Array<T> {
    fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

impl Buffer {
    /// What it was made of, if that stayed in this process's memory.
    pub fn in_place<T: Pod>(&self) -> Option<&[T]> {
        match &self.0 {
            Storage::Uploaded(_) => None,
            Storage::InPlace(array) => Some(bytemuck::cast_slice(array.as_bytes())),
        }
    }
}

impl Footprint for Buffer {
    fn bytes(&self) -> usize {
        match &self.0 {
            Storage::Uploaded(object) => object.name.1,
            Storage::InPlace(array) => array.as_bytes().len(),
        }
    }
}

/// Pixels on the GPU. Clones share them.
#[derive(Clone)]
pub struct Texture {
    pub(super) object: Arc<Owned<glow::Texture>>,
    /// `TEXTURE_2D` or `TEXTURE_2D_MULTISAMPLE`.
    pub(super) target: u32,
    bytes: usize,
}

impl Footprint for Texture {
    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Device {
    pub(super) fn own<T: Copy>(&self, created: Result<T, String>, kind: fn(T) -> Name) -> Result<Owned<T>> {
        Ok(Owned { name: created.map_err(Error::msg)?, kind, dropped: self.dropped.clone() })
    }

    /// It may keep `data`, so it must not be filed under that: it would never be dropped.
    pub fn buffer<T: Pod + Send + Sync>(&self, data: Array<T>) -> Result<Buffer> {
        let bytes = data.as_bytes();
        ensure!(
            i32::try_from(bytes.len()).is_ok(),
            "an array of {} bytes is too large to draw; the limit is 2 GiB",
            bytes.len()
        );
        if self.in_place.is_some() {
            return Ok(Buffer(Storage::InPlace(Arc::new(data))));
        }
        let spare = self.spare_buffer(bytes.len());
        // SAFETY: GL copies exactly the slice, and a spare buffer is as large.
        unsafe {
            let name = spare.map_or_else(|| self.gl.create_buffer(), Ok);
            let object = self.own(name.map(|name| (name, bytes.len())), Name::Buffer)?;
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(object.name.0));
            match spare {
                Some(_) => self.gl.buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, 0, bytes),
                None => self.gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW),
            }
            Ok(Buffer(Storage::Uploaded(Arc::new(object))))
        }
    }

    /// A dropped buffer of this size. Moving points replaces buffers by their like, and new memory is slow.
    fn spare_buffer(&self, bytes: usize) -> Option<glow::Buffer> {
        let mut spares = self.spares.borrow_mut();
        let (place, name) =
            spares.iter().enumerate().rev().take(SPARES_SEARCHED).find_map(|(place, name)| match *name {
                Name::Buffer((name, size)) if size == bytes => Some((place, name)),
                _ => None,
            })?;
        spares.swap_remove(place);
        Some(name)
    }

    /// A repeating, mipmapped texture.
    pub fn texture(&self, image: &Image) -> Result<Texture> {
        let (size, limit) = (image.size.as_ivec2(), self.limit(glow::MAX_TEXTURE_SIZE));
        ensure!(
            image.size.max_element() <= limit,
            "an image of {} pixels is over this driver's limit of {limit}",
            image.size
        );
        assert_eq!(image.pixels.len(), image.size.x as usize * image.size.y as usize);
        let texture = self.bound_texture(glow::TEXTURE_2D, 4 * image.pixels.len())?;
        let (pixels, format) =
            (PixelUnpackData::Slice(Some(image.pixels.as_flattened())), glow::RGBA8 as i32);
        // SAFETY: there are four bytes for each pixel, as asserted, and such rows need no padding.
        unsafe {
            self.gl.tex_image_2d(
                texture.target,
                0,
                format,
                size.x,
                size.y,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                pixels,
            );
            self.gl.generate_mipmap(texture.target);
            self.gl.tex_parameter_i32(
                texture.target,
                glow::TEXTURE_MIN_FILTER,
                glow::LINEAR_MIPMAP_LINEAR as i32,
            );
        }
        Ok(texture)
    }

    /// A new texture with no storage yet, bound to `target`.
    pub(super) fn bound_texture(&self, target: u32, bytes: usize) -> Result<Texture> {
        // SAFETY: these take no pointers.
        unsafe {
            let object = Arc::new(self.own(self.gl.create_texture(), Name::Texture)?);
            self.gl.active_texture(glow::TEXTURE0 + IMAGE_UNITS as u32);
            self.gl.bind_texture(target, Some(object.name));
            Ok(Texture { object, target, bytes })
        }
    }
}
