//! Polylines from formulas.

use std::f64::consts::{FRAC_PI_2, TAU};

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

/// Makes a torus knot, as a polyline.
#[derive(Node)]
pub struct LinearKnot {
    /// The number of points.
    #[prop(default = 100, min = 3)]
    pub edge_count: u32,
    /// How often it goes round z.
    #[prop(default = 3, min = 1)]
    pub meridian_wraps: u32,
    /// How often it goes through the hole.
    #[prop(default = 4, min = 1)]
    pub longitudinal_wraps: u32,
    /// From z to the middle of the torus.
    #[prop(default = 5.0)]
    pub scale: f64,
    /// Joins the end to the start.
    #[prop(default = true)]
    pub closed: bool,
    /// How thick a `PolyPainter` draws it.
    #[prop(default = 0.1, min = 0.0)]
    pub width: f64,
}

impl Evaluate for LinearKnot {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        polyline(self.edge_count, self.closed, self.width, |angle| {
            let [round, through] = [self.meridian_wraps, self.longitudinal_wraps]
                .map(|wraps| DVec2::from_angle(f64::from(wraps) * angle));
            self.scale * ((1.0 + 0.5 * through.x) * round).extend(0.5 * through.y)
        })
    }
}

/// Makes a Lissajous figure, as a polyline.
#[derive(Node)]
pub struct LinearLissajousCurve {
    /// The number of points.
    #[prop(default = 100, min = 3)]
    pub edge_count: u32,
    /// The size of the wave along x.
    #[prop(default = 5.0)]
    pub x_amplitude: f64,
    /// Its number of periods.
    #[prop(default = 1.0)]
    pub x_frequency: f64,
    /// Its angle at the start.
    #[prop(unit = Angle)]
    pub x_phase: f64,
    /// The size of the wave along y.
    #[prop(default = 5.0)]
    pub y_amplitude: f64,
    /// Its number of periods.
    #[prop(default = 1.0)]
    pub y_frequency: f64,
    /// Its angle at the start.
    #[prop(default = FRAC_PI_2, unit = Angle)]
    pub y_phase: f64,
    /// The size of the wave along z.
    pub z_amplitude: f64,
    /// Its number of periods.
    #[prop(default = 1.0)]
    pub z_frequency: f64,
    /// Its angle at the start.
    #[prop(unit = Angle)]
    pub z_phase: f64,
    /// The size of the wave that scales the other three.
    #[prop(default = 0.05)]
    pub m_amplitude: f64,
    /// Its number of periods.
    #[prop(default = 10.0)]
    pub m_frequency: f64,
    /// Its angle at the start.
    #[prop(unit = Angle)]
    pub m_phase: f64,
    /// Joins the end to the start.
    #[prop(default = true)]
    pub closed: bool,
    /// How thick a `PolyPainter` draws it.
    #[prop(default = 0.1, min = 0.0)]
    pub width: f64,
}

impl Evaluate for LinearLissajousCurve {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        polyline(self.edge_count, self.closed, self.width, |angle| {
            let wave =
                |amplitude: f64, frequency: f64, phase: f64| amplitude * (frequency * angle + phase).sin();
            let figure = dvec3(
                wave(self.x_amplitude, self.x_frequency, self.x_phase),
                wave(self.y_amplitude, self.y_frequency, self.y_phase),
                wave(self.z_amplitude, self.z_frequency, self.z_phase),
            );
            (1.0 + wave(self.m_amplitude, self.m_frequency, self.m_phase)) * figure
        })
    }
}

/// Makes a polyline through some points, such as a profile to revolve or a path to sweep along.
#[derive(Node)]
pub struct Polyline {
    /// Two or more places.
    #[prop(default = vec![DVec3::ZERO, DVec3::X])]
    pub points: Vec<DVec3>,
    /// Joins the end to the start.
    pub closed: bool,
}

impl Evaluate for Polyline {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        ensure!(self.points.len() >= 2, "a polyline needs two points or more");
        Ok(through(self.points.clone(), self.closed))
    }
}

fn through(points: Vec<DVec3>, is_closed: bool) -> Mesh {
    let corners = Ragged::from_iter([(0..points.len() as u32).chain(is_closed.then_some(0))]);
    Mesh::new(points).with_primitives(Kind::Curve, corners)
}

/// `count` points, at even steps of one turn.
fn polyline(count: u32, is_closed: bool, width: f64, point: impl Fn(f64) -> DVec3 + Sync) -> Result<Mesh> {
    check_size(count.into(), "points")?;
    let points = parallel::tabulate(count as usize, |step| point(TAU * step as f64 / f64::from(count)));
    Ok(through(points, is_closed).with_attribute(
        Domain::Primitive(Kind::Curve),
        names::DRAW_WIDTH,
        Attribute::new([width]),
    ))
}
