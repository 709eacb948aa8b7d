use k3d_core::mesh::check_size;
use k3d_core::prelude::*;

use super::lattice::{Polygon, ring, sheet, table};

/// Makes a cylinder about z.
#[derive(Node)]
pub struct PolyCylinder {
    /// The number of faces round it.
    #[prop(default = 32, min = 3)]
    pub u_segments: u32,
    /// The number of faces along it.
    #[prop(default = 5, min = 1)]
    pub v_segments: u32,
    /// The radius.
    #[prop(default = 5.0)]
    pub radius: f64,
    /// The height of its bottom.
    #[prop(default = -5.0)]
    pub z_min: f64,
    /// The height of its top.
    #[prop(default = 5.0)]
    pub z_max: f64,
    /// Above 1 it squares off the rings, and below 1 it pinches them.
    #[prop(default = 1.0, min = 0.0)]
    pub u_power: f64,
    /// Closes the top.
    #[prop(default = true)]
    pub top: bool,
    /// Closes the bottom.
    #[prop(default = true)]
    pub bottom: bool,
    /// The rings of faces in the top. With none, it is one polygon.
    pub top_segments: u32,
    /// The same for the bottom.
    pub bottom_segments: u32,
}

impl Evaluate for PolyCylinder {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let (around, along) = (self.u_segments, self.v_segments);
        let caps = [(self.top, self.top_segments, 0), (self.bottom, self.bottom_segments, along)];
        let caps = caps.into_iter().filter(|&(is_closed, ..)| is_closed);
        let cap_rings: f64 = caps.clone().map(|(_, segments, _)| f64::from(segments)).sum();
        check_size(f64::from(around) * (f64::from(along) + cap_rings), "faces")?;

        let ring = ring(around, self.u_power);
        let place = |v: u32, u: u32, size: f64| {
            let down = f64::from(v) / f64::from(along);
            (self.radius * size * ring[u as usize]).extend(self.z_max * (1.0 - down) + self.z_min * down)
        };
        let mut points = table(along + 1, around, |v, u| place(v, u, 1.0));
        let mut faces = Vec::from_iter(
            sheet(along, around, |v, u| v * around + u % around).into_iter().map(Polygon::from),
        );
        for (_, segments, v) in caps {
            // The top is wound against its rings.
            let (is_top, centre) = (v == 0, points.len() as u32);
            if segments == 0 {
                faces.push(
                    (0..around)
                        .map(|u| if is_top { (around - u) % around } else { v * around + u })
                        .collect(),
                );
                continue;
            }
            points.push(place(v, 0, 0.0));
            points.extend(table(segments - 1, around, |inner, u| {
                place(v, u, f64::from(segments - 1 - inner) / f64::from(segments))
            }));
            let index = |ring: u32, u: u32| match ring {
                0 => v * around + u % around,
                _ if ring == segments => centre,
                _ => centre + 1 + (ring - 1) * around + u % around,
            };
            for [a, b, c, d] in sheet(segments, around, index) {
                let quad = if is_top { [b, a, d, c] } else { [a, b, c, d] };
                faces.push(Polygon::from_slice(&quad[..if c == d { 3 } else { 4 }]));
            }
        }
        Ok(Mesh::new(points).with_faces(faces.into_iter().collect()))
    }
}
