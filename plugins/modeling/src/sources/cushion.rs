use std::f64::consts::FRAC_PI_2;

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{Polygon, table};

/// Makes a rounded box, with an eighth of a sphere on each corner.
#[derive(Node)]
pub struct PolyCushion {
    /// The number of faces round a corner, about y.
    #[prop(default = 5, min = 1)]
    pub length_segments: u32,
    /// The number of faces over a corner, towards y.
    #[prop(default = 5, min = 1)]
    pub radial_segments: u32,
    /// The diameter of the corners, which adds to each size.
    #[prop(default = 4.0)]
    pub diameter: f64,
    /// The size of the flat part along x.
    #[prop(default = 8.0)]
    pub width: f64,
    /// Along y.
    #[prop(default = 8.0)]
    pub height: f64,
    /// Along z.
    #[prop(default = 8.0)]
    pub depth: f64,
}

impl PolyCushion {
    /// Corners come in pairs, one above the other, which go round y. Each ends with its pole.
    fn points_of(&self, corner: u32) -> Vec<DVec3> {
        let (round, over) = (self.length_segments, self.radial_segments);
        let (quarter, up) = (corner / 2, if corner.is_multiple_of(2) { 1.0 } else { -1.0 });
        let [x, z] = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]][quarter as usize];
        let (centre, radius) =
            (0.5 * dvec3(x * self.width, up * self.height, z * self.depth), 0.5 * self.diameter);
        let mut points = table(round + 1, over, |j, i| {
            let about = (f64::from(quarter) + f64::from(j) / f64::from(round)) * FRAC_PI_2;
            let down = f64::from(i + if up > 0.0 { 1 } else { over }) / f64::from(over) * FRAC_PI_2;
            centre + radius * dvec3(down.sin() * about.sin(), down.cos(), down.sin() * about.cos())
        });
        points.push(centre + up * radius * DVec3::Y);
        points
    }

    fn faces(&self) -> Faces {
        let (end, last) = (self.length_segments, self.radial_segments - 1);
        let size = (end + 1) * (last + 1) + 1;
        let p = |corner: u32, j: u32, i: u32| corner % 8 * size + j * (last + 1) + i;
        let pole = |corner: u32| (corner % 8 + 1) * size - 1;

        let mut faces = Vec::new();
        let mut add = |face: &[u32]| faces.push(Polygon::from_slice(face));
        for n in 0..8 {
            for (j, i) in (0..end).flat_map(|j| (0..last).map(move |i| (j, i))) {
                add(&[p(n, j, i), p(n, j, i + 1), p(n, j + 1, i + 1), p(n, j + 1, i)]);
            }
            (0..end).for_each(|j| match n % 2 {
                0 => add(&[p(n, j, 0), p(n, j + 1, 0), pole(n)]),
                _ => add(&[p(n, j, last), pole(n), p(n, j + 1, last)]),
            });
        }
        for (n, i) in (0..8).flat_map(|n| (0..last).map(move |i| (n, i))) {
            add(&[p(n, end, i), p(n, end, i + 1), p(n + 2, 0, i + 1), p(n + 2, 0, i)]);
        }
        [6, 0, 2, 4].into_iter().for_each(|n| add(&[p(n, end, 0), p(n + 2, 0, 0), pole(n + 2), pole(n)]));
        [7, 1, 3, 5]
            .into_iter()
            .for_each(|n| add(&[p(n, end, last), pole(n), pole(n + 2), p(n + 2, 0, last)]));
        for (n, j) in [0, 2, 4, 6].into_iter().flat_map(|n| (0..end).map(move |j| (n, j))) {
            add(&[p(n, j, last), p(n + 1, j, 0), p(n + 1, j + 1, 0), p(n, j + 1, last)]);
        }
        [6, 0, 2, 4]
            .into_iter()
            .for_each(|n| add(&[p(n, end, last), p(n + 1, end, 0), p(n + 3, 0, 0), p(n + 2, 0, last)]));
        [[0, 2, 4, 6], [1, 7, 5, 3]].into_iter().for_each(|corners| add(&corners.map(pole)));
        faces.into_iter().collect()
    }
}

impl Evaluate for PolyCushion {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        check_size(
            8.0 * (f64::from(self.length_segments) + 1.0) * f64::from(self.radial_segments),
            "points",
        )?;
        Ok(Mesh::new(Array::from_iter((0..8).flat_map(|corner| self.points_of(corner))))
            .with_faces(self.faces()))
    }
}
