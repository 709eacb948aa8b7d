//! One open document, and all that the panels share about it. Nothing in here draws.

pub mod animation;
mod clock;
mod evaluator;
pub mod log;
pub mod modelling;
pub mod selection;
mod sync;
pub mod wiring;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use k3d_core::glam::UVec2;
use k3d_core::node::Property;
use k3d_core::paint::PaintError;
use k3d_core::scene::Instance;
use k3d_core::view::ViewSettings;
use k3d_core::{Camera, Document, NodeId, Result, Scene, ensure};

pub use evaluator::Job;

use crate::Program;
use clock::Clock;
use evaluator::{Evaluator, Wish};
use log::{Level, Log};
use selection::Selected;

/// A document that is being edited. It never runs a node itself; it shows what its evaluator last found.
pub struct Editor {
    doc: Document,
    evaluator: Evaluator,
    /// What the evaluator was last asked for.
    wish: Option<Wish>,
    answered: u64,
    /// The last request that held edits.
    last_edit: u64,
    busy_since: Option<Instant>,
    has_job: bool,
    progress: Option<(String, f64)>,
    /// The drag or the typing that made the last step, and the revision it led to.
    gesture: Option<(egui::Id, u64)>,
    saved_revision: Option<u64>,
    /// Where it is saved, once it has been.
    pub(crate) path: Option<PathBuf>,
    pub(crate) name: String,
    pub(crate) scene: Scene,
    /// Rises with each new scene.
    pub(crate) scene_number: u64,
    pub(crate) camera: Option<Camera>,
    pub(crate) is_animated: bool,
    /// The scene is older than the document, as its evaluation was cancelled.
    pub(crate) is_cancelled: bool,
    pub(crate) faults: Vec<String>,
    pub(crate) paint_faults: Vec<PaintError>,
    pub(crate) picture_size: UVec2,
    pub(crate) selected: Selected,
    pub(crate) clock: Clock,
    pub(crate) log: Log,
}

impl Editor {
    /// `doc` came from `paths`, and is saved to the first that is a document.
    pub(crate) fn new(
        mut doc: Document,
        paths: &[PathBuf],
        program: Arc<dyn Program>,
        ctx: &egui::Context,
    ) -> Result<Self> {
        doc.clear_history();
        let mut log = Log::default();
        doc.take_complaints().into_iter().for_each(|complaint| log.say(Level::Warning, complaint));
        let path = paths.iter().find(|path| k3d_core::files::extension(path) == "ron");
        let name = path.or(paths.first()).and_then(|path| path.file_name());
        Ok(Self {
            evaluator: Evaluator::start(&mut doc, program, ctx)?,
            wish: None,
            answered: 0,
            last_edit: 1,
            busy_since: None,
            has_job: false,
            progress: None,
            gesture: None,
            saved_revision: Some(doc.revision()),
            path: path.map(std::path::absolute).transpose()?,
            name: name.map_or_else(|| "Untitled".into(), |name| name.to_string_lossy().into()),
            scene: Scene::default(),
            scene_number: 0,
            camera: None,
            is_animated: false,
            is_cancelled: false,
            faults: Vec::new(),
            paint_faults: Vec::new(),
            picture_size: ViewSettings::default().size,
            selected: Selected::default(),
            clock: Clock::new(doc.time()),
            log,
            doc,
        })
    }

    /// The document. Its nodes tell their last outputs, errors and times.
    pub fn doc(&self) -> &Document {
        &self.doc
    }

    /// What the last evaluation showed.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Whether it differs from its file.
    pub fn is_modified(&self) -> bool {
        self.saved_revision != Some(self.doc.revision())
    }

    /// Whether the evaluator has work left.
    pub fn is_busy(&self) -> bool {
        self.answered < self.evaluator.sent
    }

    /// Makes an edit as one undo step. If it fails, nothing changes and the user is told why.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Document) -> Result<T>) -> Option<T> {
        self.log.news = None;
        self.doc.set_time(self.clock.now());
        let outcome = self.check_free().and_then(|()| self.doc.transaction(edit));
        self.selected.forget_removed(&self.doc);
        self.log.check(outcome)
    }

    /// The same, but all edits of one gesture, such as a drag, share a step.
    pub(crate) fn edit_in<T>(
        &mut self,
        gesture: egui::Id,
        edit: impl FnOnce(&mut Document) -> Result<T>,
    ) -> Option<T> {
        let before = self.doc.revision();
        let outcome = self.edit(edit);
        if self.doc.revision() != before {
            if self.gesture == Some((gesture, before)) {
                self.doc.join_steps();
            }
            self.gesture = Some((gesture, self.doc.revision()));
        }
        outcome
    }

    pub(crate) fn gesture(&self) -> Option<egui::Id> {
        self.gesture.map(|(id, _)| id)
    }

    pub(crate) fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Takes back all that `gesture` did.
    pub(crate) fn call_off(&mut self, gesture: egui::Id) {
        if self.gesture.take() == Some((gesture, self.doc.revision())) {
            self.doc.retract();
            self.selected.is_retracing = true;
            self.selected.forget_removed(&self.doc);
        }
    }

    pub(crate) fn undo(&mut self) -> Result<()> {
        self.step(Document::undo, "there is nothing to undo")
    }

    pub(crate) fn redo(&mut self) -> Result<()> {
        self.step(Document::redo, "there is nothing to redo")
    }

    fn step(&mut self, take: fn(&mut Document) -> bool, otherwise: &str) -> Result<()> {
        self.check_free()?;
        ensure!(take(&mut self.doc), "{otherwise}");
        self.selected.is_retracing = true;
        self.selected.forget_removed(&self.doc);
        self.end_gesture();
        Ok(())
    }

    pub(crate) fn save(&mut self, path: PathBuf) -> Result<()> {
        self.doc.save(&path)?;
        self.log.say(Level::Note, format!("Saved {}", path.display()));
        self.name = path.file_name().unwrap_or_default().to_string_lossy().into();
        (self.saved_revision, self.path) = (Some(self.doc.revision()), Some(path));
        Ok(())
    }

    /// Says that no file holds the document as it is.
    pub(crate) fn mark_unsaved(&mut self) {
        self.saved_revision = None;
    }

    /// What an instance node last gave.
    pub(crate) fn instance(&self, id: NodeId) -> Option<Arc<Instance>> {
        instance(&self.doc, id)
    }

    /// Why a node failed, when it ran or when it painted.
    pub(crate) fn fault_of(&self, id: NodeId) -> Option<String> {
        let node = self.doc.node(id).ok()?;
        let names_it = |fault: &&PaintError| {
            fault.painter == Some(id) || fault.cause.contains(&format!("node `{}`", node.name()))
        };
        match node.error() {
            Some(error) if error.node == id => Some(error.cause.clone()),
            Some(error) => Some(format!("its input `{}` failed", error.name)),
            None => self.paint_faults.iter().find(names_it).map(|fault| fault.cause.clone()),
        }
    }

    fn check_free(&self) -> Result<()> {
        ensure!(!self.has_job, "a command is still running; wait for it, or cancel it");
        Ok(())
    }
}

fn instance(doc: &Document, id: NodeId) -> Option<Arc<Instance>> {
    Property::from_value(doc.node(id).ok()?.last_output()?).ok()
}
