//! Writing PLY. A column is `float` where that keeps every value as it is, and `double` otherwise.

use std::io::Write;
use std::path::Path;

use k3d_core::files::{self, Durability};
use k3d_core::mesh::{Element as _, Origins, Site, Values};
use k3d_core::node::{Encoding, Export, Placed};
use k3d_core::prelude::*;

use super::header::{ENCODINGS, Scalar};
use super::{AXES, CORNER_UVS, DETAIL, SPELLINGS};
use crate::text::{Record, one_line, write_records};
use crate::{images, losses};

/// The colour of what has none, among things that have.
const GREY: Color = Color::rgb(0.8, 0.8, 0.8);

enum Cells<'a> {
    One(Box<dyn Fn(usize) -> f64 + Sync + 'a>),
    /// The type of a row's length, and its items.
    List(Scalar, Ragged<f64>),
    Indices(Scalar, &'a Ragged<u32>),
}

struct Table<'a> {
    name: &'static str,
    count: usize,
    columns: Vec<(String, Scalar, Cells<'a>)>,
}

pub fn write(path: &Path, export: &Export, cx: &Context) -> Result<()> {
    let in_world = |Placed { mesh, matrix, color, .. }: Placed| match color {
        Some(color) if mesh.attribute(Domain::Detail, names::COLOR).is_none() => {
            mesh.transformed(&matrix).with_attribute(Domain::Detail, names::COLOR, Attribute::new([color]))
        }
        _ => mesh.transformed(&matrix),
    };
    let mesh = Mesh::concat(&Vec::from_iter(losses::tessellated(export)?.into_iter().map(in_world)))?;
    ensure!(!mesh.is_empty(), "cannot write {}: there is no point to put in it", path.display());
    let mesh = with_segments(with_partial_values_resolved(mesh.with_detail_lowered(names::COLOR)));
    let (mesh, textures) = with_texture_numbers(images::with_files(&mesh, path, cx)?);
    losses::warn(cx, "PLY", [&mesh], |domain, name, values| {
        let is_held =
            matches!(domain, Domain::Point | Domain::FACE | Domain::Primitive(Kind::Curve) | Domain::Detail);
        match values {
            Values::Indices(_) => is_held,
            _ if values.width().is_some() => is_held || domain == Domain::FACE_CORNER,
            _ => [names::TEXTURE, names::IMAGE].contains(&name) && !textures.is_empty(),
        }
    });

    let tables = tables(&mesh);
    files::write_atomically(path, Durability::KeepOld, |file| {
        let encoding =
            ENCODINGS.iter().find(|(known, _)| *known == export.encoding).map_or("", |(_, name)| name);
        writeln!(file, "ply\nformat {encoding} 1.0")?;
        for texture in &textures {
            writeln!(
                file,
                "comment TextureFile {}",
                one_line(&files::relative_to(&files::folder_of(path)?, texture.as_ref()))
            )?;
        }
        tables.iter().try_for_each(|table| table.write_header(file))?;
        writeln!(file, "end_header")?;
        tables.iter().try_for_each(|table| table.write_rows(file, export.encoding))
    })
}

/// A row cannot be left empty. So where only some points have a colour, the rest take their faces'.
fn with_partial_values_resolved(mesh: Mesh) -> Mesh {
    let Some(own) = mesh.attribute(Domain::Point, names::COLOR).filter(|own| own.rows().is_some()) else {
        return mesh;
    };
    let mut colors = Vec::from_iter((0..own.len()).map(|point| own.get::<Color>(point).copied()));
    for kind in Kind::ALL {
        let (block, resolved) = (mesh.primitives(kind), mesh.resolve::<Color>(kind, names::COLOR));
        for (corner, &point) in block.values().iter().enumerate() {
            colors[point as usize] =
                colors[point as usize].or(resolved.get(Site::corner(block, corner)).copied());
        }
    }
    mesh.clone().with_attribute(Domain::Point, names::COLOR, Attribute::partial(colors))
}

/// PLY has edges, and no polylines.
fn with_segments(mesh: Mesh) -> Mesh {
    let curves = mesh.primitives(Kind::Curve).clone();
    let starts = curves.offsets().ranges().flat_map(|range| range.start as u32..range.end as u32 - 1);
    let corners = Vec::from_iter(starts.flat_map(|start| [start, start + 1]));
    let sources =
        corners.iter().step_by(2).map(|&corner| curves.offsets().row_of(corner as usize) as u32).collect();
    mesh.with_primitives(
        Kind::Curve,
        Ragged::new(Offsets::uniform(corners.len() / 2, 2), parallel::gather(curves.values(), &corners)),
    )
    .with_carried(Domain::Primitive(Kind::Curve), || Origins::Copied(sources))
    .with_carried(Domain::Corner(Kind::Curve), || Origins::Copied(corners))
}

/// The paths of the faces' textures. Unless all faces have the one, each says which, or -1.
fn with_texture_numbers(mesh: Mesh) -> (Mesh, Vec<String>) {
    let (paths, mut different) = (mesh.resolve::<String>(Kind::Face, names::TEXTURE), Vec::<String>::new());
    let mut number = |path: &String| {
        different.iter().position(|other| other == path).unwrap_or_else(|| {
            different.push(path.clone());
            different.len() - 1
        }) as i64
    };
    let numbers = Vec::from_iter(
        (0..mesh.faces().len()).map(|face| paths.get(Site::primitive(face)).map_or(-1, &mut number)),
    );
    let is_needed = !different.is_empty() && numbers.iter().any(|&number| number != 0);
    (
        if is_needed {
            mesh.with_attribute(Domain::FACE, "texnumber", Attribute::new(numbers))
        } else {
            mesh
        },
        different,
    )
}

fn tables(mesh: &Mesh) -> Vec<Table<'_>> {
    let table = |name, domain| Table { name, count: mesh.count(domain), columns: Vec::new() };
    let (mut points, mut faces) = (table("vertex", Domain::Point), table("face", Domain::FACE));
    let (mut edges, mut detail) =
        (table("edge", Domain::Primitive(Kind::Curve)), table(DETAIL, Domain::Detail));
    let scalar = if losses::fit_f32(mesh.points()) { Scalar::F32 } else { Scalar::F64 };
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        points.add(name, scalar, Cells::One(Box::new(move |point| mesh.points()[point][axis])));
    }
    faces.add(
        "vertex_indices",
        Scalar::I32,
        Cells::Indices(length_type(mesh.faces().offsets()), mesh.faces()),
    );
    for (end, name) in ["vertex1", "vertex2"].into_iter().enumerate() {
        edges.add(
            name,
            Scalar::I32,
            Cells::One(Box::new(move |edge| mesh.primitives(Kind::Curve)[edge][end].into())),
        );
    }
    for (domain, name, attribute) in mesh.attributes().filter(|(_, name, _)| !names::is_internal(name)) {
        match domain {
            Domain::Point => points.add_attribute(name, attribute),
            Domain::FACE => faces.add_attribute(name, attribute),
            Domain::FACE_CORNER => faces.add_corner_attribute(name, mesh),
            Domain::Primitive(Kind::Curve) => edges.add_attribute(name, attribute),
            Domain::Detail => detail.add_attribute(name, attribute),
            _ => {}
        }
    }
    [points, faces, edges, detail]
        .into_iter()
        .filter(|table| table.count > 0 && !table.columns.is_empty())
        .collect()
}

fn length_type(rows: &Offsets) -> Scalar {
    if rows.ranges().all(|row| row.len() <= 255) { Scalar::U8 } else { Scalar::I32 }
}

/// The smallest usual type that holds all `numbers`.
fn fitting(mut numbers: impl Iterator<Item = f64>, are_whole: bool) -> Scalar {
    let fits = |number: f64| {
        number.is_nan()
            || number == if are_whole { f64::from(number as i32) } else { f64::from(number as f32) }
    };
    match (numbers.all(fits), are_whole) {
        (true, true) => Scalar::I32,
        (true, false) => Scalar::F32,
        (false, _) => Scalar::F64,
    }
}

impl<'a> Table<'a> {
    /// Under a name that is one word, and that no other column has.
    fn add(&mut self, name: &str, scalar: Scalar, cells: Cells<'a>) {
        let mut name = name.replace(|letter: char| letter.is_whitespace() || letter.is_control(), "_");
        while name.is_empty() || self.columns.iter().any(|(other, ..)| other.eq_ignore_ascii_case(&name)) {
            name.push('_');
        }
        self.columns.push((name, scalar, cells));
    }

    fn add_attribute(&mut self, name: &str, attribute: &'a Attribute) {
        let values = attribute.values();
        if Vec::<i64>::downcast(values).is_some() {
            let items = |row| attribute.get::<Vec<i64>>(row).into_iter().flatten().map(|&item| item as f64);
            let lists = Ragged::from_iter((0..self.count).map(items));
            return self.add(
                name,
                fitting(lists.values().iter().copied(), true),
                Cells::List(length_type(lists.offsets()), lists),
            );
        }
        let Some(width) = values.width() else { return };
        let is_color = name == names::COLOR && Color::downcast(values).is_some();
        let color = move |row| *attribute.get(row).unwrap_or(&GREY);
        let width = if is_color && (0..self.count).all(|row| color(row).a == 1.0) { 3 } else { width };
        let spelling = SPELLINGS.iter().find(|(known, columns)| {
            *known == name && columns.len() == width && is_color == (name == names::COLOR)
        });
        let are_whole = matches!(values, Values::Boolean(_) | Values::Integer(_));
        let gap = if are_whole || spelling.is_some() { 0.0 } else { f64::NAN };
        for part in 0..width {
            let number = move |row| match is_color {
                true => (255.0 * f64::from(color(row).to_array()[part])).round().clamp(0.0, 255.0),
                false => attribute.row(row).map_or(gap, |row| values.numbers(row)[part]),
            };
            let own = format!("{name}{}", if width > 1 { AXES[part] } else { "" });
            let scalar = if is_color { Scalar::U8 } else { fitting((0..self.count).map(number), are_whole) };
            self.add(
                spelling.map_or(&own, |(_, columns)| columns[part]),
                scalar,
                Cells::One(Box::new(number)),
            );
        }
    }

    /// A list for each face, which is empty unless all its corners have a value.
    fn add_corner_attribute(&mut self, name: &str, mesh: &Mesh) {
        let (values, faces) = (mesh.resolve_numbers(Kind::Face, name), mesh.faces());
        let of_face = |corners: std::ops::Range<usize>| {
            let all: Option<Vec<_>> =
                corners.map(|corner| values.numbers(Site::corner(faces, corner))).collect();
            all.into_iter().flatten().flat_map(|numbers| numbers.to_array().into_iter().take(values.width()))
        };
        let lists = Ragged::from_iter(faces.offsets().ranges().map(of_face));
        if !lists.values().is_empty() {
            let (name, scalar) = (
                if name == names::UV { CORNER_UVS } else { name },
                fitting(lists.values().iter().copied(), false),
            );
            self.add(name, scalar, Cells::List(length_type(lists.offsets()), lists));
        }
    }

    fn write_header(&self, file: &mut dyn Write) -> Result<()> {
        writeln!(file, "element {} {}", self.name, self.count)?;
        self.columns.iter().try_for_each(|(name, scalar, cells)| match cells {
            Cells::One(_) => Ok(writeln!(file, "property {} {name}", scalar.name())?),
            Cells::List(length, _) | Cells::Indices(length, _) => {
                Ok(writeln!(file, "property list {} {} {name}", length.name(), scalar.name())?)
            }
        })
    }

    fn write_rows(&self, file: &mut dyn Write, encoding: Encoding) -> Result<()> {
        write_records(file, self.count, |record, row| {
            let mut put = |scalar: &Scalar, number| put(record, encoding, *scalar, number);
            for (_, scalar, cells) in &self.columns {
                match cells {
                    Cells::One(number) => put(scalar, number(row)),
                    Cells::List(length, lists) => {
                        put(length, lists[row].len() as f64);
                        lists[row].iter().for_each(|&item| put(scalar, item));
                    }
                    Cells::Indices(length, lists) => {
                        put(length, lists[row].len() as f64);
                        lists[row].iter().for_each(|&item| put(scalar, item.into()));
                    }
                }
            }
            if encoding == Encoding::Ascii {
                record.0.pop();
                record.text("\n");
            }
        })
    }
}

#[inline]
fn put(record: &mut Record, encoding: Encoding, scalar: Scalar, number: f64) {
    let start = record.0.len();
    match scalar {
        _ if encoding == Encoding::Ascii => _ = record.real(number + 0.0).text(" "),
        Scalar::U8 => record.0.push(number as u8),
        Scalar::I32 => record.0.extend((number as i32).to_le_bytes()),
        Scalar::F32 => record.0.extend((number as f32).to_le_bytes()),
        _ => record.0.extend(number.to_le_bytes()),
    }
    if encoding == Encoding::BigEndian {
        record.0[start..].reverse();
    }
}
