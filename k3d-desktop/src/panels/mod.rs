//! The panels other than the viewport.

mod console;
mod graph;
mod outliner;
mod properties;
mod rows;
mod spreadsheet;
mod timeline;

use egui::{Frame, Modifiers, Ui};

pub use graph::Placing;
pub use spreadsheet::cell;

use crate::Editor;
use crate::actions::Action;
use crate::app::Panel;
use crate::editor::selection::Combine;
use crate::editor::wiring::Inlet;

/// A dialog that a panel wants.
pub enum Request {
    Node(Placing),
    File(Inlet),
}

#[derive(Default)]
pub struct Panels {
    pub graph: graph::Graph,
    pub properties: properties::Properties,
    pub console: console::Console,
    outliner: outliner::Outliner,
    spreadsheet: spreadsheet::Spreadsheet,
}

impl Panels {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        panel: Panel,
        editor: &mut Editor,
        actions: &mut Vec<Action>,
    ) -> Option<Request> {
        let margin = if panel == Panel::Graph { 0 } else { 6 };
        let contents = |ui: &mut Ui| {
            match panel {
                Panel::Graph => return self.graph.ui(ui, editor, actions),
                Panel::Properties => return self.properties.ui(ui, editor),
                Panel::Outliner => self.outliner.ui(ui, editor),
                Panel::Spreadsheet => self.spreadsheet.ui(ui, editor),
                Panel::Timeline => timeline::ui(ui, editor),
                Panel::Console => self.console.ui(ui, editor),
                Panel::Viewport(_) => {}
            }
            None
        };
        Frame::new().inner_margin(margin).show(ui, contents).inner
    }
}

/// How a click in a list or the graph selects.
fn combine(modifiers: Modifiers) -> Combine {
    if modifiers.shift || modifiers.command { Combine::Toggle } else { Combine::Replace }
}

/// Gives something that was painted by hand a name, for screen readers.
fn name(response: &egui::Response, label: impl Fn() -> String) {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, label()));
}

/// One line of text from the left of `rect`, cut short with an ellipsis.
fn text_in(painter: &egui::Painter, rect: egui::Rect, text: &str, size: f32, color: egui::Color32) {
    let mut job =
        egui::text::LayoutJob::simple_singleline(text.into(), egui::FontId::proportional(size), color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = painter.layout_job(job);
    painter.galley(rect.left_center() - egui::vec2(0.0, 0.5 * galley.size().y), galley, color);
}
