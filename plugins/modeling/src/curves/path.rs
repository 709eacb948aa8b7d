//! A mesh's curves as polylines that can be walked.

use k3d_core::geometry::{Tolerance, tessellate_curves};
use k3d_core::glam::DMat3;
use k3d_core::prelude::*;

use crate::outlines::{Holes, outlines_of};

/// The curves of a mesh, made straight.
pub struct Paths {
    /// One polyline for each, with its attributes.
    pub mesh: Mesh,
    pub all: Vec<Path>,
}

/// One polyline, with no step that has no length. If it is closed, it ends where it starts.
pub struct Path {
    pub curve: u32,
    /// Its corners in the mesh of polylines.
    pub corners: Vec<u32>,
    pub points: Vec<DVec3>,
    /// How far along it each point is.
    pub lengths: Vec<f64>,
    pub is_closed: bool,
}

impl Paths {
    /// `tolerance` is a part of each curve's size.
    pub fn of(source: &Mesh, tolerance: f64) -> Result<Self> {
        let count = source.primitives(Kind::Curve).len() as u32;
        ensure!(count > 0 || source.is_empty(), "the mesh has no curves");
        let mesh = tessellate_curves(source, &Vec::from_iter(0..count), Tolerance::Relative(tolerance))?;
        let curves = mesh.primitives(Kind::Curve);
        let place = |corner: u32| mesh.points()[curves.values()[corner as usize] as usize];
        let path = |curve: u32| {
            let mut corners =
                Vec::from_iter(curves.offsets().range(curve as usize).map(|corner| corner as u32));
            corners.dedup_by(|one, other| (place(*one) - place(*other)).try_normalize().is_none());
            ensure!(corners.len() > 1, "curve {curve} has no length");
            let (points, mut total) = (Vec::from_iter(corners.iter().map(|&corner| place(corner))), 0.0);
            let steps = points.array_windows().map(|[from, to]| {
                total += from.distance(*to);
                total
            });
            let (lengths, is_closed) = (
                [0.0].into_iter().chain(steps).collect(),
                points.len() > 3 && points.first() == points.last(),
            );
            Ok(Path { curve, corners, points, lengths, is_closed })
        };
        Ok(Self { all: (0..count).map(path).collect::<Result<_>>()?, mesh })
    }

    /// Whether each is a hole in another.
    pub fn holes(&self) -> Vec<bool> {
        let loops = self.all.iter().map(|path| if path.is_closed { path.points.clone() } else { Vec::new() });
        outlines_of(&Vec::from_iter(loops), Holes::All).iter().map(Option::is_some).collect()
    }
}

impl Path {
    pub fn steps(&self) -> usize {
        self.points.len() - 1
    }

    pub fn length(&self) -> f64 {
        self.lengths[self.steps()]
    }

    /// The part of the way that a point is along it.
    pub fn part(&self, point: usize) -> f64 {
        self.lengths[point] / self.length()
    }

    /// The number of a point among those that differ.
    pub fn wrapped(&self, point: usize) -> usize {
        if self.is_closed { point % self.steps() } else { point }
    }

    pub fn direction(&self, step: usize) -> DVec3 {
        (self.points[step + 1] - self.points[step]).normalize()
    }

    /// For each step: to the side, up, and ahead. They twist as little as they can, and meet again if it is closed.
    pub fn frames(&self) -> Vec<DMat3> {
        let mut up = upright(self.direction(0));
        let ups = (0..=self.steps()).map(|step| {
            let [from, to] = [step.max(1) - 1, step % self.steps()].map(|step| self.direction(step));
            up = (DQuat::from_rotation_arc(from, to) * up)
                .reject_from_normalized(to)
                .normalize_or(upright(to));
            up
        });
        let ups = Vec::from_iter(ups);
        let (start, end) = (ups[0], ups[self.steps()]);
        let gap =
            if self.is_closed { end.cross(start).dot(self.direction(0)).atan2(end.dot(start)) } else { 0.0 };
        let frame = |step: usize| {
            let ahead = self.direction(step);
            DMat3::from_cols(ups[step].cross(ahead), ups[step], ahead)
                * DMat3::from_rotation_z(gap * self.part(step))
        };
        (0..self.steps()).map(frame).collect()
    }
}

/// The direction across `ahead` that is nearest to z, or y if `ahead` is z.
fn upright(ahead: DVec3) -> DVec3 {
    (if ahead.z.abs() < 1.0 - 1e-9 { DVec3::Z } else { DVec3::Y }).reject_from_normalized(ahead).normalize()
}
