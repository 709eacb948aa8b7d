//! Image files: on their own, and as the textures of a mesh.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder, ImageFormat};
use k3d_core::data::NONE;
use k3d_core::files::{self, Durability};
use k3d_core::mesh::{Element, Origins, Site, Texture};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use crate::source::Source;

/// The largest width or height, which is what most drivers take.
const MOST_PIXELS_ACROSS: u32 = 16_384;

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
        Source::read(&self.file, cx, |bytes, _| {
            let mut decoder = decoder(bytes)?;
            let (orientation, mut picture) = (decoder.orientation()?, DynamicImage::from_decoder(decoder)?);
            // A photograph is upright, as a viewer shows it. A mesh's UVs go by the pixels as they are stored.
            picture.apply_orientation(orientation);
            Ok(pixels(picture))
        })
    }
}

/// TGA is the one with no signature.
fn format_of(bytes: &[u8]) -> ImageFormat {
    image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).unwrap_or(ImageFormat::Tga)
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let decoder = image::ImageReader::with_format(Cursor::new(bytes), format_of(bytes)).into_decoder();
    let decoder = decoder.context("it is not a sound PNG, JPEG, WebP, GIF, BMP or TGA image")?;
    let (width, height) = decoder.dimensions();
    ensure!(
        width.max(height) <= MOST_PIXELS_ACROSS && width.min(height) > 0,
        "it is {width} by {height} pixels; the limit is {MOST_PIXELS_ACROSS} each way"
    );
    Ok(decoder)
}

fn pixels(picture: DynamicImage) -> Image {
    let picture = picture.into_rgba8();
    Image { size: picture.dimensions().into(), pixels: picture.as_raw().as_chunks().0.to_vec().into() }
}

/// Only what is an image is kept, so that a model cannot bring any other file along into an export.
pub fn texture(bytes: Vec<u8>) -> Result<Texture> {
    let is_opaque = !decoder(&bytes)?.color_type().has_alpha();
    Ok(Texture { bytes: bytes.into(), is_opaque, decoder: decode_texture })
}

/// The pixels of an image file, as they are stored.
pub fn decode_texture(bytes: &[u8]) -> Result<Image> {
    Ok(pixels(DynamicImage::from_decoder(decoder(bytes)?)?))
}

/// A texture that cannot be read is a warning.
pub fn read_texture(path: &Path, source: Source) -> Option<Texture> {
    let read = Source::read(path, source.cx, |bytes, _| texture(bytes.into()));
    read.inspect_err(|error| source.warn(format_args!("a texture is missing: {error:#}"))).ok()
}

/// `mesh` with an `image` wherever it has the path of one in `texture`.
pub fn with_images(mut mesh: Mesh, source: Source) -> Mesh {
    let mut known = HashMap::new();
    for domain in Kind::ALL.map(Domain::Primitive) {
        let Some(paths) = mesh.attribute(domain, names::TEXTURE).cloned() else { continue };
        let read = |path: &String| {
            known.entry(path.clone()).or_insert_with(|| read_texture(path.as_ref(), source)).clone()
        };
        let images = Vec::from_iter(String::downcast(paths.values()).into_iter().flatten().map(read));
        if images.iter().any(Option::is_some) {
            let rows = (0..paths.len()).map(|primitive| paths.row(primitive).map_or(NONE, |row| row as u32));
            mesh = mesh.with_attribute(
                domain,
                names::IMAGE,
                Attribute::partial(images).carried(&Origins::Copied(rows.collect())),
            );
        }
    }
    mesh
}

/// `mesh` with a path in `texture` for each face that has only an `image`. Those are written beside `model`.
///
/// Their names hold a digest of their contents, so they replace no other picture.
pub fn with_files(mesh: &Mesh, model: &Path, cx: &Context) -> Result<Mesh> {
    let Some(images) = mesh.resolve::<Texture>(Kind::Face, names::IMAGE).stored() else {
        return Ok(mesh.clone());
    };
    let (known, mut paths, mut places) =
        (mesh.resolve::<String>(Kind::Face, names::TEXTURE), Vec::new(), HashMap::new());
    let write = |image: &Texture| {
        let mut digest = DefaultHasher::new();
        image.bytes[..].hash(&mut digest);
        let name = format!(
            "{}-{:016x}.{}",
            files::stem(model),
            digest.finish(),
            format_of(&image.bytes).extensions_str()[0]
        );
        let path = files::folder_of(model)?.join(name);
        cx.check_cancelled()?;
        if !path.exists() {
            files::write_atomically(&path, Durability::KeepOld, |file| Ok(file.write_all(&image.bytes)?))?;
        }
        Ok::<_, k3d_core::Error>(path.to_string_lossy().into_owned())
    };
    let mut rows = Vec::with_capacity(mesh.faces().len());
    for site in (0..mesh.faces().len()).map(Site::primitive) {
        let key = (known.row(site), images.row(site));
        if let std::collections::hash_map::Entry::Vacant(place) = places.entry(key) {
            let path =
                known.get(site).cloned().map(Ok).or_else(|| images.get(site).map(write)).transpose()?;
            place.insert(if path.is_some() { paths.len() as u32 } else { NONE });
            paths.extend(path);
        }
        rows.push(places[&key]);
    }
    Ok(mesh.clone().with_attribute(Domain::FACE, names::TEXTURE, Attribute::indexed(paths, rows)))
}

/// The media type and the bytes of a texture as PNG or JPEG, which are all that glTF takes.
pub fn as_png_or_jpeg(texture: &Texture) -> Result<(&'static str, Array<u8>)> {
    if let format @ (ImageFormat::Png | ImageFormat::Jpeg) = format_of(&texture.bytes) {
        return Ok((format.to_mime_type(), texture.bytes.clone()));
    }
    let mut png = Cursor::new(Vec::new());
    DynamicImage::from_decoder(decoder(&texture.bytes)?)?.write_to(&mut png, ImageFormat::Png)?;
    Ok((ImageFormat::Png.to_mime_type(), png.into_inner().into()))
}
