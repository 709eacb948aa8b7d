//! NURBS curves, and a flat patch.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use k3d_core::geometry::Knots;
use k3d_core::mesh::{CurveForm, NurbsPatch, PatchForm, Spline, check_size};
use k3d_core::prelude::*;

use super::lattice::{centred, table};

/// A NURBS curve outside any mesh.
pub(super) struct Profile {
    pub points: Vec<DVec3>,
    pub spline: Spline,
}

impl Profile {
    pub fn clamped(order: u32, points: Vec<DVec3>) -> Result<Self> {
        Ok(Self {
            spline: Spline { knots: Knots::clamped(order as usize, points.len())?, weights: Vec::new() },
            points,
        })
    }

    /// An exact arc of `spans` equal spans. `place` takes a point from about the unit circle into space.
    pub fn arc([from, to]: [f64; 2], spans: u32, place: impl Fn(DVec2) -> DVec3) -> Result<Self> {
        check_size(2.0 * f64::from(spans), "points")?;
        let step = (to - from) / f64::from(2 * spans);
        ensure!(
            step.abs() < 0.4999 * PI,
            "each segment of an arc must be less than half a turn; give it more"
        );
        let weights = Vec::from_iter((0..=2 * spans).map(|at| if at % 2 == 0 { 1.0 } else { step.cos() }));
        let points = weights
            .iter()
            .enumerate()
            .map(|(at, weight)| place(DVec2::from_angle(from + step * at as f64) / weight));
        Ok(Self { points: points.collect(), spline: Spline { knots: bezier(3, spans)?, weights } })
    }

    /// If it is `closed`, its last point is its first.
    fn into_mesh(self, is_closed: bool) -> Mesh {
        let (count, form) = (self.points.len() as u32, CurveForm::Nurbs(Arc::new(self.spline)));
        let kept = count - u32::from(is_closed);
        Mesh::new(self.points[..kept as usize].to_vec())
            .with_primitives(Kind::Curve, Ragged::from_iter([(0..count).map(|point| point % kept)]))
            .with_attribute(Domain::Primitive(Kind::Curve), names::FORM, Attribute::new([form]))
    }
}

fn bezier(order: u32, spans: u32) -> Result<Knots> {
    Knots::bezier(order as usize, &Vec::from_iter((0..=spans).map(f64::from)))
}

/// One patch, on points that go row by row.
pub(super) fn patch(points: Vec<DVec3>, knots: [Knots; 2], weights: Vec<f64>) -> Mesh {
    let form = PatchForm::Nurbs(Arc::new(NurbsPatch { knots, weights, trims: Vec::new() }));
    let corners = Ragged::from_iter(std::iter::once(0..points.len() as u32));
    let mesh = Mesh::new(points).with_primitives(Kind::Patch, corners);
    mesh.with_attribute(Domain::Primitive(Kind::Patch), names::FORM, Attribute::new([form]))
}

/// Makes an exact circle or arc in the xy plane.
#[derive(Node)]
pub struct NurbsCircle {
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// The number of spans.
    #[prop(default = 4, min = 1)]
    pub u_segments: u32,
}

impl Evaluate for NurbsCircle {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let arc =
            Profile::arc([0.0, self.sweep_angle], self.u_segments, |at| (self.radius * at).extend(0.0))?;
        Ok(arc.into_mesh(false))
    }
}

/// Makes a straight NURBS curve along x, to be shaped by its points.
#[derive(Node)]
pub struct NurbsCurve {
    /// Its degree plus one.
    #[prop(default = 3, min = 2, max = 32)]
    pub order: u32,
    /// The number of control points.
    #[prop(default = 4, min = 2)]
    pub point_count: u32,
    /// From each to the next.
    #[prop(default = 1.0)]
    pub point_spacing: f64,
}

impl Evaluate for NurbsCurve {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        check_size(self.point_count.into(), "points")?;
        let points = (0..self.point_count).map(|step| f64::from(step) * self.point_spacing * DVec3::X);
        Ok(Profile::clamped(self.order, points.collect())?.into_mesh(false))
    }
}

/// Makes a regular polygon in the xy plane, as a NURBS curve.
#[derive(Node)]
pub struct NurbsPolygon {
    /// From the centre to a corner.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The number of sides.
    #[prop(default = 4, min = 3)]
    pub u_segments: u32,
}

impl Evaluate for NurbsPolygon {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        check_size(self.u_segments.into(), "points")?;
        let angles =
            (0..=self.u_segments).map(|step| FRAC_PI_2 + TAU * f64::from(step) / f64::from(self.u_segments));
        let corners = angles.map(|angle| (self.radius * DVec2::from_angle(angle)).extend(0.0));
        Ok(Profile::clamped(2, corners.collect())?.into_mesh(true))
    }
}

/// Makes a flat NURBS patch in the xy plane, to be shaped by its points.
#[derive(Node)]
pub struct NurbsGrid {
    /// Its degree plus one, along x.
    #[prop(default = 4, min = 2, max = 32)]
    pub u_order: u32,
    /// The same along y.
    #[prop(default = 4, min = 2, max = 32)]
    pub v_order: u32,
    /// The number of spans along x.
    #[prop(default = 1, min = 1)]
    pub u_segments: u32,
    /// The same along y.
    #[prop(default = 1, min = 1)]
    pub v_segments: u32,
    /// The size along x.
    #[prop(default = 10.0)]
    pub width: f64,
    /// The size along y.
    #[prop(default = 10.0)]
    pub height: f64,
}

impl Evaluate for NurbsGrid {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let steps = |segments: u32, order: u32| f64::from(segments) * f64::from(order - 1);
        let (across, down) = (steps(self.u_segments, self.u_order), steps(self.v_segments, self.v_order));
        check_size((across + 1.0) * (down + 1.0), "points")?;
        let (across, down) = (across as u32, down as u32);
        let points = table(down + 1, across + 1, |v, u| {
            dvec3(centred(u, across) * self.width, -centred(v, down) * self.height, 0.0)
        });
        Ok(patch(
            points,
            [bezier(self.u_order, self.u_segments)?, bezier(self.v_order, self.v_segments)?],
            Vec::new(),
        ))
    }
}
