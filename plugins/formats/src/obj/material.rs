//! MTL files. Of a material, k3d keeps the name, the diffuse colour, the opacity and the texture.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use k3d_core::data::NONE;
use k3d_core::files;
use k3d_core::mesh::Element;
use k3d_core::prelude::*;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Fault};
use crate::source::Source;
use crate::text::one_line;

#[derive(Clone, Default, PartialEq)]
pub struct Material {
    pub color: Option<Color>,
    /// An absolute path.
    pub texture: Option<String>,
}

type Library = FxHashMap<String, Material>;

/// Gives each primitive the colour and texture of its material. A library that cannot be read is a warning.
pub fn apply(mut mesh: Mesh, libraries: &[&str], source: Source) -> Result<Mesh> {
    let (mut library, mut seen) = (Library::default(), BTreeSet::new());
    for &line in libraries.iter().filter(|&&line| seen.insert(line)) {
        // The line may be several names, or one with spaces in it.
        let is_list = line.split_whitespace().all(|name| files::extension(Path::new(name)) == "mtl");
        for name in if is_list { line.split_whitespace().collect() } else { vec![line] } {
            if let Err(error) = read(Source { path: &source.beside(name)?, ..source }, &mut library) {
                source.warn(format_args!("some materials are missing: {error:#}"));
            }
        }
    }
    for domain in Kind::ALL.map(Domain::Primitive) {
        let Some(used) = mesh.attribute(domain, names::MATERIAL).cloned() else { continue };
        let colors = by_material(&used, |name| library.get(name)?.color);
        let textures = by_material(&used, |name| library.get(name)?.texture.clone());
        for (name, attribute) in [(names::COLOR, colors), (names::TEXTURE, textures)] {
            mesh = attribute
                .into_iter()
                .fold(mesh, |mesh, attribute| mesh.with_attribute(domain, name, attribute));
        }
    }
    Ok(crate::images::with_images(mesh, source))
}

fn by_material<T: Element>(used: &Attribute, value: impl Fn(&String) -> Option<T>) -> Option<Attribute> {
    let per_name = Attribute::partial(String::downcast(used.values())?.iter().map(value).collect());
    let values = T::downcast(per_name.values()).filter(|values| !values.is_empty())?;
    let row = |primitive| Some(per_name.row(used.row(primitive)?)? as u32);
    Some(Attribute::indexed(
        values.clone(),
        parallel::tabulate(used.len(), |primitive| row(primitive).unwrap_or(NONE)),
    ))
}

fn read(source: Source, library: &mut Library) -> Result<()> {
    let (path, bytes) = (source.path, source.cx.read_file(source.path)?);
    let text = files::decode(&bytes);
    let (mut cursor, mut name) = (Cursor::new(&text, 0), "");
    let mut faults = Vec::new();
    while let Some(keyword) = cursor.next_keyword() {
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            name = cursor.rest_of_line();
            library.insert(name.into(), Material::default());
        } else if let Some(material) = library.get_mut(name) {
            faults.extend(statement(&keyword, &mut cursor, material, source).err());
        }
        cursor.rest_of_line();
    }
    let Some(fault) = faults.first() else { return Ok(()) };
    bail!("{}: line {}: {}", path.display(), files::line_at(text.as_bytes(), fault.offset), fault.cause)
}

fn statement(
    keyword: &str,
    cursor: &mut Cursor,
    material: &mut Material,
    source: Source,
) -> Result<(), Fault> {
    let mut next =
        || cursor.has_word().then(|| cursor.real().map(|part| part.clamp(0.0, 1.0) as f32)).transpose();
    let color = material.color.unwrap_or(Color::rgb(0.8, 0.8, 0.8));
    match keyword {
        "kd" => {
            // One number is a grey.
            let Some(r) = next()? else { return Ok(()) };
            material.color = Some(Color { r, g: next()?.unwrap_or(r), b: next()?.unwrap_or(r), ..color });
        }
        "d" => material.color = next()?.map(|opacity| color.with_alpha(opacity)).or(material.color),
        "map_kd" => {
            material.texture = texture_name(cursor.rest_of_line())
                .and_then(|name| Some(source.beside(name).ok()?.to_string_lossy().into()))
        }
        _ => {}
    }
    Ok(())
}

/// What follows the options of a `map_Kd` line, such as `-s 2 2 1` and `-clamp on`.
fn texture_name(mut line: &str) -> Option<&str> {
    let mut in_option = false;
    while let Some((word, rest)) = line.split_once(char::is_whitespace) {
        in_option = word.starts_with('-')
            || (in_option && (word.parse::<f64>().is_ok() || ["on", "off"].contains(&word)));
        if !in_option {
            break;
        }
        line = rest.trim_start();
    }
    (!line.is_empty()).then_some(line)
}

/// Writes an MTL file that will lie in `folder`.
pub fn write(file: &mut dyn Write, materials: &[(String, Material)], folder: &Path) -> Result<()> {
    for (name, Material { color, texture }) in materials {
        writeln!(file, "newmtl {name}")?;
        if let Some(Color { r, g, b, a }) = color {
            writeln!(file, "Kd {r} {g} {b}\nd {a}")?;
        }
        if let Some(texture) = texture {
            writeln!(file, "map_Kd {}", one_line(&files::relative_to(folder, Path::new(texture))))?;
        }
    }
    Ok(())
}
