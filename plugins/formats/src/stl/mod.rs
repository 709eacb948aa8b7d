//! STL: triangles, each with corners of its own.

mod binary;
mod text;
mod write;

use std::path::Path;

use k3d_core::node::{Export, MeshFormat};
use k3d_core::prelude::*;

use crate::source::Source;

/// The STL format, binary and ASCII. Equal corners are welded.
pub struct Stl;

impl MeshFormat for Stl {
    fn extension(&self) -> &'static str {
        "stl"
    }

    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh> {
        Source::read(path, cx, |bytes, source| {
            let mesh = if is_text(bytes) { text::read(bytes, source) } else { binary::read(bytes, source) }?;
            ensure!(!mesh.faces().is_empty(), "it is empty: there is no facet in it");
            Ok(mesh)
        })
    }

    fn write(&self, path: &Path, export: &Export, cx: &Context) -> Result<()> {
        write::write(path, export, cx)
    }
}

/// Binary files often start with `solid` too. Their facet count has a zero in it, or else matches their size.
fn is_text(bytes: &[u8]) -> bool {
    let start = k3d_core::files::decode(&bytes[..bytes.len().min(1024)]);
    !binary::has_declared_size(bytes)
        && !start.trim_end_matches('\0').contains('\0')
        && start.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"))
}
