//! The parts of glTF 2.0's JSON that k3d reads and writes. Transforms are doubles, which map coordinates need.

use std::collections::BTreeMap;

use k3d_core::glam::DMat4;
use k3d_core::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Objects whose every field may be absent, and is left out where it has its default.
macro_rules! objects {
    ($($name:ident { $($(#[$option:meta])* $field:ident: $type:ty,)* })+) => {$(
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$option])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    )+};
}

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        cameras: Vec<Camera>,
        meshes: Vec<MeshEntry>,
        materials: Vec<Material>,
        textures: Vec<TextureEntry>,
        images: Vec<ImageEntry>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        animations: Unread,
        skins: Unread,
    }
    Asset {
        version: String,
        generator: Option<String>,
    }
    Scene {
        nodes: Vec<usize>,
    }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        mesh: Option<usize>,
        camera: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Primitive>,
    }
    Camera {
        r#type: String,
        perspective: Option<Lens>,
        orthographic: Option<Lens>,
    }
    Lens {
        yfov: Option<f64>,
        xmag: Option<f64>,
        ymag: Option<f64>,
        znear: Option<f64>,
        zfar: Option<f64>,
    }
    MeshEntry {
        name: Option<String>,
        primitives: Vec<Primitive>,
    }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Unread,
    }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Surface,
        alpha_mode: Option<String>,
        double_sided: bool,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<Surface>,
    }
    Surface {
        #[serde(alias = "diffuseFactor")] base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    TextureUse {
        index: Option<usize>,
        tex_coord: usize,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")] transform: Option<TextureTransform>,
    }
    TextureTransform {
        offset: [f64; 2],
        rotation: f64,
        scale: Option<[f64; 2]>,
        tex_coord: Option<usize>,
    }
    TextureEntry {
        source: Option<usize>,
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Option<Box<TextureEntry>>,
    }
    ImageEntry {
        uri: Option<String>,
        buffer_view: Option<usize>,
        mime_type: Option<String>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        min: Vec<f64>,
        max: Vec<f64>,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: Box<Accessor>,
        values: Box<Accessor>,
    }
    BufferView {
        buffer: Option<usize>,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        target: Option<u32>,
    }
    Buffer {
        uri: Option<String>,
        byte_length: usize,
    }
}

/// A list of which only the length matters.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Unread(pub usize);

impl<'de> Deserialize<'de> for Unread {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<IgnoredAny>::deserialize(deserializer).map(|items| Self(items.len()))
    }
}

pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
/// By the number of their parts, from 1.
pub const TYPES: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];

/// `list[index]`, or an error that says what is missing.
pub fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).with_context(|| format!("{what} {index} does not exist; the file has {}", list.len()))
}

impl Node {
    /// From its coordinates to its parent's.
    pub fn local(&self) -> DAffine3 {
        let parts = || {
            DAffine3::from_scale_rotation_translation(
                self.scale.map_or(DVec3::ONE, DVec3::from),
                rotation(self.rotation.unwrap_or_default()),
                self.translation.unwrap_or_default().into(),
            )
        };
        self.matrix.map_or_else(parts, |columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns)))
    }
}

/// Files keep too few digits for a quaternion to have a length of 1.
pub fn rotation(parts: [f64; 4]) -> DQuat {
    k3d_core::glam::DVec4::from(parts).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// The scale, rotation and translation that make up `matrix`, unless it shears or flattens.
pub fn decomposed(matrix: &DAffine3) -> Option<(DVec3, DQuat, DVec3)> {
    let (scale, rotation, translation) =
        matrix.matrix3.determinant().is_normal().then(|| matrix.to_scale_rotation_translation())?;
    let again = DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), translation);
    let is_same = (0..3)
        .all(|axis| again.matrix3.col(axis).distance(matrix.matrix3.col(axis)) <= 1e-12 * scale[axis].abs());
    is_same.then_some((scale, rotation.normalize(), translation))
}
