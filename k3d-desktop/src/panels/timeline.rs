//! Playing and scrubbing the time, and the keys of the selected nodes.

use egui::{
    Align2, Color32, DragValue, FontId, Id, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2,
};
use k3d_core::{NodeId, words};

use super::rows::HEIGHT;
use super::{name, text_in};
use crate::editor::animation::{is_at, keys, set_keys};
use crate::{Editor, theme};

/// Scrubbing and dragged keys stop at this many places each second.
const STOPS: f64 = 30.0;
const NAMES_WIDTH: f32 = 140.0;

/// Between seconds and the window.
#[derive(Clone, Copy)]
struct Scale {
    rect: Rect,
    start: f64,
    span: f64,
}

impl Scale {
    fn x(self, time: f64) -> f32 {
        self.rect.left() + ((time - self.start) / self.span) as f32 * self.rect.width()
    }

    fn time(self, x: f32) -> f64 {
        ((self.start + f64::from((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0) * self.span)
            * STOPS)
            .round()
            / STOPS
    }
}

pub fn ui(ui: &mut Ui, editor: &mut Editor) {
    let clock = &mut editor.clock;
    ui.horizontal(|ui| {
        if ui.button("Rewind").clicked() {
            clock.set(clock.range[0]);
        }
        if ui.button(if clock.is_running() { "Pause" } else { "Play" }).clicked() {
            clock.toggle();
        }
        let mut now = clock.now();
        if ui.add(seconds(&mut now).prefix("at ")).changed() {
            clock.set(now);
        }
        ui.add(seconds(&mut clock.range[0]).prefix("from "));
        ui.add(seconds(&mut clock.range[1]).prefix("to "));
        clock.range[1] = clock.range[1].max(clock.range[0] + 0.1);
        ui.checkbox(&mut clock.loops, "Loop");
    });

    let (whole, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
    name(&response, || "Time ruler".into());
    let ([start, end], now, painter) = (clock.range, clock.now(), ui.painter_at(whole));
    // Past the range, it turns to the next page.
    let pages = if (start..=end).contains(&now) { 0.0 } else { ((now - start) / (end - start)).floor() };
    let rect = whole.with_min_x(whole.left() + NAMES_WIDTH).shrink2(vec2(12.0, 0.0));
    let scale = Scale { rect, start: start + pages * (end - start), span: end - start };
    if let Some(place) = response.interact_pointer_pos() {
        clock.set(scale.time(place.x));
    }
    ticks(&painter, scale);
    painter.vline(scale.x(clock.now()), rect.y_range(), Stroke::new(2.0, theme::ACCENT));

    let doc = editor.doc();
    let near = editor
        .selected
        .nodes
        .iter()
        .take(100)
        .flat_map(|&id| doc[id].links().map(|link| link.node).chain([id]));
    let tracks = std::collections::BTreeSet::from_iter(near.filter(|&id| doc[id].type_name() == "Keyframes"));
    if tracks.is_empty() {
        let hint = "K keys the selected objects. The diamond beside a property keys that.";
        painter.text(rect.center(), Align2::CENTER_CENTER, hint, FontId::proportional(13.0), theme::FAINT);
    }
    for (row, id) in tracks.into_iter().take((rect.height() / HEIGHT) as usize).enumerate() {
        let line = Rect::from_min_size(
            whole.min + vec2(0.0, (row as f32 + 1.2) * HEIGHT),
            vec2(NAMES_WIDTH, HEIGHT),
        );
        text_in(&painter, line, editor.doc()[id].name(), 12.5, theme::TEXT);
        track(ui, editor, id, scale, line.center().y);
    }
}

fn seconds(value: &mut f64) -> DragValue<'_> {
    DragValue::new(value)
        .speed(0.02)
        .range(-1e6..=1e6)
        .fixed_decimals(2)
        .suffix(" s")
        .update_while_editing(false)
}

fn ticks(painter: &Painter, scale: Scale) {
    let least = scale.span * 60.0 / f64::from(scale.rect.width().max(60.0));
    let power = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power);
    let times = (0..).map(|count| ((scale.start / step).ceil() + f64::from(count)) * step);
    for time in times.take_while(|&time| time <= scale.start + scale.span * 1.0001) {
        painter.vline(
            scale.x(time),
            scale.rect.top() + 16.0..=scale.rect.bottom(),
            Stroke::new(1.0, theme::BOX),
        );
        painter.text(
            pos2(scale.x(time), scale.rect.top()),
            Align2::CENTER_TOP,
            words::rounded(time, 9),
            FontId::proportional(11.0),
            theme::FAINT,
        );
    }
}

/// A key can be dragged up to its neighbours, clicked to go there, and deleted from its menu.
fn track(ui: &Ui, editor: &mut Editor, id: NodeId, scale: Scale, y: f32) {
    let all = keys(editor.doc(), id);
    for (place, key) in
        all.iter().enumerate().filter(|(_, key)| (0.0..=scale.span).contains(&(key.time - scale.start)))
    {
        let (centre, gesture) = (pos2(scale.x(key.time), y), Id::new(("key", id, place)));
        let response = ui.interact(
            Rect::from_center_size(centre, vec2(12.0, HEIGHT)),
            gesture,
            Sense::CLICK | Sense::DRAG,
        );
        name(&response, || format!("Key at {}", words::rounded(key.time, 5)));
        diamond(
            ui.painter(),
            centre,
            if is_at(key, editor.clock.now()) { theme::WARNING } else { theme::TEXT },
            true,
        );
        let mut edited = all.clone();
        if response.clicked() {
            editor.clock.set(key.time);
        } else if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let neighbour = |place: usize, none: f64| all.get(place).map_or(none, |other| other.time);
            let (before, after) =
                (neighbour(place.wrapping_sub(1), f64::MIN), neighbour(place + 1, f64::MAX));
            edited[place].time =
                Some(scale.time(pointer.x)).filter(|&time| before < time && time < after).unwrap_or(key.time);
        }
        response.context_menu(|ui| {
            if ui.add_enabled(all.len() > 1, egui::Button::new("Delete the key")).clicked() {
                edited.remove(place);
            }
        });
        if edited != all {
            editor.edit_in(gesture, |doc| set_keys(doc, id, edited));
        }
    }
}

pub fn diamond(painter: &Painter, centre: Pos2, color: Color32, is_filled: bool) {
    let corners = [(0.0, -4.5), (4.5, 0.0), (0.0, 4.5), (-4.5, 0.0)].map(|(x, y)| centre + vec2(x, y));
    let fill = if is_filled { color } else { Color32::TRANSPARENT };
    painter.add(Shape::convex_polygon(corners.into(), fill, Stroke::new(1.0, color)));
}
