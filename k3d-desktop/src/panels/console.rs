//! The log, and a line for Lua commands.

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, KeyboardShortcut, Label, Modifiers, RichText, ScrollArea, TextEdit, TextStyle, Ui};

use crate::editor::Job;
use crate::editor::log::Level;
use crate::{Editor, theme};

#[derive(Default)]
pub struct Console {
    pub wants_focus: bool,
    line: String,
    earlier: Vec<String>,
    /// How many commands back the arrow keys have gone.
    back: usize,
}

impl Console {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) {
        egui::Panel::bottom("command")
            .frame(egui::Frame::NONE)
            .show_separator_line(false)
            .show(ui, |ui| self.command_line(ui, editor));
        let (height, lines) = (ui.text_style_height(&TextStyle::Monospace), &editor.log.lines);
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::both().stick_to_bottom(true).auto_shrink(false).show_rows(
            ui,
            height,
            lines.len(),
            |ui, shown| {
                for (level, line) in lines.range(shown) {
                    ui.add(
                        Label::new(RichText::new(line).monospace().color(theme::of_level(*level)))
                            .extend()
                            .selectable(true),
                    );
                }
            },
        );
    }

    fn command_line(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let id = Id::new("console line");
        let is_focused = ui.memory(|memory| memory.has_focus(id));
        let take = |key| {
            is_focused
                && ui.input_mut(|input| input.modifiers.is_none() && input.consume_key(Modifiers::NONE, key))
        };
        let is_browsing = !self.line.contains('\n') || self.back > 0;
        let (enter, up, down) =
            (take(Key::Enter), is_browsing && take(Key::ArrowUp), is_browsing && take(Key::ArrowDown));
        if up || down {
            self.back = (self.back + usize::from(up)).saturating_sub(down.into()).min(self.earlier.len());
            self.line = self.earlier.get(self.earlier.len() - self.back).cloned().unwrap_or_default();
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.line.chars().count()))));
            state.store(ui.ctx(), id);
        }
        if enter && !self.line.trim().is_empty() {
            editor.log.say(Level::Command, format!("> {}", self.line));
            let started = editor
                .start_job(Job::Command(self.line.clone(), editor.selected.nodes.iter().copied().collect()));
            if editor.log.check(started).is_some() {
                self.earlier.push(std::mem::take(&mut self.line));
                (self.back, editor.log.news) = (0, None);
            }
        }
        let field = TextEdit::multiline(&mut self.line)
            .id(id)
            .font(TextStyle::Monospace)
            .desired_rows(1)
            .desired_width(f32::INFINITY);
        let hint = "Lua, with `doc` and `selected`, as in: doc:add('PolyTorus')";
        let response =
            ui.add(field.hint_text(hint).return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter)));
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
    }
}
