//! Commands, transactions, undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;

use super::{Document, DocumentNode, NodeId};
use crate::geometry::Axis;
use crate::node::Value;

/// How many steps can be undone.
pub const UNDO_STEPS: usize = 10_000;

/// One change, already checked. Applying it gives the command that takes it back.
pub(super) enum Command {
    /// The id is detached from the slot map.
    Insert(NodeId, Box<DocumentNode>),
    /// Nothing depends on the node.
    Remove(NodeId),
    Set(NodeId, Arc<str>, Option<Value>),
    Rename(NodeId, Arc<str>),
    SetUp(Axis),
}

/// Commands to apply from last to first.
type Step = Vec<Command>;

#[derive(Default)]
pub(super) struct History {
    undo: VecDeque<Step>,
    redo: Vec<Step>,
    /// Takes back the running transaction.
    open: Step,
    depth: usize,
}

impl Document {
    /// Makes all that `edit` does one undo step. If it fails, the document is left as it was.
    pub fn transaction<T>(&mut self, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.history.open.len();
        self.history.depth += 1;
        let outcome = edit(self);
        self.history.depth -= 1;
        if outcome.is_err() {
            let done = self.history.open.split_off(start);
            let undone = self.replay(done);
            self.discard([undone]);
        } else if self.history.depth == 0 && !self.history.open.is_empty() {
            let history = &mut self.history;
            history.undo.push_back(history.open.split_off(0));
            let mut lost = std::mem::take(&mut history.redo);
            lost.extend(history.undo.drain(..history.undo.len().saturating_sub(UNDO_STEPS)));
            self.discard(lost);
        }
        outcome
    }

    /// Takes back the last step. False if there is none, or a transaction is running.
    pub fn undo(&mut self) -> bool {
        let is_idle = self.history.depth == 0;
        let Some(step) = self.history.undo.pop_back_if(|_| is_idle) else { return false };
        let inverse = self.replay(step);
        self.history.redo.push(inverse);
        true
    }

    /// Does the last undone step again. False if there is none, or a transaction is running.
    pub fn redo(&mut self) -> bool {
        let is_idle = self.history.depth == 0;
        let Some(step) = self.history.redo.pop_if(|_| is_idle) else { return false };
        let inverse = self.replay(step);
        self.history.undo.push_back(inverse);
        true
    }

    /// Forgets every step, so that the present state is the first.
    pub fn clear_history(&mut self) {
        let steps = Vec::from_iter(self.history.undo.drain(..).chain(self.history.redo.drain(..)));
        self.discard(steps);
    }

    pub(super) fn perform(&mut self, command: Command) -> Result<()> {
        self.transaction(|doc| {
            let inverse = doc.apply(command);
            doc.history.open.push(inverse);
            Ok(())
        })
    }

    fn replay(&mut self, step: Step) -> Step {
        step.into_iter().rev().map(|command| self.apply(command)).collect()
    }

    /// Frees the slots of nodes that can no longer come back.
    fn discard(&mut self, steps: impl IntoIterator<Item = Step>) {
        for command in steps.into_iter().flatten() {
            if let Command::Insert(id, node) = command {
                self.nodes.reattach(id, *node);
                self.nodes.remove(id);
            }
        }
    }

    pub(super) fn apply(&mut self, command: Command) -> Command {
        match command {
            Command::Insert(id, node) => {
                self.wiring.add(id);
                node.properties.iter().for_each(|(name, value)| self.wiring.rewire(id, name, value.links()));
                self.by_name.insert(node.name.clone(), id);
                self.nodes.reattach(id, *node);
                self.mark_unstaged(id);
                Command::Remove(id)
            }
            Command::Remove(id) => {
                self.mark_unstaged(id);
                let mut node = self.nodes.detach(id).expect("a command is checked before it is made");
                node.properties.iter().for_each(|(name, _)| self.wiring.rewire(id, name, std::iter::empty()));
                self.wiring.remove(id);
                self.by_name.remove(&node.name);
                // History holds commands, never meshes.
                node.state = Default::default();
                Command::Insert(id, Box::new(node))
            }
            Command::Set(id, name, value) => {
                self.wiring.rewire(id, &name, value.iter().flat_map(Value::links));
                let properties = &mut self.nodes[id].properties;
                let found = properties.binary_search_by(|(other, _)| other.cmp(&name));
                let old = found.ok().map(|place| properties.remove(place).1);
                if let (Ok(place) | Err(place), Some(value)) = (found, value) {
                    properties.reserve_exact(1);
                    properties.insert(place, (name.clone(), value));
                }
                self.invalidate(id);
                Command::Set(id, name, old)
            }
            Command::Rename(id, name) => {
                let old = std::mem::replace(&mut self.nodes[id].name, name.clone());
                self.by_name.remove(&old);
                self.by_name.insert(name, id);
                if self.nodes[id].error().is_some() {
                    // Its error holds its name.
                    self.invalidate(id);
                }
                Command::Rename(id, old)
            }
            Command::SetUp(axis) => Command::SetUp(std::mem::replace(&mut self.up, axis)),
        }
    }
}
