//! Documents as versioned RON text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::{Document, NodeId, Notes};
use crate::files::{self, Durability};
use crate::node::{Literal, Registry, Type, Value};

/// The newest version of the document format. A document with no [`Notes`] is written as version 1.
pub const FORMAT_VERSION: u32 = 2;

/// Reading keeps each name as a slice of the text, which tells the node's line.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Document", deny_unknown_fields)]
pub(super) struct SavedDocument<Name> {
    version: u32,
    #[serde(default = "default_up")]
    pub up: Literal,
    pub nodes: Vec<SavedNode<Name>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Node", deny_unknown_fields)]
pub(super) struct SavedNode<Name> {
    pub name: Name,
    #[serde(rename = "type")]
    pub type_name: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    bypassed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    at: Vec<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    made_on: u32,
    #[serde(default = "no_properties")]
    pub properties: Literal,
}

impl<Name> SavedNode<Name> {
    pub fn notes(&self) -> Result<Notes> {
        let at = <[f32; 2]>::try_from(&self.at[..]).ok().filter(|at| at.iter().all(|part| part.is_finite()));
        ensure!(at.is_some() || self.at.is_empty(), "`at` must be two finite numbers");
        Ok(Notes { bypassed: self.bypassed, at, made_on: Some(self.made_on).filter(|&sum| sum != 0) })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
            let Notes { bypassed, at, made_on } = node.notes();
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
        let version = if ids.iter().all(|&id| is_default(&self[id].notes())) { 1 } else { FORMAT_VERSION };
        let nodes = ids.into_iter().map(save_node).collect::<Result<_>>()?;
        let saved = SavedDocument { version, up: Literal::of(&self.up.into(), &name_of)?, nodes };
        // One line per property, so that documents diff well.
        Ok(ron::ser::to_string_pretty(&saved, PrettyConfig::new().depth_limit(4).new_line("\n"))? + "\n")
    }

    pub(super) fn map_path(
        &self,
        id: NodeId,
        property: &str,
        value: Value,
        map: impl Fn(&Path) -> PathBuf,
    ) -> Value {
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

pub(super) fn parse(text: &str) -> Result<SavedDocument<&RawValue>> {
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
