//! From glTF's meshes and materials to k3d's meshes.

use std::collections::HashMap;

use k3d_core::data::NONE;
use k3d_core::glam::{DVec4, Vec4};
use k3d_core::mesh::Texture;
use k3d_core::prelude::*;

use super::file::{File, embedded, linked};
use super::schema::{ImageEntry, Material, MeshEntry, Primitive, TextureTransform, item};
use crate::images;

/// What k3d keeps of a material.
#[derive(Clone, Default)]
struct Look {
    name: Option<String>,
    /// In linear light.
    factor: Option<Vec4>,
    is_opaque: bool,
    /// With its path, if it is a file.
    image: Option<(Texture, Option<String>)>,
    uv_set: usize,
    uv_transform: Option<TextureTransform>,
}

/// Each of the file's meshes.
pub fn read(file: &File) -> Result<Vec<Mesh>> {
    let mut images = HashMap::new();
    let look = |(index, material)| {
        Look::of(file, material, &mut images).with_context(|| format!("material {index}"))
    };
    let looks = file.root.materials.iter().enumerate().map(look).collect::<Result<Vec<_>>>()?;
    let mesh = |(index, entry)| mesh(file, entry, &looks).with_context(|| format!("mesh {index}"));
    file.root.meshes.iter().enumerate().map(mesh).collect()
}

impl Look {
    fn of(
        file: &File,
        material: &Material,
        images: &mut HashMap<usize, Option<(Texture, Option<String>)>>,
    ) -> Result<Self> {
        let surface =
            material.extensions.specular_glossiness.as_ref().unwrap_or(&material.pbr_metallic_roughness);
        let (used, is_opaque) = (
            surface.base_color_texture.clone().unwrap_or_default(),
            material.alpha_mode.as_deref().is_none_or(|mode| mode == "OPAQUE"),
        );
        let texture = used.index.map(|index| item(&file.root.textures, index, "texture")).transpose()?;
        let mut image = None;
        if let Some(index) =
            texture.and_then(|texture| texture.source.or_else(|| texture.extensions.webp.as_ref()?.source))
        {
            let entry = item(&file.root.images, index, "image")?;
            let read = || {
                read_image(file, entry)
                    .inspect_err(|error| {
                        file.source.warn(format_args!("a texture is missing: image {index}: {error:#}"))
                    })
                    .ok()
            };
            image = images.entry(index).or_insert_with(read).clone();
        }
        Ok(Self {
            name: material.name.clone(),
            factor: Some(surface.base_color_factor.map_or(Vec4::ONE, Vec4::from)),
            is_opaque,
            image: image
                .map(|(image, path)| (Texture { is_opaque: is_opaque || image.is_opaque, ..image }, path)),
            uv_set: used
                .extensions
                .transform
                .as_ref()
                .and_then(|transform| transform.tex_coord)
                .unwrap_or(used.tex_coord),
            uv_transform: used.extensions.transform,
        })
    }

    fn color(&self, tint: Vec4) -> Color {
        let linear = (self.factor.unwrap_or(Vec4::ONE) * tint).clamp(Vec4::ZERO, Vec4::ONE);
        Color::from_linear(if self.is_opaque { linear.with_w(1.0) } else { linear })
    }

    /// In k3d v runs up.
    fn uv(&self, stored: DVec4) -> DVec2 {
        let mut uv = dvec2(stored.x, stored.y);
        if let Some(TextureTransform { offset, rotation, scale, .. }) = self.uv_transform {
            uv = DVec2::from(offset)
                + DVec2::from_angle(-rotation).rotate(scale.map_or(DVec2::ONE, DVec2::from) * uv);
        }
        uv.with_y(1.0 - uv.y)
    }
}

fn read_image(file: &File, entry: &ImageEntry) -> Result<(Texture, Option<String>)> {
    let (bytes, path) = match (&entry.uri, entry.buffer_view) {
        (Some(uri), _) => match embedded(uri) {
            Some(bytes) => (bytes?, None),
            None => linked(uri, file.source).and_then(|path| {
                Ok((file.source.cx.read_file(&path)?, Some(path.to_string_lossy().into())))
            })?,
        },
        (None, view) => (file.view(view.context("it has no data")?)?.0.into(), None),
    };
    file.spend(bytes.len() / 64 * usize::from(path.is_none()))?;
    Ok((images::texture(bytes)?, path))
}

/// Primitives that have the same vertices share their points.
fn mesh(file: &File, entry: &MeshEntry, looks: &[Look]) -> Result<Mesh> {
    let (plain, mut sets, mut places) =
        (Look::default(), Vec::<Vec<(&Primitive, &Look)>>::new(), HashMap::new());
    for primitive in entry.primitives.iter().filter(|primitive| primitive.attributes.contains_key("POSITION"))
    {
        let look = primitive.material.map_or(Ok(&plain), |index| item(looks, index, "material"))?;
        // A material's factor and transform go into the values on points.
        let is_baked = primitive.attributes.contains_key("COLOR_0")
            && look.factor.is_some_and(|factor| factor != Vec4::ONE);
        let own = primitive.material.filter(|_| is_baked || look.uv_set != 0 || look.uv_transform.is_some());
        let place = *places.entry((&primitive.attributes, own)).or_insert(sets.len());
        sets.resize(sets.len().max(place + 1), Vec::new());
        sets[place].push((primitive, look));
    }
    let mesh = Mesh::concat(
        &sets.iter().map(|set| with_primitives(file, points(file, set)?, set)).collect::<Result<Vec<_>>>()?,
    )?;
    mesh.validate().map(|()| mesh)
}

fn points(file: &File, set: &[(&Primitive, &Look)]) -> Result<Mesh> {
    let (Primitive { attributes, .. }, look) = set[0];
    let look = &Look {
        is_opaque: set.iter().all(|(_, look)| look.is_opaque),
        image: None,
        name: None,
        uv_transform: look.uv_transform.clone(),
        ..*look
    };
    let mut mesh = Mesh::new(file.read(attributes["POSITION"], DVec4::truncate)?);
    for (semantic, &index) in attributes {
        let Some(width) = file.width(index)? else { continue };
        let (name, attribute) = match semantic.as_str() {
            "POSITION" => continue,
            _ if semantic.starts_with("JOINTS_") || semantic.starts_with("WEIGHTS_") => continue,
            "NORMAL" => (names::NORMAL.into(), Attribute::new(file.read(index, DVec4::truncate)?)),
            "COLOR_0" => {
                let color =
                    |tint: DVec4| look.color(if width == 3 { tint.with_w(1.0) } else { tint }.as_vec4());
                (names::COLOR.into(), Attribute::new(file.read(index, color)?))
            }
            _ if *semantic == format!("TEXCOORD_{}", look.uv_set) => {
                (names::UV.into(), Attribute::new(file.read(index, |uv| look.uv(uv))?))
            }
            _ => {
                let attribute = match width {
                    1 => Attribute::new(file.read(index, |value| value.x)?),
                    2 => Attribute::new(file.read(index, |value| dvec2(value.x, value.y))?),
                    3 => Attribute::new(file.read(index, DVec4::truncate)?),
                    _ => Attribute::new(file.read(index, |value| value)?),
                };
                // A tangent's direction would not follow a transform, so it does not take k3d's name for one.
                let name =
                    semantic.strip_prefix('_').filter(|name| !name.eq_ignore_ascii_case(names::SELECTION));
                (name.map_or_else(|| format!("gltf_{semantic}"), String::from).to_lowercase(), attribute)
            }
        };
        ensure!(
            attribute.len() == mesh.points().len(),
            "{} has {} values for {} points",
            crate::text::quoted(semantic),
            attribute.len(),
            mesh.points().len()
        );
        mesh = mesh.with_attribute(Domain::Point, &name, attribute);
    }
    Ok(mesh)
}

fn with_primitives(file: &File, mut mesh: Mesh, set: &[(&Primitive, &Look)]) -> Result<Mesh> {
    let rows = set
        .iter()
        .map(|(primitive, _)| rows(file, primitive, mesh.points().len()))
        .collect::<Result<Vec<_>>>()?;
    for kind in Kind::ALL {
        let own = Vec::from_iter(
            rows.iter()
                .zip(set)
                .filter(|((other, rows), _)| *other == kind && !rows.is_empty())
                .map(|((_, rows), (_, look))| (rows, *look)),
        );
        let sizes = own.iter().flat_map(|(rows, _)| rows.offsets().ranges().map(|row| row.len()));
        let corners = Vec::from_iter(own.iter().map(|(rows, _)| &rows.values()[..])).concat();
        mesh = mesh.with_primitives(kind, Ragged::new(Offsets::from_sizes(sizes), corners));
        for (name, attribute) in [
            (names::COLOR, by_look(&own, |look| look.factor.map(|_| look.color(Vec4::ONE)))),
            (names::MATERIAL, by_look(&own, |look| look.name.clone())),
            (names::IMAGE, by_look(&own, |look| Some(look.image.clone()?.0))),
            (names::TEXTURE, by_look(&own, |look| look.image.clone()?.1)),
        ] {
            mesh = attribute
                .into_iter()
                .fold(mesh, |mesh, attribute| mesh.with_attribute(Domain::Primitive(kind), name, attribute));
        }
    }
    Ok(mesh)
}

fn by_look<T: k3d_core::mesh::Element>(
    parts: &[(&Ragged<u32>, &Look)],
    value: impl Fn(&Look) -> Option<T>,
) -> Option<Attribute> {
    parts.iter().find_map(|(_, look)| value(look))?;
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    for (primitives, look) in parts {
        let own = value(look);
        rows.resize(rows.len() + primitives.len(), if own.is_some() { values.len() as u32 } else { NONE });
        values.extend(own);
    }
    Some(Attribute::indexed(values, rows))
}

/// What one glTF primitive draws, on `count` points.
fn rows(file: &File, primitive: &Primitive, count: usize) -> Result<(Kind, Ragged<u32>)> {
    let mut indices = match primitive.indices {
        Some(accessor) => file.read(accessor, |index| if index.x >= 0.0 { index.x as u32 } else { NONE })?,
        None => file.spend(count).map(|()| (0..count as u32).collect())?,
    };
    if let Some(place) = parallel::position(&indices, |&index| index as usize >= count) {
        bail!("index {} is out of range; its primitive has {count} vertices", indices[place]);
    }
    let even = |size: usize, indices: Vec<u32>| {
        ensure!(
            indices.len().is_multiple_of(size),
            "a primitive has {} indices, and needs {size} for each part",
            indices.len()
        );
        Ok(Ragged::new(Offsets::uniform(indices.len() / size, size), indices))
    };
    Ok(match primitive.mode.unwrap_or(4) {
        0 => (Kind::Particle, even(1, indices)?),
        1 => (Kind::Curve, even(2, indices)?),
        2 | 3 if indices.len() < 2 => (Kind::Curve, Ragged::default()),
        mode @ (2 | 3) => {
            indices.extend((mode == 2).then_some(indices[0]));
            (Kind::Curve, even(indices.len(), indices)?)
        }
        4 => (Kind::Face, even(3, indices)?),
        5 => {
            let each = indices.array_windows().enumerate();
            (
                Kind::Face,
                Ragged::uniform(
                    each.map(|(place, &[a, b, c])| if place % 2 == 0 { [a, b, c] } else { [a, c, b] })
                        .collect(),
                ),
            )
        }
        6 => (
            Kind::Face,
            Ragged::uniform(indices.array_windows().skip(1).map(|&[b, c]| [b, c, indices[0]]).collect()),
        ),
        other => bail!("{other} is not a primitive mode"),
    })
}
