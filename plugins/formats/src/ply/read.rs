//! From a PLY file's tables to a mesh.

use k3d_core::data::NONE;
use k3d_core::mesh::Origins;
use k3d_core::prelude::*;

use super::DETAIL;
use super::attributes::Columns;
use super::header::Header;
use super::table::{Body, Column, Table};
use crate::images;
use crate::source::Source;

pub fn read(bytes: &[u8], source: Source) -> Result<Mesh> {
    // Only text has a byte order mark.
    let marked = matches!(bytes, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        .then(|| k3d_core::files::decode(bytes));
    let bytes = marked.as_ref().map_or(bytes, |text| text.as_bytes());
    let header = Header::parse(bytes)?;
    let body = Body::new(bytes, &header, source)?;
    let mut tables = body.tables(&header, source)?;
    tables.sort_by_key(|table| table.element.name != "vertex");
    ensure!(
        tables.first().is_some_and(|table| table.element.name == "vertex"),
        "it is empty: there is no vertex in it"
    );

    let (mut mesh, mut skipped_elements, mut skipped_properties) = (Mesh::default(), Vec::new(), Vec::new());
    for table in &tables {
        let mut columns = Columns::of(table);
        let (name, is_new) = (table.element.name.as_str(), |kind| mesh.primitives(kind).is_empty());
        let (domain, with_table) = match name {
            "vertex" if mesh.is_empty() => (Some(Domain::Point), Mesh::new(points(table, &mut columns)?)),
            "face" if is_new(Kind::Face) => {
                (Some(Domain::FACE), mesh.clone().with_faces(faces(&mut columns, &mesh)?.into()))
            }
            "tristrips" if is_new(Kind::Face) => {
                (None, mesh.clone().with_faces(strips(&mut columns, &mesh)?))
            }
            "edge" if is_new(Kind::Curve) => match edges(table, &mut columns, &mesh)? {
                Some(edges) => {
                    (Some(Domain::Primitive(Kind::Curve)), mesh.clone().with_primitives(Kind::Curve, edges))
                }
                None => (None, mesh),
            },
            DETAIL if table.element.count == 1 => (Some(Domain::Detail), mesh),
            _ => (None, mesh),
        };
        mesh = with_table;
        if let Some(domain) = domain {
            let skipped;
            (mesh, skipped) = columns.finish(mesh, domain)?;
            skipped_properties.extend(skipped);
        } else if name != "tristrips" {
            skipped_elements.push(name);
        }
    }
    source.warn_of_skipped("elements that are no part of a mesh", skipped_elements);
    source.warn_of_skipped("properties that fit no attribute", skipped_properties);
    Ok(without_short_faces(with_textures(mesh, &header.textures, source)?, source))
}

fn points(table: &Table, columns: &mut Columns) -> Result<Vec<DVec3>> {
    let [x, y] = columns.take(&["x", "y"], false).context("its vertices have no `x` and `y`")?[..] else {
        unreachable!("two were asked for")
    };
    let z = columns.take(&["z"], false).map(|found| found[0]);
    let points = parallel::tabulate(table.element.count, |row| {
        dvec3(x.get(row), y.get(row), z.as_ref().map_or(0.0, |z| z.get(row)))
    });
    match parallel::position(&points, |point| !point.is_finite()) {
        Some(row) => bail!("{}: vertex {row} is not finite: {}", x.locate(row), points[row]),
        None => Ok(points),
    }
}

fn index_lists<'a>(columns: &mut Columns<'a>) -> Result<Column<'a>> {
    let found = ["vertex_indices", "vertex_index", "vertex_ids"]
        .into_iter()
        .find_map(|name| columns.take(&[name], true));
    Ok(found.context("its faces have no list called `vertex_indices`")?[0])
}

/// What is no index becomes one that is out of range.
#[inline]
fn index(number: f64) -> u32 {
    if f64::from(number as u32) == number { number as u32 } else { NONE }
}

fn missing_vertex(column: Column, row: usize, index: f64, mesh: &Mesh) -> k3d_core::Error {
    anyhow!(
        "{}: vertex {index} does not exist; the file has {}, counted from 0",
        column.locate(row),
        mesh.points().len()
    )
}

fn faces(columns: &mut Columns, mesh: &Mesh) -> Result<Ragged<u32>> {
    let (column, count) = (index_lists(columns)?, mesh.points().len());
    let faces = column.lists(index)?;
    match parallel::position(faces.values(), |&point| point as usize >= count) {
        Some(corner) => Err(missing_vertex(
            column,
            faces.offsets().row_of(corner),
            column.lists(|number| number)?.values()[corner],
            mesh,
        )),
        None => Ok(faces),
    }
}

/// A strip starts anew after -1.
fn strips(columns: &mut Columns, mesh: &Mesh) -> Result<Faces> {
    let (column, mut triangles) = (index_lists(columns)?, Vec::new());
    for (row, list) in column.lists(|number| number)?.rows().enumerate() {
        if let Some(&bad) =
            list.iter().find(|&&number| number != -1.0 && index(number) as usize >= mesh.points().len())
        {
            return Err(missing_vertex(column, row, bad, mesh));
        }
        let each = list.split(|&number| number == -1.0).flat_map(|strip| strip.array_windows().enumerate());
        let each = each.filter(|(_, [a, b, c])| a != b && b != c && c != a);
        triangles.extend(
            each.map(|(place, &[a, b, c])| if place % 2 == 0 { [a, b, c] } else { [b, a, c] }.map(index)),
        );
    }
    Ok(Ragged::uniform(triangles).into())
}

fn edges(table: &Table, columns: &mut Columns, mesh: &Mesh) -> Result<Option<Ragged<u32>>> {
    let Some(ends) = columns.take(&["vertex1", "vertex2"], false) else { return Ok(None) };
    let end = |row, column: Column| match index(column.get(row)) {
        point if (point as usize) < mesh.points().len() => Ok(point),
        _ => Err(missing_vertex(column, row, column.get(row), mesh)),
    };
    let pairs = (0..table.element.count).map(|row| Ok([end(row, ends[0])?, end(row, ends[1])?]));
    Ok(Some(Ragged::uniform(pairs.collect::<Result<_>>()?)))
}

/// With several textures, each face names one by its `texnumber`.
fn with_textures(mesh: Mesh, names: &[String], source: Source) -> Result<Mesh> {
    if names.is_empty() {
        return Ok(mesh);
    }
    let paths = names
        .iter()
        .map(|name| Ok(source.beside(name)?.to_string_lossy().into()))
        .collect::<Result<Vec<String>>>()?;
    let numbers = mesh.attribute(Domain::FACE, "texnumber").cloned();
    let row =
        |face| numbers.as_ref().map_or(Some(0), |numbers| usize::try_from(*numbers.get::<i64>(face)?).ok());
    let rows = Vec::from_iter(
        (0..mesh.faces().len())
            .map(|face| row(face).filter(|&row| row < paths.len()).map_or(NONE, |row| row as u32)),
    );
    Ok(images::with_images(
        mesh.without_attribute("texnumber").with_attribute(
            Domain::FACE,
            names::TEXTURE,
            Attribute::indexed(paths, rows),
        ),
        source,
    ))
}

/// What is too short for a face is still something that its author drew.
fn without_short_faces(mut mesh: Mesh, source: Source) -> Mesh {
    let faces = mesh.faces().clone();
    if faces.is_empty()
        || faces.offsets().uniform_size() >= Some(3)
        || faces.rows().all(|face| face.len() >= 3)
    {
        return mesh;
    }
    let kept = parallel::filter(faces.len(), |face| faces[face].len() >= 3);
    source.warn(format_args!(
        "{} faces with too few vertices were read as lines or points",
        faces.len() - kept.len()
    ));
    for (kind, size) in [(Kind::Curve, 2), (Kind::Particle, 1)] {
        let old = mesh.primitives(kind).clone();
        let all = Ragged::from_iter(
            old.rows().chain(faces.rows().filter(|face| face.len() == size)).map(<[u32]>::to_vec),
        );
        let sources = (0..old.len() as u32).chain(std::iter::repeat(NONE)).take(all.len());
        mesh = mesh
            .with_primitives(kind, all)
            .with_carried(Domain::Primitive(kind), || Origins::Copied(sources.collect()));
    }
    mesh.with_only(Kind::Face, &kept)
}
