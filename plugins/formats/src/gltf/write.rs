//! Writing glTF: a node for each instance, on meshes that are stored once.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use base64::Engine;
use k3d_core::files::{Durability, write_atomically};
use k3d_core::mesh::Texture;
use k3d_core::node::{Export, ExportedNode};
use k3d_core::prelude::*;

use super::Gltf;
use super::file::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use super::geometry::{self, Geometry, Look, Output, push};
use super::schema::{
    Asset, Buffer, Camera, ImageEntry, Lens, Material, MeshEntry, Node, Primitive, Scene, Surface,
    TextureEntry, TextureUse, decomposed,
};
use crate::images;
use crate::losses::{self, Tessellator};

type ColorBits = Option<[u32; 4]>;

fn bits(color: Option<Color>) -> ColorBits {
    color.map(|color| color.to_array().map(f32::to_bits))
}

#[derive(Default)]
struct Writer {
    output: Output,
    tessellator: Tessellator,
    /// By the identity of a mesh, which they keep alive.
    geometries: HashMap<u64, (Mesh, Geometry)>,
    meshes: HashMap<(u64, ColorBits), usize>,
    materials: HashMap<(Option<String>, ColorBits, Option<usize>, bool), usize>,
    /// By the identity of their bytes.
    textures: HashMap<Option<u64>, usize>,
}

pub fn write(kind: Gltf, path: &Path, export: &Export, cx: &Context) -> Result<()> {
    let mut writer = Writer::default();
    let mut tops = writer.add_instances(&export.nodes, cx)?;
    tops.extend(export.cameras.iter().map(|(name, camera)| writer.add_camera(name, camera)));
    let Output { mut root, buffer } = writer.output;
    if let Some(up) = export.up.filter(|&up| up != Axis::Y && !tops.is_empty()) {
        let rotation = Some(super::turn_upright(up, Axis::Y).to_array());
        tops = vec![push(
            &mut root.nodes,
            Node { name: Some(format!("{} up", up.name())), rotation, children: tops, ..Node::default() },
        )];
    }
    losses::warn(cx, "glTF", writer.geometries.values().map(|(mesh, _)| mesh), geometry::is_kept);

    root.asset = Asset { version: "2.0".into(), generator: Some("k3d".into()) };
    (root.scene, root.scenes) = (Some(0), vec![Scene { nodes: tops }]);
    if !buffer.is_empty() {
        let embed = || {
            format!(
                "data:application/octet-stream;base64,{}",
                base64::prelude::BASE64_STANDARD.encode(&buffer)
            )
        };
        root.buffers.push(Buffer { uri: (kind == Gltf::Text).then(embed), byte_length: buffer.len() });
    }
    write_atomically(path, Durability::KeepOld, |file| match kind {
        Gltf::Text => Ok(serde_json::to_writer_pretty(file, &root)?),
        Gltf::Binary => write_chunks(file, serde_json::to_vec(&root)?, &buffer),
    })
}

fn write_chunks(file: &mut dyn Write, mut json: Vec<u8>, buffer: &[u8]) -> Result<()> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunks =
        [(JSON_CHUNK, &json[..]), (BINARY_CHUNK, buffer)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = u32::try_from(12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>())
        .context("GLB holds at most 4 GiB")?;
    file.write_all([*MAGIC, 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (kind, bytes) in chunks {
        file.write_all([(bytes.len() as u32).to_le_bytes(), *kind].as_flattened())?;
        file.write_all(bytes)?;
    }
    Ok(())
}

/// A node with this transform, if glTF can say it.
fn placed(matrix: &DAffine3) -> Option<Node> {
    let (scale, rotation, translation) = decomposed(matrix)?;
    Some(Node {
        scale: (scale != DVec3::ONE).then(|| scale.into()),
        rotation: (rotation != DQuat::IDENTITY).then(|| rotation.to_array()),
        translation: (translation != DVec3::ZERO).then(|| translation.into()),
        ..Node::default()
    })
}

impl Writer {
    /// Gives the nodes that have no parent. Instance `i` is node `i`.
    fn add_instances(&mut self, instances: &[ExportedNode], cx: &Context) -> Result<Vec<usize>> {
        // A node cannot shear. One that would stands at the origin, with its transform in its mesh.
        let is_placed =
            Vec::from_iter(instances.iter().map(|node| decomposed(&node.instance.matrix).is_some()));
        let (mut tops, mut children, mut rests) = (Vec::new(), vec![Vec::new(); instances.len()], Vec::new());
        for (index, ExportedNode { name, parent, instance }) in instances.iter().enumerate() {
            let in_parent = parent.filter(|&parent| is_placed[parent]).and_then(|parent| {
                Some((
                    parent,
                    placed(&(instances[parent].instance.matrix.inverse() * instance.matrix))
                        .filter(|_| is_placed[index])?,
                ))
            });
            let (siblings, node) = match in_parent {
                Some((parent, node)) => (&mut children[parent], node),
                None => (&mut tops, placed(&instance.matrix).unwrap_or_default()),
            };
            siblings.push(push(&mut self.output.root.nodes, Node { name: Some(name.to_string()), ..node }));
            rests.push(if is_placed[index] { DAffine3::IDENTITY } else { instance.matrix });
        }
        for (index, ((ExportedNode { name, instance, .. }, rest), children)) in
            instances.iter().zip(rests).zip(children).enumerate()
        {
            self.output.root.nodes[index].children = children;
            if !instance.visible || instance.mesh.is_empty() {
                continue;
            }
            let mesh = self.tessellator.get(name, &instance.mesh)?;
            for copy in instance.matrices.as_deref().unwrap_or(&[DAffine3::IDENTITY]) {
                cx.check_cancelled()?;
                let node = self
                    .showing(&mesh, rest * *copy, instance.color, cx)
                    .with_context(|| format!("node `{name}`"))?;
                let nodes = &mut self.output.root.nodes;
                if instance.matrices.is_none() && node == (Node { mesh: node.mesh, ..Node::default() }) {
                    nodes[index].mesh = node.mesh;
                } else {
                    let child = push(nodes, Node { name: Some(name.to_string()), ..node });
                    nodes[index].children.push(child);
                }
            }
        }
        Ok(tops)
    }

    fn showing(&mut self, mesh: &Mesh, matrix: DAffine3, color: Option<Color>, cx: &Context) -> Result<Node> {
        let (mesh, matrix) = if decomposed(&matrix).is_some() {
            (mesh.clone(), matrix)
        } else {
            (mesh.transformed(&matrix), DAffine3::IDENTITY)
        };
        if mesh.points().is_empty() {
            return Ok(Node::default());
        }
        let identity = mesh.identity().number();
        if !self.geometries.contains_key(&identity) {
            self.geometries
                .insert(identity, (mesh.clone(), Geometry::add(&mesh, &mut self.output, cx.cache())?));
        }
        if !self.meshes.contains_key(&(identity, bits(color))) {
            let own = self.geometries[&identity].1.primitives.clone();
            let with_material = |(primitive, look): (Primitive, Look)| {
                Ok(Primitive {
                    material: self.material(Look { color: look.color.or(color), ..look })?,
                    ..primitive
                })
            };
            let primitives = own.into_iter().map(with_material).collect::<Result<_>>()?;
            self.meshes.insert(
                (identity, bits(color)),
                push(&mut self.output.root.meshes, MeshEntry { name: None, primitives }),
            );
        }
        let node = placed(&(matrix * DAffine3::from_translation(self.geometries[&identity].1.offset)))
            .unwrap_or_default();
        Ok(Node { mesh: Some(self.meshes[&(identity, bits(color))]), ..node })
    }

    fn material(&mut self, look: Look) -> Result<Option<usize>> {
        if look == Look::default() {
            return Ok(None);
        }
        let Look { name, color, image, has_translucent_vertices } = look;
        let is_blended = has_translucent_vertices
            || color.is_some_and(Color::is_translucent)
            || image.as_ref().is_some_and(|image| !image.is_opaque);
        let texture = image.map(|image| self.texture(&image)).transpose()?;
        let material = || Material {
            name: name.clone(),
            pbr_metallic_roughness: Surface {
                base_color_factor: color.map(|color| {
                    color.to_linear().to_array().map(|part| if part > 0.0 { part.min(1.0) } else { 0.0 })
                }),
                base_color_texture: texture
                    .map(|index| TextureUse { index: Some(index), ..TextureUse::default() }),
                metallic_factor: Some(0.0),
                metallic_roughness_texture: None,
            },
            alpha_mode: is_blended.then(|| "BLEND".into()),
            double_sided: true,
            ..Material::default()
        };
        let known = self.materials.entry((name.clone(), bits(color), texture, is_blended));
        Ok(Some(*known.or_insert_with(|| push(&mut self.output.root.materials, material()))))
    }

    fn texture(&mut self, texture: &Texture) -> Result<usize> {
        let identity = texture.bytes.identity().map(|identity| identity.number());
        if let Some(&known) = self.textures.get(&identity) {
            return Ok(known);
        }
        let (media_type, bytes) = images::as_png_or_jpeg(texture)?;
        let view = self.output.add_view(bytes.iter().copied(), None);
        let image = push(
            &mut self.output.root.images,
            ImageEntry { uri: None, buffer_view: Some(view), mime_type: Some(media_type.into()) },
        );
        let index = push(
            &mut self.output.root.textures,
            TextureEntry { source: Some(image), ..TextureEntry::default() },
        );
        Ok(*self.textures.entry(identity).or_insert(index))
    }

    fn add_camera(&mut self, name: &str, camera: &k3d_core::Camera) -> usize {
        let (distance, root) = (camera.distance(), &mut self.output.root);
        let (lens, half) =
            (Lens { znear: Some(1e-3 * distance), ..Lens::default() }, Some(camera.slope() * distance));
        let entry = match camera.orthographic {
            true => Camera {
                r#type: "orthographic".into(),
                orthographic: Some(Lens { xmag: half, ymag: half, zfar: Some(1e3 * distance), ..lens }),
                perspective: None,
            },
            false => Camera {
                r#type: "perspective".into(),
                perspective: Some(Lens { yfov: Some(camera.fov), ..lens }),
                orthographic: None,
            },
        };
        let (index, rotation) =
            (push(&mut root.cameras, entry), DQuat::from_mat3(&camera.axes()).normalize());
        let node = Node {
            camera: Some(index),
            translation: Some(camera.eye.into()),
            rotation: Some(rotation.to_array()),
            ..Node::default()
        };
        push(&mut root.nodes, Node { name: Some(name.into()), ..node })
    }
}
