//! A node: its properties and outputs are its fields.

use k3d_core::node::{Link, suggestion};
use k3d_core::{NodeId, Value};
use mlua::{IntoLua, Lua, MetaMethod, UserData, UserDataMethods};

use super::LuaDocument;
use crate::convert::{from_lua, to_lua};
use crate::error::{OrRaise, raise};

/// As a value, it connects the output in `link`.
pub struct LuaNode {
    pub doc: LuaDocument,
    pub link: Link,
}

impl LuaNode {
    pub fn new(doc: &LuaDocument, node: NodeId) -> Self {
        Self { doc: doc.clone(), link: Link { node, output: None } }
    }

    /// In another document its id would name some other node.
    pub fn link_in(&self, doc: &LuaDocument) -> mlua::Result<Link> {
        self.doc
            .is(doc)
            .then(|| self.link.clone())
            .ok_or_else(|| mlua::Error::runtime("the node belongs to another document"))
    }

    fn get(&self, lua: &Lua, field: &str) -> mlua::Result<mlua::Value> {
        let (doc, id) = (self.doc.borrow(), self.link.node);
        let node = doc.node(id).or_raise()?;
        let outputs = || node.node_type().into_iter().flat_map(|known| &known.outputs).map(|port| port.name);
        let known = match (field, doc.get(id, field)) {
            ("name", _) => Some(node.name().into()),
            ("type_name", _) => Some(node.type_name().into()),
            (_, Ok(value)) => Some(value.clone()),
            _ if outputs().any(|output| output == field) => {
                drop(doc);
                return self.output(lua, field);
            }
            _ if field.starts_with("output") => {
                return raise(format!(
                    "node `{}` has no output `{field}`{}",
                    node.name(),
                    suggestion(field, outputs())
                ));
            }
            _ => None,
        };
        drop(doc);
        let declared = || self.doc.evaluating(lua, |doc| doc.property(id, field)).map(|info| info.default);
        self.to_lua(lua, &known.map_or_else(declared, Ok)?)
    }

    fn to_lua(&self, lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
        let cache = self.doc.borrow().cache().clone();
        to_lua(lua, value, Some(&self.doc), &cache)
    }

    fn output(&self, lua: &Lua, name: &str) -> mlua::Result<mlua::Value> {
        match self.doc.evaluating(lua, |doc| doc.output(self.link.node, Some(name)))? {
            // All that a script can do with these is connect them.
            Value::Painter(_) | Value::Instance(_) | Value::Camera(_) | Value::Image(_) => {
                self.with_output(name).into_lua(lua)
            }
            value => self.to_lua(lua, &value),
        }
    }

    fn with_output(&self, name: &str) -> Self {
        Self { doc: self.doc.clone(), link: Link { node: self.link.node, output: Some(name.into()) } }
    }

    fn set(&self, field: &str, value: mlua::Value) -> mlua::Result<()> {
        let (value, mut doc, id) = (from_lua(value, Some(&self.doc))?, self.doc.borrow_mut(), self.link.node);
        match (field, value) {
            ("name", name) => {
                name.read_as::<std::sync::Arc<str>>("name").and_then(|name| doc.rename(id, &name))
            }
            (_, Value::Nil) => doc.reset(id, field),
            (_, value) => doc.set(id, field, value),
        }
        .or_raise()
    }
}

impl UserData for LuaNode {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("link", |_, node, output: String| Ok(node.with_output(&output)));
        methods.add_meta_method(MetaMethod::Index, |lua, node, field: String| node.get(lua, &field));
        methods.add_meta_method(MetaMethod::NewIndex, |_, node, (field, value): (String, _)| {
            node.set(&field, value)
        });
        methods.add_meta_method(MetaMethod::Eq, |_, node, other: mlua::AnyUserData| {
            Ok(other.borrow::<Self>().is_ok_and(|other| node.doc.is(&other.doc) && node.link == other.link))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, node, ()| {
            let doc = node.doc.borrow();
            Ok(doc
                .node(node.link.node)
                .map_or("a removed node".into(), |node| format!("{} ({})", node.name(), node.type_name())))
        });
    }
}
