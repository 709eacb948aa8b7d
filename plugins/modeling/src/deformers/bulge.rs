//! Deformers that swell a mesh.

use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Swells a mesh most halfway along an axis.
#[derive(Node)]
pub struct BulgePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Twice the distance that points move at the middle.
    #[prop(default = 1.0)]
    pub bulge_factor: f64,
    /// The axis that it swells along.
    #[prop(default = Axis::Z)]
    pub axis: Axis,
    /// `"radial"` pushes points away from `origin`, and `"linear"` pushes them all one way.
    pub r#type: BulgeType,
    /// What a radial bulge pushes away from.
    pub origin: DVec3,
    /// Whether x changes, unless it is the axis.
    #[prop(default = true)]
    pub displace_x: bool,
    /// Whether y changes, unless it is the axis.
    #[prop(default = true)]
    pub displace_y: bool,
    /// Whether z changes, unless it is the axis.
    #[prop(default = true)]
    pub displace_z: bool,
}

impl Evaluate for BulgePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (mesh, axis) = (&self.input_mesh, self.axis.unit());
        let [low, high] = cx.cache().bounds(mesh).span_along(axis);
        if low == high {
            return self.selection.apply(mesh);
        }
        let moving = DVec3::select(
            [self.displace_x, self.displace_y, self.displace_z].into(),
            1.0 - axis,
            DVec3::ZERO,
        );
        deform(cx, mesh, &self.selection, |p| {
            let way = (p.dot(axis) - low) / (high - low);
            let push = if self.r#type == BulgeType::Radial {
                (p - self.origin).normalize_or_zero()
            } else {
                DVec3::ONE
            };
            p + 2.0 * self.bulge_factor * way * (1.0 - way) * push * moving
        })
    }
}

/// Which way [`BulgePoints`] pushes.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BulgeType {
    /// Away from a point.
    #[default]
    Radial,
    /// Along each other axis.
    Linear,
}

/// Pushes points out to the smallest sphere about the origin that holds the mesh.
#[derive(Node)]
pub struct SphereizePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The part of the way that they go.
    #[prop(default = 1.0)]
    pub sphere_factor: f64,
}

impl Evaluate for SphereizePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let radius =
            self.input_mesh.points().iter().map(|point| point.length_squared()).fold(0.0, f64::max).sqrt();
        deform(cx, &self.input_mesh, &self.selection, |p| {
            p.lerp(radius * p.normalize_or_zero(), self.sphere_factor)
        })
    }
}
