//! Joining the stretches of an OBJ file into one mesh.

use k3d_core::data::NONE;
use k3d_core::mesh::Element;
use k3d_core::prelude::*;
use rustc_hash::FxHashMap;

use super::cursor::Fault;
use super::parse::{LISTS, Piece};
use super::{LABELS, material};
use crate::source::Source;

/// For each piece and then for the end, how many elements of each of [`LISTS`] came before.
fn starts(pieces: &[Piece]) -> Vec<[usize; 3]> {
    let mut starts = vec![[0; 3]];
    for piece in pieces {
        let (before, counts) = (starts[starts.len() - 1], piece.counts());
        starts.push(std::array::from_fn(|list| before[list] + counts[list]));
    }
    starts
}

pub fn check_indices(pieces: &[Piece]) -> Result<(), Fault> {
    let starts = starts(pieces);
    for (piece, before) in pieces.iter().zip(&starts) {
        for (list, (name, reach)) in LISTS.iter().zip(&piece.reaches).enumerate() {
            let ((index, offset), total) = (reach.highest, starts[pieces.len()][list]);
            // Exporters often keep the indices of UVs or normals that they leave out.
            if index > total as i64 && (list == 0 || total > 0) {
                return Err(Fault {
                    offset,
                    cause: format!("{name} {index} does not exist; the file has {total}"),
                });
            }
            let (index, offset, depth) = reach.farthest_back;
            if depth > before[list] as i64 && (list == 0 || total > 0) {
                return Err(Fault {
                    offset,
                    cause: format!("{name} {index} counts back past the start of the file"),
                });
            }
        }
    }
    Ok(())
}

/// `pieces` have passed [`check_indices`].
pub fn mesh(pieces: &mut [Piece], source: Source) -> Result<Mesh> {
    let starts = starts(pieces);
    for (piece, before) in pieces.iter_mut().zip(starts) {
        for block in &mut piece.blocks {
            for ((indices, relative), before) in block.indices.iter_mut().zip(&block.relative).zip(before) {
                relative.iter().for_each(|&corner| {
                    indices[corner as usize] = indices[corner as usize].wrapping_add(before as u32)
                });
            }
        }
    }
    let pieces = &*pieces;
    let (points, blocks) = rayon::join(
        || joined(pieces, |piece| &piece.points),
        || Kind::ALL.map(|kind| primitives(pieces, kind)),
    );
    ensure!(!points.is_empty(), "it has no vertices, so it is empty or not an OBJ file");
    warn(pieces, source);

    let mut mesh = Mesh::new(points);
    if let Some(colors) = point_colors(pieces) {
        mesh = mesh.with_attribute(Domain::Point, names::COLOR, colors);
    }
    let (uvs, normals) = (joined(pieces, |piece| &piece.uvs), joined(pieces, |piece| &piece.normals));
    for (kind, block) in Kind::ALL.into_iter().zip(blocks).filter(|(_, block)| !block.is_empty()) {
        let on_corners = [
            (names::UV, corner_attribute(pieces, kind, 1, &uvs)),
            (names::NORMAL, corner_attribute(pieces, kind, 2, &normals)),
        ];
        let on_corners = on_corners.map(|(name, attribute)| (Domain::Corner(kind), name, attribute));
        let labels = (0..LABELS.len())
            .map(|label| (Domain::Primitive(kind), LABELS[label].1, labels(pieces, kind, label)));
        mesh = mesh.with_primitives(kind, block);
        for (domain, name, attribute) in on_corners.into_iter().chain(labels) {
            mesh = attribute
                .into_iter()
                .fold(mesh, |mesh, attribute| mesh.with_attribute(domain, name, attribute));
        }
    }
    let libraries = Vec::from_iter(pieces.iter().flat_map(|piece| piece.libraries.iter().copied()));
    material::apply(mesh, &libraries, source)
}

fn joined<'a, T: Clone>(
    pieces: &[Piece<'a>],
    part: impl for<'p> Fn(&'p Piece<'a>) -> &'p Vec<T>,
) -> Array<T> {
    Vec::from_iter(pieces.iter().map(|piece| &part(piece)[..])).concat().into()
}

fn primitives(pieces: &[Piece], kind: Kind) -> Ragged<u32> {
    let sizes = pieces.iter().flat_map(|piece| &piece.blocks[kind as usize].sizes).map(|&size| size as usize);
    Ragged::new(Offsets::from_sizes(sizes), joined(pieces, |piece| &piece.blocks[kind as usize].indices[0]))
}

/// The entries of each piece's `part`, each padded to its length, or `None` if no piece has any.
fn padded<'a, T: Copy + 'a>(
    parts: impl Iterator<Item = (&'a [T], usize)> + Clone,
    padding: T,
) -> Option<Vec<T>> {
    parts.clone().find(|(part, _)| !part.is_empty())?;
    let mut all = Vec::with_capacity(parts.clone().map(|(_, length)| length).sum());
    for (part, length) in parts {
        all.extend_from_slice(part);
        all.extend(std::iter::repeat_n(padding, length - part.len()));
    }
    Some(all)
}

fn corner_attribute<T: Element>(
    pieces: &[Piece],
    kind: Kind,
    list: usize,
    values: &Array<T>,
) -> Option<Attribute> {
    let lists = pieces.iter().map(|piece| &piece.blocks[kind as usize].indices);
    let rows = padded(lists.map(|indices| (&indices[list][..], indices[0].len())), NONE)?;
    (!values.is_empty()).then(|| Attribute::indexed(values.clone(), rows))
}

fn point_colors(pieces: &[Piece]) -> Option<Attribute> {
    let mut colors = padded(pieces.iter().map(|piece| (&piece.colors[..], piece.points.len())), None)?;
    // Scanners write bytes where the custom is 0 to 1, and whole numbers above 1 can be nothing else.
    let parts = || colors.iter().flatten().flat_map(|color| [color.r, color.g, color.b]);
    if parts().any(|part| part > 1.0) && parts().all(|part| part.fract() == 0.0) {
        for color in colors.iter_mut().flatten() {
            let alpha = if color.a > 1.0 { color.a / 255.0 } else { color.a };
            *color = Color::rgb(color.r / 255.0, color.g / 255.0, color.b / 255.0).with_alpha(alpha);
        }
    }
    Some(Attribute::partial(colors))
}

/// The name that was in force at each primitive, for one of [`LABELS`].
fn labels(pieces: &[Piece], kind: Kind, label: usize) -> Option<Attribute> {
    pieces.iter().find(|piece| !piece.labels[label].is_empty())?;
    let (mut names, mut known, mut rows, mut name) = (Vec::new(), FxHashMap::default(), Vec::new(), "");
    for piece in pieces {
        let (base, count) = (rows.len(), piece.blocks[kind as usize].sizes.len());
        let changes = piece.labels[label].iter().map(|&(next, before)| (Some(next), before[kind as usize]));
        for (next, before) in changes.chain([(None, count)]) {
            if base + before > rows.len() {
                let add = || {
                    names.push(name.to_owned());
                    names.len() as u32 - 1
                };
                rows.resize(
                    base + before,
                    if name.is_empty() { NONE } else { *known.entry(name).or_insert_with(add) },
                );
            }
            name = next.unwrap_or(name);
        }
    }
    (!names.is_empty()).then(|| Attribute::indexed(names, rows))
}

fn warn(pieces: &[Piece], source: Source) {
    source
        .warn_of_skipped("statements that k3d does not read", pieces.iter().flat_map(|piece| &piece.skipped));
    if let short @ 1.. = pieces.iter().map(|piece| piece.short_primitives).sum::<usize>() {
        source
            .warn(format_args!("{short} faces or lines with too few vertices were read as lines or points"));
    }
}
