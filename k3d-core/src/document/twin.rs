//! Editing on one thread and evaluating on another.
//!
//! The document that is edited never runs a node. Its twin follows its [`Changes`], does the work, and sends
//! back [`Findings`].

use anyhow::Result;

use super::evaluate::State;
use super::history::{Command, History};
use super::{Document, NodeId};

/// Edits on their way between a document and its twin.
#[derive(Default)]
pub struct Changes(Vec<Command>);

impl Changes {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any sets a property, or adds or removes a node.
    pub fn are_substantial(&self) -> bool {
        self.0
            .iter()
            .any(|command| matches!(command, Command::Insert(..) | Command::Remove(_) | Command::Set(..)))
    }
}

/// The outputs, errors, warnings, parameters and times of the nodes that a twin ran.
#[derive(Default)]
pub struct Findings(Vec<(NodeId, State)>);

impl Document {
    /// The same nodes under the same ids, with no history and nothing evaluated.
    pub fn snapshot(&self) -> Self {
        let mut copy = Self::new(self.registry.clone());
        (copy.ids, copy.cache, copy.clock) = (self.ids.clone(), self.cache.clone(), self.clock);
        (copy.up, copy.is_up_known) = (self.up, self.is_up_known);
        (copy.time, copy.picture_size) = (self.time, self.picture_size);
        (copy.nodes, copy.by_name, copy.wiring) =
            (self.nodes.clone(), self.by_name.clone(), self.wiring.clone());
        for id in self.nodes.keys() {
            copy.nodes[id].state = State::default();
            copy.mark_unstaged(id);
        }
        copy
    }

    /// A snapshot that can follow this document, which from now on keeps its changes until they are taken.
    pub fn twin(&mut self) -> Self {
        self.journal = Some(Vec::new());
        Self { ran: Some(Vec::new()), ..self.snapshot() }
    }

    /// What the twin has not had yet.
    pub fn take_changes(&mut self) -> Changes {
        Changes(self.journal.as_mut().map(std::mem::take).unwrap_or_default())
    }

    /// For a twin: makes the changes that its document made.
    pub fn follow(&mut self, changes: Changes) {
        changes.0.into_iter().for_each(|command| drop(self.apply(command)));
    }

    /// For a twin: makes an edit that needs evaluation, for its document to [`adopt`](Self::adopt).
    ///
    /// The document must not be edited in between.
    pub fn propose(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Changes> {
        self.journal = Some(Vec::new());
        let outcome = self.transaction(edit);
        self.history = History::default();
        let changes = Changes(self.journal.take().unwrap_or_default());
        outcome.map(|()| changes)
    }

    /// Makes, as one undo step, the changes that the twin proposed.
    pub fn adopt(&mut self, changes: Changes) -> Result<()> {
        let journal = self.journal.take();
        let outcome =
            self.transaction(|doc| changes.0.into_iter().try_for_each(|command| doc.perform(command)));
        self.journal = journal;
        outcome
    }

    /// For a twin: what it found since this was last asked.
    pub fn take_findings(&mut self) -> Findings {
        let ran = self.ran.as_mut().map(std::mem::take).unwrap_or_default();
        Findings(
            ran.into_iter().filter_map(|id| Some((id, self.nodes.get(id)?.state.as_hearsay()))).collect(),
        )
    }

    /// Lets the nodes tell what the twin found, as if they had run here and had been edited since.
    pub fn learn(&mut self, findings: Findings) {
        for (id, state) in findings.0 {
            if let Some(node) = self.nodes.get_mut(id) {
                node.state = state;
            }
        }
    }
}
