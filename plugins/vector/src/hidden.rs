//! Cutting away the parts of segments that triangles hide.
//!
//! Points are pixels, with a third coordinate that grows with depth and is linear across the picture.

use k3d_core::geometry::{BoundsTree, MortonOrder, Overlap};
use k3d_core::prelude::*;

const LEAF: usize = 8;
/// Triangles reach this many pixels beyond their sides, so that no crack opens between two.
const SEAM: f64 = 1e-6;
/// Pieces and gaps shorter than this many pixels are rounding.
const CRUMB: f64 = 0.02;

pub struct Occluders {
    triangles: Vec<[DVec3; 3]>,
    tree: BoundsTree,
}

impl Occluders {
    pub fn new(triangles: &[[DVec3; 3]]) -> Self {
        let order = MortonOrder::of(&parallel::map(triangles, |corners| corners[0].with_z(0.0)));
        let triangles = Vec::from_iter(order.indices().map(|triangle| triangles[triangle]));
        let leaves = triangles.chunks(LEAF).map(|leaf| leaf.as_flattened().iter().copied().collect());
        Self { tree: BoundsTree::new(leaves.collect()), triangles }
    }

    /// The pieces that show. A triangle that is nowhere more than `slack` in front, such as its own, hides none.
    pub fn cut(&self, [from, to]: [DVec3; 2], slack: f64) -> Vec<[DVec3; 2]> {
        let (along, length) = (to - from).truncate().normalize_and_length();
        let (across, mut reach) = (along.perp().extend(0.0), Bounds::from_iter([from, to]).grown(SEAM));
        (reach.min.z, reach.max.z) = (f64::NEG_INFINITY, from.z.max(to.z) - slack);
        let may_hide = |bounds: &Bounds| {
            let [left, right] = bounds.span_along(across).map(|side| side - from.dot(across));
            if bounds.touches(&reach) && left <= SEAM && right >= -SEAM {
                Overlap::Partial
            } else {
                Overlap::Outside
            }
        };
        let mut hidden = Vec::new();
        self.tree.visit(may_hide, |leaf, _| {
            hidden.extend(
                self.triangles[leaf * LEAF..]
                    .iter()
                    .take(LEAF)
                    .filter_map(|triangle| behind(triangle, from, to, slack)),
            );
        });
        if hidden.is_empty() {
            return vec![[from, to]];
        }
        hidden.sort_by(|one, other| one[0].total_cmp(&other[0]));
        let mut merged = Vec::<[f64; 2]>::new();
        for [start, end] in hidden {
            match merged.last_mut() {
                Some(last) if start <= last[1] + CRUMB / length => last[1] = last[1].max(end),
                _ => merged.push([start, end]),
            }
        }
        merged.retain(|&[start, end]| end - start >= (CRUMB / length).min(0.5));
        let marks = [&[0.0], merged.as_flattened(), &[1.0]].concat();
        let shown = marks
            .as_chunks()
            .0
            .iter()
            .filter(|[start, end]| merged.is_empty() || end - start > CRUMB / length);
        shown.map(|piece| piece.map(|part| from.lerp(to, part))).collect()
    }
}

/// The part of a segment, from 0 to 1, that is behind a triangle.
fn behind(&[a, b, c]: &[DVec3; 3], from: DVec3, to: DVec3, slack: f64) -> Option<[f64; 2]> {
    let normal = Some((b - a).cross(c - a)).filter(|normal| normal.z.abs() > 1e-9)?;
    let depths = [from, to].map(|end| (end - a).dot(normal) / normal.z);
    let inside = |start: DVec3, end: DVec3| {
        let inward = (end - start).truncate().perp().normalize() * normal.z.signum();
        [from, to].map(|point| (point - start).truncate().dot(inward) + SEAM)
    };
    let mut span = [0.0, 1.0f64];
    for [first, last] in [depths, inside(a, b), inside(b, c), inside(c, a)] {
        match (first >= 0.0, last >= 0.0) {
            (true, true) => {}
            (false, false) => return None,
            (false, true) => span[0] = span[0].max(first / (first - last)),
            (true, false) => span[1] = span[1].min(first / (first - last)),
        }
    }
    (span[0] < span[1] && span.iter().any(|part| depths[0] + part * (depths[1] - depths[0]) > slack))
        .then_some(span)
}
