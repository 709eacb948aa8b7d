//! The `gl` table of a `LuaPainter`. It only records: which painter draws which mesh, in which poses.

use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::Value;
use k3d_core::cache::Footprint;
use k3d_core::data::Reuse;
use k3d_core::node::Type;
use k3d_core::prelude::*;
use k3d_core::scene::{Pose, Uniforms};
use mlua::{FromLuaMulti, Lua, Table, UserDataRef, Variadic};

use crate::convert::{from_lua, named, to_lua};
use crate::error::OrRaise;
use crate::ledger::Ledger;
use crate::mesh::{LuaMesh, build};

const DEEPEST_STACK: usize = 1000;
/// Each pair of a painter and a mesh costs a draw call or more.
const MOST_GROUPS: usize = 10_000;
const MOST_UNIFORMS: usize = 64;

pub struct Recording(Vec<(Painter, Mesh, Array<Pose>)>);

impl Recording {
    pub fn play(&self, state: &mut PainterRenderState) -> Result<()> {
        self.0
            .iter()
            .map(|(painter, mesh, poses)| state.posed(mesh, poses, &**painter))
            .fold(Ok(()), Result::and)
    }

    /// Tells each painter that it will not get its mesh from here again.
    pub fn withdraw(&self, own: &Mesh, hint: Hint) {
        self.0.iter().for_each(|(painter, mesh, _)| {
            painter.mesh_changed(mesh, if mesh.is(own) { hint } else { Hint::DELETED })
        });
    }
}

pub struct Recorder {
    cx: Context,
    matrix: DAffine3,
    stack: Vec<DAffine3>,
    painter: Option<Painter>,
    color: Option<Color>,
    uniforms: BTreeMap<String, Value>,
    /// The same, ready to be shared by many poses.
    shared_uniforms: Uniforms,
    groups: Vec<(Painter, Mesh, Vec<Pose>)>,
    /// What `gl.line` drew, which becomes one mesh.
    lines: Vec<(Vec<DVec3>, Option<Color>)>,
}

impl Recorder {
    pub fn install(lua: &Lua, cx: &Context) -> mlua::Result<()> {
        let (stack, painter, color, uniforms, shared_uniforms, groups, lines) = Default::default();
        lua.set_app_data(Self {
            cx: cx.clone(),
            matrix: DAffine3::IDENTITY,
            stack,
            painter,
            color,
            uniforms,
            shared_uniforms,
            groups,
            lines,
        });
        let gl = lua.create_table()?;
        Self::add_transforms(lua, &gl)?;
        Self::add_looks(lua, &gl, cx)?;
        add(lua, &gl, "draw", |recorder, lua, mesh: UserDataRef<LuaMesh>| recorder.draw(lua, &mesh.mesh))?;
        add(lua, &gl, "line", |recorder, lua, points: Table| {
            let points = build::points(lua, &points).map_err(in_words)?;
            ensure!(points.len() >= 2, "a line needs two points or more");
            Ledger::charge_for_good(lua, 4 * size_of_val(&points[..])).map_err(in_words)?;
            recorder.lines.push((
                points.into_iter().map(|point| recorder.matrix.transform_point3(point)).collect(),
                recorder.color,
            ));
            Ok(())
        })?;
        lua.globals().set("gl", gl)
    }

    pub fn finish(lua: &Lua) -> mlua::Result<Recording> {
        let mut recorder = lua.remove_app_data::<Self>().expect("it was installed");
        if !recorder.lines.is_empty() {
            let lines = recorder.mesh_of_lines().or_raise()?;
            (recorder.matrix, recorder.painter) = (DAffine3::IDENTITY, None);
            recorder.draw(lua, &lines).or_raise()?;
        }
        Ok(Recording(
            recorder.groups.into_iter().map(|(painter, mesh, poses)| (painter, mesh, poses.into())).collect(),
        ))
    }

    fn add_transforms(lua: &Lua, gl: &Table) -> mlua::Result<()> {
        add(lua, gl, "push", |recorder, _, ()| {
            ensure!(recorder.stack.len() < DEEPEST_STACK, "the stack holds {DEEPEST_STACK} matrices");
            recorder.stack.push(recorder.matrix);
            Ok(())
        })?;
        add(lua, gl, "pop", |recorder, _, ()| {
            recorder.stack.pop().map(|matrix| recorder.matrix = matrix).context("there is no matrix to pop")
        })?;
        add(lua, gl, "translate", |recorder, _, (x, y, z)| {
            recorder.transform(DAffine3::from_translation(dvec3(x, y, z)))
        })?;
        add(lua, gl, "scale", |recorder, _, (x, y, z): (f64, Option<f64>, Option<f64>)| {
            recorder.transform(DAffine3::from_scale(dvec3(x, y.unwrap_or(x), z.unwrap_or(x))))
        })?;
        add(lua, gl, "rotate", |recorder, _, (degrees, x, y, z): (f64, f64, f64, f64)| {
            let axis = dvec3(x, y, z).try_normalize().context("the axis has no direction")?;
            recorder.transform(DAffine3::from_axis_angle(axis, degrees.to_radians()))
        })?;
        add(lua, gl, "multiply", |recorder, _, matrix| {
            recorder.transform(joined(matrix)?.read_as("its matrix")?)
        })
    }

    fn add_looks(lua: &Lua, gl: &Table, cx: &Context) -> mlua::Result<()> {
        let (for_painters, for_shaders) = (cx.clone(), cx.clone());
        let any = move |lua: &Lua, (name, properties): (String, Option<Table>)| {
            painter(lua, &for_painters, &name, named(properties, None)?)
        };
        let shader =
            move |lua: &Lua,
                  (vertex, fragment, uniforms): (Option<String>, Option<String>, Option<Table>)| {
                let [vertex, fragment] =
                    [vertex, fragment].map(|text| Value::from(&*text.unwrap_or_default()));
                let properties = [
                    ("vertex", vertex),
                    ("fragment", fragment),
                    ("uniforms", Value::Table(Arc::new(named(uniforms, None)?))),
                ];
                painter(
                    lua,
                    &for_shaders,
                    "ShaderPainter",
                    properties.map(|(name, value)| (name.into(), value)).into(),
                )
            };
        gl.set("painter", lua.create_function(any)?)?;
        gl.set("shader", lua.create_function(shader)?)?;
        add(lua, gl, "use", |recorder, _, painter| {
            joined(painter)?.read_as("its painter").map(|painter| recorder.painter = painter)
        })?;
        add(lua, gl, "color", |recorder, _, parts| {
            joined(parts)?.read_as("its colour").map(|color| recorder.color = color)
        })?;
        add(lua, gl, "uniform", |recorder, lua, (name, parts): (String, Variadic<mlua::Value>)| {
            ensure!(
                recorder.uniforms.len() < MOST_UNIFORMS && name.len() <= 100,
                "it takes {MOST_UNIFORMS} names of up to 100 bytes"
            );
            recorder.uniforms.insert(name, joined(parts)?);
            Ledger::charge_for_good(lua, 512 + 200 * recorder.uniforms.len()).map_err(in_words)?;
            Uniforms::new(&recorder.uniforms).map(|uniforms| recorder.shared_uniforms = uniforms)
        })
    }

    fn transform(&mut self, first: DAffine3) -> Result<()> {
        let matrix = self.matrix * first;
        ensure!(matrix.is_finite(), "the matrix is no longer finite");
        self.matrix = matrix;
        Ok(())
    }

    fn draw(&mut self, lua: &Lua, mesh: &Mesh) -> Result<()> {
        let painter = self
            .painter
            .as_ref()
            .or(self.cx.registry().default_painter.as_ref())
            .context("no painter is in use")?;
        let known = self.groups.iter().rposition(|group| group.0 == *painter && group.1.is(mesh));
        Ledger::charge_for_good(
            lua,
            2 * size_of::<Pose>() + if known.is_none() { mesh.bytes().min(1 << 24) } else { 0 },
        )
        .map_err(in_words)?;
        let place = known.unwrap_or(self.groups.len());
        ensure!(place < MOST_GROUPS, "a script may draw {MOST_GROUPS} pairs of a painter and a mesh");
        self.groups.extend(known.is_none().then(|| (painter.clone(), mesh.clone(), Vec::new())));
        self.groups[place].2.push(Pose {
            matrix: self.matrix,
            color: self.color,
            uniforms: self.shared_uniforms.clone(),
        });
        Ok(())
    }

    fn mesh_of_lines(&self) -> Result<Mesh> {
        let offsets = Offsets::from_sizes(self.lines.iter().map(|(points, _)| points.len()));
        let curves = Ragged::new(offsets.clone(), Array::from_iter(0..offsets.total() as u32));
        let colors = Attribute::partial(self.lines.iter().map(|&(_, color)| color).collect());
        let mesh = Mesh::new(Array::from_iter(self.lines.iter().flat_map(|(points, _)| points).copied()));
        let mesh = mesh.with_primitives(Kind::Curve, curves).with_attribute(
            Domain::Primitive(Kind::Curve),
            names::COLOR,
            colors,
        );
        mesh.validate().map(|()| mesh)
    }
}

fn add<Arguments: FromLuaMulti + 'static>(
    lua: &Lua,
    gl: &Table,
    name: &'static str,
    act: fn(&mut Recorder, &Lua, Arguments) -> Result<()>,
) -> mlua::Result<()> {
    let function = move |lua: &Lua, arguments| {
        // It leaves the state while it works, so that the ledger can be reached.
        let mut recorder =
            lua.remove_app_data::<Recorder>().context("`gl` cannot be used here").or_raise()?;
        let outcome = act(&mut recorder, lua, arguments);
        lua.set_app_data(recorder);
        outcome.with_context(|| format!("gl.{name}")).or_raise()
    };
    gl.set(name, lua.create_function(function)?)
}

fn painter(
    lua: &Lua,
    cx: &Context,
    type_name: &str,
    properties: BTreeMap<String, Value>,
) -> mlua::Result<mlua::Value> {
    let mut bytes = 1024;
    for value in properties.values() {
        value.for_each_leaf(&mut |leaf| match leaf {
            Value::Text(text) => bytes += 4 * text.len(),
            Value::Image(image) => bytes += image.bytes(),
            _ => bytes += 64,
        });
    }
    Ledger::charge_for_good(lua, bytes)?;
    let make = || {
        let node_type = cx.registry().node_type(type_name)?;
        ensure!(
            node_type.output_type() == Type::Painter && type_name != "LuaPainter",
            "a script cannot make a {type_name}"
        );
        let mut paths = node_type.properties.iter().filter(|property| property.r#type == Type::Path);
        ensure!(paths.all(|path| !properties.contains_key(&*path.name)), "a script cannot read files");
        cx.run_node(type_name, properties)
    };
    to_lua(lua, &make().or_raise()?, None, cx.cache())
}

/// No argument, one, or several as a list.
fn joined(arguments: Variadic<mlua::Value>) -> Result<Value> {
    let values = arguments.into_iter().map(|value| from_lua(value, None).map_err(in_words));
    let mut values = values.collect::<Result<Vec<_>>>()?;
    Ok(if values.len() > 1 { Value::list(values) } else { values.pop().unwrap_or_default() })
}

fn in_words(error: mlua::Error) -> k3d_core::Error {
    anyhow!(crate::error::describe(&error))
}
