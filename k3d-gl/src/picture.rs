//! Saving pictures.

use std::path::Path;

use k3d_core::files::{Durability, extension, write_atomically};
use k3d_core::paint::Image;
use k3d_core::{Result, ensure};

/// Checks that a picture can be saved under this name, which is worth knowing before it is drawn.
pub fn check_picture_name(path: &Path) -> Result<()> {
    ensure!(extension(path) == "png", "cannot write {}: a picture's name must end in .png", path.display());
    Ok(())
}

/// Writes an opaque picture as a PNG file, atomically.
pub fn save_png(image: &Image, path: &Path) -> Result<()> {
    check_picture_name(path)?;
    let rgb = Vec::from_iter(image.pixels.iter().map(|&[r, g, b, _]| [r, g, b]));
    write_atomically(path, Durability::KeepOld, |file| {
        let mut encoder = png::Encoder::new(file, image.size.x, image.size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgb.as_flattened())?;
        Ok(writer.finish()?)
    })
}
