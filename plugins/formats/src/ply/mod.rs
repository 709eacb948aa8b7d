//! PLY: tables of numbers, under a header that names their columns.

mod attributes;
mod header;
mod read;
mod table;
mod write;

use std::path::Path;

use k3d_core::node::{Export, MeshFormat};
use k3d_core::prelude::*;

use crate::source::Source;

/// The PLY format, in ASCII and both byte orders. Every property is an attribute.
pub struct Ply;

impl MeshFormat for Ply {
    fn extension(&self) -> &'static str {
        "ply"
    }

    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh> {
        Source::read(path, cx, read::read)
    }

    fn write(&self, path: &Path, export: &Export, cx: &Context) -> Result<()> {
        write::write(path, export, cx)
    }
}

/// Columns that make up one attribute. The first spelling of each is the one that is written.
const SPELLINGS: [(&str, &[&str]); 12] = [
    (names::NORMAL, &["nx", "ny", "nz"]),
    (names::COLOR, &["red", "green", "blue", "alpha"]),
    (names::COLOR, &["red", "green", "blue"]),
    (names::COLOR, &["diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"]),
    (names::COLOR, &["diffuse_red", "diffuse_green", "diffuse_blue"]),
    (names::COLOR, &["r", "g", "b", "a"]),
    (names::COLOR, &["r", "g", "b"]),
    (names::UV, &["s", "t"]),
    (names::UV, &["u", "v"]),
    (names::UV, &["texture_u", "texture_v"]),
    (names::UV, &["texture_s", "texture_t"]),
    (names::UV, &["uv_x", "uv_y"]),
];

/// What follows a name in the columns of any other vector.
const AXES: [&str; 4] = ["_x", "_y", "_z", "_w"];
/// The list on faces that holds their corners' UVs.
const CORNER_UVS: &str = "texcoord";
/// The element whose one row holds a mesh's details.
const DETAIL: &str = "detail";
