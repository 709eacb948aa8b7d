//! What is under one pixel.

use k3d_core::glam::IVec2;
use k3d_core::paint::{Phase, Shape, Sources};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::view::Hit;

use super::{IdBuffer, Part, depth_of, pixels};

/// How many pixels a click may miss a point or line by.
pub const REACH: i32 = 4;

/// The primitives that a painter drew for one component, in the world. For a whole node, the edges of its box.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What they are.
    pub shape: Shape,
    /// The corners of each in turn. There are none where only a shader knows them.
    pub corners: Vec<DVec3>,
}

impl Part<'_> {
    pub fn figure(&self, mode: Component, cache: &Cache) -> Figure {
        const MOST_PRIMITIVES: usize = 20_000;
        let (draw, component) = (self.draw(), self.component());
        if mode == Component::Node {
            let corners = cache.bounds(&self.item.recorded.mesh).corners();
            let edges = (0..8).flat_map(|from| [1, 2, 4].map(|step| [from, from | step]));
            let ends = edges.filter(|[from, to]| from != to).flatten();
            let corners = ends.map(|end| self.placement.matrix.transform_point3(corners[end])).collect();
            return Figure { shape: Shape::Lines, corners };
        }
        let candidates = match &draw.sources {
            _ if draw.is_displaced() => 0..0,
            Sources::Same => self.primitive..self.primitive + 1,
            Sources::Grouped(rows) => rows.range(component as usize),
            Sources::Listed(components) => 0..components.len(),
        };
        let own =
            candidates.filter(|&primitive| draw.sources.of(primitive) == component).take(MOST_PRIMITIVES);
        let mut corners = Vec::new();
        own.for_each(|primitive| corners.extend(Part { primitive, ..*self }.corners()));
        Figure { shape: draw.shape, corners }
    }
}

pub fn hit_at<'a>(
    buffer: &'a IdBuffer,
    click: IVec2,
    mode: Component,
    cache: &Cache,
) -> Option<(Hit, Part<'a>)> {
    let viewpoint = &buffer.pass.frame.viewpoint;
    let centre = |pixel: IVec2| pixel.as_dvec2() + 0.5;
    let candidates = pixels(PixelRect::spanning(click, click).grown(REACH)).filter_map(|pixel| {
        let id = buffer.id_at(pixel)?;
        let part = buffer.part(id).filter(|part| pixel == click || part.draw().shape != Shape::Triangles)?;
        let position = match part.draw().is_displaced() {
            false => viewpoint.ray(centre(click)).nearest_on(&Vec::from_iter(part.corners())),
            true => viewpoint.unproject(centre(pixel), depth_of(id), buffer.pass.depth_range),
        };
        // Among crowded points the nearest centre wins, not the dot on top. A node or a label is what is seen.
        let is_seen = mode == Component::Node || part.draw().phase == Phase::Labels;
        let miss = if pixel == click && is_seen {
            -1.0
        } else {
            viewpoint.project(position).truncate().distance(centre(click))
        };
        Some((miss, part, position))
    });
    let (_, part, position) = candidates.min_by(|one, other| one.0.total_cmp(&other.0))?;
    let Part { item, placement, .. } = part;
    let index = (mode != Component::Node).then(|| part.component());
    let points = index
        .filter(|_| mode == Component::Edge)
        .and_then(|edge| cache.edges(&item.recorded.mesh).pairs().get(edge as usize).copied());
    Some((Hit { node: placement.node, instance: placement.copy, index, position, points }, part))
}
