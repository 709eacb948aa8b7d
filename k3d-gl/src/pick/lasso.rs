//! The pixels inside a line drawn by hand.

use k3d_core::glam::UVec2;
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;

pub struct Lasso {
    pub rect: PixelRect,
    /// For each row of pixels, where the line crosses its middle, from left to right.
    crossings: Vec<Vec<f64>>,
    start: DVec2,
}

impl Lasso {
    /// `line` closes by itself. What lies outside a picture of `size` is cut off.
    pub fn new(line: &[DVec2], size: UVec2) -> Self {
        let corner = |towards: fn(DVec2, DVec2) -> DVec2| {
            let extreme = line.iter().copied().reduce(towards).unwrap_or_default();
            extreme.max(DVec2::ZERO).min(size.as_dvec2()).as_ivec2()
        };
        let rect = PixelRect::spanning(corner(DVec2::min), corner(DVec2::max));
        let row = |y: i32| {
            let (y, sides) = (f64::from(y) + 0.5, line.iter().zip(line.iter().cycle().skip(1)));
            let crossing = sides.filter(|(from, to)| (from.y <= y) != (to.y <= y));
            let mut xs =
                Vec::from_iter(crossing.map(|(from, to)| from.lerp(*to, (y - from.y) / (to.y - from.y)).x));
            xs.sort_by(f64::total_cmp);
            xs
        };
        Self {
            rect,
            crossings: (rect.min.y..rect.max.y).map(row).collect(),
            start: line.first().copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn contains(&self, place: DVec2) -> bool {
        let row = self.crossings.get((place.y.floor() as i32).wrapping_sub(self.rect.min.y) as usize);
        row.is_some_and(|xs| xs.partition_point(|&x| x <= place.x) % 2 == 1)
    }

    /// Whether a point, a segment or a convex polygon, which lies in its box, has any part in it.
    pub fn touches(&self, corners: &[DVec2]) -> bool {
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
        let crosses = |(from, to): (&DVec2, &DVec2)| {
            let steps = from.distance(*to).ceil().clamp(1.0, 16_384.0);
            (0..steps as u32).any(|step| self.contains(from.lerp(*to, f64::from(step) / steps)))
        };
        let turns = || sides().map(|(from, to)| (to - from).perp_dot(self.start - from));
        let surrounds = corners.len() > 2
            && turns().any(|turn| turn != 0.0)
            && (turns().all(|turn| turn >= -1e-6) || turns().all(|turn| turn <= 1e-6));
        surrounds || sides().any(crosses)
    }
}
