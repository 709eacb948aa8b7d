//! Wavefront OBJ, with its MTL materials.

mod assemble;
mod cursor;
mod free_form;
mod material;
mod parse;
mod write;

use std::path::Path;

use k3d_core::files;
use k3d_core::node::{Export, MeshFormat};
use k3d_core::prelude::*;

use crate::source::Source;

/// The OBJ format: faces, curves, surfaces and points, with UVs, normals, colours, groups and materials.
pub struct Obj;

impl MeshFormat for Obj {
    fn extension(&self) -> &'static str {
        "obj"
    }

    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh> {
        Source::read(path, cx, |bytes, source| {
            let text = files::decode(bytes);
            let located = |fault: cursor::Fault| {
                anyhow!("line {}: {}", files::line_at(text.as_bytes(), fault.offset), fault.cause)
            };
            let mut pieces =
                parse::pieces(&text, source)?.into_iter().collect::<Result<Vec<_>, _>>().map_err(located)?;
            assemble::check_indices(&pieces).map_err(located)?;
            let mesh = assemble::mesh(&mut pieces, source)?;
            free_form::apply(mesh, &text, &pieces, source).map_err(located)
        })
    }

    fn write(&self, path: &Path, export: &Export, cx: &Context) -> Result<()> {
        write::write(path, export, cx)
    }
}

/// The attributes that a `usemtl`, `o` or `g` line sets for the primitives after it.
const LABELS: [(&str, &str); 3] = [("o", names::OBJECT), ("g", names::GROUP), ("usemtl", names::MATERIAL)];
