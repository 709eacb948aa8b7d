//! NURBS patches that are a profile turned about z.

use std::f64::consts::TAU;

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::table;
use super::nurbs::{Profile, patch};

/// Makes a cylinder as one NURBS patch.
#[derive(Node)]
pub struct NurbsCylinder {
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of its bottom.
    #[prop(default = -5.0)]
    pub z_min: f64,
    /// The height of its top.
    #[prop(default = 5.0)]
    pub z_max: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// The number of spans round z.
    #[prop(default = 4, min = 1)]
    pub u_segments: u32,
    /// The number of spans along the profile.
    #[prop(default = 2, min = 1)]
    pub v_segments: u32,
}

impl Evaluate for NurbsCylinder {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let profile =
            segment(dvec2(self.radius, self.z_min), dvec2(self.radius, self.z_max), self.v_segments)?;
        turned(&profile, self.sweep_angle, self.u_segments)
    }
}

/// Makes a cone as one NURBS patch.
#[derive(Node)]
pub struct NurbsCone {
    /// The radius of the base.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of the tip.
    #[prop(default = 10.0)]
    pub height: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// The number of spans round z.
    #[prop(default = 4, min = 1)]
    pub u_segments: u32,
    /// The number of spans along the profile.
    #[prop(default = 2, min = 1)]
    pub v_segments: u32,
}

impl Evaluate for NurbsCone {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let profile = segment(dvec2(self.radius, 0.0), dvec2(0.0, self.height), self.v_segments)?;
        turned(&profile, self.sweep_angle, self.u_segments)
    }
}

/// Makes a disk as one NURBS patch.
#[derive(Node)]
pub struct NurbsDisk {
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// Where it lies on z.
    pub height: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// The number of spans round z.
    #[prop(default = 4, min = 1)]
    pub u_segments: u32,
    /// The number of spans along the profile.
    #[prop(default = 2, min = 1)]
    pub v_segments: u32,
}

impl Evaluate for NurbsDisk {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let profile = segment(dvec2(self.radius, self.height), dvec2(0.0, self.height), self.v_segments)?;
        turned(&profile, self.sweep_angle, self.u_segments)
    }
}

/// Makes a sphere as one NURBS patch.
#[derive(Node)]
pub struct NurbsSphere {
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of its bottom, as a fraction of the radius.
    #[prop(default = -1.0)]
    pub z_min: f64,
    /// The height of its top, as a fraction of the radius.
    #[prop(default = 1.0)]
    pub z_max: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// The number of spans round z.
    #[prop(default = 4, min = 1)]
    pub u_segments: u32,
    /// The number of spans along the profile.
    #[prop(default = 2, min = 1)]
    pub v_segments: u32,
}

impl Evaluate for NurbsSphere {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let angles = [self.z_min, self.z_max].map(|height| height.clamp(-1.0, 1.0).asin());
        let profile = Profile::arc(angles, self.v_segments, |at| upright(self.radius * at))?;
        turned(&profile, self.sweep_angle, self.u_segments)
    }
}

/// Makes a torus as one NURBS patch.
#[derive(Node)]
pub struct NurbsTorus {
    /// From the centre to the middle of the tube.
    #[prop(default = 5.0)]
    pub major_radius: f64,
    /// The radius of the tube.
    #[prop(default = 2.0)]
    pub minor_radius: f64,
    /// Where the tube starts, from its outermost line.
    #[prop(unit = Angle)]
    pub phi_min: f64,
    /// Where it ends.
    #[prop(default = TAU, unit = Angle)]
    pub phi_max: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// The number of spans round z.
    #[prop(default = 4, min = 1)]
    pub u_segments: u32,
    /// The number of spans along the profile.
    #[prop(default = 4, min = 1)]
    pub v_segments: u32,
}

impl Evaluate for NurbsTorus {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let place = |at| upright(self.major_radius * DVec2::X + self.minor_radius * at);
        let profile = Profile::arc([self.phi_min, self.phi_max], self.v_segments, place)?;
        turned(&profile, self.sweep_angle, self.u_segments)
    }
}

/// Makes a paraboloid as one NURBS patch.
#[derive(Node)]
pub struct NurbsParaboloid {
    /// The radius at the top.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of its bottom.
    pub z_min: f64,
    /// The height of its top.
    #[prop(default = 10.0)]
    pub z_max: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
}

impl Evaluate for NurbsParaboloid {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let start = (self.z_min / self.z_max).sqrt();
        ensure!(start.is_finite(), "`z_max` must not be 0, nor on the other side of the tip from `z_min`");
        let parabola = [dvec2(start, start * start), dvec2(start.midpoint(1.0), start), DVec2::ONE];
        let profile =
            Profile::clamped(3, parabola.map(|at| upright(at * dvec2(self.radius, self.z_max))).into())?;
        turned(&profile, self.sweep_angle, 4)
    }
}

/// Makes a hyperboloid as one NURBS patch.
#[derive(Node)]
pub struct NurbsHyperboloid {
    /// The x of one end of the segment that is turned.
    #[prop(default = 5.0)]
    pub x1: f64,
    /// Its y.
    #[prop(default = -5.0)]
    pub y1: f64,
    /// Its z.
    #[prop(default = -5.0)]
    pub z1: f64,
    /// The x of the other end.
    #[prop(default = 5.0)]
    pub x2: f64,
    /// Its y.
    #[prop(default = 5.0)]
    pub y2: f64,
    /// Its z.
    #[prop(default = 5.0)]
    pub z2: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
}

impl Evaluate for NurbsHyperboloid {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let ends = vec![dvec3(self.x1, self.y1, self.z1), dvec3(self.x2, self.y2, self.z2)];
        turned(&Profile::clamped(2, ends)?, self.sweep_angle, 4)
    }
}

/// From a radius and a height.
fn upright(at: DVec2) -> DVec3 {
    dvec3(at.x, 0.0, at.y)
}

fn segment(from: DVec2, to: DVec2, spans: u32) -> Result<Profile> {
    check_size(spans.into(), "points")?;
    Profile::clamped(
        2,
        (0..=spans).map(|step| upright(from.lerp(to, f64::from(step) / f64::from(spans)))).collect(),
    )
}

fn turned(profile: &Profile, sweep: f64, spans: u32) -> Result<Mesh> {
    check_size(profile.points.len() as f64 * (2.0 * f64::from(spans) + 1.0), "points")?;
    let turn = Profile::arc([0.0, sweep], spans, |at| at.extend(0.0))?;
    let (rows, columns) = (profile.points.len() as u32, turn.points.len() as u32);
    let points = table(rows, columns, |v, u| {
        let point = profile.points[v as usize];
        turn.points[u as usize].truncate().rotate(point.truncate()).extend(point.z)
    });
    let weight = |curve: &Profile, at: u32| curve.spline.weights.get(at as usize).copied().unwrap_or(1.0);
    let weights = table(rows, columns, |v, u| weight(profile, v) * weight(&turn, u));
    Ok(patch(points, [turn.spline.knots, profile.spline.knots.clone()], weights))
}
