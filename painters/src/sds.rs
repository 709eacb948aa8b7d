use k3d_core::geometry::{Edges, subdivide};
use k3d_core::mesh::check_size;
use k3d_core::paint::{Smoothing, Sources};
use k3d_core::prelude::*;

use crate::layer::Layers;
use crate::texture;

/// Draws the Catmull-Clark surface of a mesh, with the edges and points of that cage on it.
///
/// Picks give the cage's faces, edges and points.
#[derive(Painter)]
pub struct SdsPainter {
    /// How many times to split. Each level makes four times as many faces.
    #[prop(default = 3, min = 1)]
    pub level: u32,
    /// The colour of faces that have no other.
    #[prop(default = crate::CLAY)]
    pub color: Color,
    /// Draws the cage's edges.
    #[prop(default = true)]
    pub edges: bool,
    /// Draws the cage's points.
    #[prop(default = true)]
    pub points: bool,
    /// Their colour.
    #[prop(default = Color::rgb(0.1, 0.12, 0.16))]
    pub cage_color: Color,
    /// Fewer levels are drawn where they would make more faces than this, though never none.
    #[prop(default = 4_000_000)]
    pub most_faces: u32,
}

impl ImeshPainter for SdsPainter {
    fn paint_mesh(&self, cage: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, corners) = (state.cache(), cage.faces().corners().len());
        if corners == 0 {
            return Ok(());
        }
        let level = self.level.min(1 + (self.most_faces as usize / corners).max(1).ilog(4));
        check_size(corners as f64 * 4f64.powi(level as i32 - 1), "faces")?;
        let smooth = cache.get(subdivided, (cage, level, cache));

        let layers =
            Layers { smoothing: Smoothing::Smooth, seams: texture::seams(cage), ..Layers::default() };
        let surface = layers.faces(&smooth, cache).made_from(
            &cache.get(cage_faces, (cage.faces(), level)),
            Component::Face,
            cache,
        );
        texture::show(&surface.map(|draw| draw.color(self.color)), state)?;
        if self.edges {
            let edges = cache.edges(cage);
            let ends = cache.get(cage_edges, (cage.faces(), &edges, smooth.faces(), level));
            let pieces = Sources::Grouped(Offsets::uniform(edges.len(), 1 << level));
            state.show(
                Draw::lines(smooth.points().clone()).indexed(ends).sources(pieces).color(self.cage_color),
                Component::Edge,
            )?;
        }
        if self.points {
            // The cage's points keep their indices.
            let points = cache.get(leading, (smooth.points(), cage.points().len()));
            state
                .show(Draw::points(points).size(5.0).round(true).color(self.cage_color), Component::Point)?;
        }
        Ok(())
    }
}

fn subdivided(cage: &Mesh, level: u32, cache: &Cache) -> Mesh {
    (0..level).fold(cage.clone(), |mesh, _| subdivide(cache, &mesh, None).0)
}

fn leading(points: &[DVec3], count: usize) -> Array<DVec3> {
    points[..count].to_vec().into()
}

/// Each corner becomes a quad, in order, and each quad four.
fn cage_faces(cage: &Faces, level: u32) -> Array<u32> {
    cage.offsets().element_rows().flat_map(|face| std::iter::repeat_n(face, 1 << (2 * level - 2))).collect()
}

/// The two points of each piece of each edge.
fn cage_edges(cage: &Faces, edges: &Edges, smooth: &Faces, level: u32) -> Array<u32> {
    let next_in_quad = |corner: usize| corner & !3 | (corner + 1) & 3;
    let mut sides = vec![[0, 0]; edges.len()];
    for corners in cage.offsets().ranges() {
        for (corner, next) in corners.clone().zip(corners.cycle().skip(1)) {
            sides[edges.of_corners()[corner] as usize] = [corner, next];
        }
    }
    // A side's halves are the first side of its first corner's quad, and the last side of the next one's.
    for _ in 0..level {
        let halves = sides.into_iter().flat_map(|[corner, next]| [4 * corner, 4 * next + 3]);
        sides = halves.map(|corner| [corner, next_in_quad(corner)]).collect();
    }
    sides.as_flattened().iter().map(|&corner| smooth.corners()[corner]).collect()
}
