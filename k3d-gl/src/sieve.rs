//! Leaving out the single triangles that cover no pixel's centre, before a software renderer sees them.
//!
//! Most of a dense mesh falls between the centres or faces away. Such a renderer sets each triangle up
//! on one thread, at some ten times the cost of this test. The test errs towards keeping, so no pixel changes.

use std::ops::Range;

use k3d_core::geometry::TriangleLanes;
use k3d_core::glam::{Vec2, vec2, vec3};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use multiversion::multiversion;

/// A triangle that spans more centres than this, either way, is taken to cover one.
const SPAN: usize = 3;
/// In pixels. Beyond this, a triangle's own size would add to the rounding.
const LARGEST: f32 = 256.0;
/// How far single floats can be off after a few products and sums, here and in the driver.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

/// The test for one placement of a draw.
pub struct Sieve {
    /// From a position to x and y, times the size of a pixel there, and that size. Centres are whole numbers.
    rows: [(Vec3, f32); 3],
    /// How far a vertex can be from where it is expected: in pixels, and in the world's units.
    slack: (f32, f32),
    /// The sign of the area of the triangles that the driver drops, or zero.
    dropped: f32,
}

impl Sieve {
    /// `matrix` places positions that are within `reach` of zero on each axis. `snap` is the driver's.
    pub fn new(viewpoint: &Viewpoint, matrix: &DAffine3, reach: DVec3, snap: f32, dropped: f32) -> Self {
        let (axes, size, at_eye) = (viewpoint.axes(), viewpoint.size().as_dvec2(), viewpoint.pixel_size(0.0));
        let (offset, growth) =
            (matrix.translation - viewpoint.camera().eye, viewpoint.pixel_size(1.0) - at_eye);
        let (pixel, middle) = ((-growth * axes.z_axis).extend(at_eye), (0.5 * size + 0.5).fract());
        let rows =
            [axes.x_axis.extend(0.0) + middle.x * pixel, axes.y_axis.extend(0.0) + middle.y * pixel, pixel];
        let largest = (matrix.matrix3.abs() * reach + offset.abs()).length();
        // An error in depth moves a vertex too, the more so far from the middle.
        let in_world = ROUNDING * largest * (1.0 + 0.5 * growth * size.max_element());
        Self {
            rows: rows.map(|row| {
                (
                    matrix.matrix3.transpose_mul_vec3(row.truncate()).as_vec3(),
                    row.dot(offset.extend(1.0)) as f32,
                )
            }),
            slack: (snap + (ROUNDING * size.max_element()) as f32, in_world as f32),
            dropped,
        }
    }

    /// Adds those of `places` that may show to `kept`. `lanes` hold their corners.
    pub fn sift(&self, places: Range<u32>, lanes: &[TriangleLanes], kept: &mut Vec<u32>) {
        for (first, lanes) in places.clone().step_by(TriangleLanes::COUNT).zip(lanes) {
            let mut passed =
                passing(self, lanes) & (u32::MAX >> u32::BITS.saturating_sub(places.end - first));
            kept.extend((0..passed.count_ones()).map(|_| {
                let lane = passed.trailing_zeros();
                passed &= passed - 1;
                first + lane
            }));
        }
    }

    /// A place in the picture, and the pixels to a unit there.
    #[inline(always)]
    fn project(&self, position: Vec3) -> (Vec2, f32) {
        let along = |row: usize| self.rows[row].0.dot(position) + self.rows[row].1;
        let zoom = along(2).recip();
        (vec2(along(0), along(1)) * zoom, zoom)
    }

    /// A centre is inside where it cuts the triangle into three parts whose areas have the sign of the whole.
    #[inline(always)]
    fn may_show(&self, [a, b, c]: [Vec3; 3]) -> bool {
        let [(a, zoom_a), (b, zoom_b), (c, zoom_c)] = [self.project(a), self.project(b), self.project(c)];
        let zooms = vec3(zoom_a, zoom_b, zoom_c);
        let slack = self.slack.0 + self.slack.1 * zooms.max_element();
        let (min, max) = (a.min(b).min(c) - slack, a.max(b).max(c) + slack);
        let is_known = (zooms.min_element() > 0.0) & ((max - min).element_sum() < LARGEST);

        let first = min.ceil();
        let ([a, b, c], span) = ([a - first, b - first, c - first], max - first);
        // The most that the slack changes twice the area, of the whole or of a part.
        let doubt = 2.0 * slack * (max - min).element_sum();
        let parts = vec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let (area, sign) = (parts.element_sum(), 1f32.copysign(parts.element_sum()));
        let across = sign * vec3(b.y - c.y, c.y - a.y, a.y - b.y);
        let up = sign * vec3(c.x - b.x, a.x - c.x, b.x - a.x);
        let (mut row, mut holds_centre) = (sign * parts, span.max_element() >= SPAN as f32);
        for _ in 0..SPAN {
            let mut parts = row;
            for _ in 0..SPAN {
                holds_centre |= parts.min_element() >= -doubt;
                parts += across;
            }
            row += up;
        }
        let may_be_turned = area.abs() <= doubt;
        !is_known | ((span.min_element() >= 0.0) & (may_be_turned | (holds_centre & (sign != self.dropped))))
    }
}

/// A bit for each lane. The test has no branches, so that this runs on vectors.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn passing(sieve: &Sieve, lanes: &TriangleLanes) -> u32 {
    let mut bits = 0;
    for lane in 0..TriangleLanes::COUNT {
        bits |= u32::from(sieve.may_show(lanes.get(lane))) << lane;
    }
    bits
}

#[cfg(test)]
mod tests {
    use k3d_core::Camera;
    use k3d_core::glam::uvec2;

    use super::*;

    #[test]
    fn it_keeps_what_holds_a_centre_and_faces_the_right_way() -> Result<()> {
        // A unit is a pixel, and centres lie at whole numbers.
        let fov = 90f64.to_radians();
        let camera = Camera { eye: 4.5 * DVec3::Z, up: DVec3::Y, fov, ..Camera::default() };
        let viewpoint = Viewpoint::new(camera, uvec2(9, 9))?;
        let positions = [[-0.2, -0.2], [0.9, -0.2], [-0.2, 0.9], [0.9, 0.9], [0.1, 0.1], [3.9, -3.5]];
        let (around, its_back, between, large) = ([0, 1, 2], [0, 2, 1], [1, 3, 2], [4, 5, 3]);
        let (triangles, mut room) = ([around, its_back, between, large], Vec::new());
        let lanes = TriangleLanes::gather(&mut room, &triangles, &positions.map(|[x, y]| vec3(x, y, 0.0)));

        for (dropped, expected) in
            [(0.0, &[around, its_back, large][..]), (-1.0, &[around, large]), (1.0, &[its_back])]
        {
            let mut kept = Vec::new();
            Sieve::new(&viewpoint, &DAffine3::IDENTITY, DVec3::splat(4.0), 0.004, dropped).sift(
                0..4,
                lanes,
                &mut kept,
            );
            assert_eq!(parallel::gather(&triangles, &kept), expected);
        }
        Ok(())
    }
}
