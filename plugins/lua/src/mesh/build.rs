//! The parts of a mesh, from a script's lists.

use k3d_core::mesh::check_size;
use k3d_core::prelude::*;
use mlua::{Lua, Table};

use crate::columns::{Columns, Finisher, Located, Reader, Texts, here};
use crate::error::OrRaise;
use crate::ledger::Ledger;
use crate::raw::{Raw, RawTable, inspect};

/// Runs `read` on a list. `name` starts the path of a fault.
fn read<T>(
    lua: &Lua,
    name: &str,
    list: &Table,
    read: impl FnOnce(RawTable, &mut Reader) -> Located<T>,
) -> mlua::Result<T> {
    let (mut texts, mut budget) = (Texts::default(), Ledger::budget(lua));
    let outcome = inspect(lua, list, |list| read(list, &mut Reader::new(&mut texts, &mut budget)))?;
    outcome.map_err(|fault| anyhow!("{name}{fault}")).or_raise()
}

pub fn points(lua: &Lua, list: &Table) -> mlua::Result<Vec<DVec3>> {
    read(lua, "points", list, |list, reader| {
        reader.budget.spend::<DVec3>(list.len()).map_err(here)?;
        let mut points = Vec::with_capacity(list.len());
        each_item(list, list.len(), |_, item| reader.position(item).map(|(point, _)| points.push(point)))?;
        Ok(points)
    })
}

pub fn faces(lua: &Lua, list: &Table) -> mlua::Result<Faces> {
    read(lua, "faces", list, |list, reader| {
        let (mut sizes, mut corners) = (Vec::new(), Vec::new());
        each_item(list, list.len(), |_, item| {
            let Raw::Table(face) = item else {
                return Err(here(format_args!("expected a list of points, found {item}")));
            };
            reader.budget.spend::<u32>(face.len() + 2).map_err(here)?;
            check_size((corners.len() + face.len()) as f64, "corners").map_err(here)?;
            sizes.push(face.len());
            reader.numbers(face)?.iter().try_for_each(|&point| match point as u32 {
                whole if f64::from(whole) == point => {
                    corners.push(whole);
                    Ok(())
                }
                _ => Err(here(format_args!("point {point} does not exist"))),
            })
        })?;
        Ok(Ragged::new(Offsets::from_sizes(sizes), corners).into())
    })
}

/// One item for each of `count` elements. Unless all are true or false, `false` and `nil` mean no value.
pub fn attribute(lua: &Lua, name: &str, list: &Table, count: usize) -> mlua::Result<Attribute> {
    read(lua, name, list, |list, reader| {
        if list.len() > count || list.item(0, |item| !matches!(item, Raw::Nil)) {
            return Err(here(format_args!("expected a list of {count} values that counts from 1")));
        }
        let are_flags =
            list.entries(|_, item| if let Raw::Boolean(_) = item { Ok(()) } else { Err(()) }).is_ok();
        let mut columns = Columns::default();
        each_item(list, count, |element, item| match item {
            Raw::Nil => Ok(()),
            Raw::Boolean(false) if !are_flags => Ok(()),
            _ => reader.attribute(&mut columns, name.as_bytes(), element, item),
        })?;
        let Some(column) = columns.get(name) else { return Ok(Attribute::partial(vec![None::<f64>; count])) };
        let finisher =
            Finisher { texts: reader.texts, image: &|_| Err(anyhow!("only a poly script has textures")) };
        finisher.attribute(name, column.shape, &[column], column.rows_of(count)).map_err(here)
    })
}

fn each_item(list: RawTable, count: usize, mut visit: impl FnMut(u32, Raw) -> Located<()>) -> Located<()> {
    (1..=count).try_for_each(|place| {
        list.item(place, |item| visit(place as u32 - 1, item)).map_err(|fault| format!("[{place}]{fault}"))
    })
}
