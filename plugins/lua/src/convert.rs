//! Between Lua's values and k3d's.

use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::node::{Property, suggestion};
use k3d_core::{ErrorContext, Value};
use mlua::{IntoLua, Lua, LuaSerdeExt, Table};
use serde::Serialize;

use crate::document::LuaDocument;
use crate::mesh::LuaMesh;
use crate::node::LuaNode;
use crate::session::OrRaise;

/// Deeper than any property, and shallow enough to be saved. A table that holds itself ends here too.
const MOST_LEVELS: usize = 16;

fn raise<T>(message: impl std::fmt::Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}

/// A node, which must be one of `doc`'s, becomes a connection.
pub fn from_lua(value: mlua::Value, doc: &LuaDocument) -> mlua::Result<Value> {
    at_level(value, doc, 0)
}

fn at_level(value: mlua::Value, doc: &LuaDocument, level: usize) -> mlua::Result<Value> {
    Ok(match value {
        mlua::Value::Nil => Value::Nil,
        mlua::Value::Boolean(flag) => flag.into(),
        mlua::Value::Integer(number) => number.into(),
        mlua::Value::Number(number) => number.into(),
        mlua::Value::String(text) => Value::from(&*text.to_str()?),
        mlua::Value::Table(_) if level == MOST_LEVELS => {
            return raise(format!("tables nest more than {MOST_LEVELS} deep"));
        }
        mlua::Value::Table(table) => from_table(&table, doc, level + 1)?,
        mlua::Value::UserData(data) if data.is::<LuaMesh>() => data.borrow::<LuaMesh>()?.mesh.clone().into(),
        mlua::Value::UserData(data) if data.is::<LuaNode>() => {
            Value::Link(data.borrow::<LuaNode>()?.link_in(doc)?)
        }
        other => return raise(format!("a property cannot hold a {}", other.type_name())),
    })
}

fn from_table(table: &Table, doc: &LuaDocument, level: usize) -> mlua::Result<Value> {
    let (mut items, mut entries) = (Vec::new(), BTreeMap::new());
    table.for_each(|key: mlua::Value, value| {
        match key {
            mlua::Value::Integer(place) => items.push((place, at_level(value, doc, level)?)),
            mlua::Value::String(key) => {
                drop(entries.insert(key.to_str()?.to_owned(), at_level(value, doc, level)?))
            }
            other => return raise(format!("a table's key cannot be a {}", other.type_name())),
        }
        Ok(())
    })?;
    items.sort_by_key(|&(place, _)| place);
    if let Some(gap) =
        items.iter().zip(1..).find_map(|((place, _), expected)| (*place != expected).then_some(expected))
    {
        return raise(format!("a list counts from 1 with no gaps, and this one breaks at item {gap}"));
    }
    match (items.is_empty(), entries.is_empty()) {
        (_, true) => Ok(Value::list(items.into_iter().map(|(_, item)| item))),
        (true, false) => Ok(Value::Table(Arc::new(entries))),
        (false, false) => raise("a table cannot mix list items with named ones"),
    }
}

/// A connection becomes its node.
pub fn to_lua(lua: &Lua, value: &Value, doc: &LuaDocument) -> mlua::Result<mlua::Value> {
    let convert = |value| to_lua(lua, value, doc);
    match value {
        Value::Link(link) => LuaNode { doc: doc.clone(), link: link.clone() }.into_lua(lua),
        Value::Mesh(mesh) => LuaMesh::new(lua, mesh.clone(), doc.borrow().cache().clone())?.into_lua(lua),
        Value::List(items) if value.links().next().is_some() => {
            items.iter().map(convert).collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)
        }
        Value::Table(entries) if value.links().next().is_some() => {
            let entries = entries.iter().map(|(key, entry)| Ok((key.as_str(), convert(entry)?)));
            entries.collect::<mlua::Result<BTreeMap<_, _>>>()?.into_lua(lua)
        }
        plain => data(lua, plain),
    }
}

/// Plain data as tables. What is absent is `nil`.
pub fn data(lua: &Lua, value: &(impl Serialize + ?Sized)) -> mlua::Result<mlua::Value> {
    lua.to_value_with(value, mlua::serde::SerializeOptions::new().serialize_none_to_null(false))
}

/// A table of named values, as `doc:add` and `doc:view` take.
pub fn named(table: Option<Table>, doc: &LuaDocument) -> mlua::Result<BTreeMap<String, Value>> {
    match table.map(|table| from_table(&table, doc, 0)).transpose()? {
        Some(Value::Table(entries)) => Ok(Arc::unwrap_or_clone(entries)),
        Some(Value::List(items)) if !items.is_empty() => {
            raise("expected a table of named values, found a list")
        }
        _ => Ok(BTreeMap::new()),
    }
}

/// The options of one call. A misspelt one is an error, and never silently ignored.
pub struct Options(BTreeMap<String, Value>);

impl Options {
    pub fn new(table: Option<Table>, known: &[&str], doc: &LuaDocument) -> mlua::Result<Self> {
        let given = named(table, doc)?;
        match given.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => {
                raise(format!("there is no option `{key}`{}", suggestion(key, known.iter().copied())))
            }
            None => Ok(Self(given)),
        }
    }

    pub fn get<T: Property>(&self, name: &'static str) -> mlua::Result<Option<T>> {
        self.0.get(name).map(|value| T::from_value(value).context(name)).transpose().or_raise()
    }
}
