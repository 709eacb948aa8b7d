//! The graph as boxes and wires. A node that the user has not placed stands left of all that use it.

use std::sync::Arc;

use egui::{Pos2, Rect, pos2, vec2};
use k3d_core::node::{Link, Type};
use k3d_core::{Document, NodeId};
use rustc_hash::FxHashMap;

use crate::editor::wiring::{is_wired, output_type, properties};

pub const WIDTH: f32 = 150.0;
pub const HEADER: f32 = 22.0;
pub const ROW: f32 = 16.0;
const GAP: egui::Vec2 = vec2(46.0, 12.0);

pub struct NodeBox {
    pub id: NodeId,
    pub rect: Rect,
    /// The properties that are connected, or can only be.
    pub inlets: Vec<(Arc<str>, Type)>,
}

pub struct Wire {
    pub link: Link,
    /// Places among the boxes, each with that of its port.
    pub from: (usize, usize),
    pub to: (usize, usize),
    pub r#type: Type,
}

#[derive(Default)]
pub struct Diagram {
    pub boxes: Vec<NodeBox>,
    pub wires: Vec<Wire>,
}

/// The height of a port below a box's top, in the graph's units.
pub fn inlet_height(place: usize) -> f32 {
    HEADER + (place as f32 + 1.5) * ROW
}

pub fn outlet_height(place: usize) -> f32 {
    if place == 0 { 0.5 * HEADER } else { inlet_height(place - 1) }
}

impl Diagram {
    pub fn of(doc: &Document) -> Self {
        let ids = doc.node_ids();
        let places = FxHashMap::from_iter(ids.iter().copied().zip(0..));
        let mut diagram = Self::default();
        for (place, &id) in ids.iter().enumerate() {
            let wired = properties(doc, id).filter(|info| is_wired(info.r#type));
            let mut inlets = Vec::from_iter(wired.map(|info| (info.name.clone(), info.r#type)));
            for (name, link) in doc[id]
                .stored_properties()
                .flat_map(|(name, value)| value.links().map(move |link| (name, link)))
            {
                let r#type = output_type(doc, link).unwrap_or(Type::Any);
                let inlet = inlets.iter().position(|(other, _)| other == name).unwrap_or_else(|| {
                    inlets.push((name.clone(), r#type));
                    inlets.len() - 1
                });
                let mut outputs = doc[link.node].node_type().into_iter().flat_map(|known| &known.outputs);
                let outlet = outputs.position(|port| Some(port.name) == link.output.as_deref()).unwrap_or(0);
                diagram.wires.push(Wire {
                    link: link.clone(),
                    from: (places[&link.node], outlet),
                    to: (place, inlet),
                    r#type,
                });
            }
            let rows = inlets.len().max(doc[id].node_type().map_or(0, |known| known.outputs.len() - 1));
            let rect = Rect::from_min_size(Pos2::ZERO, vec2(WIDTH, HEADER + (rows + 1) as f32 * ROW + 3.0));
            diagram.boxes.push(NodeBox { id, rect, inlets });
        }
        diagram.arrange();
        for node in &mut diagram.boxes {
            node.rect = Rect::from_min_size(
                doc[node.id].notes().at.map_or(node.rect.min, Pos2::from),
                node.rect.size(),
            );
        }
        diagram
    }

    /// Each node's column is its longest way to an end. From the ends backwards, each takes the first free
    /// place in its column that is no higher than its user, which keeps chains straight.
    fn arrange(&mut self) {
        let count = self.boxes.len();
        let (mut inputs, mut waiting, mut columns) =
            (vec![Vec::new(); count], vec![0; count], vec![0; count]);
        for &Wire { from, to, .. } in &self.wires {
            inputs[to.0].push((to.1, from.0));
            waiting[from.0] += 1;
        }
        inputs.iter_mut().for_each(|inputs| inputs.sort_by_key(|&(inlet, _)| inlet));
        let ends = Vec::from_iter((0..count).filter(|&node| waiting[node] == 0));
        let mut ready = ends.clone();
        while let Some(node) = ready.pop() {
            for &(_, input) in &inputs[node] {
                columns[input] = columns[input].max(columns[node] + 1);
                waiting[input] -= 1;
                ready.extend((waiting[input] == 0).then_some(input));
            }
        }
        let (mut free, mut is_placed) = (vec![0.0f32; count], vec![false; count]);
        let mut pending = Vec::from_iter(ends.into_iter().rev().map(|end| (end, 0.0)));
        while let Some((node, highest)) = pending.pop() {
            if !std::mem::replace(&mut is_placed[node], true) {
                let (column, rect) = (columns[node], &mut self.boxes[node].rect);
                *rect = Rect::from_min_size(
                    pos2(-(column as f32) * (WIDTH + GAP.x), free[column].max(highest)),
                    rect.size(),
                );
                free[column] = rect.bottom() + GAP.y;
                pending.extend(inputs[node].iter().rev().map(|&(_, input)| (input, rect.top())));
            }
        }
    }
}
