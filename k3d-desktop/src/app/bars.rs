//! The menus and tool buttons at the top, and the status at the bottom.

use std::collections::BTreeMap;

use egui::{Align, Button, Color32, Layout, RichText, Ui};
use k3d_core::node::Category;
use k3d_core::{Component, Domain};

use super::App;
use super::files::Errand;
use crate::actions::{Action, Command, MENUS};
use crate::editor::selection::kind_of;
use crate::panels::cell;
use crate::theme;
use crate::viewport::{Motion, Tool};

impl App {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        egui::MenuBar::new().ui(ui, |ui| {
            for &(menu, groups) in MENUS {
                ui.menu_button(menu, |ui| {
                    for (number, group) in groups.iter().enumerate() {
                        if number > 0 {
                            ui.separator();
                        }
                        for command in *group {
                            actions.extend(ui.add(command.button()).clicked().then_some(command.action));
                        }
                        match (menu, number) {
                            ("File", 0) => _ = ui.menu_button("Open recent", |ui| self.recent_files(ui)),
                            ("Add", 0) => self.node_menus(ui),
                            _ => {}
                        }
                    }
                });
            }
            ui.separator();
            self.tool_buttons(ui, actions);
        });
    }

    pub(super) fn recent_files(&mut self, ui: &mut Ui) {
        if self.settings.recent.is_empty() {
            ui.weak("Nothing yet");
        }
        for path in self.settings.recent.clone() {
            let button = Button::new(path.file_name().unwrap_or_default().to_string_lossy())
                .frame_when_inactive(false);
            if ui.add(button.truncate()).on_hover_text(path.to_string_lossy()).clicked() {
                self.leave_for(Errand::Open(vec![path]));
            }
        }
    }

    fn node_menus(&mut self, ui: &mut Ui) {
        let (registry, mut by_category) =
            (self.editor.doc().registry().clone(), BTreeMap::<_, Vec<_>>::new());
        registry
            .node_types()
            .for_each(|known| by_category.entry(Category::of(known)).or_default().push(known));
        for (category, types) in by_category {
            ui.menu_button(category.to_string(), |ui| {
                egui::ScrollArea::vertical().max_height(560.0).show(ui, |ui| {
                    for known in types {
                        if ui.button(&*known.name).on_hover_text(&known.doc).clicked() {
                            let outcome = self.editor.add_node(&known.name);
                            self.editor.log.check(outcome);
                        }
                    }
                });
            });
        }
    }

    fn tool_buttons(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (mode, options) = (self.editor.selection().mode, self.options);
        let mode = |label, own| (label, Action::Mode(own), mode == own);
        let tool = |label, own| (label, Action::Use(own), options.tool == own);
        let gizmo = |label, motion| tool(label, Tool::Gizmo(motion));
        let groups: [&[_]; 3] = [
            &[
                mode("Node", Component::Node),
                mode("Point", Component::Point),
                mode("Edge", Component::Edge),
                mode("Face", Component::Face),
                mode("Curve", Component::Curve),
                mode("Patch", Component::Patch),
            ],
            &[
                tool("Box", Tool::Box),
                tool("Lasso", Tool::Lasso),
                gizmo("Move", Motion::Move),
                gizmo("Rotate", Motion::Rotate),
                gizmo("Scale", Motion::Scale),
                tool("Measure", Tool::Measure),
            ],
            &[
                ("Through", Action::Through, options.through),
                ("Snap", Action::Snap, options.snaps),
                ("Grid", Action::Grid, options.has_grid),
                ("Wires", Action::TogglePainter("EdgePainter"), self.editor.is_painter_on("EdgePainter")),
            ],
        ];
        for group in groups {
            for &(label, action, is_on) in group {
                let Command { label: about, keys, .. } = Command::of(action);
                let response = ui.selectable_label(is_on, label).on_hover_text(format!("{about}   {keys}"));
                actions.extend(response.clicked().then_some(action));
            }
            ui.separator();
        }
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        ui.set_height(18.0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some((what, done)) = self.editor.long_work() {
                if ui.button("Cancel").clicked() {
                    self.editor.cancel();
                }
                ui.add(egui::ProgressBar::new(done.unwrap_or(0.0) as f32).desired_width(240.0).text(what));
            } else if self.editor.is_cancelled {
                if ui.button("Evaluate").clicked() {
                    self.editor.evaluate_again();
                }
                ui.colored_label(theme::WARNING, "Cancelled: the picture is out of date");
            }
            let (color, status) = self.status();
            let label =
                egui::Label::new(RichText::new(status.lines().next().unwrap_or_default()).color(color))
                    .truncate();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label));
        });
    }

    /// What a tool is doing, or else the news, a fault, the selection, or how to begin.
    pub(super) fn status(&self) -> (Color32, String) {
        let (editor, doc) = (&self.editor, self.editor.doc());
        let fault =
            || editor.faults.first().cloned().or_else(|| Some(editor.paint_faults.first()?.describe(doc)));
        let (mode, picked) = (editor.selection().mode, &editor.selection().picked);
        let count: usize = picked.values().map(|components| components.len().max(1)).sum();
        if let Some(caption) = self.viewports.values().find_map(|viewport| viewport.caption()) {
            (theme::ACCENT, caption)
        } else if let Some((level, news)) = &editor.log.news {
            (theme::of_level(*level), news.clone())
        } else if let Some(fault) = fault() {
            (theme::ERROR, fault)
        } else if let Some(hit) =
            editor.selected.last_hit.as_ref().filter(|hit| count == 1 && doc.node(hit.node).is_ok())
        {
            (theme::TEXT, hit.describe(doc, mode) + &self.values_at_hit().unwrap_or_default())
        } else if count > 0 {
            (theme::TEXT, format!("{}s selected: {count}", mode.name()))
        } else {
            let hints = "middle drag or Alt drag: orbit    right drag: pan    wheel: zoom    Shift+A: add    F3: find a command";
            (theme::FAINT, format!("click: select {}s    {hints}", mode.name()))
        }
    }

    /// The attributes of the clicked component. For a face, also those of its nearest point.
    fn values_at_hit(&self) -> Option<String> {
        let (hit, mode) = (self.editor.selected.last_hit.as_ref()?, self.editor.selection().mode);
        let (mesh, index, matrix) = (
            self.editor.instance(hit.node)?.mesh.clone(),
            hit.index? as usize,
            self.editor.matrix_of(hit.node),
        );
        let values = |wanted: Domain, element: usize| {
            let own = mesh
                .attributes()
                .filter(|&(domain, name, _)| domain == wanted && name != k3d_core::mesh::names::SELECTION);
            String::from_iter(
                own.map(|(_, name, attribute)| format!("    {name} = {}", cell(attribute, element))),
            )
        };
        let Some(kind) = kind_of(mode) else {
            return (mode == Component::Point).then(|| values(Domain::Point, index));
        };
        let distance =
            |point: u32| matrix.transform_point3(mesh.points()[point as usize]).distance(hit.position);
        let nearest = mesh.primitives(kind)[index]
            .iter()
            .copied()
            .min_by(|&one, &other| distance(one).total_cmp(&distance(other)));
        let of_point = nearest
            .map(|point| (point, values(Domain::Point, point as usize)))
            .filter(|(_, values)| !values.is_empty());
        Some(
            values(Domain::Primitive(kind), index)
                + &of_point.map_or_else(String::new, |(point, values)| format!("    point {point}:{values}")),
        )
    }
}
