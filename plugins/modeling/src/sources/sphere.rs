use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{circle, ring, sheet, squared_off, table};

/// Makes a sphere of rings about z, or with other powers a superellipsoid.
#[derive(Node)]
pub struct PolySphere {
    /// `"sphere"` has triangles at its poles. `"quad_only_sphere"` has quads, if `u_segments` is even.
    pub r#type: SphereType,
    /// The number of faces round a ring.
    #[prop(default = 32, min = 3)]
    pub u_segments: u32,
    /// The number of faces from pole to pole.
    #[prop(default = 16, min = 3)]
    pub v_segments: u32,
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// Above 1 it squares off the rings, and below 1 it pinches them.
    #[prop(default = 1.0, min = 0.0)]
    pub u_power: f64,
    /// The same from pole to pole.
    #[prop(default = 1.0, min = 0.0)]
    pub v_power: f64,
}

/// How a [`PolySphere`] closes its poles.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SphereType {
    /// With triangles.
    #[default]
    Sphere,
    /// With quads.
    QuadOnlySphere,
}

impl Evaluate for PolySphere {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let (around, rings) = (self.u_segments, self.v_segments - 1);
        check_size(f64::from(around) * f64::from(self.v_segments), "faces")?;

        let ring = ring(around, self.u_power);
        let meridian = circle(2 * self.v_segments).skip(1).take(rings as usize);
        let meridian = Vec::from_iter(meridian.map(|at| (at.y, squared_off(at.x, self.v_power))));
        let between = table(rings, around, |v, u| {
            let (width, z) = meridian[v as usize];
            self.radius * (width * ring[u as usize]).extend(z)
        });
        let points = [&[self.radius * DVec3::Z], &between[..], &[self.radius * DVec3::NEG_Z]].concat();

        let index = |v, u| 1 + v * around + u % around;
        let span = if self.r#type == SphereType::QuadOnlySphere && around % 2 == 0 { 2 } else { 1 };
        let arcs = || (0..around).step_by(span as usize).map(|u| u..=u + span);
        let north = Faces::from_iter(arcs().map(|arc| arc.rev().map(|u| index(0, u)).chain([0])));
        let south =
            Faces::from_iter(arcs().map(|arc| arc.map(|u| index(rings - 1, u)).chain([1 + rings * around])));
        let tube = Ragged::uniform(sheet(rings - 1, around, index));
        let faces = north.rows().chain(tube.rows()).chain(south.rows()).map(|face| face.iter().copied());
        Ok(Mesh::new(points).with_faces(faces.collect()))
    }
}
