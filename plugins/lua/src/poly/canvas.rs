//! The functions that a poly script calls.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use k3d_core::prelude::*;
use mlua::{FromLuaMulti, Lua, Table, Variadic};

use super::drawing::{Drawing, Pen};
use super::object::Object;
use crate::columns::{Reader, color};
use crate::error::{OrRaise, raise};
use crate::ledger::{Charge, Ledger};
use crate::raw::inspect;
use crate::sandbox::{Prelude, Script, prelude};

const MOST_GROUPS: usize = 100_000;
const MOST_WARNINGS: usize = 10;

#[derive(Default)]
struct Canvas {
    drawing: Drawing,
    pen: Pen,
    /// The transform outside each open group.
    groups: Vec<DAffine3>,
    /// What `setPoly` was last given.
    kept: Option<(Object, Charge)>,
    warnings: BTreeSet<String>,
    /// An object was added only in part, and the script may have caught the error.
    is_broken: bool,
}

/// Runs `script`, and gives all that it drew.
pub fn draw(lua: &Lua, script: &Script, fps: f64, cx: &Context) -> mlua::Result<Drawing> {
    static SCOPE: Prelude = prelude!("scope.lua");

    let functions = Functions { lua, table: lua.create_table()?, canvas: Rc::default() };
    functions.add_geometry()?;
    functions.add_transforms()?;
    functions.add_styles()?;
    // Asking makes the node depend on the answer, so these are looked up only when they are read.
    let outside = cx.clone();
    let look_up = lua.create_function(move |_, (_, name): (mlua::Value, mlua::Value)| {
        Ok(match name.as_string().map(|name| name.as_bytes()).as_deref() {
            Some(b"time") => mlua::Value::Number(outside.time()),
            Some(b"width") => mlua::Value::Integer(outside.picture_size().x.into()),
            Some(b"height") => mlua::Value::Integer(outside.picture_size().y.into()),
            _ => mlua::Nil,
        })
    })?;
    SCOPE.run(lua, (&functions.table, look_up, fps))?;
    script.run_in_node::<()>(lua, cx)?;

    let Canvas { drawing, warnings, is_broken, .. } = functions.canvas.take();
    if is_broken {
        return raise("the script went on after `poly` failed to draw an object");
    }
    warnings.into_iter().for_each(|warning| cx.warn(warning));
    Ledger::budget(lua).spend::<u32>(drawing.row_count()).or_raise()?;
    Ok(drawing)
}

struct Functions<'a> {
    lua: &'a Lua,
    table: Table,
    canvas: Rc<RefCell<Canvas>>,
}

impl Functions<'_> {
    fn add<A: FromLuaMulti>(
        &self,
        name: &str,
        call: impl Fn(&Lua, &mut Canvas, A) -> mlua::Result<()> + 'static,
    ) -> mlua::Result<()> {
        let canvas = self.canvas.clone();
        self.table.set(
            name,
            self.lua.create_function(move |lua, arguments| call(lua, &mut canvas.borrow_mut(), arguments))?,
        )
    }

    /// Adds a function of finite numbers. `call` gives `None` where they are not as `usage` says.
    fn add_numeric(
        &self,
        name: &'static str,
        usage: &'static str,
        call: impl Fn(&mut Canvas, &[f64]) -> Option<()> + 'static,
    ) -> mlua::Result<()> {
        self.add(name, move |_, canvas, arguments: Variadic<mlua::Value>| {
            let number =
                |value: &mlua::Value| value.as_number().or(value.as_integer().map(|whole| whole as f64));
            let numbers: Option<Vec<f64>> = match &arguments[..] {
                [mlua::Value::Table(list)] => list.sequence_values().take(5).map(Result::ok).collect(),
                others => others.iter().map(number).collect(),
            };
            let numbers = numbers.filter(|numbers| numbers.iter().all(|number| number.is_finite()));
            numbers
                .and_then(|numbers| call(canvas, &numbers))
                .map_or_else(|| raise(format!("{name} takes {usage}")), Ok)
        })
    }

    fn add_geometry(&self) -> mlua::Result<()> {
        self.add("setPoly", |lua, canvas, table: Table| {
            canvas.read(lua, &table).map(|read| canvas.kept = Some(read))
        })?;
        self.add("poly", |lua, canvas, table: Option<Table>| {
            let object = match (table, &canvas.kept) {
                (Some(table), _) => canvas.read(lua, &table)?.0,
                (None, Some((kept, _))) => kept.clone(),
                (None, None) => return raise("poly takes a table, unless setPoly was given one"),
            };
            let mut budget = Ledger::budget(lua);
            let added = canvas.drawing.add(object, &canvas.pen, &mut budget);
            canvas.is_broken |= added.is_err();
            added.or_raise().and_then(|()| Ledger::charge_for_good(lua, budget.spent()))
        })
    }

    fn add_transforms(&self) -> mlua::Result<()> {
        let add = |name, usage, matrix: fn(&[f64]) -> Option<DAffine3>| {
            self.add_numeric(name, usage, move |canvas, numbers| {
                matrix(numbers).map(|step| canvas.pen.matrix *= step)
            })
        };
        add("move", "x, y and an optional z", |numbers| match *numbers {
            [x, y] => Some(DAffine3::from_translation(dvec3(x, y, 0.0))),
            [x, y, z] => Some(DAffine3::from_translation(dvec3(x, y, z))),
            _ => None,
        })?;
        add("scale", "one factor, or x, y and an optional z", |numbers| match *numbers {
            [all] => Some(DAffine3::from_scale(DVec3::splat(all))),
            [x, y] => Some(DAffine3::from_scale(dvec3(x, y, 1.0))),
            [x, y, z] => Some(DAffine3::from_scale(dvec3(x, y, z))),
            _ => None,
        })?;
        add("rotateX", "an angle", |numbers| only(numbers).map(DAffine3::from_rotation_x))?;
        add("rotateY", "an angle", |numbers| only(numbers).map(DAffine3::from_rotation_y))?;
        add("rotateZ", "an angle", |numbers| only(numbers).map(DAffine3::from_rotation_z))?;
        add("rotate", "an angle", |numbers| only(numbers).map(DAffine3::from_rotation_z))?;
        add("twirl", "an angle and the x, y and z of an axis that is not zero", |numbers| match *numbers {
            [angle, x, y, z] => Some(DAffine3::from_axis_angle(dvec3(x, y, z).try_normalize()?, angle)),
            _ => None,
        })?;
        self.add("beginGroup", |_, canvas, ()| {
            if canvas.groups.len() == MOST_GROUPS {
                return raise(format!("{MOST_GROUPS} groups are open, which is the limit"));
            }
            canvas.groups.push(canvas.pen.matrix);
            Ok(())
        })?;
        self.add("endGroup", |_, canvas, ()| {
            canvas
                .groups
                .pop()
                .map(|outer| canvas.pen.matrix = outer)
                .context("endGroup has no beginGroup")
                .or_raise()
        })
    }

    fn add_styles(&self) -> mlua::Result<()> {
        const COLOR: &str = "a grey, or red, green and blue, with an optional alpha";
        let is_color = |numbers: &[f64]| (1..=4).contains(&numbers.len());
        self.add_numeric("background", COLOR, move |canvas, numbers| {
            is_color(numbers).then(|| canvas.drawing.background = Some(color(numbers)))
        })?;
        for (place, name) in ["fill", "stroke", "dot"].into_iter().enumerate() {
            self.add_numeric(name, COLOR, move |canvas, numbers| {
                is_color(numbers).then(|| canvas.pen.colors[place] = Some(numbers.into()))
            })?;
        }
        let length = |numbers: &[f64]| only(numbers).filter(|&length| length >= 0.0);
        self.add_numeric("strokeWidth", "a width of 0 or more", move |canvas, numbers| {
            length(numbers).map(|width| canvas.pen.stroke_width = width)
        })?;
        self.add_numeric("dotRadius", "a radius of 0 or more", move |canvas, numbers| {
            length(numbers).map(|radius| canvas.pen.dot_radius = radius)
        })?;
        [("dim2", false), ("dim3", true)].into_iter().try_for_each(|(name, is_3d)| {
            self.add(name, move |_, canvas, ()| {
                canvas.pen.is_3d = is_3d;
                Ok(())
            })
        })
    }
}

fn only(numbers: &[f64]) -> Option<f64> {
    if let [number] = *numbers { Some(number) } else { None }
}

impl Canvas {
    fn read(&mut self, lua: &Lua, table: &Table) -> mlua::Result<(Object, Charge)> {
        let (mut budget, texts_before) = (Ledger::budget(lua), self.drawing.texts.bytes());
        let mut reader = Reader::new(&mut self.drawing.texts, &mut budget);
        let object = inspect(lua, table, |table| Object::read(table, &mut reader))?;
        Ledger::charge_for_good(lua, self.drawing.texts.bytes() - texts_before)?;
        let mut object = object.or_raise()?;
        if let Some(warning) = object.warning.take().filter(|_| self.warnings.len() < MOST_WARNINGS) {
            let place = lua.inspect_stack(1, |caller| {
                format!(
                    "{}:{}: ",
                    caller.source().short_src.unwrap_or_default(),
                    caller.current_line().unwrap_or(0)
                )
            });
            self.warnings.insert(place.unwrap_or_default() + &warning);
        }
        Ok((object, Ledger::hold(lua, budget.spent() / 2)?))
    }
}
