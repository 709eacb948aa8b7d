//! Exact shapes. Each is one primitive with no points and no caps.

use std::f64::consts::TAU;
use std::sync::Arc;

use k3d_core::mesh::{PatchForm, Quadric, QuadricShape};
use k3d_core::prelude::*;

/// Makes an exact sphere.
#[derive(Node)]
pub struct QuadricSphere {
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
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricSphere {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Sphere { radius: self.radius, heights: [self.z_min, self.z_max] },
            self.sweep_angle,
            self.transformation,
        )
    }
}

/// Makes an exact cylinder, with no caps.
#[derive(Node)]
pub struct QuadricCylinder {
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
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricCylinder {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Cylinder { radius: self.radius, heights: [self.z_min, self.z_max] },
            self.sweep_angle,
            self.transformation,
        )
    }
}

/// Makes an exact cone, with no base.
#[derive(Node)]
pub struct QuadricCone {
    /// The radius of the base.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of the tip.
    #[prop(default = 10.0)]
    pub height: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricCone {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Cone { radius: self.radius, height: self.height },
            self.sweep_angle,
            self.transformation,
        )
    }
}

/// Makes an exact disk.
#[derive(Node)]
pub struct QuadricDisk {
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// Where it lies on z.
    pub height: f64,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricDisk {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Disk { radius: self.radius, height: self.height },
            self.sweep_angle,
            self.transformation,
        )
    }
}

/// Makes an exact torus.
#[derive(Node)]
pub struct QuadricTorus {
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
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricTorus {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Torus {
                major_radius: self.major_radius,
                minor_radius: self.minor_radius,
                angles: [self.phi_min, self.phi_max],
            },
            self.sweep_angle,
            self.transformation,
        )
    }
}

/// Makes an exact paraboloid, with its tip at the origin.
#[derive(Node)]
pub struct QuadricParaboloid {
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
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricParaboloid {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Paraboloid { radius: self.radius, heights: [self.z_min, self.z_max] },
            self.sweep_angle,
            self.transformation,
        )
    }
}

/// Makes an exact hyperboloid: a segment turned about z.
#[derive(Node)]
pub struct QuadricHyperboloid {
    /// One end of the segment.
    #[prop(default = dvec3(5.0, -5.0, -5.0))]
    pub start_point: DVec3,
    /// The other.
    #[prop(default = DVec3::splat(5.0))]
    pub end_point: DVec3,
    /// How far it goes round z, from +x towards +y.
    #[prop(default = TAU, min = -TAU, max = TAU, unit = Angle)]
    pub sweep_angle: f64,
    /// Places it.
    pub transformation: DAffine3,
}

impl Evaluate for QuadricHyperboloid {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        quadric(
            QuadricShape::Hyperboloid { ends: [self.start_point, self.end_point] },
            self.sweep_angle,
            self.transformation,
        )
    }
}

fn quadric(shape: QuadricShape, sweep: f64, matrix: DAffine3) -> Result<Mesh> {
    let form = PatchForm::Quadric(Arc::new(Quadric { shape, sweep, matrix }));
    form.check(0)?;
    let mesh = Mesh::default().with_primitives(Kind::Patch, Ragged::from_iter([[0; 0]]));
    Ok(mesh.with_attribute(Domain::Primitive(Kind::Patch), names::FORM, Attribute::new([form])))
}
