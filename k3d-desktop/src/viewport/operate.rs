//! Modelling tools: each inserts a node, one of whose properties then follows the mouse.

use egui::{Event, Id, InputState, Pos2};
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Value, words};

use super::lens::Lens;
use super::modal::{Entry, Verdict, snapped};
use crate::Editor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Extrude,
    Inset,
    Bevel,
    LoopCut,
    Subdivide,
}

impl Operation {
    /// Its node, the property that follows the mouse, and the one that follows the wheel.
    fn names(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Extrude => ("ExtrudeFaces", "distance", Some("segments")),
            Self::Inset => ("InsetFaces", "thickness", None),
            Self::Bevel => ("BevelEdges", "width", Some("segments")),
            Self::LoopCut => ("LoopCut", "slide", Some("cuts")),
            Self::Subdivide => ("CatmullClark", "level", None),
        }
    }
}

pub struct Operate {
    operation: Operation,
    nodes: Vec<NodeId>,
    pivot: DVec3,
    /// Where the selected faces look, in the world, as long as a unit of the mesh is there.
    normal: DVec3,
    start: Pos2,
    entry: Entry,
    count: u32,
    pub caption: String,
}

fn gesture() -> Id {
    Id::new("operate")
}

impl Operate {
    pub fn start(editor: &mut Editor, operation: Operation, lens: &Lens, start: Pos2) -> Result<Self> {
        editor.catch_up()?;
        editor.end_gesture();
        let has_components =
            editor.selection().mode != Component::Node && !editor.selection().picked.is_empty();
        match operation {
            Operation::Extrude | Operation::Inset => {
                ensure!(has_components, "select some faces first: press 3, and click")
            }
            Operation::LoopCut => {
                ensure!(has_components, "select an edge to cut across first: press 2, and click")
            }
            Operation::Bevel | Operation::Subdivide => {}
        }
        let pivot = editor.selection_extent().map_or(lens.viewpoint.camera().target, |(_, pivot)| pivot);
        let normal = normal_of_selection(editor).unwrap_or(lens.back());
        let (nodes, entry, caption) = Default::default();
        let mut tool = Self { operation, nodes, pivot, normal, start, entry, count: 1, caption };
        let (type_name, property, _) = operation.names();
        tool.nodes =
            editor.modify(gesture(), type_name, vec![(property, tool.dragged(lens, start, false).into())])?;
        Ok(tool)
    }

    pub fn update(&mut self, editor: &mut Editor, lens: &Lens, input: &InputState, snaps: bool) -> Verdict {
        let (verdict, (_, property, counted)) = (self.entry.read(input), self.operation.names());
        for event in &input.events {
            if let Event::MouseWheel { delta, .. } = event {
                self.count =
                    self.count.saturating_add_signed(delta.y.round().clamp(-1.0, 1.0) as i32).clamp(1, 64);
            }
        }
        let dragged = self.dragged(lens, input.pointer.latest_pos().unwrap_or(self.start), snaps);
        let value = self.entry.numbers().first().copied().unwrap_or(dragged);
        let stored =
            if self.operation == Operation::Subdivide { Value::Integer(value as i64) } else { value.into() };
        let set = |doc: &mut Document| {
            self.nodes.iter().try_for_each(|&id| {
                let counted = counted.filter(|name| self.count > 1 || doc[id].stored(name).is_some());
                counted.into_iter().try_for_each(|name| doc.set(id, name, self.count))?;
                doc.set(id, property, stored.clone())
            })
        };
        // A number that is out of range may only be half typed.
        let is_set = verdict != Verdict::CallOff && editor.edit_in(gesture(), set).is_some();
        if self.nodes.is_empty() || (verdict != Verdict::GoOn && !is_set) {
            editor.call_off(gesture());
            return Verdict::CallOff;
        }
        let wheel = counted.map_or_else(String::new, |name| format!("wheel: {name} ({})    ", self.count));
        let value = words::rounded(value, 5);
        self.caption = format!(
            "{:?}: {property} {value}      {wheel}Ctrl: snap    type a number    Esc: cancel",
            self.operation
        );
        verdict
    }

    fn dragged(&self, lens: &Lens, cursor: Pos2, snaps: bool) -> f64 {
        let (size, sideways) = (self.normal.length(), f64::from(cursor.x - self.start.x));
        let length = |world: f64| snapped(world / size, lens.round_length(self.pivot), snaps);
        match self.operation {
            Operation::Extrude => length(lens.along([self.start, cursor], self.pivot, self.normal / size)),
            // Any direction will do, so that it works wherever the cursor was.
            Operation::Inset | Operation::Bevel => {
                length(0.5 * f64::from(cursor.distance(self.start)).max(4.0) * lens.unit_at(self.pivot))
            }
            Operation::LoopCut => snapped((sideways / 200.0).clamp(-1.0, 1.0), 0.1, snaps),
            Operation::Subdivide => (1.0 + (sideways / 80.0).floor()).clamp(1.0, 5.0),
        }
    }
}

fn normal_of_selection(editor: &Editor) -> Option<DVec3> {
    let (&id, cache) = (editor.selection().picked.keys().next()?, editor.doc().cache());
    let mesh = editor
        .selected
        .stored_for(id, cache)
        .unwrap_or(Selection::All)
        .apply(&editor.instance(id)?.mesh)
        .ok()?;
    let chosen = mesh.face_weights(cache).chosen(mesh.faces().len());
    let sum: DVec3 = chosen.iter().map(|&face| mesh.faces().face(face as usize).normal(mesh.points())).sum();
    // All round a tube they cancel, and one face has to stand for the rest.
    let first = || Some(mesh.faces().face(*chosen.first()? as usize).normal(mesh.points()));
    let local = if sum.length() > 1e-6 { sum.normalize() } else { first().unwrap_or(DVec3::Z) };
    Some(editor.matrix_of(id).transform_vector3(local)).filter(|normal| normal.try_normalize().is_some())
}
