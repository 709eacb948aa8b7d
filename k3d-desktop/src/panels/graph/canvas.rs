//! The graph as it lies in the window in one frame: painting it, and finding what is under the pointer.

use std::collections::BTreeSet;

use egui::emath::TSTransform;
use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};
use k3d_core::NodeId;
use k3d_core::node::Category;

use super::layout::{Diagram, HEADER, ROW, WIDTH, Wire, inlet_height, outlet_height};
use crate::panels::text_in;
use crate::viewport::distance_to_line;
use crate::{Editor, theme};

/// Smaller than this, boxes have no text or ports.
pub const LEGIBLE: f32 = 0.45;
/// More would only fill the panel with colour.
const MOST_WIRES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Body(usize),
    Inlet(usize, usize),
    Outlet(usize, usize),
}

pub struct Canvas<'a> {
    pub diagram: &'a Diagram,
    pub view: TSTransform,
    pub rect: Rect,
    /// Nodes that are being dragged, and how far, in the graph's units.
    pub lifted: Option<(&'a BTreeSet<NodeId>, Vec2)>,
}

impl Canvas<'_> {
    pub fn box_rect(&self, place: usize) -> Rect {
        let node = &self.diagram.boxes[place];
        let shift =
            self.lifted.filter(|(ids, _)| ids.contains(&node.id)).map_or(Vec2::ZERO, |(_, shift)| shift);
        self.view * node.rect.translate(shift)
    }

    pub fn inlet(&self, (place, port): (usize, usize)) -> Pos2 {
        self.box_rect(place).left_top() + vec2(0.0, inlet_height(port) * self.view.scaling)
    }

    pub fn outlet(&self, (place, port): (usize, usize)) -> Pos2 {
        self.box_rect(place).right_top() + vec2(0.0, outlet_height(port) * self.view.scaling)
    }

    pub fn shown_boxes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.diagram.boxes.len()).filter(|&place| self.box_rect(place).expand(8.0).intersects(self.rect))
    }

    /// Each port of a box, with where it is.
    pub fn ports(&self, editor: &Editor, place: usize) -> impl Iterator<Item = (Part, Pos2)> {
        let node = &self.diagram.boxes[place];
        let outputs = editor.doc()[node.id].node_type().map_or(1, |known| known.outputs.len());
        let inlets =
            (0..node.inlets.len()).map(move |port| (Part::Inlet(place, port), self.inlet((place, port))));
        inlets.chain((0..outputs).map(move |port| (Part::Outlet(place, port), self.outlet((place, port)))))
    }

    pub fn part_at(&self, editor: &Editor, pointer: Pos2) -> Option<Part> {
        self.shown_boxes().rev().filter(|&place| self.box_rect(place).expand(9.0).contains(pointer)).find_map(
            |place| {
                let near = self.ports(editor, place).map(|(part, at)| (at.distance(pointer), part));
                let port = near
                    .filter(|&(miss, _)| miss < 9.0 && self.view.scaling > LEGIBLE)
                    .min_by(|one, other| one.0.total_cmp(&other.0));
                port.map(|(_, part)| part)
                    .or(self.box_rect(place).contains(pointer).then_some(Part::Body(place)))
            },
        )
    }

    pub fn wire_at(&self, pointer: Pos2) -> Option<usize> {
        let miss = |curve: CubicBezierShape| distance_to_line(pointer, &curve.flatten(Some(1.0)));
        let near = self
            .shown_wires()
            .filter(|(_, curve)| Rect::from_points(&curve.points).expand(14.0).contains(pointer));
        let missed = near.map(|(place, curve)| (miss(curve), place)).filter(|&(miss, _)| miss < 14.0);
        missed.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, place)| place)
    }

    fn shown_wires(&self) -> impl Iterator<Item = (usize, CubicBezierShape)> {
        let is_crowded = self.diagram.wires.len() > MOST_WIRES;
        let shown = move |(place, &Wire { from, to, r#type, .. }): (usize, &Wire)| {
            let (from, to) = (self.outlet(from), self.inlet(to));
            let shows = if is_crowded {
                self.rect.contains(to)
            } else {
                Rect::from_two_pos(from, to).expand(40.0).intersects(self.rect)
            };
            shows.then(|| (place, self.curve(from, to, theme::of_type(r#type))))
        };
        self.diagram.wires.iter().enumerate().filter_map(shown).take(MOST_WIRES)
    }

    pub fn curve(&self, from: Pos2, to: Pos2, color: Color32) -> CubicBezierShape {
        let lead = vec2((0.5 * (to.x - from.x).abs()).clamp(20.0 * self.view.scaling, 200.0), 0.0);
        let stroke = Stroke::new((1.8 * self.view.scaling).clamp(0.8, 2.0), color);
        CubicBezierShape::from_points_stroke(
            [from, from + lead, to - lead, to],
            false,
            Color32::TRANSPARENT,
            stroke,
        )
    }

    pub fn paint(&self, painter: &Painter, editor: &Editor, lit_wire: Option<usize>) {
        for (place, mut curve) in self.shown_wires() {
            if lit_wire == Some(place) {
                curve.stroke = Stroke::new(3.0, theme::ACCENT).into();
            }
            painter.line(curve.flatten(Some(0.4)), curve.stroke);
        }
        self.shown_boxes().for_each(|place| self.paint_box(painter, editor, place));
    }

    fn paint_box(&self, painter: &Painter, editor: &Editor, place: usize) {
        let (shown, rect, zoom) = (&self.diagram.boxes[place], self.box_rect(place), self.view.scaling);
        let (node, fault) = (&editor.doc()[shown.id], editor.fault_of(shown.id));
        let tint = node.node_type().map_or(theme::ERROR, |known| theme::of_category(Category::of(known)));
        let (tint, ink) =
            if node.notes().bypassed { (theme::BOX, theme::FAINT) } else { (tint, theme::TEXT) };
        let outline = match () {
            () if editor.selected.active == Some(shown.id) => Some(Color32::WHITE),
            () if editor.selected.nodes.contains(&shown.id) => Some(theme::ACCENT),
            () => fault.as_ref().map(|_| theme::ERROR),
        };
        if zoom <= LEGIBLE {
            painter.rect_filled(rect, 0.0, outline.unwrap_or(tint));
            return;
        }
        // Few sizes of text keep the font's texture small.
        let size = |points: f32| (points * zoom * 2.0).round() / 2.0;
        let row = |middle: f32| {
            Rect::from_center_size(
                rect.center_top() + vec2(0.0, middle * zoom),
                vec2(WIDTH - 18.0, ROW) * zoom,
            )
        };
        painter.rect_filled(rect, 4.0, theme::BAR);
        painter.rect_filled(rect.with_max_y(rect.top() + HEADER * zoom), 4.0, tint);
        painter.rect_stroke(
            rect,
            4.0,
            outline.map_or(Stroke::new(1.0, theme::BOX), |color| Stroke::new(1.5, color)),
            StrokeKind::Outside,
        );
        text_in(painter, row(0.5 * HEADER), node.name(), size(13.0), ink);

        let (about, small) = (row(HEADER + 0.5 * ROW), FontId::proportional(size(11.0)));
        match (&fault, node.warnings().first()) {
            (Some(fault), _) => text_in(painter, about, fault, small.size, theme::ERROR),
            (None, Some(warning)) => text_in(painter, about, warning, small.size, theme::WARNING),
            (None, None) => {
                let took = match node.took().as_secs_f64() {
                    _ if node.notes().bypassed => "bypassed".into(),
                    _ if node.runs() == 0 => String::new(),
                    seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
                    seconds => format!("{seconds:.1} s"),
                };
                let taken = painter.text(
                    about.right_center(),
                    Align2::RIGHT_CENTER,
                    took,
                    small.clone(),
                    theme::FAINT,
                );
                text_in(
                    painter,
                    about.with_max_x(taken.left() - 4.0),
                    node.type_name(),
                    small.size,
                    theme::FAINT,
                );
            }
        }
        for (port, (name, r#type)) in shown.inlets.iter().enumerate() {
            text_in(painter, row(inlet_height(port)), name, small.size, ink);
            painter.circle_filled(self.inlet((place, port)), 4.0 * zoom, theme::of_type(*r#type));
        }
        for (port, output) in node.node_type().into_iter().flat_map(|known| &known.outputs).enumerate() {
            painter.circle_filled(self.outlet((place, port)), 4.5 * zoom, theme::of_type(output.r#type));
            if port > 0 {
                let name = output.name.trim_start_matches("output_");
                painter.text(
                    row(outlet_height(port)).right_center(),
                    Align2::RIGHT_CENTER,
                    name,
                    small.clone(),
                    ink,
                );
            }
        }
    }
}
