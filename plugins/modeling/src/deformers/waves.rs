//! Sine waves.

use std::f64::consts::TAU;

use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Moves points to and fro along one axis, in a wave that runs along another.
#[derive(Node)]
pub struct LinearWavePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The axis that they move along.
    #[prop(default = Axis::Z)]
    pub axis: Axis,
    /// The axis that the wave runs along.
    #[prop(default = Axis::X)]
    pub along: Axis,
    /// How far a point moves at most.
    #[prop(default = 1.0)]
    pub amplitude: f64,
    /// From one crest to the next.
    #[prop(default = 10.0)]
    pub wavelength: f64,
    /// The angle of the wave at 0.
    #[prop(unit = Angle)]
    pub phase: f64,
}

impl Evaluate for LinearWavePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let push = |_| self.amplitude * self.axis.unit();
        wave(
            cx,
            &self.input_mesh,
            &self.selection,
            TAU / self.wavelength * self.along.unit(),
            self.phase,
            push,
        )
    }
}

/// Moves points away from an axis and towards it, in a wave that runs along it.
#[derive(Node)]
pub struct CylindricalWavePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The axis.
    #[prop(default = Axis::Z)]
    pub along: Axis,
    /// How far a point moves at most.
    #[prop(default = 5.0)]
    pub amplitude: f64,
    /// From one crest to the next.
    #[prop(default = 10.0)]
    pub wavelength: f64,
    /// The angle of the wave at 0.
    #[prop(unit = Angle)]
    pub phase: f64,
}

impl Evaluate for CylindricalWavePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let push = |p: DVec3| self.amplitude * (p * (1.0 - self.along.unit())).normalize_or_zero();
        wave(
            cx,
            &self.input_mesh,
            &self.selection,
            TAU / self.wavelength * self.along.unit(),
            self.phase,
            push,
        )
    }
}

/// `rate` is the angle for each unit along each axis.
fn wave(
    cx: &Context,
    mesh: &Mesh,
    selection: &Selection,
    rate: DVec3,
    phase: f64,
    push: impl Fn(DVec3) -> DVec3 + Sync,
) -> Result<Mesh> {
    if !rate.is_finite() {
        return selection.apply(mesh);
    }
    deform(cx, mesh, selection, |p| p + (phase + p.dot(rate)).sin() * push(p))
}
