//! Between Lua's values and k3d's.

use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::node::{Property, suggestion};
use k3d_core::{Cache, Value};
use mlua::{IntoLua, Lua, LuaSerdeExt, Table};
use serde::Serialize;

use crate::automation::{LuaDocument, LuaNode};
use crate::error::{OrRaise, raise};
use crate::mesh::LuaMesh;

/// Deeper than any property, and shallow enough to be saved. A table that holds itself ends here too.
const MOST_LEVELS: usize = 16;
/// For a script in a document. Tables that share their items could otherwise stand for any number.
const MOST_SANDBOXED_BYTES: usize = 1 << 28;

/// A painter or an image, which a script in a document can only hand on.
struct Opaque(Value);

impl mlua::UserData for Opaque {}

/// A node, which must be one of `doc`'s, becomes a connection.
pub fn from_lua(value: mlua::Value, doc: Option<&LuaDocument>) -> mlua::Result<Value> {
    Conversion::new(doc).value(value, 0)
}

struct Conversion<'a> {
    doc: Option<&'a LuaDocument>,
    room: usize,
}

impl<'a> Conversion<'a> {
    fn new(doc: Option<&'a LuaDocument>) -> Self {
        Self { doc, room: if doc.is_some() { usize::MAX } else { MOST_SANDBOXED_BYTES } }
    }

    fn spend(&mut self, value: &mlua::Value) -> mlua::Result<()> {
        let bytes = 64 + value.as_string().map_or(0, |text| text.as_bytes().len());
        self.room = self.room.checked_sub(bytes).map_or_else(|| raise("the value is too large"), Ok)?;
        Ok(())
    }

    fn value(&mut self, value: mlua::Value, level: usize) -> mlua::Result<Value> {
        self.spend(&value)?;
        Ok(match (value, self.doc) {
            (mlua::Value::Nil, _) => Value::Nil,
            (mlua::Value::Boolean(flag), _) => flag.into(),
            (mlua::Value::Integer(number), _) => number.into(),
            (mlua::Value::Number(number), _) => number.into(),
            (mlua::Value::String(text), _) => Value::from(&*text.to_str()?),
            (mlua::Value::Table(_), _) if level == MOST_LEVELS => {
                return raise(format!("tables nest more than {MOST_LEVELS} deep"));
            }
            (mlua::Value::Table(table), _) => self.table(&table, level + 1)?,
            (mlua::Value::UserData(data), _) if data.is::<LuaMesh>() => {
                data.borrow::<LuaMesh>()?.mesh.clone().into()
            }
            (mlua::Value::UserData(data), _) if data.is::<Opaque>() => data.borrow::<Opaque>()?.0.clone(),
            (mlua::Value::UserData(data), Some(doc)) if data.is::<LuaNode>() => {
                Value::Link(data.borrow::<LuaNode>()?.link_in(doc)?)
            }
            (other, _) => return raise(format!("a property cannot hold a {}", other.type_name())),
        })
    }

    fn table(&mut self, table: &Table, level: usize) -> mlua::Result<Value> {
        let (mut items, mut entries) = (Vec::new(), BTreeMap::new());
        table.for_each(|key: mlua::Value, value| {
            self.spend(&key)?;
            match key {
                mlua::Value::Integer(place) => items.push((place, self.value(value, level)?)),
                mlua::Value::String(key) => {
                    drop(entries.insert(key.to_str()?.to_owned(), self.value(value, level)?))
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
}

/// A connection becomes its node in `doc`.
pub fn to_lua(
    lua: &Lua,
    value: &Value,
    doc: Option<&LuaDocument>,
    cache: &Cache,
) -> mlua::Result<mlua::Value> {
    let convert = |value| to_lua(lua, value, doc, cache);
    match (value, doc) {
        (Value::Link(link), Some(doc)) => LuaNode { doc: doc.clone(), link: link.clone() }.into_lua(lua),
        (Value::Mesh(mesh), _) => LuaMesh::new(lua, mesh.clone(), cache.clone())?.into_lua(lua),
        (Value::Painter(_) | Value::Image(_), None) => Opaque(value.clone()).into_lua(lua),
        (Value::List(items), _) => sequence(lua, items.iter().map(convert)).map(mlua::Value::Table),
        (Value::Table(entries), _) => {
            let table = lua.create_table()?;
            entries.iter().try_for_each(|(key, entry)| table.raw_set(key.as_str(), convert(entry)?))?;
            Ok(mlua::Value::Table(table))
        }
        (plain, _) => data(lua, plain),
    }
}

/// A list. Each item goes in at once, as mlua can hold only a million references at a time.
pub fn sequence(lua: &Lua, items: impl Iterator<Item = mlua::Result<impl IntoLua>>) -> mlua::Result<Table> {
    let list = lua.create_table_with_capacity(items.size_hint().0, 0)?;
    items.zip(1..).try_for_each(|(item, place)| list.raw_seti(place, item?))?;
    Ok(list)
}

/// Plain data as tables. What is absent is `nil`.
pub fn data(lua: &Lua, value: &(impl Serialize + ?Sized)) -> mlua::Result<mlua::Value> {
    lua.to_value_with(value, mlua::serde::SerializeOptions::new().serialize_none_to_null(false))
}

/// A table of named values, as `doc:add` and `doc:view` take.
pub fn named(table: Option<Table>, doc: Option<&LuaDocument>) -> mlua::Result<BTreeMap<String, Value>> {
    match table.map(|table| Conversion::new(doc).table(&table, 0)).transpose()? {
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
    pub fn new(table: Option<Table>, known: &[&str], doc: Option<&LuaDocument>) -> mlua::Result<Self> {
        let given = named(table, doc)?;
        match given.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => {
                raise(format!("there is no option `{key}`{}", suggestion(key, known.iter().copied())))
            }
            None => Ok(Self(given)),
        }
    }

    pub fn get<T: Property>(&self, name: &'static str) -> mlua::Result<Option<T>> {
        self.read(name).or_raise()
    }

    pub fn read<T: Property>(&self, name: &'static str) -> k3d_core::Result<Option<T>> {
        self.0.get(name).map(|value| value.read_as(name)).transpose()
    }
}
