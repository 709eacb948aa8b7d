//! One open document, and all that the panels share about it. Nothing in here draws.

pub mod animation;
mod clock;
mod evaluator;
pub mod log;
pub mod modelling;
pub mod selection;
pub mod wiring;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use k3d_core::glam::UVec2;
use k3d_core::node::{Cancelled, Property};
use k3d_core::paint::PaintError;
use k3d_core::scene::Instance;
use k3d_core::view::ViewSettings;
use k3d_core::{Camera, Document, NodeId, Result, Scene, ensure};

pub use evaluator::Job;

use crate::Program;
use clock::Clock;
use evaluator::{Evaluated, Evaluator, Reply, Request, Wish};
use log::{Level, Log};
use selection::Selected;

/// Work that takes longer shows its progress, and gives way to a new edit.
const PATIENCE: Duration = Duration::from_millis(400);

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

/// Talking to the evaluator.
impl Editor {
    /// Has the evaluator do `job`. Whatever that edits is one undo step.
    pub(crate) fn start_job(&mut self, job: Job) -> Result<()> {
        self.check_free()?;
        self.send_edits();
        self.evaluator.send(Request::Run(job));
        (self.has_job, self.last_edit) = (true, self.evaluator.sent);
        self.busy_since.get_or_insert_with(Instant::now);
        Ok(())
    }

    /// Sends what was edited, and takes in what has been found, waiting at most `patience` for the rest.
    pub fn sync(&mut self, patience: Duration) {
        self.send_edits();
        let deadline = Instant::now() + patience;
        loop {
            let left = if self.is_busy() {
                deadline.saturating_duration_since(Instant::now())
            } else {
                Duration::ZERO
            };
            let Ok(reply) = self.evaluator.replies.recv_timeout(left) else { return };
            self.take(reply);
            // A script may print faster than this reads.
            if Instant::now() > deadline + Duration::from_millis(20) {
                return;
            }
        }
    }

    /// Makes sure that the meshes shown are the document's, before indices into them are stored.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        self.send_edits();
        let deadline = Instant::now() + PATIENCE;
        while self.answered < self.last_edit && Instant::now() < deadline {
            self.sync(Duration::from_millis(5));
        }
        ensure!(!self.is_cancelled, "the picture is out of date, as evaluation was cancelled");
        ensure!(self.answered >= self.last_edit, "the last edit is still being evaluated");
        Ok(())
    }

    /// What has been running for a noticeable time, and the part of it that is done if that is known.
    pub(crate) fn long_work(&self) -> Option<(String, Option<f64>)> {
        let seconds =
            self.busy_since.map(|since| since.elapsed()).filter(|&time| time > PATIENCE)?.as_secs_f64();
        let node = self.evaluator.canceller.running().and_then(|id| self.doc.node(id).ok());
        let what = self.progress.as_ref().map(|(label, _)| &**label).or(node.map(|node| node.name()));
        Some((
            format!("{}, {seconds:.0} s", what.unwrap_or("working")),
            self.progress.as_ref().map(|&(_, done)| done),
        ))
    }

    pub(crate) fn cancel(&mut self) {
        self.send_edits();
        self.evaluator.canceller.cancel();
        self.evaluator.send(Request::Rest);
        self.clock.set(self.clock.now());
        self.wish = Some(self.present_wish());
        self.is_cancelled = !self.has_job;
    }

    pub(crate) fn evaluate_again(&mut self) {
        self.wish = None;
    }

    fn present_wish(&self) -> Wish {
        Wish { time: self.clock.now(), picture_size: self.picture_size, watched: self.selected.active }
    }

    fn send_edits(&mut self) {
        let (changes, wish) = (self.doc.take_changes(), self.present_wish());
        // A new time can wait for the running evaluation, and cancelled work waits for an edit.
        let can_wait = self
            .wish
            .is_some_and(|old| old == wish || self.is_busy() || (self.is_cancelled && old.time == wish.time));
        if changes.is_empty() && can_wait {
            return;
        }
        let is_dragging = self.gesture.is_some();
        if changes.are_substantial() && !is_dragging && self.long_work().is_some() {
            self.evaluator.canceller.cancel();
        }
        if !changes.is_empty() {
            self.last_edit = self.evaluator.sent + 1;
        }
        self.evaluator.send(Request::Evaluate(changes, wish));
        (self.wish, self.is_cancelled) = (Some(wish), false);
        self.busy_since.get_or_insert_with(Instant::now);
    }

    /// Whether the scene is still to follow an edit.
    pub(crate) fn lags(&self) -> bool {
        self.answered < self.last_edit
    }

    fn take(&mut self, reply: Reply) {
        match reply {
            Reply::Answered(count, findings, evaluated) => {
                self.doc.learn(findings);
                self.answered = count;
                (self.busy_since, self.progress) = (self.is_busy().then(Instant::now), None);
                match evaluated {
                    Some(evaluated) => self.show(evaluated),
                    // A cancellation that was meant for earlier work has hit this.
                    None if !self.is_cancelled && !self.is_busy() => self.evaluate_again(),
                    None => {}
                }
            }
            Reply::Ran(outcome) => {
                self.has_job = false;
                match outcome.and_then(|changes| self.doc.adopt(changes)) {
                    Err(error) if error.is::<Cancelled>() => self.log.say(Level::Note, "Cancelled"),
                    outcome => _ = self.log.check(outcome),
                }
                self.selected.forget_removed(&self.doc);
            }
            Reply::Said(level, text) => self.log.say(level, text),
            Reply::Progress(progress) => self.progress = progress,
            Reply::Stale => self.evaluate_again(),
            Reply::Registry(registry) => {
                self.doc.set_registry(registry);
                self.evaluate_again();
            }
        }
    }

    fn show(&mut self, Evaluated { scene, camera, faults, is_animated }: Evaluated) {
        if self.scene_number == 0 && is_animated {
            self.clock.toggle();
        }
        for fault in faults.iter().filter(|fault| !self.faults.contains(fault)) {
            self.log.say(Level::Error, fault);
            // The status bar shows a fault for as long as it lasts.
            self.log.news = None;
        }
        (self.scene, self.camera, self.faults, self.is_animated) = (scene, camera, faults, is_animated);
        self.scene_number += 1;
        self.selected.follow_meshes(&self.doc);
        self.selected.is_retracing &= self.lags();
    }
}

fn instance(doc: &Document, id: NodeId) -> Option<Arc<Instance>> {
    Property::from_value(doc.node(id).ok()?.last_output()?).ok()
}
