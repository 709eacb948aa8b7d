//! Opening the document that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use k3d_core::node::Type;
use k3d_core::{Document, ErrorContext, Registry, Result, Value, bail, ensure, files, props};
use k3d_host::{Loading, Plugins};

use super::{Input, PluginOptions, parse, warn};

#[derive(clap::Args)]
pub struct DocumentOptions {
    /// Set a property first, as in Twist.angle=1.5 or Cube.position=1,0,0 (repeatable)
    #[arg(long = "set", value_name = "NODE.PROPERTY=VALUE", value_parser = Assignment::parse)]
    assignments: Vec<Assignment>,
    /// The document's time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse::finite, allow_hyphen_values = true)]
    time: f64,
    /// A poly script's INPUT texture; given again, its PARAM0, PARAM1 and so on
    #[arg(long = "input", value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// How long one run of a script in a document may take [default: 8]
    #[arg(long, value_name = "SECONDS", value_parser = parse::seconds)]
    script_time: Option<Duration>,
    /// How much memory it may use [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    script_memory: Option<u32>,
    #[command(flatten)]
    pub plugins: PluginOptions,
}

impl DocumentOptions {
    pub fn registry(&self, plugins: &Plugins) -> Result<Arc<Registry>> {
        let mut registry = crate::registry_with(plugins)?;
        registry.progress_display = Some(super::progress::on_terminal());
        let limits = &mut registry.script_limits;
        limits.time = self.script_time.unwrap_or(limits.time);
        limits.memory = self.script_memory.map_or(limits.memory, |mebibytes| (mebibytes as usize) << 20);
        Ok(Arc::new(registry))
    }

    /// Loads the plugins, for a command that ends before they could be rebuilt.
    pub fn load_registry(&self) -> Result<Arc<Registry>> {
        self.registry(&self.plugins.load(Loading::InPlace)?)
    }

    /// What `prepare` adds or sets can be changed by `--set`.
    pub fn open_with(
        &self,
        registry: Arc<Registry>,
        files: &[PathBuf],
        prepare: impl FnOnce(&mut Document) -> Result<()>,
    ) -> Result<Document> {
        let mut doc = crate::open_with(registry, files)?;
        prepare(&mut doc)?;
        let document = files.iter().find(|path| files::extension(path) == "ron").cloned().unwrap_or_default();
        doc.take_complaints()
            .iter()
            .for_each(|complaint| warn(format_args!("{}: {complaint}", document.display())));
        doc.set_time(self.time);
        self.connect_images(&mut doc).context("--input")?;
        for assignment in &self.assignments {
            assignment
                .apply(&mut doc)
                .with_context(|| format!("--set {}.{}", assignment.node, assignment.property))?;
        }
        Ok(doc)
    }

    fn connect_images(&self, doc: &mut Document) -> Result<()> {
        let readers = self.images.iter().map(|file| doc.add("ImageReader", props! { file: file.clone() }));
        let [input, ref others @ ..] = readers.collect::<Result<Vec<_>>>()?[..] else { return Ok(()) };
        let scripts =
            Vec::from_iter(doc.node_ids().into_iter().filter(|&id| doc[id].type_name() == "LuaPoly"));
        ensure!(!scripts.is_empty(), "there is no poly script to take the image");
        for script in scripts {
            doc.set(script, "input", input)?;
            if !others.is_empty() {
                doc.set(script, "images", Value::list(others.iter().copied()))?;
            }
        }
        Ok(())
    }
}

impl Input {
    pub fn open(&self) -> Result<Document> {
        self.open_and(|_| Ok(()))
    }

    pub fn open_and(&self, prepare: impl FnOnce(&mut Document) -> Result<()>) -> Result<Document> {
        self.options.open_with(self.options.load_registry()?, std::slice::from_ref(&self.file), prepare)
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

pub fn salvage(file: &Path, output: &Path) -> Result<String> {
    ensure!(!output.exists(), "{} exists already, and a salvage replaces nothing", output.display());
    ensure!(
        files::extension(output) == "ron",
        "cannot save {}: a document's name must end in .ron",
        output.display()
    );
    let mut doc = Document::salvage(crate::registry(), file)?;
    doc.take_complaints().iter().for_each(warn);
    doc.save(output).map(|()| format!("nodes saved: {}\n", doc.node_ids().len()))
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

fn warn_of_nodes(doc: &mut Document) {
    doc.take_log().iter().for_each(|line| eprintln!("{line}"));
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
        let wanted = doc.property(id, &self.property)?.r#type;
        doc.set(id, &self.property, read_value(&self.value, wanted, doc)?)
    }
}

/// A value as in a document, or without the quotes and brackets that are a nuisance in a shell.
fn read_value(text: &str, wanted: Type, doc: &Document) -> Result<Value> {
    let is_textual = matches!(wanted, Type::Text | Type::Path);
    let item = wanted.item().or((wanted == Type::Any && text.contains(',')).then_some(Type::Real));
    match (Value::parse(text, doc), wanted) {
        (Ok(value @ (Value::Boolean(_) | Value::Integer(_) | Value::Real(_))), Type::List(_)) => {
            Ok(Value::list([value]))
        }
        (Ok(Value::Text(name)), Type::Mesh | Type::Painter | Type::Instance | Type::Camera | Type::Image) => {
            Ok(doc.find(&name)?.into())
        }
        (Ok(value), _) if !is_textual || matches!(value, Value::Text(_) | Value::Link(_)) => Ok(value),
        (_, Type::Mesh | Type::Painter | Type::Instance | Type::Camera | Type::Image) => {
            Ok(doc.find(text)?.into())
        }
        (Err(error), _) if !is_textual && text.starts_with(['[', '{', '(']) => Err(error),
        _ => {
            match item.filter(|_| !text.starts_with('#') && (wanted != Type::Vector || text.contains(','))) {
                Some(item) => Ok(Value::list(
                    text.split(',')
                        .map(|part| read_value(part.trim(), item, doc))
                        .collect::<Result<Vec<_>>>()?,
                )),
                None => Ok(text.into()),
            }
        }
    }
}
