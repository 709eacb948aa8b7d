//! Wavefront OBJ, with its MTL materials.

mod assemble;
mod cursor;
mod material;
mod parse;
mod write;

use std::path::Path;

use k3d_core::files;
use k3d_core::node::{MeshFormat, Placed};
use k3d_core::prelude::*;

/// The OBJ format: faces, polylines and points, with UVs, normals, colours, groups and materials.
pub struct Obj;

impl MeshFormat for Obj {
    fn extension(&self) -> &'static str {
        "obj"
    }

    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh> {
        let bytes = cx.read_file(path)?;
        let text = files::decode(&bytes);
        let located = |fault: cursor::Fault| {
            anyhow!(
                "{}: line {}: {}",
                path.display(),
                files::line_at(text.as_bytes(), fault.offset),
                fault.cause
            )
        };
        let pieces = parse::pieces(&text).map_err(located)?;
        assemble::check_indices(&pieces).map_err(located)?;
        assemble::mesh(pieces, path, cx).with_context(|| path.display().to_string())
    }

    fn write(&self, path: &Path, meshes: &[Placed], cx: &Context) -> Result<()> {
        write::write(path, meshes, cx)
    }
}

/// The attributes that a `usemtl`, `o` or `g` line sets for the primitives after it.
const LABELS: [(&str, &str); 3] = [("o", names::OBJECT), ("g", names::GROUP), ("usemtl", names::MATERIAL)];
