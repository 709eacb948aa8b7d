//! The node graph.

mod canvas;
mod layout;

use egui::emath::TSTransform;
use egui::{Button, PointerButton, Popup, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2};
use k3d_core::node::Link;
use k3d_core::{Document, ErrorContext, NodeId, Result, props};

use super::{Request, combine, name};
use crate::actions::{Action, Command};
use crate::editor::modelling::Site;
use crate::editor::selection::Combine;
use crate::editor::wiring::{self, Inlet};
use crate::{Editor, theme};
use canvas::{Canvas, LEGIBLE, Part};
use layout::{Diagram, HEADER, WIDTH, Wire};

/// Where in the graph a new node goes.
#[derive(Clone, Default)]
pub struct Placing {
    at: Pos2,
    /// The output that it takes.
    pub from: Option<Link>,
    /// What took that output until now, if it goes on a wire.
    before: Option<Inlet>,
}

impl Placing {
    pub fn add(self, editor: &mut Editor, type_name: &str) {
        let added = editor.edit(|doc| {
            // On a wire, the layout makes room for it.
            let at = self.before.is_none().then_some(self.at.into());
            let id = match self.from {
                Some(from) => {
                    Site::new(doc, from, Vec::from_iter(self.before)).insert(doc, type_name, props! {})?
                }
                None => doc.add(type_name, props! {})?,
            };
            wiring::place(doc, id, at).map(|()| id)
        });
        editor.choose_nodes(added, Combine::Replace);
    }
}

enum Drag {
    Panning,
    Nodes(Pos2),
    Box(Pos2),
    /// A wire from an output, which may have been pulled out of a property.
    Wire(Link, (usize, usize), Option<Inlet>),
}

#[derive(Default)]
pub struct Graph {
    diagram: Diagram,
    built_for: Option<u64>,
    /// From the graph's units to the panel's. With none, it keeps the graph in view by itself.
    view: Option<TSTransform>,
    frames_selection: bool,
    drag: Option<Drag>,
    /// A wire that was dropped on a node and has a choice of properties.
    offer: Option<(Link, NodeId, Pos2)>,
    placing: Placing,
}

impl Graph {
    pub fn frame(&mut self, selection_only: bool) {
        (self.view, self.frames_selection) = (None, selection_only);
    }

    /// Under the pointer, and on the wire that is there.
    pub fn placing(&self) -> Placing {
        self.placing.clone()
    }

    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor, actions: &mut Vec<Action>) -> Option<Request> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        name(&response, || "Graph canvas".into());
        let revision = Some(editor.doc().outline_revision());
        if std::mem::replace(&mut self.built_for, revision) != revision {
            (self.diagram, self.drag) = (Diagram::of(editor.doc()), None);
        }
        let view = TSTransform::from_translation(rect.min.to_vec2()) * self.navigate(ui, &response, editor);
        let diagram = std::mem::take(&mut self.diagram);
        let pointer = ui.input(|input| input.pointer.latest_pos()).unwrap_or(rect.center());
        let (chosen, shift) = match self.drag {
            Some(Drag::Nodes(start)) => (editor.selected.nodes.clone(), (pointer - start) / view.scaling),
            _ => Default::default(),
        };
        let canvas = Canvas { diagram: &diagram, view, rect, lifted: Some((&chosen, shift)) };
        let is_pointed_at = response.contains_pointer() && matches!(self.drag, None | Some(Drag::Nodes(_)));
        let part = response.contains_pointer().then(|| canvas.part_at(editor, pointer)).flatten();
        let is_loose = |id: NodeId| {
            editor.doc()[id].links().next().is_none()
                && wiring::users(editor.doc(), &wiring::link_to(id)).is_empty()
        };
        let can_splice = chosen.first().map_or(part.is_none(), |&id| chosen.len() == 1 && is_loose(id));
        let wire = (is_pointed_at && can_splice).then(|| canvas.wire_at(pointer)).flatten();

        canvas.paint(&ui.painter_at(rect), editor, wire);
        self.paint_drag(ui, &canvas, pointer);
        label_parts(ui, &canvas, editor);
        let wire = wire.map(|place| ends(&diagram, &diagram.wires[place]));
        if response.hovered() {
            let (from, before) = wire.clone().unzip();
            self.placing =
                Placing { at: view.inverse() * pointer - Vec2::new(0.5 * WIDTH, 0.5 * HEADER), from, before };
        }
        let mut request = self.point(ui, &response, &canvas, part, wire, editor);
        self.menus(ui, &response, editor, actions, &mut request);
        self.diagram = diagram;
        request
    }

    fn navigate(&mut self, ui: &Ui, response: &Response, editor: &Editor) -> TSTransform {
        let mut view = self.view.unwrap_or_else(|| self.fitting(response.rect.size(), editor));
        let (before, is_panning) = (view, matches!(self.drag, Some(Drag::Panning)));
        view.translation += if is_panning { response.drag_delta() } else { Vec2::ZERO };
        if let Some(pointer) = response.hover_pos().map(|pointer| pointer - response.rect.min) {
            let (zoom, swipe) = ui.input(crate::wheel::zoom_and_swipe);
            view.translation += swipe;
            if zoom != 1.0 {
                let scaling = (view.scaling * zoom).clamp(0.03, 2.0);
                view = TSTransform::new(
                    pointer - (pointer - view.translation) * (scaling / view.scaling),
                    scaling,
                );
            }
        }
        if view != before || self.drag.is_some() || std::mem::take(&mut self.frames_selection) {
            self.view = Some(view);
        }
        view
    }

    /// All of the graph if it can be read so, and otherwise what is around the active node.
    fn fitting(&self, size: Vec2, editor: &Editor) -> TSTransform {
        let boxes = self
            .diagram
            .boxes
            .iter()
            .filter(|node| !self.frames_selection || editor.selected.nodes.contains(&node.id));
        let whole = boxes.map(|node| node.rect).reduce(Rect::union).unwrap_or(Rect::ZERO).expand(16.0);
        let scaling =
            (size / whole.size()).min_elem().clamp(if self.frames_selection { 0.03 } else { 0.62 }, 1.0);
        let active = self.diagram.boxes.iter().find(|node| Some(node.id) == editor.selected.active);
        let slack = (0.5 * (whole.size() - size / scaling)).max(Vec2::ZERO);
        let centre = Rect::from_center_size(whole.center(), 2.0 * slack)
            .clamp(active.map_or(whole.right_top(), |node| node.rect.center()));
        TSTransform::new(0.5 * size - centre.to_vec2() * scaling, scaling)
    }

    fn paint_drag(&self, ui: &Ui, canvas: &Canvas, pointer: Pos2) {
        let painter = ui.painter_at(canvas.rect);
        match self.drag {
            Some(Drag::Wire(_, from, _)) => {
                _ = painter.add(canvas.curve(canvas.outlet(from), pointer, theme::ACCENT))
            }
            Some(Drag::Box(start)) => {
                _ = painter.rect_stroke(
                    Rect::from_two_pos(start, pointer),
                    0.0,
                    Stroke::new(1.0, theme::ACCENT),
                    StrokeKind::Inside,
                )
            }
            _ => {}
        }
    }

    fn point(
        &mut self,
        ui: &Ui,
        response: &Response,
        canvas: &Canvas,
        part: Option<Part>,
        wire: Option<(Link, Inlet)>,
        editor: &mut Editor,
    ) -> Option<Request> {
        let (modifiers, origin, pointer) =
            ui.input(|input| (input.modifiers, input.pointer.press_origin(), input.pointer.latest_pos()));
        let (boxes, pointer) = (&canvas.diagram.boxes, pointer?);
        let node =
            part.map(|(Part::Body(place) | Part::Inlet(place, _) | Part::Outlet(place, _))| boxes[place].id);
        if let Some(origin) = origin.filter(|_| response.drag_started()) {
            let is_panning = modifiers.alt || !response.dragged_by(PointerButton::Primary);
            self.drag = Some(if is_panning { Drag::Panning } else { begin_drag(canvas, origin, editor) });
        } else if response.double_clicked() && node.is_none() {
            return Some(Request::Node(self.placing()));
        } else if response.clicked()
            || (response.secondary_clicked() && node.is_some_and(|id| !editor.selected.nodes.contains(&id)))
        {
            // The picture must not slide away under the pointer.
            self.view = Some(TSTransform::from_translation(-canvas.rect.min.to_vec2()) * canvas.view);
            editor.choose_nodes(node, combine(modifiers));
        }
        match self.drag.take_if(|_| !response.dragged())? {
            Drag::Panning => {}
            Drag::Box(start) => {
                let inside = canvas
                    .shown_boxes()
                    .filter(|&place| canvas.box_rect(place).intersects(Rect::from_two_pos(start, pointer)));
                editor.choose_nodes(
                    inside.map(|place| boxes[place].id),
                    if modifiers.shift { Combine::Add } else { Combine::Replace },
                );
            }
            Drag::Nodes(_) => _ = editor.edit(|doc| drop_nodes(doc, canvas, wire)),
            Drag::Wire(from, _, old) => {
                let is_wired = wiring::output_type(editor.doc(), &from).is_some_and(wiring::is_wired);
                let inlet = match (part, node) {
                    (Some(Part::Inlet(place, port)), _) => {
                        Some((boxes[place].id, boxes[place].inlets[port].0.clone()))
                    }
                    (_, Some(id)) => wiring::inlet_for(editor.doc(), id, &from).filter(|_| is_wired),
                    _ => None,
                };
                match (inlet, node, old) {
                    (None, None, None) => {
                        return Some(Request::Node(Placing {
                            from: Some(from),
                            before: None,
                            at: canvas.view.inverse() * pointer,
                        }));
                    }
                    (None, Some(id), _) => self.offer = Some((from, id, pointer)),
                    (new, _, old) if new == old => {}
                    (new, _, old) => {
                        _ = editor.edit(|doc| {
                            old.iter().try_for_each(|old| wiring::replace(doc, old, &from, None))?;
                            new.iter().try_for_each(|new| wiring::connect(doc, &from, new))
                        })
                    }
                }
            }
        }
        None
    }

    fn menus(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        actions: &mut Vec<Action>,
        request: &mut Option<Request>,
    ) {
        response.context_menu(|ui| {
            if ui
                .add(Button::new("Add a node…").shortcut_text(Command::of(Action::AddNode).first_key()))
                .clicked()
            {
                *request = Some(Request::Node(self.placing()));
            }
            for action in
                [Action::Bypass, Action::Duplicate, Action::Copy, Action::Paste, Action::Delete, Action::Tidy]
            {
                actions.extend(ui.add(Command::of(action).button()).clicked().then_some(action));
            }
        });
        let Some((from, id, at)) = self.offer.clone().filter(|(_, id, _)| editor.doc().node(*id).is_ok())
        else {
            return;
        };
        let (given, mut is_open) = (wiring::output_type(editor.doc(), &from), true);
        let fitting = wiring::properties(editor.doc(), id)
            .filter(|info| given.is_some_and(|given| wiring::fits(info.r#type, given)));
        let names = Vec::from_iter(fitting.map(|info| info.name.clone()));
        Popup::new(response.id.with("offer"), ui.ctx().clone(), at, ui.layer_id())
            .open_bool(&mut is_open)
            .show(|ui| {
                ui.colored_label(
                    theme::FAINT,
                    if names.is_empty() { "No property takes this" } else { "Connect to" },
                );
                for name in names.into_iter().filter(|name| ui.button(&**name).clicked()) {
                    editor.edit(|doc| wiring::connect(doc, &from, &(id, name)));
                }
            });
        self.offer.take_if(|_| !is_open);
    }
}

fn ends(diagram: &Diagram, Wire { link, to: (place, port), .. }: &Wire) -> (Link, Inlet) {
    (link.clone(), (diagram.boxes[*place].id, diagram.boxes[*place].inlets[*port].0.clone()))
}

fn begin_drag(canvas: &Canvas, origin: Pos2, editor: &mut Editor) -> Drag {
    let diagram = canvas.diagram;
    let place = match canvas.part_at(editor, origin) {
        None => return Drag::Box(origin),
        Some(Part::Outlet(place, port)) => {
            let node = diagram.boxes[place].id;
            let output = editor.doc()[node]
                .node_type()
                .filter(|_| port > 0)
                .map(|known| known.outputs[port].name.into());
            return Drag::Wire(Link { node, output }, (place, port), None);
        }
        Some(Part::Inlet(place, port)) => match diagram.wires.iter().rfind(|wire| wire.to == (place, port)) {
            Some(wire) => return Drag::Wire(wire.link.clone(), wire.from, Some(ends(diagram, wire).1)),
            None => place,
        },
        Some(Part::Body(place)) => place,
    };
    if !editor.selected.nodes.contains(&diagram.boxes[place].id) {
        editor.choose_nodes([diagram.boxes[place].id], Combine::Replace);
    }
    Drag::Nodes(origin)
}

/// Puts the dragged nodes down. A loose one that lands on a wire goes into it.
fn drop_nodes(doc: &mut Document, canvas: &Canvas, wire: Option<(Link, Inlet)>) -> Result<()> {
    let (chosen, shift) = canvas.lifted.context("nothing is being dragged")?;
    for node in canvas.diagram.boxes.iter().filter(|node| chosen.contains(&node.id)) {
        let fits = |(from, _): &&(Link, Inlet)| wiring::inlet_for(doc, node.id, from).is_some();
        match wire.as_ref().filter(fits) {
            Some((from, user)) => {
                wiring::splice(doc, node.id, from, std::slice::from_ref(user))?;
                wiring::place(doc, node.id, None)?;
            }
            None => wiring::place(doc, node.id, Some((node.rect.min + shift).round().into()))?,
        }
    }
    Ok(())
}

/// Names and tips for the boxes and ports that can be read.
fn label_parts(ui: &Ui, canvas: &Canvas, editor: &Editor) {
    for place in canvas.shown_boxes().filter(|_| canvas.view.scaling > LEGIBLE) {
        let shown = &canvas.diagram.boxes[place];
        let node = &editor.doc()[shown.id];
        let response = ui.interact(
            canvas.box_rect(place).intersect(canvas.rect),
            ui.id().with(shown.id),
            Sense::hover(),
        );
        name(&response, || format!("Node {}", node.name()));
        if let Some(trouble) = editor.fault_of(shown.id).or_else(|| node.warnings().first().cloned()) {
            response.on_hover_text(trouble);
        }
        for (number, (part, at)) in
            canvas.ports(editor, place).enumerate().filter(|(_, (_, at))| canvas.rect.contains(*at))
        {
            let port = ui.interact(
                Rect::from_center_size(at, Vec2::splat(8.0)),
                ui.id().with((shown.id, number)),
                Sense::hover(),
            );
            name(&port, || match part {
                Part::Inlet(_, port) => format!("{}.{}", node.name(), shown.inlets[port].0),
                Part::Outlet(_, port) | Part::Body(port) => format!(
                    "{}.{}",
                    node.name(),
                    node.node_type().map_or("output", |known| known.outputs[port].name)
                ),
            });
        }
    }
}
