//! Documents as versioned RON text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::history::Command;
use super::{Document, NodeId};
use crate::files::{self, Durability};
use crate::node::{Literal, Registry, Type, Value};

/// The version of the document format that this program writes, and the newest it reads.
pub const FORMAT_VERSION: u32 = 1;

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
    #[serde(default = "no_properties")]
    properties: Literal,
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
            Ok(SavedNode { name: node.name(), type_name: node.type_name.clone(), properties })
        };
        let nodes = self.node_ids().into_iter().map(save_node).collect::<Result<_>>()?;
        let saved =
            SavedDocument { version: FORMAT_VERSION, up: Literal::of(&self.up.into(), &name_of)?, nodes };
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
        let line_of = |name: &RawValue| {
            let offset = name.trim().get_ron().as_ptr().addr() - text.as_ptr().addr();
            format!("line {}", files::line_at(text.as_bytes(), offset))
        };

        let mut ids = Vec::with_capacity(saved.nodes.len());
        for node in &saved.nodes {
            let name = node.name.into_rust().map_err(|_| anyhow!("a node's name must be quoted text"));
            let (id, insert) = name
                .and_then(|name| doc.insertion(name, &node.type_name))
                .with_context(|| line_of(node.name))?;
            doc.apply(insert);
            ids.push(id);
        }
        for (node, id) in saved.nodes.into_iter().zip(ids) {
            let loaded = doc.load_properties(id, node.properties, folder);
            loaded.with_context(|| format!("{}: node `{}`", line_of(node.name), doc[id].name))?;
        }
        doc.wiring.any_cycle().map_or(Ok(()), |cycle| Err(doc.cycle_error(&cycle)))?;
        Ok(doc)
    }

    fn load_properties(&mut self, id: NodeId, properties: Literal, folder: &Path) -> Result<()> {
        let Literal::Table(properties) = properties else { bail!("`properties` must be a table") };
        for (name, literal) in properties {
            let value = literal.into_value(&|name| self.find(name)).with_context(|| name.clone())?;
            let value = self.map_path(id, &name, value, |path| files::join(folder, path));
            let declared = self[id].node_type().and_then(|known| known.property(&name).ok());
            let name = declared.map_or_else(|| name.into(), |(_, info)| info.name.clone());
            self.apply(Command::Set(id, name, Some(value)));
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
    /// Reads one value as it would stand in a document. A connection names a node of `doc`.
    pub fn parse(text: &str, doc: &Document) -> Result<Self> {
        ron::from_str::<Literal>(text).map_err(|error| error.code)?.into_value(&|name| doc.find(name))
    }
}
