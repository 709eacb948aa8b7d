//! Opening the document that a command works on.

use std::path::PathBuf;

use k3d_core::node::Type;
use k3d_core::{Document, ErrorContext, Result, Value, bail, files};

use super::{Input, parse, warn};

#[derive(clap::Args)]
pub struct DocumentOptions {
    /// Set a property first, as in Twist.angle=1.5 or Cube.position=1,0,0 (repeatable)
    #[arg(long = "set", value_name = "NODE.PROPERTY=VALUE", value_parser = Assignment::parse)]
    assignments: Vec<Assignment>,
    /// The document's time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse::finite, allow_hyphen_values = true)]
    time: f64,
}

impl DocumentOptions {
    pub fn open(&self, files: &[PathBuf]) -> Result<Document> {
        let mut doc = crate::open(files)?;
        for id in doc.node_ids() {
            if let Err(unknown) = doc.registry().node_type(doc[id].type_name()) {
                warn(format_args!("node `{}` does nothing: {unknown}", doc[id].name()));
            }
        }
        doc.set_time(self.time);
        for assignment in &self.assignments {
            assignment
                .apply(&mut doc)
                .with_context(|| format!("--set {}.{}", assignment.node, assignment.property))?;
        }
        Ok(doc)
    }
}

impl Input {
    pub fn open(&self) -> Result<Document> {
        self.options.open(std::slice::from_ref(&self.file))
    }

    /// Puts a document's name before a failure of its nodes. A mesh file's reader names the file itself.
    pub fn name_errors<T>(&self, outcome: Result<T>) -> Result<T> {
        if files::extension(&self.file) == "ron" {
            outcome.with_context(|| self.file.display().to_string())
        } else {
            outcome
        }
    }
}

/// Runs all that the scene needs. With no one watching, a picture with a part missing must be a failure.
pub fn evaluate(doc: &mut Document) -> Result<()> {
    let is_blank = doc.scene()?.batches().next().is_none();
    warn_of_nodes(doc);
    if is_blank && doc.scene_errors().is_empty() {
        warn("there is nothing to show: no visible MeshInstance has a mesh");
    }
    match Vec::from_iter(doc.scene_errors().iter().take(10).map(ToString::to_string))[..] {
        [] => Ok(()),
        ref errors => bail!("{}", errors.join("\n")),
    }
}

pub fn warn_of_nodes(doc: &mut Document) {
    doc.take_warnings().iter().for_each(warn);
}

#[derive(Clone)]
struct Assignment {
    node: String,
    property: String,
    value: String,
}

impl Assignment {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = text.split_once('=').and_then(|(target, value)| Some((target.rsplit_once('.')?, value)));
        let ((node, property), value) = parts.ok_or("expected NODE.PROPERTY=VALUE")?;
        Ok(Self { node: node.into(), property: property.trim().into(), value: value.into() })
    }

    fn apply(&self, doc: &mut Document) -> Result<()> {
        let id = doc.find(&self.node)?;
        let wanted = doc.registry().node_type(doc[id].type_name())?.property(&self.property)?.1.r#type;
        doc.set(id, &self.property, read_value(&self.value, wanted, doc)?)
    }
}

/// A value as in a document, or without the quotes and brackets that are a nuisance in a shell.
fn read_value(text: &str, wanted: Type, doc: &Document) -> Result<Value> {
    let is_textual = matches!(wanted, Type::Text | Type::Path);
    match (Value::parse(text, doc), wanted) {
        (Ok(Value::Text(name)), Type::Mesh | Type::Painter | Type::Instance | Type::Camera) => {
            Ok(doc.find(&name)?.into())
        }
        (Ok(value), _) if !is_textual || matches!(value, Value::Text(_) | Value::Link(_)) => Ok(value),
        (_, Type::Mesh | Type::Painter | Type::Instance | Type::Camera) => Ok(doc.find(text)?.into()),
        (Err(error), _) if !is_textual && text.starts_with(['[', '{', '(']) => Err(error),
        _ => match wanted.item().filter(|_| !text.starts_with('#')) {
            Some(item) => Ok(Value::list(
                text.split(',').map(|part| read_value(part.trim(), item, doc)).collect::<Result<Vec<_>>>()?,
            )),
            None => Ok(text.into()),
        },
    }
}
