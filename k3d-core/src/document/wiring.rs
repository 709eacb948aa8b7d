//! The connections between nodes, as a directed acyclic graph.

use std::collections::VecDeque;
use std::sync::Arc;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::NodeId;
use crate::node::Link;

/// The ports that a connection joins.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wire {
    /// The output it leaves, or `None` for the main one.
    pub output: Option<Arc<str>>,
    /// The property it enters.
    pub property: Arc<str>,
}

/// Data flows along the edges.
///
/// Removing an edge from a petgraph walks its node's whole list, and one mesh may feed 100,000 instances.
/// So a cut wire only loses its weight, and the graph is rebuilt once most of it is dead.
#[derive(Clone, Default)]
pub(super) struct Wiring {
    graph: DiGraph<NodeId, Option<Arc<Wire>>>,
    /// Edges between like ports share their weight.
    wires: FxHashSet<Arc<Wire>>,
    vertices: SecondaryMap<NodeId, Vertex>,
    dead: usize,
}

#[derive(Clone)]
struct Vertex {
    index: NodeIndex,
    inputs: SmallVec<[EdgeIndex; 4]>,
}

impl Wiring {
    pub fn add(&mut self, node: NodeId) {
        self.vertices.insert(node, Vertex { index: self.graph.add_node(node), inputs: SmallVec::new() });
    }

    /// Nothing may be connected to `node` any more.
    pub fn remove(&mut self, node: NodeId) {
        self.vertices.remove(node);
        self.dead += 1;
    }

    /// Makes `links` the only connections into one property.
    pub fn rewire<'a>(&mut self, node: NodeId, property: &Arc<str>, links: impl Iterator<Item = &'a Link>) {
        self.vertices[node].inputs.retain(|&mut edge| {
            let is_cut = self.graph[edge].take_if(|wire| wire.property == *property).is_some();
            self.dead += usize::from(is_cut);
            !is_cut
        });
        for link in links {
            self.connect(link.node, node, Wire { output: link.output.clone(), property: property.clone() });
        }
        if 2 * self.dead > self.graph.node_count() + self.graph.edge_count() {
            self.compact();
        }
    }

    /// Each node that `node` feeds, once per connection.
    pub fn dependants(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Wire)> {
        let edges = self.graph.edges_directed(self.vertices[node].index, Outgoing);
        edges.filter_map(|edge| Some((self.graph[edge.target()], edge.weight().as_deref()?)))
    }

    /// The cycle that a connection from `source` into `target` closes, from `target` round to `target`.
    pub fn cycle(&self, source: NodeId, target: NodeId) -> Option<Vec<NodeId>> {
        if source != target && self.vertices[source].inputs.is_empty() {
            return None;
        }
        let (mut came_from, mut frontier) = (FxHashMap::default(), VecDeque::from([target]));
        while let Some(node) = frontier.pop_front() {
            if node == source {
                let mut path =
                    Vec::from_iter(std::iter::successors(Some(source), |node| came_from.get(node).copied()));
                path.reverse();
                path.push(target);
                return Some(path);
            }
            for (next, _) in self.dependants(node).filter(|&(next, _)| next != target) {
                came_from.entry(next).or_insert_with(|| {
                    frontier.push_back(next);
                    node
                });
            }
        }
        None
    }

    /// Some cycle, if the graph has one. For a graph that was wired without checks.
    pub fn any_cycle(&mut self) -> Option<Vec<NodeId>> {
        if self.dead > 0 {
            self.compact();
        }
        kosaraju_scc(&self.graph).into_iter().find_map(|mut component| {
            component.sort_unstable();
            let inputs = self.graph.neighbors_directed(component[0], Incoming);
            let source = inputs.into_iter().find(|input| component.binary_search(input).is_ok())?;
            self.cycle(self.graph[source], self.graph[component[0]])
        })
    }

    fn connect(&mut self, source: NodeId, target: NodeId, wire: Wire) {
        let wire = self.wires.get(&wire).cloned().unwrap_or_else(|| {
            let new = Arc::new(wire);
            self.wires.insert(new.clone());
            new
        });
        let edge = self.graph.add_edge(self.vertices[source].index, self.vertices[target].index, Some(wire));
        self.vertices[target].inputs.push(edge);
    }

    fn compact(&mut self) {
        let old = std::mem::take(self);
        old.vertices.keys().for_each(|node| self.add(node));
        for edge in old.graph.edge_references() {
            if let Some(wire) = edge.weight() {
                self.connect(old.graph[edge.source()], old.graph[edge.target()], Wire::clone(wire));
            }
        }
    }
}
