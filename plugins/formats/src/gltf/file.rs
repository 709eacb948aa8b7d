//! A glTF file with its buffers, and the numbers in them.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use k3d_core::files;
use k3d_core::glam::DVec4;
use k3d_core::prelude::*;

use super::schema::{Accessor, Buffer, Root, TYPES, item};
use crate::source::Source;
use crate::text::quoted;

pub const MAGIC: &[u8; 4] = b"glTF";
pub const JSON_CHUNK: &[u8; 4] = b"JSON";
pub const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

/// Those that change where a point is, or what colour.
const EXTENSIONS: [&str; 5] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_texture_transform",
    "KHR_materials_pbrSpecularGlossiness",
    "EXT_texture_webp",
];

pub struct File<'a> {
    pub root: Root,
    pub source: Source<'a>,
    buffers: Vec<Cow<'a, [u8]>>,
    /// How many more values may be read. An accessor can be named any number of times, and need not have data.
    allowance: AtomicUsize,
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], source: Source<'a>) -> Result<Self> {
        let (json, stored) = if bytes.starts_with(MAGIC) { chunks(bytes)? } else { (bytes, None) };
        let root: Root =
            serde_json::from_str(files::decode(json).trim_end_matches('\0')).map_err(|error| match error
                .is_eof()
            {
                true => anyhow!("it is truncated: {error}"),
                false => anyhow!("it is not glTF 2: {error}"),
            })?;
        ensure!(
            root.asset.version.starts_with('2'),
            "it is of version {}, and k3d reads glTF 2",
            quoted(&root.asset.version)
        );
        // A look can be done without. Geometry cannot.
        let is_a_look = |name: &str| {
            ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        if let Some(name) = root
            .extensions_required
            .iter()
            .find(|name| !EXTENSIONS.contains(&name.as_str()) && !is_a_look(name))
        {
            bail!("it needs the extension {}, which k3d does not read", quoted(name));
        }
        let load = |(index, buffer): (usize, &Buffer)| {
            let bytes = match &buffer.uri {
                Some(uri) => Cow::Owned(read_buffer(uri, source)?),
                None => Cow::Borrowed(stored.filter(|_| index == 0).unwrap_or_default()),
            };
            let is_whole = bytes.len() >= buffer.byte_length || (buffer.uri.is_none() && index > 0);
            ensure!(
                is_whole,
                "it is truncated: buffer {index} has {} bytes, and declares {}",
                bytes.len(),
                buffer.byte_length
            );
            Ok(bytes)
        };
        ensure!(
            std::collections::HashSet::<_>::from_iter(root.buffers.iter().map(|buffer| &buffer.uri)).len()
                + 16
                > root.buffers.len(),
            "many of its buffers are the same file"
        );
        let buffers = root.buffers.iter().enumerate().map(load).collect::<Result<Vec<_>>>()?;
        let size = bytes.len() + buffers.iter().map(|buffer| buffer.len()).sum::<usize>();
        Ok(Self { root, source, buffers, allowance: ((1 << 20) + 16 * size).into() })
    }

    pub fn warn_of_skipped(&self) {
        let Root { animations, skins, scenes, meshes, materials, extensions_used, .. } = &self.root;
        let has_maps = |material: &super::schema::Material| {
            let maps = [&material.normal_texture, &material.occlusion_texture, &material.emissive_texture];
            maps.into_iter()
                .chain([&material.pbr_metallic_roughness.metallic_roughness_texture])
                .any(Option::is_some)
        };
        let parts = [
            ("animations", animations.0 > 0),
            ("skins", skins.0 > 0),
            (
                "morph targets",
                meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| primitive.targets.0 > 0),
            ),
            ("other scenes", scenes.len() > 1),
            ("textures other than base colour", materials.iter().any(has_maps)),
        ];
        let extensions = extensions_used.iter().map(String::as_str).filter(|name| !EXTENSIONS.contains(name));
        self.source.warn_of_skipped(
            "what k3d does not read",
            parts.into_iter().filter(|part| part.1).map(|part| part.0).chain(extensions),
        );
    }

    /// Counts `values` against what a file of this size could hold.
    pub fn spend(&self, values: usize) -> Result<()> {
        let left =
            self.allowance.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(values));
        left.map(drop).map_err(|_| anyhow!("it declares far more values than a file of its size can hold"))
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer.unwrap_or_default(), "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        Ok((
            bytes.with_context(|| {
                format!("buffer view {index} reaches past the {} bytes of its buffer", buffer.len())
            })?,
            view.byte_stride,
        ))
    }

    /// The number of parts in each value of an accessor.
    pub fn width(&self, index: usize) -> Result<Option<usize>> {
        let name = &item(&self.root.accessors, index, "accessor")?.r#type;
        Ok(TYPES.iter().position(|known| known == name).map(|place| place + 1))
    }

    /// Each value of an accessor, with zeros after its own parts.
    pub fn read<T: Send>(&self, index: usize, convert: impl Fn(DVec4) -> T + Sync) -> Result<Vec<T>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let read = || {
            let width = self.width(index)?.with_context(|| {
                format!("its type is {}, and not a scalar or vector", quoted(&accessor.r#type))
            })?;
            let mut values = self.dense(accessor, width, &convert)?;
            if let Some(sparse) = &accessor.sparse {
                let places =
                    self.dense(&Accessor { count: sparse.count, ..*sparse.indices.clone() }, 1, &|place| {
                        place.x as usize
                    })?;
                let Accessor { buffer_view, byte_offset, .. } = *sparse.values;
                let changed = Accessor { buffer_view, byte_offset, count: sparse.count, ..accessor.clone() };
                for (place, value) in places.into_iter().zip(self.dense(&changed, width, &convert)?) {
                    *values
                        .get_mut(place)
                        .with_context(|| format!("its sparse index {place} is out of range"))? = value;
                }
            }
            Ok::<_, k3d_core::Error>(values)
        };
        read().with_context(|| format!("accessor {index}"))
    }

    fn dense<T: Send>(
        &self,
        accessor: &Accessor,
        width: usize,
        convert: &(impl Fn(DVec4) -> T + Sync),
    ) -> Result<Vec<T>> {
        macro_rules! component {
            ($type:ty, $full:expr) => {
                (size_of::<$type>(), $full as f64, |bytes| {
                    <$type>::from_le_bytes(*bytes.first_chunk().expect("it was measured")) as f64
                })
            };
        }
        type Decoder = fn(&[u8]) -> f64;
        let (size, full, number): (usize, f64, Decoder) = match accessor.component_type {
            5120 => component!(i8, i8::MAX),
            5121 => component!(u8, u8::MAX),
            5122 => component!(i16, i16::MAX),
            5123 => component!(u16, u16::MAX),
            5125 => component!(u32, u32::MAX),
            5126 => component!(f32, 1),
            other => bail!("{other} is not a component type"),
        };
        let Some((bytes, stride)) = accessor.buffer_view.map(|view| self.view(view)).transpose()? else {
            return self
                .spend(accessor.count)
                .map(|()| parallel::tabulate(accessor.count, |_| convert(DVec4::ZERO)));
        };
        let (start, stride) =
            (accessor.byte_offset, stride.filter(|&stride| stride > 0).unwrap_or(width * size));
        let end = accessor
            .count
            .checked_sub(1)
            .map_or(0.0, |last| start as f64 + last as f64 * stride as f64 + (width * size) as f64);
        ensure!(
            end <= bytes.len() as f64,
            "it declares {} values, which need {end} bytes, and its view has {}",
            accessor.count,
            bytes.len()
        );
        self.spend(accessor.count)?;
        Ok(parallel::tabulate(accessor.count, |value| {
            let part = |part: usize| {
                if part < width { number(&bytes[start + value * stride + part * size..]) } else { 0.0 }
            };
            let parts = DVec4::from_array(std::array::from_fn(part));
            convert(if accessor.normalized { (parts / full).max(DVec4::NEG_ONE) } else { parts })
        }))
    }
}

/// The JSON and the binary chunk of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let truncated = |needed: usize| {
        format!("offset {}: it is truncated: the file ends there, and declares {needed} bytes", bytes.len())
    };
    let (version, length) = word(4).zip(word(8)).with_context(|| truncated(12))?;
    ensure!(version == 2, "it is of version {version}, and k3d reads glTF 2");
    ensure!(length <= bytes.len(), truncated(length));
    let (mut at, mut found) = (12, [None, None]);
    while let Some(size) = word(at).filter(|_| at + 8 <= length) {
        let chunk = bytes.get(at + 8..at + 8 + size).with_context(|| truncated(at + 8 + size))?;
        if let Some(place) =
            [JSON_CHUNK, BINARY_CHUNK].iter().position(|kind| bytes[at + 4..].starts_with(*kind))
        {
            found[place].get_or_insert(chunk);
        }
        at += 8 + size;
    }
    Ok((found[0].context("it has no JSON chunk")?, found[1]))
}

/// The data in a `data:` URI, if it is one.
pub fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    let (_, digits) = uri.strip_prefix("data:")?.split_once(";base64,")?;
    Some(
        base64::prelude::BASE64_STANDARD_NO_PAD
            .decode(digits.trim_end_matches('='))
            .context("a `data:` URI is damaged"),
    )
}

/// The file that a URI names.
pub fn linked(uri: &str, source: Source) -> Result<std::path::PathBuf> {
    ensure!(
        !uri.contains("://") && !uri.starts_with("data:"),
        "{} is not a file, and k3d fetches nothing",
        quoted(uri)
    );
    source.beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

fn read_buffer(uri: &str, source: Source) -> Result<Vec<u8>> {
    embedded(uri).unwrap_or_else(|| {
        let (path, folder) = (linked(uri, source)?, files::folder_of(source.path)?);
        // Any file could be read as points, and would then be in whatever is exported.
        let is_a_buffer = files::extension(&path) == "bin"
            || (path.parent() == Some(&folder) && !files::stem(&path).starts_with('.'));
        ensure!(is_a_buffer, "its buffer {} is not beside it, and is not a .bin file", path.display());
        source.cx.read_file(&path).context("its buffer is missing")
    })
}
