//! Lazy evaluation. Edits push staleness downstream, requests pull results, and neither recurses.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use super::{Document, DocumentNode, NodeId};
use crate::data::Reuse;
use crate::mesh::Mesh;
use crate::node::{Cancelled, Context, Link, NodeType, Parameters, Property, Registry, Trace, Type, Value};

/// Why a node failed. Its dependants share it, so they all name the node at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeError {
    /// The node at fault.
    pub node: NodeId,
    /// Its name.
    pub name: Arc<str>,
    /// What went wrong.
    pub cause: String,
}

impl fmt::Display for NodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "node `{}`: {}", self.name, self.cause)
    }
}

impl std::error::Error for NodeError {}

type Outcome = Result<Value, Arc<NodeError>>;

#[derive(Clone, Default)]
pub(super) struct State {
    freshness: Freshness,
    outcome: Option<Outcome>,
    /// When, on the document's clock, it last ran, and when that last changed its outcome.
    ran_at: u64,
    changed_at: u64,
    runs: u32,
    seconds: f32,
    pub trace: Option<Box<Trace>>,
}

impl State {
    pub fn is_fresh(&self) -> bool {
        self.freshness == Freshness::Fresh
    }

    /// For another document, which may show it and may not rely on it.
    pub fn as_hearsay(&self) -> Self {
        Self { freshness: Freshness::Stale, ran_at: 0, changed_at: 0, ..self.clone() }
    }
}

/// Everything downstream of a node that is not fresh is not fresh either.
#[derive(Clone, Copy, Default, PartialEq)]
enum Freshness {
    Fresh,
    /// Something upstream is stale, though its output may turn out the same.
    Suspect,
    #[default]
    Stale,
}

impl DocumentNode {
    /// Why its last run failed, if it did. The fault may be upstream.
    pub fn error(&self) -> Option<&Arc<NodeError>> {
        self.state.outcome.as_ref()?.as_ref().err()
    }

    /// The main output of its last run, which may be out of date.
    pub fn last_output(&self) -> Option<&Value> {
        self.state.outcome.as_ref()?.as_ref().ok()
    }

    /// What its last run warned of.
    pub fn warnings(&self) -> &[String] {
        self.state.trace.as_ref().map_or(&[], |trace| &trace.warnings)
    }

    /// How often it has run.
    pub fn runs(&self) -> usize {
        self.state.runs as usize
    }

    /// How long its last run took, without its inputs'.
    pub fn took(&self) -> Duration {
        Duration::from_secs_f32(self.state.seconds)
    }
}

impl Document {
    /// A node's main output, after running what is out of date.
    pub fn evaluate<T: Property>(&mut self, id: NodeId) -> Result<T> {
        T::from_value(&self.output(id, None)?).with_context(|| format!("node `{}`", self[id].name))
    }

    /// The mesh that a node gives.
    pub fn mesh(&mut self, id: NodeId) -> Result<Mesh> {
        self.evaluate(id)
    }

    /// The output called `name`, or the main one. It fails with a [`NodeError`] or with [`Cancelled`].
    pub fn output(&mut self, id: NodeId, name: Option<&str>) -> Result<Value> {
        self.node(id)?;
        match self.pull(id)?.clone() {
            Ok(main) => self.known_type(id)?.output(name)?.value(&main),
            Err(error) if error.node == id => Err(NodeError::clone(&error).into()),
            Err(error) => {
                Err(NodeError::clone(&error)).context(format!("an input of `{}` failed", self[id].name))
            }
        }
    }

    /// The warnings of the nodes that have run since this was last asked, each with its node's name.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let warned = std::mem::take(&mut self.warned).into_iter().filter_map(|id| self.nodes.get(id));
        warned
            .flat_map(|node| node.warnings().iter().map(|warning| format!("node `{}`: {warning}", node.name)))
            .collect()
    }

    /// What the scripts that have run since this was last asked printed.
    pub fn take_log(&mut self) -> Vec<String> {
        let logged = std::mem::take(&mut self.logged).into_iter().filter_map(|id| self.nodes.get(id));
        logged.filter_map(|node| node.state.trace.as_ref()).flat_map(|trace| trace.log.clone()).collect()
    }

    /// A context like those this document's nodes run in.
    pub fn context(&self) -> Context {
        Context::new(self.registry.clone(), self.cache.clone(), self.time, self.canceller.clone())
            .with_picture_size(self.picture_size)
    }

    pub(super) fn invalidate(&mut self, id: NodeId) {
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            self.mark_unstaged(next);
            let freshness = &mut self.nodes[next].state.freshness;
            if *freshness == Freshness::Fresh {
                *freshness = Freshness::Suspect;
                pending.extend(self.wiring.dependants(next).map(|(dependant, _)| dependant));
            }
        }
        self.nodes[id].state.freshness = Freshness::Stale;
    }

    pub(super) fn pull(&mut self, target: NodeId) -> Result<&Outcome, Cancelled> {
        let (mut cx, mut pending) = (self.context(), vec![target]);
        while let Some(&id) = pending.last() {
            let (node, waiting) = (&self.nodes[id], pending.len());
            if node.state.freshness != Freshness::Fresh {
                let inputs = || node.links().map(|link| (link.node, &self.nodes[link.node].state));
                pending.extend(
                    inputs().filter(|(_, input)| input.freshness != Freshness::Fresh).map(|(id, _)| id),
                );
                if pending.len() > waiting {
                    continue;
                }
                if node.state.freshness == Freshness::Stale
                    || inputs().any(|(_, input)| input.changed_at > node.state.ran_at)
                {
                    self.rerun(id, &mut cx)?;
                }
                self.nodes[id].state.freshness = Freshness::Fresh;
            }
            pending.pop();
        }
        Ok(self.nodes[target].state.outcome.as_ref().expect("a fresh node has run"))
    }

    fn rerun(&mut self, id: NodeId, cx: &mut Context) -> Result<(), Cancelled> {
        self.canceller.take()?;
        let started = Instant::now();
        let links =
            self[id].properties.iter().flat_map(|(name, value)| value.links().map(move |link| (name, link)));
        let handed_on = self[id].main_input().filter(|_| self[id].notes().bypassed);
        let upstream = links
            .filter(|(name, link)| self.stand_in(id, name, link).is_none())
            .filter(|(_, link)| handed_on.is_none_or(|only| only == *link))
            .find_map(|(_, link)| self[link.node].error().cloned());
        self.canceller.note_running(Some(id));
        let mut outcome = match upstream {
            Some(error) => Err(error),
            None => self.run(id, cx, None).map_err(|cause| {
                Arc::new(NodeError { node: id, name: self[id].name.clone(), cause: format!("{cause:#}") })
            }),
        };
        self.canceller.note_running(None);
        if outcome.is_err() {
            // The failure may be the cancellation itself, which is no result to keep.
            self.canceller.take()?;
        }

        let (now, mut trace) = (self.tick(), cx.take_trace());
        self.ran.iter_mut().for_each(|ran| ran.push(id));
        if outcome.is_ok() && !self[id].notes().bypassed {
            self.warn_of_undeclared(id, &mut trace);
        }
        if let Some(trace) = &trace {
            self.warned.extend((!trace.warnings.is_empty()).then_some(id));
            self.logged.extend((!trace.log.is_empty()).then_some(id));
            self.outward.insert(id);
        }
        let state = &mut self.nodes[id].state;
        let is_unchanged = match (&mut outcome, &state.outcome) {
            (Ok(new), Some(Ok(old))) => {
                new.reuse(old);
                new.is(old)
            }
            _ => false,
        };
        *state = State {
            freshness: Freshness::Fresh,
            outcome: Some(outcome),
            ran_at: now,
            changed_at: if is_unchanged { state.changed_at } else { now },
            runs: state.runs.wrapping_add(1),
            seconds: started.elapsed().as_secs_f32(),
            trace,
        };
        Ok(())
    }

    /// Every input is fresh and sound. The node may stop once it has declared the parameter that is `sought`.
    pub(super) fn run(&self, id: NodeId, cx: &mut Context, sought: Option<Arc<str>>) -> Result<Value> {
        let (node_type, mut given) = (self.known_type(id)?, Vec::new());
        if let Some(input) = self[id].main_input().filter(|_| self[id].notes().bypassed)
            && self[input.node].last_output().is_some()
        {
            return self.read_link(input, node_type);
        }
        let mut inputs = Vec::from_iter(node_type.properties.iter().map(|property| property.default.clone()));
        for (name, value) in &self[id].properties {
            let resolved = value
                .map_links(&mut |link| {
                    self.stand_in(id, name, link)
                        .map_or_else(|| self.read_link(link, node_type), Ok)
                        .map(Some)
                })
                .with_context(|| name.clone())?;
            match node_type.place_of(name) {
                Some(place) => inputs[place] = resolved.unwrap_or_default(),
                None if node_type.has_parameters => given.push((name.clone(), resolved.unwrap_or_default())),
                None => return Err(node_type.no_property(name, &[])),
            }
        }
        let parameters = || Arc::new(Parameters { node_type: node_type.clone(), given, sought });
        cx.parameters = node_type.has_parameters.then(parameters);
        self[id].warn_of_other_topology(&inputs, cx);
        let output = node_type.run(&inputs, cx)?;
        if cfg!(debug_assertions)
            && let Value::Mesh(mesh) = &output
        {
            mesh.validate().context("it made an invalid mesh")?;
        }
        Ok(output)
    }

    /// The default look, for a painter whose plugin is missing. A missing mesh has no harmless stand-in.
    fn stand_in(&self, id: NodeId, property: &str, link: &Link) -> Option<Value> {
        if self[link.node].node_type.is_some() {
            return None;
        }
        let wanted = self[id].node_type()?.property(property).ok()?.1.r#type;
        let default = self
            .registry
            .default_painter
            .as_ref()
            .filter(|_| wanted.item().unwrap_or(wanted) == Type::Painter);
        default.cloned().map(Value::Painter)
    }

    /// Goes on with other node types, as after a plugin was rebuilt. Nodes whose type changed will run again.
    pub fn set_registry(&mut self, registry: Arc<Registry>) {
        self.registry = registry;
        self.node_ids().into_iter().for_each(|id| self.update_type(id));
    }

    fn update_type(&mut self, id: NodeId) {
        let new = self.registry.find(&self[id].type_name).cloned();
        if new.as_ref().map(Arc::as_ptr) != self[id].node_type.as_ref().map(Arc::as_ptr) {
            self.nodes[id].node_type = new;
            self.outline_revision += 1;
            self.invalidate(id);
        }
    }

    fn read_link(&self, link: &Link, taker: &NodeType) -> Result<Value> {
        let Some(Ok(main)) = &self[link.node].state.outcome else { unreachable!("inputs run first") };
        Ok(match self.known_type(link.node)?.output(link.output.as_deref())?.value(main)? {
            Value::Painter(child) if taker.output_type() == Type::Painter => {
                child.as_child(self[link.node].name.clone()).into()
            }
            // Arithmetic can overflow in any node. The bounds are cached, and most takers need them anyway.
            Value::Mesh(mesh) if !self.cache.bounds(&mesh).size().is_finite() => {
                anyhow::bail!(
                    "the coordinates that `{}` gives are too large to represent",
                    self[link.node].name
                )
            }
            value => value,
        })
    }
}
