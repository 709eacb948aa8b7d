//! Deformers that are one matrix.

use k3d_core::mesh::deform;
use k3d_core::prelude::*;

/// Moves points by a matrix.
#[derive(Node)]
pub struct TransformPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Sixteen numbers, row by row, with the translation in places 3, 7 and 11.
    pub input_matrix: DAffine3,
}

impl Evaluate for TransformPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        transform(cx, &self.input_mesh, &self.selection, self.input_matrix)
    }
}

/// Moves points.
#[derive(Node)]
pub struct TranslatePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far along x.
    pub x: f64,
    /// How far along y.
    pub y: f64,
    /// How far along z.
    pub z: f64,
}

impl Evaluate for TranslatePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        transform(
            cx,
            &self.input_mesh,
            &self.selection,
            DAffine3::from_translation(dvec3(self.x, self.y, self.z)),
        )
    }
}

/// Scales points about the origin.
#[derive(Node)]
pub struct ScalePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The factor along x.
    #[prop(default = 1.0)]
    pub x: f64,
    /// The factor along y.
    #[prop(default = 1.0)]
    pub y: f64,
    /// The factor along z.
    #[prop(default = 1.0)]
    pub z: f64,
}

impl Evaluate for ScalePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        transform(cx, &self.input_mesh, &self.selection, DAffine3::from_scale(dvec3(self.x, self.y, self.z)))
    }
}

/// Turns points about z, then x, then y.
#[derive(Node)]
pub struct RotatePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The turn about x.
    #[prop(unit = Angle)]
    pub x: f64,
    /// The turn about y.
    #[prop(unit = Angle)]
    pub y: f64,
    /// The turn about z.
    #[prop(unit = Angle)]
    pub z: f64,
    /// The point that stays.
    pub origin: DVec3,
}

impl Evaluate for RotatePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let turn = DAffine3::from_rotation_y(self.y)
            * DAffine3::from_rotation_x(self.x)
            * DAffine3::from_rotation_z(self.z);
        let matrix =
            DAffine3::from_translation(self.origin) * turn * DAffine3::from_translation(-self.origin);
        transform(cx, &self.input_mesh, &self.selection, matrix)
    }
}

/// Moves points so that the middle of the mesh comes to the origin.
#[derive(Node)]
pub struct CenterPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Whether they move along x.
    #[prop(default = true)]
    pub center_x: bool,
    /// Whether they move along y.
    #[prop(default = true)]
    pub center_y: bool,
    /// Whether they move along z.
    #[prop(default = true)]
    pub center_z: bool,
}

impl Evaluate for CenterPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let centre = cx.cache().bounds(&self.input_mesh).centre();
        let shift = DVec3::select([self.center_x, self.center_y, self.center_z].into(), -centre, DVec3::ZERO);
        transform(cx, &self.input_mesh, &self.selection, DAffine3::from_translation(shift))
    }
}

/// Slides points along one axis, the more the farther they are along another.
#[derive(Node)]
pub struct ShearPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The axis that they slide along.
    #[prop(default = Axis::Z)]
    pub direction: Axis,
    /// The axis that says how far.
    #[prop(default = Axis::X)]
    pub axis: Axis,
    /// How far they slide for each unit along `axis`.
    pub shear_factor: f64,
}

impl Evaluate for ShearPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mut matrix = DAffine3::IDENTITY;
        if self.direction != self.axis {
            *matrix.matrix3.col_mut(self.axis as usize) += self.shear_factor * self.direction.unit();
        }
        transform(cx, &self.input_mesh, &self.selection, matrix)
    }
}

fn transform(cx: &Context, mesh: &Mesh, selection: &Selection, matrix: DAffine3) -> Result<Mesh> {
    if matrix == DAffine3::IDENTITY {
        return selection.apply(mesh);
    }
    deform(cx, mesh, selection, |p| matrix.transform_point3(p))
}
