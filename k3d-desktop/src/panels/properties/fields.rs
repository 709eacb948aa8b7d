//! A widget for each type of value.

use egui::text::{CCursor, CCursorRange};
use egui::{ComboBox, DragValue, Id, Key, TextEdit, Ui};
use k3d_core::node::{Property, PropertyInfo, Type, Unit};
use k3d_core::prelude::*;
use k3d_core::{Value, words};

use crate::{Editor, theme};

/// A value with more parts than this is summed up, and not written out.
const MOST_PARTS: usize = 400;

/// Shows `value`, and says whether the user changed it.
pub fn edit(
    ui: &mut Ui,
    id: Id,
    info: &PropertyInfo,
    value: &mut Value,
    editor: &mut Editor,
    wants_file: &mut bool,
) -> bool {
    if let Some(start) = first_value(info).filter(|_| info.default == Value::Nil) {
        let mut is_set = *value != Value::Nil;
        if ui.checkbox(&mut is_set, "").on_hover_text("Give it a value").changed() {
            *value = if is_set { start } else { Value::Nil };
            return true;
        } else if !is_set {
            return false;
        }
    }
    let (width, canonical) = (ui.available_width() - 8.0, info.canonical(value).unwrap_or_default());
    let new = match (info.r#type, &canonical) {
        (_, Value::Text(chosen)) if !info.choices.is_empty() => {
            let menu = ComboBox::from_id_salt(id).width(width).selected_text(&**chosen);
            let choices = |ui: &mut Ui| {
                info.choices
                    .iter()
                    .filter(|&choice| ui.selectable_label(choice == chosen, &**choice).clicked())
                    .last()
            };
            menu.show_ui(ui, choices).inner.flatten().cloned().map(Value::Text)
        }
        (_, &Value::Boolean(mut flag)) => {
            let response = ui.checkbox(&mut flag, "");
            response.widget_info(|| {
                egui::WidgetInfo::selected(egui::WidgetType::Checkbox, true, flag, &*info.name)
            });
            response.changed().then(|| flag.into())
        }
        (Type::Integer | Type::Real, old) => {
            old.number().and_then(|old| number(ui, info, &info.name, old, width))
        }
        (Type::Vector, Value::List(parts)) => {
            ui.spacing_mut().item_spacing.x = 2.0;
            let mut edit = |axis: usize| {
                let label = format!("{} {}", info.name, ["x", "y", "z"][axis]);
                parts[axis]
                    .number()
                    .and_then(|old| number(ui, info, &label, old, (width - 4.0) / 3.0))
                    .unwrap_or_else(|| parts[axis].clone())
            };
            Some(Value::list((0..3).map(&mut edit))).filter(|new| *new != canonical)
        }
        (Type::Color, Value::List(_)) => Color::from_value(&canonical).ok().and_then(|old| {
            let mut bytes = old.to_bytes();
            let is_changed = ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed();
            let hex = String::from_iter(
                bytes[..if bytes[3] == 255 { 3 } else { 4 }].iter().map(|byte| format!("{byte:02x}")),
            );
            let typed = line(ui, id, format!("#{hex}"), ui.available_width() - 8.0);
            typed.or(is_changed.then(|| format!("#{hex}"))).map(|text| text.as_str().into())
        }),
        (Type::Path, Value::Text(path)) => {
            *wants_file = ui.button("…").on_hover_text("Choose a file").clicked();
            line(ui, id, path.to_string(), ui.available_width() - 8.0).map(|new| new.as_str().into())
        }
        (Type::Text, Value::Text(text)) if !text.contains('\n') => {
            line(ui, id, text.to_string(), width).map(|new| new.as_str().into())
        }
        (Type::Selection, _) => {
            let taken = take_selection(ui, editor);
            as_text(ui, id, value, editor).or(taken)
        }
        _ => as_text(ui, id, value, editor),
    };
    new.map(|new| *value = new).is_some()
}

/// What a property that may be left out starts with.
fn first_value(info: &PropertyInfo) -> Option<Value> {
    Some(match info.r#type {
        Type::Real | Type::Integer => info.min.unwrap_or(0.0).into(),
        Type::Vector => DVec3::ZERO.into(),
        Type::Color => theme::to_core(theme::ACCENT).into(),
        Type::Boolean => false.into(),
        Type::Choice(names) => names[0].into(),
        Type::Matrix => DAffine3::IDENTITY.into(),
        _ => return None,
    })
}

/// To drag or to type. Angles show in degrees.
fn number(ui: &mut Ui, info: &PropertyInfo, label: &str, old: f64, width: f32) -> Option<Value> {
    let (is_whole, is_angle) = (info.r#type == Type::Integer, info.unit == Some(Unit::Angle));
    let factor = if is_angle { 1f64.to_degrees() } else { 1.0 };
    let (mut shown, [min, max]) =
        (old * factor, [info.min.unwrap_or(f64::MIN), info.max.unwrap_or(f64::MAX)]);
    let speed = match info.min.zip(info.max) {
        _ if is_whole => 0.05f64.max(old.abs() / 100.0),
        _ if is_angle => 0.5,
        Some((min, max)) => (max - min) / 300.0,
        None => 0.02f64.max(old.abs() / 200.0),
    };
    let field = DragValue::new(&mut shown).speed(speed).update_while_editing(false).suffix(if is_angle {
        "°"
    } else {
        ""
    });
    let response = ui.add_sized([width, 18.0], field.custom_formatter(|number, _| words::rounded(number, 9)));
    response.widget_info(|| egui::WidgetInfo {
        label: Some(label.into()),
        ..egui::WidgetInfo::drag_value(true, shown)
    });
    // Leaving a field unchanged must not round its value to what it showed.
    let is_new = shown.is_finite() && words::rounded(shown, 9) != words::rounded(old * factor, 9);
    let new = (shown / factor).clamp(min, max);
    is_new.then(|| if is_whole { Value::Integer(new.round() as i64) } else { new.into() })
}

/// A line of text. What is typed counts once the field is left, unless that is by Escape.
pub fn line(ui: &mut Ui, id: Id, text: String, width: f32) -> Option<String> {
    let mut draft = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| text.clone());
    let response = ui.add(TextEdit::singleline(&mut draft).id(id).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
    }
    (response.lost_focus() && draft != text && !ui.input(|input| input.key_pressed(Key::Escape)))
        .then_some(draft)
}

pub fn focus_all(ui: &Ui, id: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// As it would stand in a document.
fn as_text(ui: &mut Ui, id: Id, value: &Value, editor: &mut Editor) -> Option<Value> {
    let mut parts = 0;
    value.for_each_leaf(&mut |_| parts += 1);
    let Some(text) = (parts <= MOST_PARTS).then(|| value.to_text(editor.doc()).ok()).flatten() else {
        ui.add(egui::Label::new(value.to_string()).truncate());
        return None;
    };
    let typed = line(ui, id, text, ui.available_width() - 8.0)?;
    let parsed = Value::parse(&typed, editor.doc()).with_context(|| format!("cannot read `{typed}`"));
    editor.log.check(parsed)
}

/// A button for the components that are selected now, if they are of the active node's input.
fn take_selection(ui: &mut Ui, editor: &mut Editor) -> Option<Value> {
    let (&instance, doc) = (
        editor.selection().picked.keys().next().filter(|_| editor.selection().mode != Component::Node)?,
        editor.doc(),
    );
    let Value::Mesh(input) = doc[doc[editor.selected.active?].main_input()?.node].last_output()? else {
        return None;
    };
    let checksum = |mesh: &Mesh| mesh.topology_checksum(doc.cache());
    if checksum(input) != checksum(&editor.instance(instance)?.mesh)
        || !ui.button("Take").on_hover_text("Use what is selected now").clicked()
    {
        return None;
    }
    editor.selected.stored_for(instance, doc.cache()).map(Value::from)
}
