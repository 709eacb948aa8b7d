//! An editor for Lua and GLSL, with line numbers and the failing line marked.

use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Id, Rect, ScrollArea, TextEdit, TextFormat, Ui, pos2};
use k3d_core::Value;
use k3d_core::node::{PropertyInfo, Type};

use crate::theme;

const GUTTER: f32 = 28.0;
const LUA: &str = "and break do else elseif end false for function if in local nil not or repeat return then true until while";
const GLSL: &str = "attribute bool break const continue discard else false float for if in int mat2 mat3 mat4 out return \
    sampler2D struct true uniform varying vec2 vec3 vec4 void while";

pub fn is_code(info: &PropertyInfo) -> bool {
    info.r#type == Type::Text && ["script", "expression", "vertex", "fragment"].contains(&&*info.name)
}

/// Says whether the user changed it.
pub fn edit(ui: &mut Ui, id: Id, property: &str, value: &mut Value, fault: Option<&str>) -> bool {
    let mut text = if let Value::Text(text) = value { text.to_string() } else { String::new() };
    let (is_glsl, failing) =
        (["vertex", "fragment"].contains(&property), fault.and_then(|fault| failing_line(fault, property)));
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
        ui.painter().layout_job(colored(text.as_str(), is_glsl))
    };
    let is_changed = ScrollArea::horizontal().id_salt(id).show(ui, |ui| {
        let margin = egui::Margin { left: GUTTER as i8 + 6, ..egui::Margin::same(4) };
        let frame = egui::Frame::new().fill(theme::BAR).inner_margin(margin).corner_radius(3);
        let field = TextEdit::multiline(&mut text)
            .id(id)
            .code_editor()
            .desired_rows(3)
            .desired_width(ui.available_width());
        let output = field.frame(frame).layouter(&mut layouter).show(ui);
        let whole = output.response.rect;
        for (number, row) in (1..).zip(&output.galley.rows) {
            let line = Rect::from_x_y_ranges(
                whole.x_range(),
                row.rect().translate(output.galley_pos.to_vec2()).y_range(),
            );
            if failing == Some(number) {
                ui.painter().rect_filled(line, 0.0, theme::ERROR.gamma_multiply(0.3));
                crate::panels::name(&ui.interact(line, id.with("fault"), egui::Sense::hover()), || {
                    format!("Failing line {number}")
                });
            }
            if ui.is_rect_visible(line) {
                ui.painter().text(
                    pos2(whole.left() + GUTTER, line.center().y),
                    Align2::RIGHT_CENTER,
                    number,
                    FontId::monospace(10.5),
                    theme::FAINT,
                );
            }
        }
        output.response.changed()
    });
    *value = text.as_str().into();
    is_changed.inner
}

/// Lua says `script:3:`, and a shader's fault is `its vertex shader does not compile: line 3:`.
fn failing_line(fault: &str, property: &str) -> Option<usize> {
    let rest = match fault.split_once(&format!("{property} shader")) {
        Some((_, rest)) => rest.split_once("line ")?.1,
        None => fault.split_once(&format!("{property}:"))?.1,
    };
    rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn colored(text: &str, is_glsl: bool) -> LayoutJob {
    let (keywords, comment) = if is_glsl { (GLSL, "//") } else { (LUA, "--") };
    let (mut job, mut rest) = (LayoutJob::default(), text);
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = rest.chars().next() {
        let until = |ends: &dyn Fn(char) -> bool| {
            rest.char_indices()
                .skip(1)
                .find(|&(_, letter)| ends(letter))
                .map_or(rest.len(), |(place, _)| place)
        };
        let (length, color) = match first {
            _ if rest.starts_with(comment) => (until(&|letter| letter == '\n'), theme::FAINT),
            '"' | '\'' => (
                (until(&|letter| letter == first || letter == '\n') + 1).min(rest.len()),
                Color32::from_rgb(160, 205, 130),
            ),
            '0'..='9' => {
                (until(&|letter| !is_in_word(letter) && letter != '.'), Color32::from_rgb(235, 175, 110))
            }
            _ if is_in_word(first) => {
                let length = until(&|letter| !is_in_word(letter));
                let is_keyword = keywords.split(' ').any(|keyword| keyword == &rest[..length]);
                (length, if is_keyword { Color32::from_rgb(130, 175, 255) } else { theme::TEXT })
            }
            _ => (first.len_utf8(), theme::TEXT),
        };
        job.append(&rest[..length], 0.0, TextFormat::simple(FontId::monospace(12.0), color));
        rest = &rest[length..];
    }
    if text.is_empty() {
        job.append("", 0.0, TextFormat::simple(FontId::monospace(12.0), theme::TEXT));
    }
    job
}
