//! Whole pictures: putting large ones together, and saving them.

use std::io::Write;
use std::path::Path;

use k3d_core::files::{Durability, extension, write_atomically};
use k3d_core::glam::{IVec2, UVec2};
use k3d_core::paint::Image;
use k3d_core::scene::PixelRect;
use k3d_core::{Result, ensure};

/// Checks that a picture can be saved under this name, which is worth knowing before it is drawn.
pub fn check_picture_name(path: &Path) -> Result<()> {
    ensure!(extension(path) == "png", "cannot write {}: a picture's name must end in .png", path.display());
    Ok(())
}

pub fn check_picture_size(size: UVec2) -> Result<()> {
    ensure!(
        size.max_element() <= 1 << 16 && size.as_u64vec2().element_product() <= 400_000_000,
        "a picture of {}x{} is over the limit of 65,536 pixels each way and 400 million in all",
        size.x,
        size.y
    );
    Ok(())
}

/// The picture of `whole`, from those that `draw` makes of its parts.
pub fn in_tiles(whole: PixelRect, mut draw: impl FnMut(PixelRect) -> Result<Image>) -> Result<Image> {
    // A label shows if its centre does, which may be in the next tile.
    const OVERLAP: i32 = 128;
    const SIDE: i32 = 2048;
    let (size, starts) = (whole.size(), |length: u32| (0..length as i32).step_by(SIDE as usize));
    let mut pixels = vec![[0; 4]; size.x as usize * size.y as usize];
    for min in starts(size.y).flat_map(|y| starts(size.x).map(move |x| IVec2::new(x, y))) {
        let kept = PixelRect { min, max: min + SIDE }.intersection(whole);
        let region = kept.grown(OVERLAP).intersection(whole);
        let (tile, width) = (draw(region)?, kept.size().x as usize);
        for y in kept.min.y..kept.max.y {
            let from = (y - region.min.y) as usize * tile.size.x as usize + (min.x - region.min.x) as usize;
            pixels[y as usize * size.x as usize + min.x as usize..][..width]
                .copy_from_slice(&tile.pixels[from..][..width]);
        }
    }
    Ok(Image { size, pixels: pixels.into() })
}

/// Writes an opaque picture as a PNG file, atomically.
pub fn save_png(image: &Image, path: &Path) -> Result<()> {
    check_picture_name(path)?;
    write_atomically(path, Durability::KeepOld, |file| {
        let mut encoder = png::Encoder::new(file, image.size.x, image.size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        let mut rows = writer.stream_writer_with_size(1 << 16)?;
        for row in image.pixels.chunks(image.size.x as usize) {
            rows.write_all(Vec::from_iter(row.iter().map(|&[r, g, b, _]| [r, g, b])).as_flattened())?;
        }
        rows.finish()?;
        Ok(writer.finish()?)
    })
}
