//! Nodes that work out an expression for each element of a mesh.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use k3d_core::Value;
use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Combine, Origins, Selectable, Site};
use k3d_core::prelude::*;
use mlua::{Function, IntoLua, Lua, MultiValue, Table};

use super::expression::{fill_scope, script_of};
use crate::error::raise;
use crate::mesh::build;
use crate::sandbox::{self, Script};

/// Stores an attribute from a Lua expression, such as `sin(x)` or `{x, y, 0}`.
///
/// Elements that are not selected keep their values. In scope are `index`, `count`, `x`, `y`, `z`, `position`, `normal`,
/// a face's `area` and `sides`, each attribute by its name, `time`, the inputs, and Lua's `math`.
/// A vector has `.x`, `.y` and `.z`.
#[derive(Node)]
pub struct SetAttribute {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The attribute's name. `color`, `uv` and `normal` are those that painters use.
    #[prop(default = "value".into())]
    pub attribute: Arc<str>,
    /// What has a value each.
    pub domain: AttributeDomain,
    /// A flag, a number, up to four numbers, text, or nil for no value.
    #[prop(default = "z".into())]
    pub expression: Arc<str>,
    /// Values or connections, by name.
    pub inputs: BTreeMap<String, Value>,
}

/// What a [`SetAttribute`] gives a value each.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AttributeDomain {
    /// Points.
    #[default]
    Point,
    /// The corners of faces.
    Corner,
    /// Faces.
    Face,
    /// The whole mesh.
    Detail,
}

impl Evaluate for SetAttribute {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (mesh, name) = (self.selection.apply(&self.input_mesh)?, self.attribute.clone());
        ensure!(!name.is_empty(), "`attribute` is not set");
        let domain = [Domain::Point, Domain::FACE_CORNER, Domain::FACE, Domain::Detail][self.domain as usize];
        let (count, faces) = (mesh.count(domain), mesh.faces());
        let weights = if domain == Domain::Point {
            mesh.point_weights(cx.cache())
        } else {
            mesh.face_weights(cx.cache())
        };
        let chosen = parallel::filter(count, |element| match domain {
            Domain::Detail => true,
            Domain::FACE_CORNER => weights.has(faces.face_at(element as u32)),
            _ => weights.has(element as u32),
        });
        let site = |&element: &u32| match domain {
            Domain::Point => Site::point(element as usize),
            Domain::FACE => Site::primitive(element as usize),
            Domain::FACE_CORNER => Site::corner(faces, element as usize),
            _ => Site::default(),
        };
        let elements = Elements {
            mesh: mesh.clone(),
            count,
            are_edges: false,
            chosen: chosen.iter().map(|element| (*element, site(element))).collect(),
        };
        let (found, found_count) = (name.clone(), chosen.len());
        let new = elements.evaluate(&self.expression, &self.inputs, cx, move |lua, values| {
            build::attribute(lua, &found, &values, found_count)
        })?;
        if chosen.is_empty() {
            return Ok(mesh);
        }

        let mut sources = Vec::from_iter((chosen.len()..chosen.len() + count).map(|old| old as u32));
        chosen.iter().zip(0..).for_each(|(&element, place)| sources[element as usize] = place);
        let both = Attribute::concat(&[(Some(&new), chosen.len()), (mesh.attribute(domain, &name), count)]);
        let result = match both.filter(|_| chosen.len() < count) {
            Some(both) => mesh.clone().with_attribute(domain, &name, both.carried(&Origins::Copied(sources))),
            // The same name on another domain could hide it.
            None => mesh.clone().without_attribute(&name).with_attribute(domain, &name, new),
        };
        result.validate().map(|()| result)
    }
}

/// Selects by a Lua expression, such as `z > 0` or `normal.z > 0.5 and area < 1`.
///
/// It has the scope of `SetAttribute`. An edge also has a `length`, and the `angle` between its faces.
#[derive(Node)]
pub struct SelectByExpression {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// What is selected.
    pub component: Selectable,
    /// True or false, or a weight from 0 to 1.
    #[prop(default = "z > 0".into())]
    pub expression: Arc<str>,
    /// Values or connections, by name.
    pub inputs: BTreeMap<String, Value>,
    /// How what it finds meets the selection that is there.
    pub combine: Combine,
}

impl Evaluate for SelectByExpression {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (count, are_edges) =
            (self.component.count(&mesh, cx.cache()), self.component == Selectable::Edge);
        let around = are_edges.then(|| Adjacency::of(&mesh, cx.cache()));
        let site = |element: u32| match &around {
            Some(around) => Site::corner(around, around.on_edge(element)[0] as usize),
            None if self.component == Selectable::Face => Site::primitive(element as usize),
            None => Site::point(element as usize),
        };
        let elements = Elements {
            mesh: mesh.clone(),
            count,
            are_edges,
            chosen: (0..count as u32).map(|element| (element, site(element))).collect(),
        };
        let weights: Vec<f64> = elements.evaluate(&self.expression, &self.inputs, cx, move |_, values| {
            let weight = |place| match values.raw_get(place)? {
                mlua::Value::Nil | mlua::Value::Boolean(false) => Ok(0.0),
                mlua::Value::Boolean(true) => Ok(1.0),
                mlua::Value::Integer(number) => Ok(f64::from(number > 0)),
                mlua::Value::Number(number) => Ok(if number > 0.0 { number.min(1.0) } else { 0.0 }),
                other => raise(format!(
                    "the expression must give true, false or a number, and gave a {}",
                    other.type_name()
                )),
            };
            (1..=count).map(weight).collect()
        })?;
        Ok(mesh.reselected(self.component, self.combine, cx.cache(), |element| weights[element as usize]))
    }
}

/// Some elements of a mesh, each with its index.
struct Elements {
    mesh: Mesh,
    count: usize,
    /// Each site is then a corner, which stands for its edge.
    are_edges: bool,
    chosen: Vec<(u32, Site)>,
}

/// Gives the value of one name for an element.
type Variable<'a> = Box<dyn Fn(u32, Site) -> mlua::Result<mlua::Value> + 'a>;

const MEASURES: [&str; 11] =
    ["index", "count", "x", "y", "z", "position", "normal", "area", "sides", "length", "angle"];
const KEYWORDS: &str = "and break do else elseif end false for function goto if in local nil not or repeat return then true until while";
const PARTS: &str = "local at = {x = 1, y = 2, z = 3, w = 4, r = 1, g = 2, b = 3, a = 4}
    return {__index = function(vector, part) return rawget(vector, at[part]) end}";

impl Elements {
    /// Works out `expression` for each, and has `read` make something of the list of results.
    fn evaluate<T: Send + 'static>(
        self,
        expression: &str,
        inputs: &BTreeMap<String, Value>,
        cx: &Context,
        read: impl FnOnce(&Lua, Table) -> mlua::Result<T> + Send + 'static,
    ) -> Result<T> {
        let is_name = |name: &&str| {
            name.is_ascii()
                && !name.starts_with(char::is_numeric)
                && !KEYWORDS.split(' ').any(|word| word == *name)
        };
        let known = BTreeSet::from_iter(
            self.mesh
                .attributes()
                .map(|(_, name, _)| name)
                .filter(is_name)
                .chain(MEASURES)
                .filter(|&name| !name.is_empty() && !inputs.contains_key(name)),
        );
        let (known, text) =
            (Vec::from_iter(known.into_iter().map(String::from)), Script::new("", expression));
        // Only what the expression mentions is worked out.
        let used = Vec::from_iter(known.iter().filter(|name| text.mentions(name)).cloned());
        let (script, inputs) = (
            script_of(
                &format!("local {}_ = ... ", String::from_iter(used.iter().map(|name| format!("{name}, ")))),
                expression,
            ),
            inputs.clone(),
        );
        sandbox::run(cx, 200 * self.chosen.len(), move |lua, cx| {
            let (parts, function): (Table, Function) =
                (Script::new("", PARTS).call(lua, ())?, script.compile(lua)?);
            fill_scope(lua, cx, inputs, known)?;
            let variables =
                Vec::from_iter(used.iter().map(|name| self.variable(name, lua, &parts, cx.cache())));
            let results = lua.create_table_with_capacity(self.chosen.len(), 0)?;
            for (&(index, site), place) in self.chosen.iter().zip(1..) {
                let arguments = variables
                    .iter()
                    .map(|variable| variable(index, site))
                    .collect::<mlua::Result<MultiValue>>()?;
                results.raw_seti(place, function.call::<mlua::Value>(arguments)?)?;
            }
            read(lua, results)
        })
    }

    fn position(&self, site: Site) -> DVec3 {
        let (points, faces) = (self.mesh.points(), self.mesh.faces());
        match site {
            Site { corner: Some(corner), .. } if self.are_edges => {
                faces.side(corner as u32).iter().map(|&end| 0.5 * points[end as usize]).sum()
            }
            Site { point: Some(point), .. } => points[point],
            Site { primitive: Some(face), .. } => faces.face(face).centre(points),
            _ => Bounds::of(points).centre(),
        }
    }

    fn variable<'a>(&'a self, name: &str, lua: &'a Lua, parts: &'a Table, cache: &Cache) -> Variable<'a> {
        let vector = move |numbers: &[f64]| match *numbers {
            [number] => number.into_lua(lua),
            _ => lua.create_sequence_from(numbers.iter().copied()).and_then(|table| {
                table.set_metatable(Some(parts.clone())).map(|()| mlua::Value::Table(table))
            }),
        };
        let (mesh, points, faces) = (&self.mesh, self.mesh.points(), self.mesh.faces());
        let side = move |site: Site| {
            site.corner.map(|corner| faces.side(corner as u32).map(|end| points[end as usize]))
        };
        match name {
            "x" | "y" | "z" => {
                let axis = usize::from(name.as_bytes()[0] - b'x');
                Box::new(move |_, site| self.position(site)[axis].into_lua(lua))
            }
            "index" => Box::new(move |index, _| index.into_lua(lua)),
            "count" => Box::new(move |_, _| self.count.into_lua(lua)),
            "position" => Box::new(move |_, site| vector(&self.position(site).to_array())),
            "normal" => {
                let (stored, at_points) =
                    (mesh.resolve::<DVec3>(Kind::Face, name), cache.point_normals(mesh));
                Box::new(move |_, site| {
                    let computed = || {
                        site.primitive
                            .map(|face| faces.face(face).normal(points))
                            .or(site.point.map(|point| at_points[point].as_dvec3()))
                    };
                    vector(&stored.get(site).copied().or_else(computed).unwrap_or_default().to_array())
                })
            }
            _ if mesh.attributes().any(|(_, other, _)| other == name) => {
                let (flags, texts, numbers) = (
                    mesh.resolve::<bool>(Kind::Face, name),
                    mesh.resolve::<String>(Kind::Face, name),
                    mesh.resolve_numbers(Kind::Face, name),
                );
                Box::new(move |_, site| match (flags.get(site), numbers.numbers(site)) {
                    (Some(flag), _) => flag.into_lua(lua),
                    (_, Some(found)) => vector(&found.to_array()[..numbers.width()]),
                    _ => texts.get(site).map(String::as_str).into_lua(lua),
                })
            }
            "area" => Box::new(move |_, site| {
                site.primitive.map(|face| faces.face(face).area_vector(points).length()).into_lua(lua)
            }),
            "sides" => Box::new(move |_, site| site.primitive.map(|face| faces[face].len()).into_lua(lua)),
            "length" => Box::new(move |_, site| side(site).map(|[from, to]| from.distance(to)).into_lua(lua)),
            _ => {
                let (around, normal) = (Adjacency::of(mesh, cache), move |corner: u32| {
                    faces.face(faces.face_at(corner) as usize).normal(points)
                });
                let angle = move |corner: u32| {
                    around
                        .twin(corner)
                        .map_or(0.0, |twin| normal(corner).dot(normal(twin)).clamp(-1.0, 1.0).acos())
                };
                Box::new(move |_, site| site.corner.map(|corner| angle(corner as u32)).into_lua(lua))
            }
        }
    }
}
