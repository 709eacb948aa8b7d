//! Finding a command or a node type by typing.

use std::sync::Arc;

use egui::{Align2, Button, Id, Key, Modal, Modifiers, TextEdit};
use k3d_core::Result;
use k3d_core::node::{Category, NodeType};

use super::App;
use super::files::Dialog;
use crate::actions::{Action, Command, commands};
use crate::editor::wiring::{fits, output_type};
use crate::panels::Placing;
use crate::theme;

const ROWS: usize = 12;

pub struct Palette {
    query: String,
    chosen: usize,
    has_commands: bool,
    /// Where in the graph the node goes, if it was asked for there.
    placing: Option<Placing>,
}

enum Entry {
    Command(&'static Command),
    Node(Arc<NodeType>),
}

impl Palette {
    pub fn of_everything() -> Self {
        Self { has_commands: true, ..Self::of_nodes(None) }
    }

    pub fn of_nodes(placing: Option<Placing>) -> Self {
        Self { query: String::new(), chosen: 0, has_commands: false, placing }
    }
}

impl Entry {
    fn label(&self) -> &str {
        match self {
            Self::Command(command) => command.label,
            Self::Node(known) => &known.name,
        }
    }

    /// Lower is better: the whole name, its start, any part, its manual, and then a slip of the finger.
    fn rank(&self, query: &str) -> Option<(u8, bool, usize)> {
        let (name, words) = (self.label().to_lowercase().replace(' ', ""), query.split_whitespace());
        let (joined, short) = (String::from_iter(words.clone()), name.strip_prefix("poly").unwrap_or(&name));
        let (doc, is_source) = match self {
            Self::Node(known) => (known.doc.to_lowercase(), Category::of(known) == Category::Sources),
            Self::Command(_) => (String::new(), true),
        };
        let tests = [
            name == joined || short == joined,
            name.starts_with(&joined) || short.starts_with(&joined),
            words.clone().all(|word| name.contains(word)),
            words.clone().all(|word| doc.contains(word)),
            strsim::jaro_winkler(short, &joined) > 0.85,
        ];
        Some((
            tests.iter().position(|&passes| passes)? as u8,
            !is_source,
            if query.is_empty() { usize::from(short == name) } else { name.len() },
        ))
    }
}

impl App {
    pub(super) fn palette(&mut self, mut palette: Palette, actions: &mut Vec<Action>) -> Result<()> {
        let id = Id::new("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, [0.0, 90.0]);
        let modal =
            Modal::new(id).area(area).backdrop_color(egui::Color32::TRANSPARENT).show(&self.ctx, |ui| {
                ui.set_width(420.0);
                let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
                    .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
                let hint = if palette.has_commands { "Find a command or a node" } else { "Find a node" };
                let field = ui.add(
                    TextEdit::singleline(&mut palette.query).hint_text(hint).desired_width(f32::INFINITY),
                );
                field.request_focus();
                let mut found = self.matches(&palette);
                let wanted = if field.changed() {
                    0
                } else {
                    (palette.chosen + usize::from(down)).saturating_sub(up.into())
                };
                palette.chosen = wanted.min(found.len().saturating_sub(1));

                let mut taken = enter.then_some(palette.chosen).filter(|_| !found.is_empty());
                for (place, entry) in
                    found.iter().enumerate().skip((palette.chosen + 1).saturating_sub(ROWS)).take(ROWS)
                {
                    let aside = match entry {
                        Entry::Command(command) => command.first_key().into(),
                        Entry::Node(known) => Category::of(known).to_string(),
                    };
                    let button =
                        Button::selectable(place == palette.chosen, entry.label()).shortcut_text(aside);
                    taken = taken
                        .or(ui.add_sized([ui.available_width(), 20.0], button).clicked().then_some(place));
                }
                match found.get(palette.chosen) {
                    Some(Entry::Node(known)) => {
                        _ = ui.colored_label(theme::FAINT, known.doc.lines().next().unwrap_or_default())
                    }
                    Some(Entry::Command(_)) => {}
                    None => _ = ui.colored_label(theme::FAINT, "Nothing matches"),
                }
                taken.map(|place| found.swap_remove(place))
            });
        if modal.inner.is_none() && !modal.should_close() {
            self.dialog = Some(Dialog::Palette(palette));
            return Ok(());
        }
        self.ctx.memory_mut(|memory| memory.stop_text_input());
        match (modal.inner, palette.placing) {
            (Some(Entry::Command(command)), _) => actions.push(command.action),
            (Some(Entry::Node(known)), Some(placing)) => placing.add(&mut self.editor, &known.name),
            (Some(Entry::Node(known)), None) => self.editor.add_node(&known.name)?,
            (None, _) => {}
        }
        Ok(())
    }

    fn matches(&self, palette: &Palette) -> Vec<Entry> {
        let (doc, query) = (self.editor.doc(), palette.query.to_lowercase());
        let given = palette.placing.as_ref().and_then(|placing| output_type(doc, placing.from.as_ref()?));
        let takes_it = |known: &&Arc<NodeType>| {
            given.is_none_or(|given| known.properties.iter().any(|info| fits(info.r#type, given)))
        };
        let nodes = doc.registry().node_types().filter(takes_it).cloned().map(Entry::Node);
        let all = commands().filter(|_| palette.has_commands).map(Entry::Command).chain(nodes);
        let mut ranked = Vec::from_iter(all.filter_map(|entry| Some((entry.rank(&query)?, entry))));
        if !(query.is_empty() && palette.has_commands) {
            ranked.sort_by_key(|(rank, _)| *rank);
        }
        ranked.into_iter().map(|(_, entry)| entry).collect()
    }
}
