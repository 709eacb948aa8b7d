//! Writing a GIF that loops.

use std::io::Write;

use color_quant::NeuQuant;
use k3d_core::glam::UVec2;
use k3d_core::paint::Image;
use k3d_core::prelude::*;

pub struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    size: [u16; 2],
    fps: f64,
    frames: u32,
}

impl<W: Write> Gif<W> {
    pub fn new(file: W, size: UVec2, fps: f64) -> Result<Self> {
        // Players slow a frame of one hundredth of a second down to ten.
        ensure!(fps <= 50.0, "a GIF plays at most 50 frames a second");
        let size = [size.x.try_into()?, size.y.try_into()?];
        let mut encoder = gif::Encoder::new(file, size[0], size[1], &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, size, fps, frames: 0 })
    }

    pub fn add(&mut self, image: &Image) -> Result<()> {
        // The background keeps its exact colour, or it would flicker, and takes up no more of the palette.
        let background = image.pixels[0];
        let others = Vec::from_iter(image.pixels.iter().copied().filter(|&pixel| pixel != background));
        let colors = NeuQuant::new((others.len() / 30_000).clamp(1, 30) as i32, 255, others.as_flattened());
        let indices = parallel::map(&image.pixels, |pixel| {
            if *pixel == background { 255 } else { colors.index_of(pixel) as u8 }
        });
        let palette = [&colors.color_map_rgb(), &background[..3]].concat();

        // Delays are whole hundredths, so they are rounded in a way that does not drift.
        let start = |frame: u32| (100.0 * f64::from(frame) / self.fps).round();
        let delay = (start(self.frames + 1) - start(self.frames)) as u16;
        self.frames += 1;
        let frame = gif::Frame::from_palette_pixels(self.size[0], self.size[1], indices, palette, None);
        Ok(self.encoder.write_frame(&gif::Frame { delay, ..frame })?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner().map(drop)?)
    }
}
