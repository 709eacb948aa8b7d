//! Bringing the nodes of a text into a document: whole, pasted, or as far as they can be read.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow, bail};
use ron::value::RawValue;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::history::Command;
use super::text::{SavedNode, parse};
use super::{Document, NodeId};
use crate::files;
use crate::node::{Literal, Registry, Value};

/// Finding a line reads the text up to it, so there is an end to that.
const MOST_COMPLAINTS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Opened,
    Pasted,
    Salvaged,
}

struct Loader<'a> {
    doc: &'a mut Document,
    text: &'a str,
    folder: &'a Path,
    arrival: Arrival,
    /// What each name in the text became, where the document had other nodes already.
    names: FxHashMap<Arc<str>, NodeId>,
}

impl Document {
    /// Reads the text of a document that lies in `folder`, an absolute path.
    ///
    /// An unknown node type or property, or a bad value, is kept. It fails only the node that has it, and
    /// [`Document::take_complaints`] gives its line.
    pub fn from_text(registry: Arc<Registry>, text: &str, folder: &Path) -> Result<Self> {
        let (saved, mut doc) = (parse(text)?, Self::new(registry));
        doc.up = saved.up.into_value(&|name| doc.find(name))?.read_as("up")?;
        Loader::new(&mut doc, text, folder, Arrival::Opened).load(saved.nodes).map(|_| doc)
    }

    /// Adds the nodes in the text of a document, as one undo step, under other names where theirs are taken.
    ///
    /// A connection to a node that is not among them goes to this document's of that name, or is left out.
    pub fn paste(&mut self, text: &str, folder: &Path) -> Result<Vec<NodeId>> {
        let saved = parse(text)?;
        self.transaction(|doc| Loader::new(doc, text, folder, Arrival::Pasted).load(saved.nodes))
    }

    /// Every node that can still be read in a file that [`Document::open`] refuses.
    ///
    /// [`Document::take_complaints`] says what was left out. Save it under another name.
    pub fn salvage(registry: Arc<Registry>, path: &Path) -> Result<Self> {
        let (bytes, folder, mut doc) = (files::read(path)?, files::folder_of(path)?, Self::new(registry));
        let text = files::decode(&bytes);
        let up = text
            .split_once("up:")
            .and_then(|(_, rest)| Value::from(rest.split('"').nth(1)?).read_as("up").ok());
        doc.up = up.unwrap_or_default();
        doc.complaints.extend(parse(&text).err().map(|error| error.to_string()));
        let mut loader = Loader::new(&mut doc, &text, &folder, Arrival::Salvaged);
        let nodes = loader.readable_nodes();
        anyhow::ensure!(!nodes.is_empty(), "{}: no node can be read", path.display());
        loader.load(nodes).map(|_| doc)
    }

    /// What was amiss in the text that nodes came from, each with its line.
    pub fn take_complaints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.complaints)
    }
}

impl<'a> Loader<'a> {
    fn new(doc: &'a mut Document, text: &'a str, folder: &'a Path, arrival: Arrival) -> Self {
        Self { doc, text, folder, arrival, names: FxHashMap::default() }
    }

    /// Tries a node at each bracket that `name:` follows.
    fn readable_nodes(&mut self) -> Vec<SavedNode<&'a RawValue>> {
        let (text, mut nodes, mut read_to, mut failures) = (self.text, Vec::new(), 0, 0);
        for (place, _) in text.match_indices("name:") {
            let Some(start) =
                text[..place].trim_end().strip_suffix('(').map(str::len).filter(|&start| start >= read_to)
            else {
                continue;
            };
            let read = ron::Deserializer::from_str(&text[start..]).ok().and_then(|mut reader| {
                Some((SavedNode::deserialize(&mut reader).ok()?, text.len() - reader.remainder().len()))
            });
            if let Some((node, end)) = read {
                nodes.push(node);
                read_to = end;
                continue;
            }
            self.complain(&text[place..], || "a node cannot be read, and is left out".into());
            failures += 1;
            if failures == MOST_COMPLAINTS {
                break;
            }
        }
        nodes
    }

    fn load(mut self, nodes: Vec<SavedNode<&'a RawValue>>) -> Result<Vec<NodeId>> {
        let mut placed = Vec::with_capacity(nodes.len());
        for node in nodes {
            let at = node.name.trim().get_ron();
            match self.insert(&node) {
                Ok(id) => placed.push((id, at, node.properties)),
                Err(error) => self.lose(at, error)?,
            }
        }
        let places = Vec::from_iter(placed.iter().map(|&(id, at, _)| (id, at)));
        for (id, at, properties) in placed {
            let name = self.doc[id].name.clone();
            if let Err(unknown) = self.doc.known_type(id) {
                self.complain(at, || {
                    format!("node `{name}` is kept, but cannot run without its plugin: {unknown}")
                });
            }
            let Literal::Table(properties) = properties else {
                self.lose(at, anyhow!("node `{name}`: `properties` must be a table"))?;
                continue;
            };
            for (property, literal) in properties {
                if let Err(error) = self.set(id, &property, literal, at) {
                    self.lose(at, error.context(property).context(format!("node `{name}`")))?;
                }
            }
        }
        if let Some(cycle) = self.doc.wiring.any_cycle() {
            let at = places.iter().find(|(id, _)| *id == cycle[0]).map_or(self.text, |&(_, at)| at);
            return Err(self.doc.cycle_error(&cycle).context(self.line_of(at)));
        }
        Ok(places.into_iter().map(|(id, _)| id).collect())
    }

    fn insert(&mut self, node: &SavedNode<&RawValue>) -> Result<NodeId> {
        let written: Arc<str> =
            node.name.into_rust().map_err(|_| anyhow!("a node's name must be quoted text"))?;
        let (mut name, notes) = (written.clone(), node.notes()?);
        if self.arrival != Arrival::Opened && self.doc.by_name.contains_key(&name) {
            let stem = written.trim_end_matches(|letter: char| letter.is_ascii_digit());
            name = self.doc.unused_name(if stem.is_empty() { &written } else { stem });
        }
        let (id, insert) = self.doc.insertion(name, &node.type_name)?;
        self.receive(insert)?;
        self.receive(Command::Annotate(id, notes))?;
        if self.arrival != Arrival::Opened {
            self.names.entry(written).or_insert(id);
        }
        Ok(id)
    }

    fn set(&mut self, id: NodeId, property: &str, literal: Literal, at: &str) -> Result<()> {
        let find = |name: &str| self.names.get(name).copied().map_or_else(|| self.doc.find(name), Ok);
        let value = match literal.into_value(&find) {
            Err(_) if self.arrival == Arrival::Pasted => return Ok(()),
            value => self.doc.map_path(id, property, value?, |path| files::join(self.folder, path)),
        };
        let mut links = value.links().filter(|_| self.arrival == Arrival::Salvaged);
        if let Some(cycle) = links.find_map(|link| self.doc.wiring.cycle(link.node, id)) {
            bail!(self.doc.cycle_error(&cycle));
        }
        drop(links);
        let (node_name, known) = (self.doc[id].name.clone(), self.doc[id].node_type.clone());
        let declared = known.as_ref().and_then(|known| Some(&known.properties[known.place_of(property)?]));
        let fault = match declared {
            Some(info) if value.links().next().is_none() => {
                info.check(&value).context(info.name.clone()).err()
            }
            Some(_) => None,
            None => known
                .as_ref()
                .filter(|known| !known.has_parameters)
                .map(|known| known.no_property(property, &[])),
        };
        fault.into_iter().for_each(|fault| self.complain(at, || format!("node `{node_name}`: {fault:#}")));
        self.receive(Command::Set(
            id,
            declared.map_or_else(|| property.into(), |info| info.name.clone()),
            Some(value),
        ))
    }

    /// Opening is no step to undo, so it spares the history's memory.
    fn receive(&mut self, command: Command) -> Result<()> {
        if self.arrival == Arrival::Pasted {
            return self.doc.perform(command);
        }
        self.doc.apply(command);
        Ok(())
    }

    /// Only a salvage goes on without a part of the text.
    fn lose(&mut self, at: &str, error: Error) -> Result<()> {
        if self.arrival != Arrival::Salvaged {
            return Err(error.context(self.line_of(at)));
        }
        self.complain(at, || format!("left out: {error:#}"));
        Ok(())
    }

    fn complain(&mut self, at: &str, what: impl FnOnce() -> String) {
        if self.doc.complaints.len() < MOST_COMPLAINTS {
            let complaint = format!("{}: {}", self.line_of(at), what());
            self.doc.complaints.push(complaint);
        }
    }

    /// `at` is a slice of the text.
    fn line_of(&self, at: &str) -> String {
        format!(
            "line {}",
            files::line_at(self.text.as_bytes(), at.as_ptr().addr() - self.text.as_ptr().addr())
        )
    }
}
