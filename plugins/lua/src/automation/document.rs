//! `doc`.

use std::cell::RefCell;
use std::ops::Deref;
use std::path::PathBuf;
use std::rc::Rc;

use k3d_core::document::Notes;
use k3d_core::{Document, Result, Value, ensure};
use mlua::{Lua, Table, UserData, UserDataFields, UserDataMethods, UserDataRef};

use super::{LARGE, LuaNode, LuaView, host};
use crate::convert::{Options, named};
use crate::error::OrRaise;
use crate::ledger::{Charge, Ledger};

/// Shared with its nodes and views, which keep it alive.
#[derive(Clone)]
pub struct LuaDocument(Rc<(RefCell<Document>, Charge)>);

impl LuaDocument {
    pub fn new(lua: &Lua, doc: Document) -> mlua::Result<Self> {
        Ledger::charge(lua, LARGE).map(|charge| Self(Rc::new((RefCell::new(doc), charge))))
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Runs `work`, which may evaluate nodes, on files as they are now. Passes on what the nodes say.
    pub fn evaluating<T>(&self, lua: &Lua, work: impl FnOnce(&mut Document) -> Result<T>) -> mlua::Result<T> {
        let (mut doc, host) = (self.borrow_mut(), host(lua));
        doc.check_files();
        let outcome = work(&mut doc);
        doc.take_log().iter().for_each(|line| host.log(line));
        doc.take_warnings().iter().for_each(|warning| host.warn(warning));
        outcome.or_raise()
    }
}

impl Deref for LuaDocument {
    type Target = RefCell<Document>;

    fn deref(&self) -> &RefCell<Document> {
        &self.0.0
    }
}

impl UserData for LuaDocument {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("time", |_, doc| Ok(doc.borrow().time()));
        fields.add_field_method_set("time", |_, doc, time: f64| {
            Value::from(time).read_as("time").map(|time| doc.borrow_mut().set_time(time)).or_raise()
        });
        fields.add_field_method_get("up", |_, doc| Ok(doc.borrow().up().name()));
        fields.add_field_method_set("up", |_, doc, axis: String| {
            Value::from(&*axis).read_as("up").and_then(|axis| doc.borrow_mut().set_up(axis)).or_raise()
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("add", |_, doc, (type_name, properties): (String, Option<Table>)| {
            let properties = named(properties, Some(doc))?;
            let added = doc
                .borrow_mut()
                .add(&type_name, properties.iter().map(|(name, value)| (name.as_str(), value.clone())));
            Ok(LuaNode::new(doc, added.or_raise()?))
        });
        methods.add_method("node", |_, doc, name: String| {
            Ok(LuaNode::new(doc, doc.borrow().find(&name).or_raise()?))
        });
        methods.add_method("nodes", |_, doc, ()| {
            Ok(Vec::from_iter(doc.borrow().node_ids().into_iter().map(|id| LuaNode::new(doc, id))))
        });
        methods.add_method("remove", |_, doc, node: UserDataRef<LuaNode>| {
            doc.borrow_mut().remove(node.link_in(doc)?.node).or_raise()
        });
        methods.add_method("bypass", |_, doc, (node, bypassed): (UserDataRef<LuaNode>, Option<bool>)| {
            let (id, mut doc) = (node.link_in(doc)?.node, doc.borrow_mut());
            let notes = Notes { bypassed: bypassed.unwrap_or(true), ..doc.node(id).or_raise()?.notes() };
            doc.annotate(id, notes).or_raise()
        });
        methods.add_method("undo", |_, doc, ()| Ok(doc.borrow_mut().undo()));
        methods.add_method("redo", |_, doc, ()| Ok(doc.borrow_mut().redo()));
        methods.add_method("save", |lua, doc, path: PathBuf| {
            doc.evaluating(lua, |doc| {
                // Under another name it could replace a mesh, and would not open again.
                ensure!(
                    k3d_core::files::extension(&path) == "ron",
                    "cannot save {}: a document's name must end in .ron",
                    path.display()
                );
                doc.save(&path)
            })
        });
        methods.add_method("export", |lua, doc, (path, options): (PathBuf, Option<Table>)| {
            let encoding = Options::new(options, &["encoding"], None)?.get("encoding")?.unwrap_or_default();
            doc.evaluating(lua, |doc| doc.export_as(&path, encoding))?
                .iter()
                .for_each(|warning| host(lua).warn(warning));
            Ok(())
        });
        methods.add_method("view", LuaView::new);
    }
}
