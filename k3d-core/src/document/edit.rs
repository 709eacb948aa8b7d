//! The edits a user can make. Each is checked, and then becomes commands.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::history::Command;
use super::{Document, DocumentNode, NodeId, Notes};
use crate::data::Reuse;
use crate::files;
use crate::geometry::Axis;
use crate::node::{Link, PropertyInfo, Type, Value};

impl Document {
    /// Adds a node, as one undo step. [`props!`](crate::props) writes the properties.
    ///
    /// A `name` among them names the node. Otherwise it is named after its type.
    pub fn add<'a>(
        &mut self,
        type_name: &str,
        properties: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<NodeId> {
        let node_type = self.registry.node_type(type_name)?.clone();
        let (named, mut properties): (Vec<_>, Vec<_>) =
            properties.into_iter().partition(|&(key, _)| key == "name");
        // A parameter can be set only after the script that declares it.
        properties.sort_by_key(|(key, _)| node_type.has_parameters && node_type.place_of(key).is_none());
        let name = match named.last() {
            Some((_, name)) => name.read_as("name")?,
            None => self.unused_name(type_name),
        };
        self.transaction(|doc| {
            let (id, insert) = doc.insertion(name, type_name)?;
            doc.perform(insert)?;
            properties.into_iter().try_for_each(|(property, value)| doc.set(id, property, value))?;
            Ok(id)
        })
    }

    /// Removes a node and every connection to it, as one undo step.
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        let users = Vec::from_iter(self.dependants(id)?.map(|(user, wire)| (user, wire.property.clone())));
        self.transaction(|doc| {
            for (user, property) in users {
                let mut keep =
                    |link: &Link| Ok::<_, Infallible>((link.node != id).then(|| Value::Link(link.clone())));
                let Ok(rest) =
                    doc[user].stored(&property).map_or(Ok(None), |value| value.map_links(&mut keep));
                // A vector or matrix with a part missing is no longer one.
                let has_fixed_length = |(_, info): (_, &PropertyInfo)| {
                    matches!(info.r#type, Type::Vector | Type::Color | Type::Matrix)
                };
                let is_broken = doc[user]
                    .node_type()
                    .is_some_and(|known| known.property(&property).is_ok_and(has_fixed_length));
                doc.perform(Command::Set(user, property, rest.filter(|_| !is_broken)))?;
            }
            doc.perform(Command::Remove(id))
        })
    }

    /// Sets a property. A [`NodeId`] as the value connects that node's main output.
    ///
    /// A value of the wrong type or out of range is refused, and so is a connection that closes a cycle.
    pub fn set(&mut self, id: NodeId, property: &str, value: impl Into<Value>) -> Result<()> {
        let node_type = self.known_type(id)?.clone();
        let info = match node_type.place_of(property) {
            Some(place) => &node_type.properties[place],
            None => &self.property(id, property)?,
        };
        self.set_declared(id, info, value.into())
    }

    /// The same for a property whose declaration is at hand, so that no script runs to find it.
    pub fn set_declared(&mut self, id: NodeId, info: &PropertyInfo, value: Value) -> Result<()> {
        let name = self.node(id)?.name();
        let value = self.admit(id, info, value).with_context(|| format!("node `{name}`: {}", info.name))?;
        if self[id].stored(&info.name).is_some_and(|stored| stored.is(&value)) {
            return Ok(());
        }
        self.transaction(|doc| {
            if info.r#type == Type::Selection {
                doc.annotate(id, Notes { made_on: None, ..doc[id].notes() })?;
            }
            doc.perform(Command::Set(id, info.name.clone(), Some(value)))
        })
    }

    /// Gives a property its default again.
    pub fn reset(&mut self, id: NodeId, property: &str) -> Result<()> {
        if self.node(id)?.stored(property).is_some() {
            self.perform(Command::Set(id, property.into(), None))
        } else {
            self.property(id, property).map(drop)
        }
    }

    /// Gives a node a name that no other has.
    pub fn rename(&mut self, id: NodeId, name: &str) -> Result<()> {
        if self.node(id)?.name() == name {
            return Ok(());
        }
        self.check_name(name)?;
        self.perform(Command::Rename(id, name.into()))
    }

    /// Says which axis points up. No coordinate changes.
    pub fn set_up(&mut self, up: Axis) -> Result<()> {
        self.is_up_known = true;
        self.perform(Command::SetUp(up))
    }

    /// `base`, or `base` with a number if that is taken.
    pub fn unused_name(&mut self, base: &str) -> Arc<str> {
        let mut name = Arc::from(base);
        while self.by_name.contains_key(&name) {
            let number = self.name_numbers.entry(base.into()).or_insert(1);
            *number += 1;
            name = format!("{base}{number}").into();
        }
        name
    }

    /// The command that adds a node with no property set.
    pub(super) fn insertion(&mut self, name: Arc<str>, type_name: &str) -> Result<(NodeId, Command)> {
        self.check_name(&name)?;
        let node_type = self.registry.find(type_name).cloned();
        let type_name = node_type.as_ref().map_or_else(|| type_name.into(), |known| known.name.clone());
        let (order, id) = (self.tick(), self.ids.lock().insert(()));
        let (properties, notes, state) = Default::default();
        let node = DocumentNode { name, type_name, node_type, properties, order, notes, state };
        Ok((id, Command::Insert(id, Box::new(node))))
    }

    pub(super) fn cycle_error(&self, cycle: &[NodeId]) -> anyhow::Error {
        let mut names = Vec::from_iter(cycle.iter().map(|&id| self[id].name().to_owned()));
        if names.len() > 20 {
            let skipped = 10..names.len() - 10;
            names.splice(skipped.clone(), [format!("({} more)", skipped.len())]);
        }
        anyhow::anyhow!("connections may not form a cycle: {}", names.join(" -> "))
    }

    fn check_name(&self, name: &str) -> Result<()> {
        ensure!(!name.is_empty(), "a node's name cannot be empty");
        ensure!(!self.by_name.contains_key(name), "there is already a node called `{name}`");
        Ok(())
    }

    /// `value` as it will be stored.
    fn admit(&self, id: NodeId, info: &PropertyInfo, value: Value) -> Result<Value> {
        if value.links().next().is_some() {
            self.check_links(id, Some(info.r#type), &value)?;
            return Ok(value);
        }
        info.check(&value)?;
        match &value {
            Value::Mesh(mesh) => mesh.validate()?,
            Value::Text(path) if info.r#type == Type::Path && !path.is_empty() => {
                return absolute(Path::new(&**path)).map(Value::from);
            }
            _ => {}
        }
        Ok(value)
    }

    /// `wanted` is `None` where only evaluation can tell.
    fn check_links(&self, id: NodeId, wanted: Option<Type>, value: &Value) -> Result<()> {
        match value {
            Value::Link(link) => {
                let given = self.known_type(link.node)?.output(link.output.as_deref())?.r#type;
                if let Some(wanted) = wanted.filter(|wanted| !wanted.accepts(given)) {
                    bail!("it takes {wanted}, and `{}` gives {given}", self[link.node].name());
                }
                self.wiring.cycle(link.node, id).map_or(Ok(()), |cycle| Err(self.cycle_error(&cycle)))
            }
            Value::List(items) => {
                items.iter().try_for_each(|item| self.check_links(id, wanted.and_then(Type::item), item))
            }
            Value::Table(entries) => entries.values().try_for_each(|entry| self.check_links(id, None, entry)),
            _ => Ok(()),
        }
    }
}

/// Paths are kept absolute, so that they mean the same file wherever the document is saved.
fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(files::folder_of(path)?
        .join(path.file_name().with_context(|| format!("{} names no file", path.display()))?))
}
