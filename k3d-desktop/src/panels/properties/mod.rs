//! The active node's properties, all derived from its declaration.

mod code;
mod fields;

use egui::{Align, Button, Id, Label, Layout, RichText, ScrollArea, Sense, Ui, vec2};
use k3d_core::node::{Category, PropertyInfo, Type};
use k3d_core::{NodeId, Value, props};

use super::timeline::diamond;
use super::{Request, name};
use crate::editor::animation::{self, driver};
use crate::editor::modelling::{enable, is_enabled};
use crate::editor::selection::Combine;
use crate::editor::wiring::{self, is_wired, link_to};
use crate::{Editor, theme};

/// The most nodes that a menu or a list names.
const MOST_LISTED: usize = 200;

#[derive(Default)]
pub struct Properties {
    pub wants_name: bool,
}

impl Properties {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) -> Option<Request> {
        let Some(id) = editor.selected.active else {
            ui.colored_label(theme::FAINT, "Select an object or a node.");
            return None;
        };
        let mut request = None;
        ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, |ui| {
            self.heading(ui, editor, id);
            history(ui, editor, id);
            ui.separator();
            for info in Vec::from_iter(wiring::properties(editor.doc(), id).cloned()) {
                if ui.push_id(&info.name, |ui| row(ui, editor, id, &info)).inner {
                    request = Some(Request::File((id, info.name)));
                }
            }
        });
        request
    }

    fn heading(&mut self, ui: &mut Ui, editor: &mut Editor, id: NodeId) {
        let node = &editor.doc()[id];
        let (title, type_name, mut is_bypassed) =
            (node.name().to_owned(), node.type_name().to_owned(), node.notes().bypassed);
        let (manual, can_bypass) =
            (node.node_type().map(|known| known.doc.clone()), is_bypassed || node.main_input().is_some());
        let troubles = editor.fault_of(id).map(|fault| (theme::ERROR, fault)).into_iter();
        let troubles = Vec::from_iter(
            troubles.chain(node.warnings().iter().take(5).map(|warning| (theme::WARNING, warning.clone()))),
        );
        ui.horizontal(|ui| {
            let field = Id::new(("name", id));
            if let Some(new) = fields::line(ui, field, title.clone(), 130.0) {
                editor.edit(|doc| doc.rename(id, new.trim()));
            }
            if std::mem::take(&mut self.wants_name) {
                fields::focus_all(ui, field, &title);
            }
            if can_bypass && ui.toggle_value(&mut is_bypassed, "Bypass").changed() {
                editor.edit(|doc| wiring::toggle_bypass(doc, id));
            }
            let label = Label::new(RichText::new(type_name).color(theme::FAINT)).truncate();
            ui.add(label).on_hover_text(manual.as_deref().unwrap_or("Its plugin is missing."));
        });
        for (color, text) in troubles {
            ui.colored_label(color, text);
        }
    }
}

/// The steps that made the selected object's mesh, any of which can be edited.
fn history(ui: &mut Ui, editor: &mut Editor, id: NodeId) {
    let (doc, instances) = (editor.doc(), editor.selected.instances(editor.doc()));
    let of_instance =
        instances.first().map(|&instance| wiring::history(doc, instance)).filter(|chain| chain.contains(&id));
    let chain = of_instance.unwrap_or_else(|| wiring::history(doc, id));
    let mut clicked = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        for &step in chain.iter().skip(chain.len().saturating_sub(24)).filter(|_| chain.len() > 1) {
            let is_troubled = doc[step].error().is_some() || !doc[step].warnings().is_empty();
            let text = RichText::new(doc[step].name()).size(11.5).color(if is_troubled {
                theme::WARNING
            } else {
                theme::TEXT
            });
            let button = Button::new(text).selected(step == id).small().wrap_mode(egui::TextWrapMode::Extend);
            clicked = clicked.or(ui.add(button).clicked().then_some(step));
        }
    });
    if let Some(step) = clicked {
        editor.choose_nodes(instances.into_iter().chain([step]), Combine::Replace);
    }
}

/// Says whether a file is to be chosen for it.
fn row(ui: &mut Ui, editor: &mut Editor, id: NodeId, info: &PropertyInfo) -> bool {
    let expression = driver(editor.doc(), id, &info.name, "Expression");
    let has_links = editor.doc()[id].link_into(&info.name).is_some();
    let is_keyed = driver(editor.doc(), id, &info.name, "Keyframes").is_some();
    let is_plain = !is_wired(info.r#type) && (!has_links || is_keyed);
    let is_code = is_plain && code::is_code(info);
    let (mut value, gesture, mut wants_file) =
        (animation::current(editor.doc(), id, info), Id::new((id, &info.name)), false);
    let mut is_changed = false;
    ui.horizontal_top(|ui| {
        title(ui, editor, id, info, has_links);
        if is_plain && !is_code {
            key_button(ui, editor, id, info);
            is_changed = fields::edit(ui, gesture, info, &mut value, editor, &mut wants_file);
        } else if let Some(node) = expression {
            ui.add_sized([12.0, 18.0], Label::new(RichText::new("=").color(theme::ACCENT)));
            let text =
                animation::read::<std::sync::Arc<str>>(editor.doc(), node, "expression").unwrap_or_default();
            if let Some(new) = fields::line(ui, gesture, text.to_string(), ui.available_width() - 8.0) {
                editor.edit(|doc| animation::assign(doc, node, "expression", new.as_str().into()));
            }
        } else if !is_code {
            ui.add_space(18.0);
            ui.vertical(|ui| connections(ui, editor, id, info));
        }
    });
    if let Some(fault) = expression.and_then(|node| editor.fault_of(node)) {
        ui.colored_label(theme::ERROR, fault);
    }
    if is_code {
        is_changed = code::edit(ui, gesture, &info.name, &mut value, editor.fault_of(id).as_deref());
    }
    if is_changed {
        editor.edit_in(gesture, |doc| animation::assign(doc, id, &info.name, value));
    }
    wants_file
}

/// Its name, which is bright once it is set, and has a menu.
fn title(ui: &mut Ui, editor: &mut Editor, id: NodeId, info: &PropertyInfo, has_links: bool) {
    let is_set = editor.doc()[id].stored(&info.name).is_some();
    let (rect, response) =
        ui.allocate_exact_size(vec2((0.3 * ui.available_width()).clamp(70.0, 170.0), 18.0), Sense::CLICK);
    super::text_in(
        ui.painter(),
        rect,
        &info.name.replace('_', " "),
        13.0,
        if is_set { theme::TEXT } else { theme::FAINT },
    );
    name(&response, || format!("Property {}", info.name));
    egui::Popup::menu(&response)
        .open_memory((response.clicked() || response.secondary_clicked()).then_some(true.into()))
        .show(|ui| {
            if ui.add_enabled(is_set, Button::new("Reset")).clicked() {
                editor.edit(|doc| animation::release(doc, id, info).and_then(|()| doc.reset(id, &info.name)));
            }
            if !is_wired(info.r#type) && ui.button("Drive by an expression").clicked() {
                editor.edit(|doc| animation::add_expression(doc, id, info));
            }
            if has_links && ui.button("Disconnect").clicked() {
                editor.edit(|doc| animation::release(doc, id, info));
            }
        });
    response.on_hover_text(format!("{}: {}", info.name, info.doc));
}

fn key_button(ui: &mut Ui, editor: &mut Editor, id: NodeId, info: &PropertyInfo) {
    let (rect, response) = ui.allocate_exact_size(vec2(12.0, 18.0), Sense::CLICK);
    name(&response, || format!("Key {}", info.name));
    let (doc, now) = (editor.doc(), editor.clock.now());
    match driver(doc, id, &info.name, "Keyframes").map(|track| animation::keys(doc, track)) {
        Some(keys) => diamond(
            ui.painter(),
            rect.center(),
            theme::WARNING,
            keys.iter().any(|key| animation::is_at(key, now)),
        ),
        None => diamond(
            ui.painter(),
            rect.center(),
            if response.hovered() { theme::TEXT } else { theme::FAINT.gamma_multiply(0.6) },
            false,
        ),
    }
    if response.on_hover_text("Add or remove a key at this time").clicked() {
        editor.edit(|doc| animation::toggle_key(doc, id, info));
    }
}

/// The nodes that a property takes, each to go to or to cut, and a menu of others.
fn connections(ui: &mut Ui, editor: &mut Editor, id: NodeId, info: &PropertyInfo) {
    let links = Vec::from_iter(
        editor.doc()[id].stored(&info.name).into_iter().flat_map(Value::links).take(MOST_LISTED).cloned(),
    );
    let has_switches = editor.doc()[id].type_name() == "MultiPainter" && &*info.name == "painters";
    for (place, link) in links.iter().enumerate() {
        ui.horizontal(|ui| {
            let source = editor.doc()[link.node].name().to_owned();
            if has_switches {
                let mut is_on = is_enabled(editor.doc(), id, place);
                let switch = ui.checkbox(&mut is_on, "");
                name(&switch, || format!("Switch {source}"));
                if switch.changed() {
                    editor.edit(|doc| enable(doc, id, place, is_on));
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.small_button("×").on_hover_text("Disconnect").clicked() {
                    editor.edit(|doc| wiring::replace(doc, &(id, info.name.clone()), link, None));
                }
                if ui.add_sized(ui.available_size(), Button::new(source).truncate()).clicked() {
                    editor.choose_nodes([link.node], Combine::Replace);
                }
            });
        });
    }
    if links.is_empty() || matches!(info.r#type, Type::List(_) | Type::Table) {
        ui.menu_button(RichText::new("Connect…").color(theme::FAINT), |ui| {
            source_menu(ui, editor, id, info)
        });
    }
}

/// The nodes that a property could take. Painters can also be made here.
pub fn source_menu(ui: &mut Ui, editor: &mut Editor, id: NodeId, info: &PropertyInfo) {
    let (doc, inlet) = (editor.doc(), (id, info.name.clone()));
    let fits = |&other: &NodeId| {
        other != id
            && wiring::output_type(doc, &link_to(other)).is_some_and(|given| wiring::fits(info.r#type, given))
    };
    let sources = Vec::from_iter(
        doc.node_ids()
            .into_iter()
            .filter(fits)
            .take(MOST_LISTED)
            .map(|other| (other, doc[other].name().to_owned())),
    );
    let registry = doc.registry().clone();
    let new = registry.node_types().filter(|known| {
        Category::of(known) == Category::Painters && wiring::fits(info.r#type, Type::Painter)
    });
    ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
        if ui.button("Nothing").clicked() {
            editor.edit(|doc| doc.reset(id, &info.name));
        }
        for (source, _) in sources.iter().filter(|(_, name)| ui.button(name).clicked()) {
            editor.edit(|doc| wiring::connect(doc, &link_to(*source), &inlet));
        }
        for known in new.filter(|known| ui.button(format!("New {}", known.name)).clicked()) {
            editor.edit(|doc| {
                doc.add(&known.name, props! {})
                    .and_then(|painter| wiring::connect(doc, &link_to(painter), &inlet))
            });
        }
    });
}
