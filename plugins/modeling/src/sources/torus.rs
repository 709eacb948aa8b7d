use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{circle, sheet, squared_off, table};

/// Makes a ring of quads about z.
#[derive(Node)]
pub struct PolyTorus {
    /// The number of quads round the ring.
    #[prop(default = 32, min = 3)]
    pub u_segments: u32,
    /// The number of quads round the tube.
    #[prop(default = 16, min = 2)]
    pub v_segments: u32,
    /// From the centre to the middle of the tube.
    #[prop(default = 5.0)]
    pub major_radius: f64,
    /// The radius of the tube.
    #[prop(default = 2.0)]
    pub minor_radius: f64,
    /// Above 1 it squares off the ring, and below 1 it pinches it.
    #[prop(default = 1.0, min = 0.0)]
    pub u_power: f64,
    /// The same for the tube.
    #[prop(default = 1.0, min = 0.0)]
    pub v_power: f64,
}

impl Evaluate for PolyTorus {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let (around, across) = (self.u_segments, self.v_segments);
        check_size(f64::from(around) * f64::from(across), "faces")?;

        let outline =
            |steps, power| Vec::from_iter(circle(steps).map(|at| at.map(|x| squared_off(x, power))));
        let (ring, tube) = (outline(around, self.u_power), outline(across, self.v_power));
        let points = table(across, around, |v, u| {
            let (ring, tube) = (ring[u as usize], self.minor_radius * tube[v as usize]);
            ((self.major_radius - tube.x) * dvec2(-ring.y, -ring.x)).extend(tube.y)
        });
        let quads = sheet(across, around, |v, u| v % across * around + u % around);
        Ok(Mesh::new(points).with_faces(Ragged::uniform(quads).into()))
    }
}
