use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use k3d_core::geometry::EdgeFault;
use k3d_core::prelude::*;

/// Stores how sharply the surface bends at each point, for an `AttributePainter` or a selection.
///
/// It is zero on a boundary, and missing at a point with no area around it.
#[derive(Node)]
pub struct CalculateCurvature {
    pub input_mesh: Mesh,
    /// `"mean"` is 1 / radius on a sphere, and negative in a hollow. `"gaussian"` is its square on a sphere,
    /// zero on a cylinder, and negative on a saddle.
    pub measure: Curvature,
    /// The name of the attribute.
    #[prop(default = "curvature".into())]
    pub array: Arc<str>,
}

/// What [`CalculateCurvature`] measures.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Curvature {
    /// The mean of the two principal curvatures.
    #[default]
    Mean,
    /// Their product.
    Gaussian,
}

/// What the triangles around one point add up to.
#[derive(Clone, Copy, Default)]
struct Fan {
    area: f64,
    angle: f64,
    /// The gradient of the area.
    pull: DVec3,
}

impl Fan {
    /// Adds the triangle whose sides from the point are `u` and `v`, with the mixed area of Meyer, Desbrun,
    /// Schröder and Barr, "Discrete differential-geometry operators" (2003).
    fn add(&mut self, u: DVec3, v: DVec3) {
        let doubled = u.cross(v).length();
        if doubled == 0.0 {
            return;
        }
        let (facing_u, facing_v) = (v.dot(v - u) / doubled, u.dot(u - v) / doubled);
        let angle = doubled.atan2(u.dot(v));
        self.angle += angle;
        self.pull -= 0.5 * (facing_u * u + facing_v * v);
        self.area += match (angle > 0.5 * PI, facing_u.min(facing_v) < 0.0) {
            (true, _) => doubled / 4.0,
            (_, true) => doubled / 8.0,
            _ => (facing_u * u.length_squared() + facing_v * v.length_squared()) / 8.0,
        };
    }
}

impl Evaluate for CalculateCurvature {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (mesh, cache) = (&self.input_mesh, cx.cache());
        let (points, triangles, normals) = (mesh.points(), cache.triangles(mesh), cache.point_normals(mesh));
        let around = Ragged::group(points.len(), triangles.iter().copied().zip(0u32..));
        let mut values = parallel::tabulate(points.len(), |point| {
            let mut fan = Fan::default();
            for &corner in &around[point] {
                let other =
                    |step| points[triangles[(corner - corner % 3 + (corner + step) % 3) as usize] as usize];
                fan.add(other(1) - points[point], other(2) - points[point]);
            }
            (fan.area > 0.0).then(|| match self.measure {
                Curvature::Mean => fan.pull.dot(normals[point].as_dvec3()) / (2.0 * fan.area),
                Curvature::Gaussian => (TAU - fan.angle) / fan.area,
            })
        });
        let edges = cache.edges(mesh);
        for (ends, _) in edges
            .pairs()
            .iter()
            .zip(edges.faults(mesh.faces()))
            .filter(|(_, fault)| *fault == Some(EdgeFault::Open))
        {
            ends.iter().for_each(|&end| values[end as usize] = Some(0.0));
        }
        Ok(mesh.clone().without_attribute(&self.array).with_attribute(
            Domain::Point,
            &self.array,
            Attribute::partial(values),
        ))
    }
}
