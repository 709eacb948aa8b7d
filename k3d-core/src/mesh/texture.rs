//! Images that came with a mesh.

use std::fmt;

use anyhow::{Result, bail};

use crate::cache::{Cache, Footprint, Key};
use crate::data::Array;
use crate::paint::Image;

/// An image as its file holds it. It is decoded only if it is drawn, and is written out again without loss.
#[derive(Clone)]
pub struct Texture {
    /// The file's contents.
    pub bytes: Array<u8>,
    /// Whether its alpha is to be ignored.
    pub is_opaque: bool,
    /// What decodes it.
    pub decoder: fn(&[u8]) -> Result<Image>,
}

impl Texture {
    /// Its pixels.
    pub fn image(&self, cache: &Cache) -> Result<Image> {
        cache.try_get_or_build(&Key::new::<Self>().with(&self.bytes).with(self.is_opaque), || {
            let mut image = (self.decoder)(&self.bytes)?;
            if self.is_opaque {
                image.pixels.edit().iter_mut().for_each(|pixel| pixel[3] = 255);
            }
            Ok(image)
        })
    }
}

impl Footprint for Image {
    fn bytes(&self) -> usize {
        self.pixels.bytes()
    }
}

impl Default for Texture {
    fn default() -> Self {
        Self { bytes: Array::default(), is_opaque: true, decoder: |_| bail!("the texture is empty") }
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && self.is_opaque == other.is_opaque
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Texture({} bytes)", self.bytes.len())
    }
}
