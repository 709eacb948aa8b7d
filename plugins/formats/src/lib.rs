//! The file formats of k3d, and the nodes that read them.

mod gltf;
mod images;
mod k3d_xml;
mod losses;
mod obj;
mod ply;
mod source;
mod stl;
mod text;

use std::path::PathBuf;

use k3d_core::Registry;
use k3d_core::prelude::*;

pub use gltf::{Gltf, GltfReader, MeshPart};
pub use images::{ImageReader, decode_texture};
pub use k3d_xml::K3dXml;
pub use obj::Obj;
pub use ply::Ply;
pub use stl::Stl;

/// Adds the readers and every format.
pub fn register(registry: &mut Registry) {
    registry.add::<MeshReader>().add::<ImageReader>().add::<GltfReader>().add::<MeshPart>();
    registry.add_format(Obj).add_format(Ply).add_format(Stl).add_format(K3dXml);
    registry.add_format(Gltf::Text).add_format(Gltf::Binary);
}

/// Reads a mesh file exactly as it is stored: points are never reordered, centred or scaled.
///
/// Only STL, which has no points of its own, is welded. A glTF scene becomes one mesh, in world space.
#[derive(Node)]
pub struct MeshReader {
    /// The file. Its extension names the format.
    pub file: PathBuf,
}

impl Evaluate for MeshReader {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        ensure!(!self.file.as_os_str().is_empty(), "`file` is not set");
        cx.registry().format(&self.file)?.read(&self.file, cx)
    }
}
