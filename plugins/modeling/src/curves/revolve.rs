use std::f64::consts::TAU;

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::{path::Paths, skin::Skin};

/// Turns curves about an axis into faces, as a lathe does. They face outwards, and have UVs.
#[derive(Node)]
pub struct Revolve {
    pub input_mesh: Mesh,
    /// The axis.
    #[prop(default = Axis::Z)]
    pub axis: Axis,
    /// How far round.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub angle: f64,
    /// The number of faces on the way.
    #[prop(default = 32, min = 1)]
    pub segments: u32,
    /// Closes the ends of less than a whole turn of a closed curve.
    #[prop(default = true)]
    pub caps: bool,
    /// How far straight pieces may stray from a curve, as a part of its size.
    #[prop(default = 5e-4, min = 1e-6)]
    pub tolerance: f64,
}

impl Evaluate for Revolve {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (paths, axis, turn) =
            (Paths::of(&self.input_mesh, self.tolerance)?, self.axis.unit(), self.axis.rotation());
        check_size(paths.mesh.points().len() as f64 * f64::from(self.segments), "faces")?;
        let (columns, is_whole) = (self.segments as usize, self.angle.abs() > TAU - 1e-4);
        ensure!(!is_whole || columns >= 3, "a whole turn needs 3 segments or more");
        let step = if is_whole { TAU.copysign(self.angle) } else { self.angle } / columns as f64;
        let (radius, mut skin) = (|point: DVec3| (point * (1.0 - axis)).length(), Skin::default());
        for (path, is_hole) in paths.all.iter().zip(paths.holes()) {
            let ring = |at: usize| {
                // A point on the axis stays one point.
                let count = if radius(path.points[at]) <= 1e-9 * path.length() {
                    1
                } else {
                    columns + usize::from(!is_whole)
                };
                Vec::from_iter(
                    (0..count)
                        .map(|column| skin.add_point(turn(path.points[at], step * column as f64), path, at)),
                )
            };
            let rings = Vec::from_iter((0..path.points.len() - usize::from(path.is_closed)).map(ring));
            let frustum = |&[from, to]: &[DVec3; 2]| {
                (radius(from).powi(2) + radius(from) * radius(to) + radius(to).powi(2))
                    * (to - from).dot(axis)
            };
            let is_inside_out = path.points.array_windows().map(frustum).sum::<f64>() * step < 0.0;
            skin.add_sheet(
                path,
                [path.steps(), columns],
                is_inside_out != is_hole,
                self.caps && path.is_closed && !is_whole,
                |row, column| {
                    let ring = &rings[path.wrapped(row)];
                    (ring[column % ring.len()], row, dvec2(column as f64 / columns as f64, path.part(row)))
                },
            );
        }
        skin.finish(&paths, &self.input_mesh, cx)
    }
}
