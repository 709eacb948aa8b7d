//! Coarser versions of one piece of a draw, on the draw's own vertices.

use std::ops::Range;

use k3d_core::data::Shared;
use k3d_core::geometry::Groups;
use k3d_core::paint::{Input, Shape};
use k3d_core::prelude::*;
use meshopt::{SimplifyOptions, VertexDataAdapter};

/// A level must have at most this part of the primitives of the one before.
const WORTHWHILE: f64 = 0.75;
/// The library's limit.
const MOST_ATTRIBUTES: usize = 32;

/// The levels of a piece, from fine to coarse.
#[derive(Default)]
pub struct Ladder {
    /// What its buffer is filed under.
    pub identity: Shared<()>,
    /// All levels' primitives, as places among the uploaded vertices.
    pub indices: Array<u32>,
    /// How far each level strays, in mesh units, and its primitives.
    pub levels: Vec<(f64, Range<usize>)>,
}

impl Ladder {
    /// `indices` are the piece's own. `places` renumbers vertices as they are uploaded.
    pub fn build(draw: &Draw, indices: &[u32], places: Option<&[u32]>) -> Self {
        let Groups { groups: mut current, firsts } = Groups::of_equal(indices.len(), |entry| indices[entry]);
        let vertices = parallel::gather(indices, &firsts);
        let bounds: Bounds = vertices.iter().map(|&vertex| draw.positions[vertex as usize]).collect();
        let size = bounds.size().max_element().max(f64::MIN_POSITIVE);
        // The library has 32 bits.
        let positions = parallel::map(&vertices, |&vertex| {
            ((draw.positions[vertex as usize] - bounds.min) / size).as_vec3()
        });
        let (width, attributes) = (draw.shape as usize, Attributes::of(draw, &vertices));

        let (mut ladder, mut all, mut error) = (Self::default(), Vec::new(), 0.0f32);
        let mut kept = current.len();
        for step in 0..24 {
            if draw.shape == Shape::Triangles {
                let (before, added) =
                    (current.len(), attributes.simplify(&mut current, &positions, step == 0));
                // Errors of successive steps seldom point the same way.
                error = error.hypot(added);
                if current.is_empty() || current.len() as f64 > 0.95 * before as f64 {
                    break;
                }
            } else if step <= 12 {
                let cells = (4096 >> step) as f32;
                (current, error) = (thinned(&current, width, &positions, cells), cells.recip());
            }
            if (current.len() as f64) < WORTHWHILE * kept as f64 {
                ladder
                    .levels
                    .push((f64::from(error) * size, all.len() / width..(all.len() + current.len()) / width));
                let own = current.iter().map(|&local| vertices[local as usize]);
                all.extend(own.map(|vertex| places.map_or(vertex, |places| places[vertex as usize])));
                kept = current.len();
            }
        }
        Self { indices: all.into(), ..ladder }
    }

    /// The coarsest level that strays no more than `allowed`.
    pub fn level(&self, allowed: f64) -> Option<Range<usize>> {
        self.levels.iter().rfind(|(error, _)| *error <= allowed).map(|(_, primitives)| primitives.clone())
    }
}

/// All that shades a vertex, each number weighted by how much a change of it shows.
#[derive(Default)]
struct Attributes {
    columns: Vec<(f32, Vec<f32>)>,
    rows: Vec<f32>,
}

impl Attributes {
    fn of(draw: &Draw, vertices: &[u32]) -> Self {
        let mut all = Self::default();
        if draw.shape != Shape::Triangles {
            return all;
        }
        draw.normals.iter().for_each(|normals| all.add(normals, vertices, Some(0.1)));
        draw.colors.iter().for_each(|colors| all.add(colors, vertices, Some(4.0)));
        for (_, input) in &draw.inputs {
            match input {
                Input::Floats(values) => all.add(values, vertices, None),
                Input::Vec2s(values) => all.add(values, vertices, None),
                Input::Vec3s(values) => all.add(values, vertices, None),
                Input::Vec4s(values) => all.add(values, vertices, None),
                _ => {}
            }
        }
        all.columns.truncate(MOST_ATTRIBUTES);
        all.rows = (0..vertices.len())
            .flat_map(|vertex| all.columns.iter().map(move |(_, column)| column[vertex]))
            .collect();
        all
    }

    /// With no `weight`, only a shader knows what the values mean, so a small part of their range counts.
    fn add<T: bytemuck::Pod>(&mut self, values: &[T], vertices: &[u32], weight: Option<f32>) {
        let (numbers, width): (&[f32], _) = (bytemuck::cast_slice(values), size_of::<T>() / 4);
        for part in 0..width {
            let column =
                Vec::from_iter(vertices.iter().map(|&vertex| numbers[vertex as usize * width + part]));
            let finite = || column.iter().copied().filter(|number| number.is_finite());
            let (least, most) = (finite().fold(f32::MAX, f32::min), finite().fold(f32::MIN, f32::max));
            let range = if most > least { most - least } else { 1.0 };
            let scaled =
                column.iter().map(|number| if number.is_finite() { (number - least) / range } else { -1.0 });
            self.columns.push((weight.map_or(8.0, |weight| weight * range), scaled.collect()));
        }
    }

    /// Takes `indices` to half of their triangles, or at first a quarter, and gives the error. Borders stay, so pieces meet.
    fn simplify(&self, indices: &mut Vec<u32>, positions: &[Vec3], is_first: bool) -> f32 {
        let (weights, mut error) = (Vec::from_iter(self.columns.iter().map(|&(weight, _)| weight)), 0.0);
        *indices = meshopt::simplify_with_attributes_and_locks(
            indices,
            &VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
                .expect("the stride fits"),
            &self.rows,
            &weights,
            size_of_val(&weights[..]),
            &vec![false; positions.len()],
            indices.len() / if is_first { 12 } else { 6 } * 3,
            f32::MAX,
            SimplifyOptions::LockBorder | SimplifyOptions::Sparse | SimplifyOptions::ErrorAbsolute,
            Some(&mut error),
        );
        *indices = meshopt::optimize_vertex_cache(indices, positions.len());
        error
    }
}

/// The first of the points or segments that start and end in the same cells of a grid.
fn thinned(indices: &[u32], width: usize, positions: &[Vec3], cells: f32) -> Vec<u32> {
    let cell = |entry: usize| (positions[indices[entry] as usize] * cells).as_u16vec3().to_array();
    let ends = |primitive: usize| {
        let [from, to] = [primitive * width, (primitive + 1) * width - 1].map(cell);
        [from.min(to), from.max(to)]
    };
    let firsts = Groups::of_equal(indices.len() / width, ends).firsts;
    firsts
        .into_iter()
        .flat_map(|primitive| &indices[primitive as usize * width..][..width])
        .copied()
        .collect()
}
