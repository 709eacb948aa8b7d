//! Where the copies of an array go.

use k3d_core::prelude::*;

use crate::Direction;

/// Stages, the last of which acts first. In each, copy (i, j, k) goes by the three steps to those powers.
pub type Layout = Vec<[DAffine3; 3]>;

/// Lays out the copies of a `MeshArray1D` by moving each.
#[derive(Node)]
pub struct TranslateArray1D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The move for each step.
    #[prop(default = dvec3(5.0, 0.0, 0.0))]
    pub offset: DVec3,
}

impl Evaluate for TranslateArray1D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(&[DAffine3::from_translation(self.offset)], &self.layout))
    }
}

/// Lays out the copies of a `MeshArray2D` by moving each.
#[derive(Node)]
pub struct TranslateArray2D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The move for each step of the first index.
    #[prop(default = dvec3(5.0, 0.0, 0.0))]
    pub offset1: DVec3,
    /// The move for each step of the second index.
    #[prop(default = dvec3(0.0, -5.0, 0.0))]
    pub offset2: DVec3,
}

impl Evaluate for TranslateArray2D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(
            &[DAffine3::from_translation(self.offset1), DAffine3::from_translation(self.offset2)],
            &self.layout,
        ))
    }
}

/// Lays out the copies of a `MeshArray3D` by moving each.
#[derive(Node)]
pub struct TranslateArray3D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The move for each step of the first index.
    #[prop(default = dvec3(5.0, 0.0, 0.0))]
    pub offset1: DVec3,
    /// The move for each step of the second index.
    #[prop(default = dvec3(0.0, -5.0, 0.0))]
    pub offset2: DVec3,
    /// The move for each step of the third index.
    #[prop(default = dvec3(0.0, 0.0, 5.0))]
    pub offset3: DVec3,
}

impl Evaluate for TranslateArray3D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(
            &[
                DAffine3::from_translation(self.offset1),
                DAffine3::from_translation(self.offset2),
                DAffine3::from_translation(self.offset3),
            ],
            &self.layout,
        ))
    }
}

/// Lays out the copies of a `MeshArray1D` by turning each about the origin.
#[derive(Node)]
pub struct RotateArray1D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The turn for each step.
    #[prop(default = 60f64.to_radians(), unit = Angle)]
    pub angle: f64,
    /// What it is about.
    #[prop(default = Direction(DVec3::Z))]
    pub axis: Direction,
}

impl Evaluate for RotateArray1D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(&[DAffine3::from_axis_angle(self.axis.0, self.angle)], &self.layout))
    }
}

/// Lays out the copies of a `MeshArray2D` by turning each about the origin.
#[derive(Node)]
pub struct RotateArray2D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The turn for each step of the first index.
    #[prop(default = 10f64.to_radians(), unit = Angle)]
    pub angle1: f64,
    /// What it is about.
    #[prop(default = Direction(DVec3::Y))]
    pub axis1: Direction,
    /// The turn for each step of the second index.
    #[prop(default = 10f64.to_radians(), unit = Angle)]
    pub angle2: f64,
    /// What it is about.
    #[prop(default = Direction(DVec3::Z))]
    pub axis2: Direction,
}

impl Evaluate for RotateArray2D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(
            &[
                DAffine3::from_axis_angle(self.axis1.0, self.angle1),
                DAffine3::from_axis_angle(self.axis2.0, self.angle2),
            ],
            &self.layout,
        ))
    }
}

/// Lays out the copies of a `MeshArray3D` by turning each about the origin.
#[derive(Node)]
pub struct RotateArray3D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The turn for each step of the first index.
    #[prop(default = 10f64.to_radians(), unit = Angle)]
    pub angle1: f64,
    /// What it is about.
    #[prop(default = Direction(DVec3::Y))]
    pub axis1: Direction,
    /// The turn for each step of the second index.
    #[prop(default = 10f64.to_radians(), unit = Angle)]
    pub angle2: f64,
    /// What it is about.
    #[prop(default = Direction(DVec3::Z))]
    pub axis2: Direction,
    /// The turn for each step of the third index.
    #[prop(default = 10f64.to_radians(), unit = Angle)]
    pub angle3: f64,
    /// What it is about.
    #[prop(default = Direction(DVec3::X))]
    pub axis3: Direction,
}

impl Evaluate for RotateArray3D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(
            &[
                DAffine3::from_axis_angle(self.axis1.0, self.angle1),
                DAffine3::from_axis_angle(self.axis2.0, self.angle2),
                DAffine3::from_axis_angle(self.axis3.0, self.angle3),
            ],
            &self.layout,
        ))
    }
}

/// Lays out the copies of a `MeshArray1D` by mirroring every other one.
#[derive(Node)]
pub struct AlternateArray1D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The axis that is mirrored at each odd step.
    #[prop(default = Axis::X)]
    pub axis: Axis,
}

impl Evaluate for AlternateArray1D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(&[mirror(self.axis)], &self.layout))
    }
}

/// Lays out the copies of a `MeshArray2D` by mirroring every other one.
#[derive(Node)]
pub struct AlternateArray2D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The axis that is mirrored at each odd step of the first index.
    #[prop(default = Axis::X)]
    pub axis1: Axis,
    /// The axis that is mirrored at each odd step of the second index.
    #[prop(default = Axis::Y)]
    pub axis2: Axis,
}

impl Evaluate for AlternateArray2D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(&[mirror(self.axis1), mirror(self.axis2)], &self.layout))
    }
}

/// Lays out the copies of a `MeshArray3D` by mirroring every other one.
#[derive(Node)]
pub struct AlternateArray3D {
    /// Another layout, which acts first.
    pub layout: Layout,
    /// The axis that is mirrored at each odd step of the first index.
    #[prop(default = Axis::X)]
    pub axis1: Axis,
    /// The axis that is mirrored at each odd step of the second index.
    #[prop(default = Axis::Y)]
    pub axis2: Axis,
    /// The axis that is mirrored at each odd step of the third index.
    #[prop(default = Axis::Z)]
    pub axis3: Axis,
}

impl Evaluate for AlternateArray3D {
    type Output = Layout;

    fn evaluate(&self, _: &Context) -> Result<Layout> {
        Ok(before(&[mirror(self.axis1), mirror(self.axis2), mirror(self.axis3)], &self.layout))
    }
}

pub(super) fn mirror(axis: Axis) -> DAffine3 {
    DAffine3::from_scale(1.0 - 2.0 * axis.unit())
}

fn before(steps: &[DAffine3], inner: &Layout) -> Layout {
    let own = std::array::from_fn(|index| steps.get(index).copied().unwrap_or_default());
    [&[own], &inner[..]].concat()
}
