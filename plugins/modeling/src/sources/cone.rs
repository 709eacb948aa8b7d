use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{cone, ring, table};

/// Makes a cone that stands on the xy plane.
#[derive(Node)]
pub struct PolyCone {
    /// The number of faces round it.
    #[prop(default = 32, min = 3)]
    pub u_segments: u32,
    /// The number of faces from the tip to the base.
    #[prop(default = 5, min = 1)]
    pub v_segments: u32,
    /// The radius of the base.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of the tip.
    #[prop(default = 10.0)]
    pub height: f64,
    /// Above 1 it squares off the rings, and below 1 it pinches them.
    #[prop(default = 1.0, min = 0.0)]
    pub u_power: f64,
    /// Above 1 the sides bulge, and below 1 they are hollow.
    #[prop(default = 1.0, min = 0.0)]
    pub v_power: f64,
    /// Closes the base.
    #[prop(default = true)]
    pub bottom: bool,
}

impl Evaluate for PolyCone {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let (around, rings) = (self.u_segments, self.v_segments);
        check_size(f64::from(around) * f64::from(rings), "faces")?;
        let ring = ring(around, self.u_power);
        let below = table(rings, around, |v, u| {
            let down = f64::from(v + 1) / f64::from(rings);
            (self.radius * down * ring[u as usize]).extend(self.height * (1.0 - down.powf(self.v_power)))
        });
        let index = |v, u| 1 + v * around + u % around;
        let base = self.bottom.then(|| (0..around).map(|u| index(rings - 1, u)).collect());
        let points = [&[self.height * DVec3::Z], &below[..]].concat();
        Ok(Mesh::new(points).with_faces(cone(0, rings, around, index).chain(base).collect()))
    }
}

/// Makes a disk that faces +z.
#[derive(Node)]
pub struct PolyDisk {
    /// The number of faces round it.
    #[prop(default = 16, min = 3)]
    pub u_segments: u32,
    /// The number of faces from the centre to the rim.
    #[prop(default = 2, min = 1)]
    pub v_segments: u32,
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// Where it lies on z.
    pub height: f64,
}

impl Evaluate for PolyDisk {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let Self { u_segments, v_segments, radius, height } = *self;
        let flat =
            PolyCone { u_segments, v_segments, radius, height: 0.0, bottom: false, ..PolyCone::default() };
        Ok(flat.evaluate(cx)?.transformed(&DAffine3::from_translation(height * DVec3::Z)))
    }
}
