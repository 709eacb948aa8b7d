//! From patches to faces.
//!
//! Each piece becomes a grid. Pieces that meet agree on the segments along their common side, and so do the
//! opposite sides of each, so the grids join with no cracks and need no stitching.

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, dvec2};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::piece::{Piece, split};
use super::trim::Trims;
use super::{Carry, Tolerances, bend, segments};
use crate::cache::Footprint;
use crate::data::{Array, Offsets, Ragged, parallel};
use crate::geometry::{Bounds, weld};
use crate::mesh::{Attribute, Domain, Kind, Mesh, Origins, check_size, names};

/// Faces that stand for patches.
#[derive(Clone, Debug, Default)]
pub struct Tessellation {
    /// The faces, with exact normals, the patches' parameters as UVs, and their attributes.
    pub mesh: Mesh,
    /// The patch of each face.
    pub sources: Array<u32>,
}

impl Footprint for Tessellation {
    fn bytes(&self) -> usize {
        self.mesh.bytes() + self.sources.bytes()
    }
}

/// Places in a piece, and faces on them.
#[derive(Default)]
pub struct Layout {
    pub places: Vec<DVec2>,
    /// A triangle repeats its last corner.
    pub faces: Vec<[u32; 4]>,
}

/// Tessellates `chosen` among the patches of `mesh`.
pub fn tessellate_patches(mesh: &Mesh, chosen: &[u32], tolerance: impl Tolerances) -> Result<Tessellation> {
    let mut pieces = Vec::new();
    chosen.iter().for_each(|&patch| split(mesh, patch, &mut pieces));
    let bounds = FxHashMap::from_iter(
        chosen.iter().map(|&patch| (patch, mesh.primitive_bounds(Kind::Patch, patch as usize))),
    );
    let hair = hair(bounds.values().copied());
    let within = |patch: u32| tolerance.of(patch).within(bounds[&patch]);

    let wishes = pieces.par_iter().map(|piece| wish(piece, within(piece.patch))).collect();
    let counts = agree(&pieces, wishes, hair);
    check_size(counts.iter().map(|&[u, v]| (u * v) as f64).sum(), "faces")?;
    let lay_out = |(pieces, counts): (&[Piece], &[[usize; 2]])| {
        let trims = Trims::of(mesh, pieces, within(pieces[0].patch))?;
        let layout = |(piece, &counts): (&Piece, &[usize; 2])| {
            let grid = grid(piece, counts);
            if let Some(trims) = &trims { trims.cut(piece, counts, grid) } else { Ok(grid) }
        };
        pieces.par_iter().zip(counts).map(layout).collect::<Result<Vec<_>>>()
    };
    let mut rest = &counts[..];
    let patches = pieces
        .chunk_by(|one, other| one.patch == other.patch)
        .map(|own| (own, rest.split_off(..own.len()).unwrap_or_default()));
    let layouts: Vec<Vec<Layout>> =
        Vec::from_iter(patches).into_par_iter().map(lay_out).collect::<Result<_>>()?;
    assemble(mesh, &Vec::from_iter(pieces.iter().zip(layouts.iter().flatten())), hair)
}

/// Points nearer than this are one. It is above rounding, and far below the smallest patch.
fn hair(patches: impl Iterator<Item = Bounds> + Clone) -> f64 {
    let smallest =
        patches.clone().map(|bounds| bounds.size().length()).filter(|&size| size > 0.0).reduce(f64::min);
    let Bounds { min, max } = patches.collect();
    smallest.map_or(0.0, |size| (1e-8 * size).max(1e-14 * min.abs().max(max.abs()).max_element()))
}

/// The segments in u and v that keep one piece within `tolerance`.
fn wish(piece: &Piece, tolerance: f64) -> [usize; 2] {
    let size = piece.probes();
    let step = 1.0 / (size - 1) as f64;
    let place = |probe: usize| {
        let place = step * dvec2((probe % size) as f64, (probe / size) as f64);
        // Folding the square onto a triangle bends at least as much as the triangle does.
        if piece.is_triangle() { place.with_x(place.x * (1.0 - place.y)) } else { place }
    };
    let points = Vec::from_iter((0..size * size).map(|probe| piece.at(place(probe))[0]));
    let line = |start: usize, stride: usize| bend((0..size).map(|probe| points[start + probe * stride]));
    let twist = |start: usize| {
        let [a, b, c, d] = [0, 1, size + 1, size].map(|offset| points[start + offset]);
        ((a - b) + (c - d)).dot((c - a).cross(d - b).normalize_or_zero()).abs() / (step * step)
    };
    let twist = (0..size * (size - 1)).filter(|start| start % size < size - 1).map(twist).fold(0.0, f64::max);
    // Each direction may use half the tolerance.
    [(size, 1), (1, size)].map(|(between, along)| {
        segments(twist + (0..size).map(|row| line(row * between, along)).fold(0.0, f64::max), tolerance / 2.0)
    })
}

/// Raises each wish to the highest among those that must equal it.
fn agree(pieces: &[Piece], wishes: Vec<[usize; 2]>, hair: f64) -> Vec<[usize; 2]> {
    let corners_of = |piece: &Piece| {
        let far = if piece.is_triangle() { DVec2::Y } else { DVec2::ONE };
        [DVec2::ZERO, DVec2::X, far, DVec2::Y].map(|place| piece.at(place)[0])
    };
    let corners =
        weld(parallel::tabulate(pieces.len(), |piece| corners_of(&pieces[piece])).as_flattened(), hair)
            .groups;
    let (mut rings, mut sides) = (UnionFind::<usize>::new(2 * pieces.len()), FxHashMap::default());
    for (index, (piece, corners)) in pieces.iter().zip(corners.chunks(4)).enumerate() {
        if piece.is_triangle() {
            rings.union(2 * index, 2 * index + 1);
        }
        for side in 0..4 {
            let (from, to, own) = (corners[side], corners[(side + 1) % 4], 2 * index + side % 2);
            if from != to {
                rings.union(own, *sides.entry([from.min(to), from.max(to)]).or_insert(own));
            }
        }
    }
    let (rings, mut highest) = (rings.into_labeling(), vec![0; 2 * pieces.len()]);
    rings
        .iter()
        .zip(wishes.as_flattened())
        .for_each(|(&ring, &wish)| highest[ring] = wish.max(highest[ring]));
    rings.chunks(2).map(|rings| [highest[rings[0]], highest[rings[1]]]).collect()
}

fn grid(piece: &Piece, [across, along]: [usize; 2]) -> Layout {
    let width = |row: usize| if piece.is_triangle() { across - row } else { across };
    let (mut layout, mut below) = (Layout::default(), 0);
    for row in 0..=along {
        let start = layout.places.len() as u32;
        layout.places.extend(
            (0..=width(row)).map(|column| dvec2(column as f64 / across as f64, row as f64 / along as f64)),
        );
        for column in 0..row.checked_sub(1).map_or(0, width) as u32 {
            let [a, b, c, d] = [below + column, below + column + 1, start + column + 1, start + column];
            if piece.is_triangle() {
                layout.faces.extend(
                    [Some([a, b, d, d]), (column < width(row) as u32).then_some([b, c, d, d])]
                        .into_iter()
                        .flatten(),
                );
            } else {
                layout.faces.push([a, b, c, d]);
            }
        }
        below = start;
    }
    layout
}

fn assemble(mesh: &Mesh, parts: &[(&Piece, &Layout)], hair: f64) -> Result<Tessellation> {
    let starts = Offsets::from_sizes(parts.iter().map(|(_, layout)| layout.places.len()));
    let each_place = || {
        parts
            .par_iter()
            .flat_map_iter(|&(piece, layout)| layout.places.iter().map(move |&place| (piece, place)))
    };
    let (all, normals): (Vec<DVec3>, Vec<DVec3>) =
        each_place().map(|(piece, place)| piece.point_and_normal(place).into()).unzip();
    ensure!(all.iter().all(|point| point.is_finite()), "a patch's numbers are too large to work with");
    let welded = weld(&all, hair);

    let (mut sizes, mut vertices, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    for (&(piece, layout), range) in parts.iter().zip(starts.ranges()) {
        for face in &layout.faces {
            let mut face = face.map(|place| range.start as u32 + place);
            if piece.is_mirrored() {
                face.reverse();
            }
            // A side at a pole has no length.
            let (point, before) = (|corner: usize| welded.groups[face[corner % 4] as usize], vertices.len());
            vertices.extend(
                (0..4).filter(|&corner| point(corner) != point(corner + 1)).map(|corner| face[corner]),
            );
            if vertices.len() - before >= 3
                && (vertices.len() - before == 3 || (point(0) != point(2) && point(1) != point(3)))
            {
                sizes.push(vertices.len() - before);
                sources.push(piece.patch);
            } else {
                vertices.truncate(before);
            }
        }
    }

    let faces = Ragged::new(Offsets::from_sizes(sizes), parallel::gather(&welded.groups, &vertices));
    let vertices = Array::from(vertices);
    let mut new = Mesh::new(parallel::gather(&all, &welded.firsts)).with_faces(faces.into());
    new =
        new.with_attribute(Domain::FACE_CORNER, names::NORMAL, Attribute::indexed(normals, vertices.clone()));
    if mesh.resolve::<DVec2>(Kind::Patch, names::UV).stored().is_none() {
        let uvs: Vec<DVec2> = each_place().map(|(piece, place)| piece.uv(place)).collect();
        new = new.with_attribute(Domain::FACE_CORNER, names::UV, Attribute::indexed(uvs, vertices.clone()));
    }
    let weights = || {
        let shares = |(piece, place): (&Piece, DVec2)| {
            let first = mesh.primitives(Kind::Patch).offsets().start(piece.patch as usize);
            piece.shares(place).into_iter().map(move |(control, share)| ((first + control) as u32, share))
        };
        parts
            .iter()
            .flat_map(|&(piece, layout)| layout.places.iter().map(move |&place| (piece, place)))
            .map(shares)
            .collect()
    };
    let carry = Carry {
        old: mesh,
        kinds: [Kind::Patch, Kind::Face],
        sources: &sources,
        vertices: &vertices,
        firsts: &welded.firsts,
    };
    new = carry.onto(new, weights);
    let between_corners = std::cell::LazyCell::new(|| {
        let shares = each_place().map(|(piece, place)| {
            let DVec2 { x: u, y: v } = piece.uv(place);
            let far = if piece.is_triangle() { 0.0 } else { u * v };
            let shares = [1.0 - u - v + far, u - far, v - far, far];
            std::array::from_fn::<_, 4, _>(|corner| (4 * piece.patch + corner as u32, shares[corner]))
        });
        Origins::Weighted(Ragged::uniform(shares.collect())).then(Origins::Copied(vertices.to_vec()))
    });
    for (_, name, attribute) in mesh.attributes().filter(|&(domain, ..)| domain == Domain::PatchParameter) {
        new = new.with_attribute(Domain::FACE_CORNER, name, attribute.carried(&between_corners));
    }
    Ok(Tessellation { mesh: new.without_loose_points(), sources: sources.into() })
}
