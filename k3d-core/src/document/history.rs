//! Commands, transactions, undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{Document, DocumentNode, NodeId, Notes};
use crate::geometry::Axis;
use crate::node::Value;

/// How many steps can be undone.
pub const UNDO_STEPS: usize = 10_000;

/// One change, already checked. Applying it gives the command that takes it back.
#[derive(Clone)]
pub(super) enum Command {
    Insert(NodeId, Box<DocumentNode>),
    /// Nothing depends on the node.
    Remove(NodeId),
    Set(NodeId, Arc<str>, Option<Value>),
    Rename(NodeId, Arc<str>),
    Annotate(NodeId, Notes),
    SetUp(Axis),
}

impl Command {
    /// The property, or else the notes, that it overwrites.
    fn place(&self) -> Option<(NodeId, Option<&str>)> {
        match self {
            Self::Set(id, name, _) => Some((*id, Some(name))),
            Self::Annotate(id, _) => Some((*id, None)),
            _ => None,
        }
    }
}

struct Step {
    /// To apply from last to first.
    commands: Vec<Command>,
    /// The revision that they lead to.
    revision: u64,
}

#[derive(Default)]
pub(super) struct History {
    undo: VecDeque<Step>,
    redo: Vec<Step>,
    /// Takes back the running transaction.
    open: Vec<Command>,
    depth: usize,
    revision: u64,
    newest_revision: u64,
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
            self.discard(undone);
        } else if self.history.depth == 0 && !self.history.open.is_empty() {
            let history = &mut self.history;
            history.undo.push_back(Step { commands: history.open.split_off(0), revision: history.revision });
            history.newest_revision += 1;
            history.revision = history.newest_revision;
            let mut lost = std::mem::take(&mut history.redo);
            lost.extend(history.undo.drain(..history.undo.len().saturating_sub(UNDO_STEPS)));
            self.discard(lost.into_iter().flat_map(|step| step.commands));
        }
        outcome
    }

    /// Names the present state. Each step makes a new number, and undo and redo bring old ones back.
    pub fn revision(&self) -> u64 {
        self.history.revision
    }

    /// Takes back the last step. False if there is none, or a transaction is running.
    pub fn undo(&mut self) -> bool {
        let is_idle = self.history.depth == 0;
        let Some(step) = self.history.undo.pop_back_if(|_| is_idle) else { return false };
        let inverse = self.take_step(step);
        self.history.redo.push(inverse);
        true
    }

    /// Does the last undone step again. False if there is none, or a transaction is running.
    pub fn redo(&mut self) -> bool {
        let is_idle = self.history.depth == 0;
        let Some(step) = self.history.redo.pop_if(|_| is_idle) else { return false };
        let inverse = self.take_step(step);
        self.history.undo.push_back(inverse);
        true
    }

    /// Takes back the last step for good, as when a drag is called off.
    pub fn retract(&mut self) {
        if self.undo() {
            let lost = std::mem::take(&mut self.history.redo);
            self.discard(lost.into_iter().flat_map(|step| step.commands));
        }
    }

    /// Makes the last two steps one, as the moves of a drag are. Values that only came between are dropped.
    pub fn join_steps(&mut self) {
        let has_two = self.history.undo.len() > 1;
        let Some(last) = self.history.undo.pop_back_if(|_| has_two) else { return };
        let earlier = self.history.undo.back().into_iter().flat_map(|step| &step.commands);
        let restored = FxHashSet::from_iter(earlier.filter_map(Command::place));
        let is_between = |command: &Command| {
            command.place().is_some_and(|place| restored.contains(&place)) && !self.rewires(command)
        };
        if !last.commands.iter().all(is_between)
            && let Some(earlier) = self.history.undo.back_mut()
        {
            earlier.commands.extend(last.commands);
        }
    }

    /// Forgets every step, so that the present state is the first.
    pub fn clear_history(&mut self) {
        let steps = Vec::from_iter(self.history.undo.drain(..).chain(self.history.redo.drain(..)));
        self.discard(steps.into_iter().flat_map(|step| step.commands));
    }

    pub(super) fn perform(&mut self, command: Command) -> Result<()> {
        self.transaction(|doc| {
            let inverse = doc.apply(command);
            doc.history.open.push(inverse);
            Ok(())
        })
    }

    fn take_step(&mut self, step: Step) -> Step {
        let revision = std::mem::replace(&mut self.history.revision, step.revision);
        Step { commands: self.replay(step.commands), revision }
    }

    fn replay(&mut self, commands: Vec<Command>) -> Vec<Command> {
        commands.into_iter().rev().map(|command| self.apply(command)).collect()
    }

    /// Frees the ids of nodes that can no longer come back.
    fn discard(&mut self, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            if let Command::Insert(id, _) = command
                && !self.nodes.contains_key(id)
            {
                self.ids.lock().remove(id);
            }
        }
    }

    /// Whether `command` makes or cuts a connection.
    fn rewires(&self, command: &Command) -> bool {
        let Command::Set(id, name, new) = command else { return false };
        let old = self.nodes.get(*id).and_then(|node| node.stored(name));
        old.into_iter().chain(new).any(|value| value.links().next().is_some())
    }

    pub(super) fn apply(&mut self, command: Command) -> Command {
        if let Some(journal) = &mut self.journal {
            journal.push(command.clone());
        }
        self.outline_revision += u64::from(!matches!(command, Command::Set(..)) || self.rewires(&command));
        match command {
            Command::Insert(id, mut node) => {
                // A plugin may have been rebuilt while the node was away.
                node.node_type = self.registry.find(&node.type_name).cloned();
                self.clock = self.clock.max(node.order);
                self.wiring.add(id);
                node.properties.iter().for_each(|(name, value)| self.wiring.rewire(id, name, value.links()));
                self.by_name.insert(node.name.clone(), id);
                self.nodes.insert(id, node);
                self.mark_unstaged(id);
                Command::Remove(id)
            }
            Command::Remove(id) => {
                self.mark_unstaged(id);
                let mut node = self.nodes.remove(id).expect("a command is checked before it is made");
                node.properties.iter().for_each(|(name, _)| self.wiring.rewire(id, name, std::iter::empty()));
                self.wiring.remove(id);
                self.by_name.remove(&node.name);
                // History holds commands, never meshes.
                node.state = Default::default();
                Command::Insert(id, node)
            }
            Command::Set(id, name, value) => {
                self.wiring.rewire(id, &name, value.iter().flat_map(Value::links));
                let mut properties = Vec::from(std::mem::take(&mut self.nodes[id].properties));
                let found = properties.binary_search_by(|(other, _)| other.cmp(&name));
                let old = found.ok().map(|place| properties.remove(place).1);
                if let (Ok(place) | Err(place), Some(value)) = (found, value) {
                    properties.reserve_exact(1);
                    properties.insert(place, (name.clone(), value));
                }
                self.nodes[id].properties = properties.into();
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
            Command::Annotate(id, notes) => {
                let old = self.nodes[id].notes();
                self.nodes[id].notes = (notes != Notes::default()).then(|| notes.into());
                if (old.bypassed, old.made_on) != (notes.bypassed, notes.made_on) {
                    self.invalidate(id);
                }
                Command::Annotate(id, old)
            }
            Command::SetUp(axis) => Command::SetUp(std::mem::replace(&mut self.up, axis)),
        }
    }
}
