use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

/// Reads a PNG, JPEG, WebP, GIF, BMP or TGA file, for use as a texture.
#[derive(Node)]
pub struct ImageReader {
    /// The file.
    pub file: PathBuf,
}

impl Evaluate for ImageReader {
    type Output = Image;

    fn evaluate(&self, cx: &Context) -> Result<Image> {
        ensure!(!self.file.as_os_str().is_empty(), "`file` is not set");
        decode(&cx.read_file(&self.file)?, &self.file).with_context(|| self.file.display().to_string())
    }
}

/// The largest width or height, which is what most drivers take.
const MOST_PIXELS_ACROSS: u32 = 16_384;

/// Upright, as a viewer shows it. The name matters only for TGA, which has no signature.
fn decode(bytes: &[u8], name: &Path) -> Result<Image> {
    let mut reader = image::ImageReader::new(Cursor::new(bytes));
    image::ImageFormat::from_path(name).into_iter().for_each(|format| reader.set_format(format));
    let mut decoder = reader.with_guessed_format()?.into_decoder()?;
    let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
    ensure!(
        (1..=MOST_PIXELS_ACROSS).contains(&width.max(height)) && width.min(height) > 0,
        "it is {width} by {height} pixels; the limit is {MOST_PIXELS_ACROSS} each way"
    );
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    let picture = picture.into_rgba8();
    Ok(Image { size: picture.dimensions().into(), pixels: picture.as_raw().as_chunks().0.to_vec().into() })
}
