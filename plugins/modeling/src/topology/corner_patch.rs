//! The rounded corner where three or more bevels meet.

use std::f64::consts::TAU;

use k3d_core::prelude::*;

/// A place on a surface, with its normal.
pub type Sample = [DVec3; 2];

/// A grid of quads inside a rim of `sides` arcs, each of `segments` steps.
///
/// Each corner of the rim has a block of the grid. With an odd number of steps, strips lie between the blocks
/// and meet in one polygon.
pub struct CornerPatch {
    /// Its faces, on the rim's points and then on `inner`.
    pub faces: Vec<Vec<usize>>,
    pub inner: Vec<DVec3>,
}

impl CornerPatch {
    pub fn new(rim: &[Sample], sides: usize) -> Self {
        let (segments, dome) = (rim.len() / sides, Dome::new(rim, sides));
        let (half, is_even) = (segments / 2, segments.is_multiple_of(2));
        let (mut patch, mut numbers) =
            (Self { faces: Vec::new(), inner: Vec::new() }, rustc_hash::FxHashMap::default());
        // So many steps `ahead` of a corner of the rim, and so many `back`.
        let mut at = |(corner, ahead, back): (usize, usize, usize)| {
            let key = match (is_even && ahead == half, is_even && back == half) {
                _ if back == 0 => return (corner * segments + ahead) % rim.len(),
                _ if ahead == 0 => return (corner * segments + rim.len() - back) % rim.len(),
                (true, true) => (0, half, half),
                (true, false) => ((corner + 1) % sides, back, half),
                _ => (corner % sides, ahead, back),
            };
            *numbers.entry(key).or_insert_with(|| {
                patch.inner.push(dome.at(key.0, dvec2(key.1 as f64, key.2 as f64) * 2.0 / segments as f64));
                rim.len() + patch.inner.len() - 1
            })
        };
        for corner in 0..sides {
            for (a, b) in (0..half).flat_map(|ahead| (0..half).map(move |back| (ahead, back))) {
                patch.faces.push(
                    [(corner, a, b), (corner, a + 1, b), (corner, a + 1, b + 1), (corner, a, b + 1)]
                        .map(&mut at)
                        .into(),
                );
            }
            for b in (0..half).filter(|_| !is_even) {
                patch.faces.push(
                    [
                        (corner, half, b),
                        (corner + 1, b, half),
                        (corner + 1, b + 1, half),
                        (corner, half, b + 1),
                    ]
                    .map(&mut at)
                    .into(),
                );
            }
        }
        patch.faces.extend((!is_even).then(|| (0..sides).map(|corner| at((corner, half, half))).collect()));
        patch
    }
}

/// A surface through a rim, which is exactly a sphere if the rim and its normals lie on one.
struct Dome<'a> {
    rim: &'a [Sample],
    /// The rim, laid out on a regular polygon.
    flat: Vec<DVec2>,
    sides: usize,
    radius: f64,
}

impl<'a> Dome<'a> {
    fn new(rim: &'a [Sample], sides: usize) -> Self {
        let segments = rim.len() / sides;
        let flat = (0..rim.len()).map(|step| {
            let [from, to] = [0, 1].map(|next| polygon_corner(step / segments + next, sides));
            from.lerp(to, (step % segments) as f64 / segments as f64)
        });
        // The radius that best explains how the places differ by how the normals do. A saddle has none.
        let [centre, mean] =
            [0, 1].map(|part| rim.iter().map(|sample| sample[part]).sum::<DVec3>() / rim.len() as f64);
        let spread: f64 = rim.iter().map(|&[_, normal]| normal.distance_squared(mean)).sum();
        let fit: f64 = rim.iter().map(|&[place, normal]| (place - centre).dot(normal - mean)).sum();
        Self { rim, flat: flat.collect(), sides, radius: fit / spread.max(1e-12) }
    }

    /// In the block of a `corner`, where (1, 1) is the middle of the patch.
    fn at(&self, corner: usize, place: DVec2) -> DVec3 {
        let [before, own, after] =
            [self.sides - 1, 0, 1].map(|next| polygon_corner(corner + next, self.sides));
        let place =
            own.lerp(own.midpoint(after), place.x).lerp(own.midpoint(before) * (1.0 - place.x), place.y);
        // Floater's mean value coordinates.
        let (mut total, mut position, mut normal) = (0.0, DVec3::ZERO, DVec3::ZERO);
        for step in 0..self.rim.len() {
            let ends = [step, (step + 1) % self.rim.len()];
            let [from, to] = ends.map(|end| self.flat[end] - place);
            let tangent = from.perp_dot(to) / (from.length() * to.length() + from.dot(to));
            for (end, share) in ends.into_iter().zip([tangent / from.length(), tangent / to.length()]) {
                (total, position, normal) = (
                    total + share,
                    position + share * (self.rim[end][0] - self.rim[0][0]),
                    normal + share * self.rim[end][1],
                );
            }
        }
        self.rim[0][0] + position / total + self.radius * (normal.normalize_or_zero() - normal / total)
    }
}

fn polygon_corner(corner: usize, sides: usize) -> DVec2 {
    DVec2::from_angle(TAU * corner as f64 / sides as f64)
}
