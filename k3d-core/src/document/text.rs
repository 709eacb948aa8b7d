//! Documents as versioned RON text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::history::Command;
use super::{Document, NodeId, Notes};
use crate::files::{self, Durability};
use crate::node::{Literal, Registry, Type, Value};

/// The newest version of the document format. A document with no [`Notes`] is written as version 1.
pub const FORMAT_VERSION: u32 = 2;

/// Reading keeps each name as a slice of the text, which tells the node's line.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Document", deny_unknown_fields)]
struct SavedDocument<Name> {
    version: u32,
    #[serde(default = "default_up")]
    up: Literal,
    nodes: Vec<SavedNode<Name>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Node", deny_unknown_fields)]
struct SavedNode<Name> {
    name: Name,
    #[serde(rename = "type")]
    type_name: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    bypassed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    at: Vec<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    made_on: u32,
    #[serde(default = "no_properties")]
    properties: Literal,
}

impl<Name> SavedNode<Name> {
    fn notes(&self) -> Result<Notes> {
        let at = <[f32; 2]>::try_from(&self.at[..]).ok().filter(|at| at.iter().all(|part| part.is_finite()));
        ensure!(at.is_some() || self.at.is_empty(), "`at` must be two finite numbers");
        Ok(Notes { bypassed: self.bypassed, at, made_on: Some(self.made_on).filter(|&sum| sum != 0) })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How nodes come into a document.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Opened,
    Pasted,
}

fn default_up() -> Literal {
    Literal::Text("z".into())
}

fn no_properties() -> Literal {
    Literal::Table(BTreeMap::new())
}

impl Document {
    /// Opens a `.ron` document.
    pub fn open(registry: Arc<Registry>, path: &Path) -> Result<Self> {
        let bytes = files::read(path)?;
        Self::from_text(registry, &files::decode(&bytes), &files::folder_of(path)?)
            .with_context(|| path.display().to_string())
    }

    /// Saves this document atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = self.to_text(&files::folder_of(path)?)?;
        files::write_atomically(path, Durability::OnDisk, |file| Ok(file.write_all(text.as_bytes())?))
    }

    /// The text of this document as a file in `folder`, an absolute path. Equal documents give equal text.
    pub fn to_text(&self, folder: &Path) -> Result<String> {
        self.copy(self.node_ids(), folder)
    }

    /// The same for some nodes only, for [`Document::paste`]. Connections to others stay, by name.
    pub fn copy(&self, ids: Vec<NodeId>, folder: &Path) -> Result<String> {
        ids.iter().try_for_each(|&id| self.node(id).map(drop))?;
        let ids = self.in_order(ids.into_iter());
        let name_of = |id| Ok(self[id].name.clone());
        let save_node = |id: NodeId| {
            let node = &self[id];
            let save_property = |(name, value): &(Arc<str>, Value)| {
                let value =
                    self.map_path(id, name, value.clone(), |path| files::relative_to(folder, path).into());
                let literal =
                    Literal::of(&value, &name_of).with_context(|| format!("node `{}`: {name}", node.name))?;
                Ok((name.to_string(), literal))
            };
            let properties =
                Literal::Table(node.properties.iter().map(save_property).collect::<Result<_>>()?);
            let Notes { bypassed, at, made_on } = node.notes;
            let (at, made_on) = (at.map(Vec::from).unwrap_or_default(), made_on.unwrap_or(0));
            Ok(SavedNode {
                name: node.name(),
                type_name: node.type_name.clone(),
                bypassed,
                at,
                made_on,
                properties,
            })
        };
        let version = if ids.iter().all(|&id| is_default(&self[id].notes)) { 1 } else { FORMAT_VERSION };
        let nodes = ids.into_iter().map(save_node).collect::<Result<_>>()?;
        let saved = SavedDocument { version, up: Literal::of(&self.up.into(), &name_of)?, nodes };
        // One line per property, so that documents diff well.
        Ok(ron::ser::to_string_pretty(&saved, PrettyConfig::new().depth_limit(4).new_line("\n"))? + "\n")
    }

    /// Reads the text of a document that lies in `folder`, an absolute path.
    ///
    /// An unknown node type or property, or a bad value, is kept. It fails only the node that has it.
    pub fn from_text(registry: Arc<Registry>, text: &str, folder: &Path) -> Result<Self> {
        let saved = parse(text)?;
        let mut doc = Self::new(registry);
        doc.up = saved.up.into_value(&|name| doc.find(name))?.read_as("up")?;
        doc.load(saved.nodes, text, folder, Arrival::Opened).map(|_| doc)
    }

    /// Adds the nodes in the text of a document, as one undo step, under other names where theirs are taken.
    ///
    /// A connection to a node that is not among them goes to this document's of that name, or is left out.
    pub fn paste(&mut self, text: &str, folder: &Path) -> Result<Vec<NodeId>> {
        let saved = parse(text)?;
        self.transaction(|doc| doc.load(saved.nodes, text, folder, Arrival::Pasted))
    }

    fn load(
        &mut self,
        nodes: Vec<SavedNode<&RawValue>>,
        text: &str,
        folder: &Path,
        arrival: Arrival,
    ) -> Result<Vec<NodeId>> {
        let line_of = |name: &RawValue| {
            let offset = name.trim().get_ron().as_ptr().addr() - text.as_ptr().addr();
            format!("line {}", files::line_at(text.as_bytes(), offset))
        };
        let (mut ids, mut renamed) = (Vec::with_capacity(nodes.len()), FxHashMap::default());
        for node in &nodes {
            let mut insert = || {
                let mut name: Arc<str> =
                    node.name.into_rust().map_err(|_| anyhow!("a node's name must be quoted text"))?;
                if arrival == Arrival::Pasted && self.by_name.contains_key(&name) {
                    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
                    let unused = self.unused_name(if stem.is_empty() { &name } else { stem });
                    renamed.insert(std::mem::replace(&mut name, unused.clone()), unused);
                } else if arrival == Arrival::Pasted {
                    renamed.insert(name.clone(), name.clone());
                }
                let (id, insert) = self.insertion(name, &node.type_name)?;
                self.receive(insert, arrival)?;
                self.receive(Command::Annotate(id, node.notes()?), arrival).map(|()| id)
            };
            ids.push(insert().with_context(|| line_of(node.name))?);
        }
        for (node, &id) in nodes.into_iter().zip(&ids) {
            let loaded = self.load_properties(id, node.properties, folder, arrival, &renamed);
            loaded.with_context(|| format!("{}: node `{}`", line_of(node.name), self[id].name))?;
        }
        self.wiring.any_cycle().map_or(Ok(ids), |cycle| Err(self.cycle_error(&cycle)))
    }

    /// Opening is no step to undo, so it spares the history's memory.
    fn receive(&mut self, command: Command, arrival: Arrival) -> Result<()> {
        if arrival == Arrival::Pasted {
            return self.perform(command);
        }
        self.apply(command);
        Ok(())
    }

    fn load_properties(
        &mut self,
        id: NodeId,
        properties: Literal,
        folder: &Path,
        arrival: Arrival,
        renamed: &FxHashMap<Arc<str>, Arc<str>>,
    ) -> Result<()> {
        let Literal::Table(properties) = properties else { bail!("`properties` must be a table") };
        for (name, literal) in properties {
            let value = match literal.into_value(&|name| self.find(renamed.get(name).map_or(name, |new| new)))
            {
                Err(_) if arrival == Arrival::Pasted => continue,
                value => value.with_context(|| name.clone())?,
            };
            let value = self.map_path(id, &name, value, |path| files::join(folder, path));
            let declared = self[id].node_type().and_then(|known| known.property(&name).ok());
            let name = declared.map_or_else(|| name.into(), |(_, info)| info.name.clone());
            self.receive(Command::Set(id, name, Some(value)), arrival)?;
        }
        Ok(())
    }

    fn map_path(&self, id: NodeId, property: &str, value: Value, map: impl Fn(&Path) -> PathBuf) -> Value {
        let is_path = || {
            self[id].node_type().is_some_and(|known| {
                known.property(property).is_ok_and(|(_, info)| info.r#type == Type::Path)
            })
        };
        match &value {
            Value::Text(path) if !path.is_empty() && is_path() => map(Path::new(&**path)).into(),
            _ => value,
        }
    }
}

fn parse(text: &str) -> Result<SavedDocument<&RawValue>> {
    #[derive(Deserialize)]
    #[serde(rename = "Document")]
    struct Header {
        version: u32,
    }

    ensure!(!text.trim().is_empty(), "the file is empty");
    let saved = ron::from_str::<SavedDocument<_>>(text);
    // A newer format may not parse, and its version is then the real cause.
    let version = saved
        .as_ref()
        .map(|saved| saved.version)
        .or_else(|_| ron::from_str(text).map(|header: Header| header.version));
    if let Ok(version) = version {
        ensure!(
            version <= FORMAT_VERSION,
            "it is in format {version}, from a newer k3d; this one reads up to {FORMAT_VERSION}"
        );
    }
    saved.map_err(|error| {
        // RON's own words for this are advice to programmers.
        let is_too_deep = error.code == ron::Error::ExceededRecursionLimit;
        let cause = if is_too_deep { "values nest too deeply".into() } else { error.code.to_string() };
        anyhow!("line {}, column {}: {cause}", error.span.end.line, error.span.end.col)
    })
}

impl Value {
    /// This value as it would stand in `doc`'s text, on one line.
    pub fn to_text(&self, doc: &Document) -> Result<String> {
        let literal = Literal::of(self, &|id| Ok(doc.node(id)?.name.clone()))?;
        Ok(ron::ser::to_string_pretty(&literal, PrettyConfig::new().depth_limit(0))?)
    }

    /// Reads one value as it would stand in a document. A connection names a node of `doc`.
    pub fn parse(text: &str, doc: &Document) -> Result<Self> {
        ron::from_str::<Literal>(text).map_err(|error| error.code)?.into_value(&|name| doc.find(name))
    }
}
