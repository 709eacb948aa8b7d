//! Keeping an editor and its evaluator in step.

use std::time::{Duration, Instant};

use k3d_core::node::Cancelled;
use k3d_core::{Result, ensure};

use super::Editor;
use super::evaluator::{Evaluated, Job, Reply, Request, Wish};
use super::log::Level;

/// Work that takes longer shows its progress, and gives way to a new edit.
const PATIENCE: Duration = Duration::from_millis(400);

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
