//! The mesh file formats of k3d, and the node that reads them.

mod image_reader;
mod obj;

use std::path::PathBuf;

use k3d_core::Registry;
use k3d_core::prelude::*;

pub use image_reader::ImageReader;
pub use obj::Obj;

/// Adds [`MeshReader`] and every format.
pub fn register(registry: &mut Registry) {
    registry.add::<MeshReader>().add::<ImageReader>().add_format(Obj);
}

/// Reads a mesh file exactly as it is stored: points are never reordered, merged, centred or scaled.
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
