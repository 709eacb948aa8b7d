//! What is in a box or a lasso.
//!
//! Pixels alone would miss whatever is smaller than one. So each submitted primitive is also tested on the
//! CPU against the depth around it. Within a pixel of an outline, that test can go either way.

use std::collections::BTreeMap;

use k3d_core::NodeId;
use k3d_core::geometry::Frustum;
use k3d_core::glam::IVec2;
use k3d_core::paint::{Backs, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::view::BoxHit;
use rayon::prelude::*;

use super::{IdBuffer, Lasso, Part, depth_of, pixels};
use crate::cull::{Call, Item};
use crate::occlusion::DEPTH_SLACK;

/// Components, in runs that share a node and a copy.
type Found = Vec<((NodeId, u32), Vec<u32>)>;

fn note(found: &mut Found, part: Part) {
    let (owner, component) = ((part.placement.node, part.placement.copy), part.component());
    match found.last_mut() {
        Some((last, components)) if *last == owner => {
            components.extend((components.last() != Some(&component)).then_some(component))
        }
        _ => found.push((owner, vec![component])),
    }
}

pub fn hits_in(
    buffer: &IdBuffer,
    rect: PixelRect,
    lasso: Option<&Lasso>,
    selection: PainterSelectionState,
) -> Vec<BoxHit> {
    let test =
        AreaTest { buffer, rect, lasso, frustum: buffer.pass.frame.viewpoint.frustum(rect, 0.0), selection };
    let (by_pixel, by_primitive) = rayon::join(|| test.by_pixel(), || test.by_primitive());
    let mut owners = BTreeMap::<_, Vec<u32>>::new();
    for (owner, components) in by_pixel.into_iter().chain(by_primitive) {
        owners
            .entry(owner)
            .or_default()
            .extend(components.into_iter().filter(|_| selection.mode != Component::Node));
    }
    let hit = |((node, instance), mut indices): (_, Vec<u32>)| {
        indices.par_sort_unstable();
        indices.dedup();
        BoxHit { node, instance, indices }
    };
    owners.into_iter().map(hit).collect()
}

struct AreaTest<'a> {
    buffer: &'a IdBuffer<'a>,
    rect: PixelRect,
    lasso: Option<&'a Lasso>,
    frustum: Frustum,
    selection: PainterSelectionState,
}

impl AreaTest<'_> {
    #[inline]
    fn contains(&self, place: DVec2) -> bool {
        self.rect.contains(place.floor().as_ivec2()) && self.lasso.is_none_or(|lasso| lasso.contains(place))
    }

    /// A dot spills over the box and a hidden line peeks out at its ends, so pixels count only for the rest.
    fn by_pixel(&self) -> Found {
        let mut found = Found::new();
        let inside = pixels(self.rect).filter(|pixel| self.contains(pixel.as_dvec2() + 0.5));
        let parts = inside.filter_map(|pixel| self.buffer.part(self.buffer.id_at(pixel)?));
        let counts = |part: &Part| part.draw().shape == Shape::Triangles || part.draw().is_displaced();
        parts.filter(counts).for_each(|part| note(&mut found, part));
        found
    }

    fn by_primitive(&self) -> Found {
        let pass = &self.buffer.pass;
        let calls = pass.calls.par_iter().map(|(index, call)| (&pass.items[*index], call));
        let calls = calls.filter(|(item, _)| item.recorded.is_target && !item.recorded.draw.is_displaced());
        let enough = if self.selection.mode == Component::Node { 1 } else { usize::MAX };
        let in_call = |(item, call): (&Item, &Call)| {
            let (mut found, mut corners) = (Found::new(), Vec::new());
            for placement in &item.recorded.runs[call.run].chunk[call.instances.clone()] {
                let parts = call.primitives.clone().map(|place| Part {
                    item,
                    placement,
                    primitive: item.primitive(place),
                });
                parts
                    .filter(|part| self.is_hit(part, &mut corners))
                    .take(enough)
                    .for_each(|part| note(&mut found, part));
            }
            found
        };
        calls.flat_map_iter(in_call).collect()
    }

    fn is_hit(&self, part: &Part, corners: &mut Vec<DVec3>) -> bool {
        corners.clear();
        corners.extend(part.corners());
        let shape = part.draw().shape;
        if shape == Shape::Triangles && !self.selection.through {
            return self.triangle_shows(part, [corners[0], corners[1], corners[2]]);
        }
        self.frustum.clip(corners);
        match corners[..] {
            [] => false,
            _ if self.selection.through => self.lasso.is_none_or(|lasso| {
                let viewpoint = &self.buffer.pass.frame.viewpoint;
                lasso.touches(&Vec::from_iter(
                    corners.iter().map(|&corner| viewpoint.project(corner).truncate()),
                ))
            }),
            [from, to] => self.segment_shows(from, to),
            _ => self.shows(corners[0], None),
        }
    }

    fn triangle_shows(&self, part: &Part, [a, b, c]: [DVec3; 3]) -> bool {
        let (centre, camera) = ((a + b + c) / 3.0, self.buffer.pass.frame.viewpoint.camera());
        let towards_eye = camera.eye - if camera.orthographic { camera.target } else { centre };
        let is_front = ((b - a).cross(c - a).dot(towards_eye) > 0.0) != part.placement.mirrored;
        (is_front || part.draw().backs != Backs::Hidden) && self.shows(centre, Some(is_front))
    }

    /// Samples every few pixels, and keeps clear of the ends, which a hidden edge may share with a seen one.
    fn segment_shows(&self, from: DVec3, to: DVec3) -> bool {
        const STEP: f64 = 4.0;
        let viewpoint = &self.buffer.pass.frame.viewpoint;
        let length = viewpoint.project(from).truncate().distance(viewpoint.project(to).truncate());
        let steps = ((length / STEP) as u32).clamp(2, 64);
        (1..steps).any(|step| self.shows(from.lerp(to, f64::from(step) / f64::from(steps)), None))
    }

    /// Whether `point` is in the box and no deeper than the deepest of the four pixels around it.
    ///
    /// Just inside an outline the far side passes that too, so a triangle must also face as those pixels do.
    fn shows(&self, point: DVec3, is_front: Option<bool>) -> bool {
        let (pass, viewpoint) = (&self.buffer.pass, &self.buffer.pass.frame.viewpoint);
        let seen = viewpoint.project(point);
        if seen.z < pass.depth_range[0] || !self.contains(seen.truncate()) {
            return false;
        }
        let corner = (seen.truncate() - 0.5).floor().as_ivec2();
        let around =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| self.buffer.id_at(corner + step));
        let deepest = around.iter().map(|id| id.map_or(1.0, depth_of)).fold(0.0, f64::max);
        let mut facings = around.iter().flatten().map(|id| id[0] & 1 == 1).peekable();
        let faces_alike = facings.peek().is_none()
            || is_front.is_none_or(|is_front| facings.any(|facing| facing == is_front));
        faces_alike
            && viewpoint.buffer_depth(seen.z - 0.5 * viewpoint.pixel_size(seen.z), pass.depth_range)
                <= deepest + DEPTH_SLACK
    }
}
