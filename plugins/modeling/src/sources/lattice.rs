//! What the sources share: sheets of quads, and rings of points.

use std::f64::consts::FRAC_PI_2;

use k3d_core::prelude::*;

/// `cell(row, column)` for each cell of a table, row by row.
pub fn table<T: Send>(rows: u32, columns: u32, cell: impl Fn(u32, u32) -> T + Sync) -> Vec<T> {
    parallel::tabulate((rows * columns) as usize, |place| {
        cell(place as u32 / columns, place as u32 % columns)
    })
}

/// The quads of a sheet whose corner at `(row, column)` is the point `index(row, column)`.
pub fn sheet(rows: u32, columns: u32, index: impl Fn(u32, u32) -> u32 + Sync) -> Vec<[u32; 4]> {
    table(rows, columns, |r, c| [index(r, c), index(r, c + 1), index(r + 1, c + 1), index(r + 1, c)])
}

/// `step / steps`, moved to run from -½ to ½.
pub fn centred(step: u32, steps: u32) -> f64 {
    (f64::from(step) - 0.5 * f64::from(steps)) / f64::from(steps)
}

/// `(cos, sin)` at each of `steps` steps round a circle. It is exact on the axes, where a root would
/// turn a rounding error into a dent.
pub fn circle(steps: u32) -> impl Iterator<Item = DVec2> {
    (0..u64::from(steps)).map(move |step| {
        let (quadrant, rest) = (4 * step / u64::from(steps), 4 * step % u64::from(steps));
        let axis = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][quadrant as usize];
        axis.rotate(DVec2::from_angle(FRAC_PI_2 * rest as f64 / f64::from(steps)))
    })
}

/// Bends a circle into a superellipse: `sign(x) |x|^(1 / power)`, where a power of 0 counts as 1.
pub fn squared_off(x: f64, power: f64) -> f64 {
    if power == 0.0 { x } else { x.abs().powf(power.recip()).copysign(x) }
}

/// A ring of unit size that runs clockwise from +x.
pub fn ring(steps: u32, power: f64) -> Vec<DVec2> {
    circle(steps).map(|at| dvec2(at.x, -at.y).map(|x| squared_off(x, power))).collect()
}

/// The faces from a `tip` through `rings` clockwise rings, whose points `index(ring, step)` gives.
pub fn cone(
    tip: u32,
    rings: u32,
    around: u32,
    index: impl Fn(u32, u32) -> u32 + Sync,
) -> impl Iterator<Item = Polygon> {
    let quads = sheet(rings - 1, around, &index).into_iter().map(Polygon::from);
    (0..around).map(move |u| Polygon::from_slice(&[index(0, u + 1), index(0, u), tip])).chain(quads)
}

/// The points of one face.
pub type Polygon = smallvec::SmallVec<[u32; 4]>;
