//! Selecting by a rule, which still holds after an edit upstream.

use std::f64::consts::PI;
use std::sync::Arc;

use k3d_core::Value;
use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Combine, Marks, Selectable};
use k3d_core::node::{AnyValue, suggestion};
use k3d_core::prelude::*;
use k3d_core::scene::numbers_in;

use crate::Direction;

/// Adds the edges that have only one face to the selection.
#[derive(Node)]
pub struct SelectBoundaryEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for SelectBoundaryEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (around, mut marks) = (Adjacency::of(&mesh, cx.cache()), Marks::of(&mesh, cx.cache()));
        marks.add(Selectable::Edge, |edge| around.on_edge(edge).len() == 1);
        Ok(marks.finish())
    }
}

/// Adds faces to the selection by their number of corners.
#[derive(Node)]
pub struct SelectNSided {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The number.
    #[prop(default = 5, min = 1)]
    pub sides: u32,
    /// How a face's own compares with it.
    pub operator: Comparison,
}

impl Evaluate for SelectNSided {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let mut marks = Marks::of(&mesh, cx.cache());
        marks.add(Selectable::Face, |face| {
            let order = mesh.faces()[face as usize].len().cmp(&(self.sides as usize));
            [order.is_eq(), order.is_le(), order.is_ge()][self.operator as usize]
        });
        Ok(marks.finish())
    }
}

/// How one number compares with another.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Comparison {
    #[default]
    Equal,
    LessOrEqual,
    GreaterOrEqual,
}

/// Selects the points in a box or on it, in place of other points.
#[derive(Node)]
pub struct SelectCube {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// One end along x.
    #[prop(default = -10.0)]
    pub x1: f64,
    /// One end along y.
    #[prop(default = -10.0)]
    pub y1: f64,
    /// One end along z.
    #[prop(default = -10.0)]
    pub z1: f64,
    /// The other end along x.
    #[prop(default = 10.0)]
    pub x2: f64,
    /// The other end along y.
    #[prop(default = 10.0)]
    pub y2: f64,
    /// The other end along z.
    #[prop(default = 10.0)]
    pub z2: f64,
    /// Places the box.
    pub input_matrix: DAffine3,
}

impl Evaluate for SelectCube {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (into_box, corners) = (
            self.input_matrix.inverse(),
            [dvec3(self.x1, self.y1, self.z1), dvec3(self.x2, self.y2, self.z2)],
        );
        ensure!(into_box.is_finite(), "`input_matrix` flattens the box");
        let (bounds, mut marks) = (Bounds::from_iter(corners), Marks::of(&mesh, cx.cache()));
        *marks.layer(Selectable::Point) = parallel::map(mesh.points(), |&point| {
            bounds.touches(&Bounds::EMPTY.including(into_box.transform_point3(point))).into()
        });
        Ok(marks.finish())
    }
}

/// Selects the faces that have no area, in place of other faces.
#[derive(Node)]
pub struct SelectDegenerateFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// An area counts as none up to this part of the square of the face's longest side.
    #[prop(default = 1e-9, min = 0.0)]
    pub tolerance: f64,
}

impl Evaluate for SelectDegenerateFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let mut marks = Marks::of(&mesh, cx.cache());
        let points = mesh.points();
        let is_flat = mesh.faces().par_map(|face| {
            let longest = face
                .sides()
                .map(|[from, to]| points[from as usize].distance_squared(points[to as usize]))
                .fold(0.0, f64::max);
            f64::from(face.area_vector(points).length() <= self.tolerance * longest)
        });
        *marks.layer(Selectable::Face) = is_flat.to_vec();
        Ok(marks.finish())
    }
}

/// Selects the faces that look in about one direction.
#[derive(Node)]
pub struct SelectByNormal {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Three numbers, or an axis such as `"-x"`.
    pub direction: Direction,
    /// How far from it they may look.
    #[prop(default = 30f64.to_radians(), min = 0.0, max = PI, unit = Angle)]
    pub angle: f64,
    /// How what it finds meets the selection that is there.
    pub combine: Combine,
}

impl Evaluate for SelectByNormal {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let is_near = |face: u32| {
            let normal = mesh.faces().face(face as usize).normal(mesh.points());
            normal != DVec3::ZERO && normal.dot(self.direction.0) >= self.angle.cos() - 1e-12
        };
        Ok(mesh.reselected(Selectable::Face, self.combine, cx.cache(), |face| is_near(face).into()))
    }
}

/// Selects the faces, or else the points, that have some value in an attribute, such as a group or a material.
#[derive(Node)]
pub struct SelectByAttribute {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Its name.
    #[prop(default = names::GROUP.into())]
    pub attribute: Arc<str>,
    /// Text, a flag, a number, a vector or a colour. With none, any value will do.
    pub value: AnyValue,
    /// How far each number may be from it.
    #[prop(default = 1e-6, min = 0.0)]
    pub tolerance: f64,
    /// How what it finds meets the selection that is there.
    pub combine: Combine,
}

impl Evaluate for SelectByAttribute {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let name = &*self.attribute;
        let found = [Selectable::Face, Selectable::Point]
            .into_iter()
            .find_map(|kind| Some((kind, mesh.attribute(kind.domain(), name)?)));
        let (kind, attribute) = found.with_context(|| {
            format!(
                "no face or point has an attribute `{name}`{}",
                suggestion(name, mesh.attributes().map(|(_, other, _)| other).filter(|&other| other != name))
            )
        })?;
        let wanted = attribute
            .values()
            .width()
            .filter(|_| self.value.0 != Value::Nil)
            .map(|_| numbers_in(&self.value.0))
            .transpose()
            .context("value")?;
        let matches = |element: usize| match (attribute.row(element), &wanted, &self.value.0) {
            (Some(_), _, Value::Nil) => true,
            (Some(row), Some(wanted), _) => wanted
                .iter()
                .zip(attribute.values().numbers(row).to_array())
                .all(|(one, other)| (one - other).abs() <= self.tolerance),
            // A face of an OBJ file can be in several groups.
            (_, _, Value::Text(text)) => attribute.get::<String>(element).is_some_and(|own| {
                **own == **text
                    || (name == names::GROUP && own.split_whitespace().any(|group| group == &**text))
            }),
            _ => false,
        };
        if !(0..attribute.len()).any(matches) {
            cx.warn(format!("no {} has {} in `{name}`", kind.name(), self.value.0));
        }
        Ok(mesh.reselected(kind, self.combine, cx.cache(), |element| matches(element as usize).into()))
    }
}
