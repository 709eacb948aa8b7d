//! The start screen: work to recover, recent files and the examples.

use egui::{Button, Id, Modal, RichText, Ui};
use k3d_core::Result;

use super::App;
use super::files::{Dialog, Errand};
use crate::actions::Action;
use crate::examples::EXAMPLES;
use crate::theme;

const HINTS: &str = "Shift+A adds an object.  1, 2, 3 and 4 select points, edges, faces and objects.\n\
    G, R and S move, rotate and scale.  E extrudes, I insets, Ctrl+B bevels.  F3 finds any command.";

impl App {
    pub(super) fn start_screen(&mut self, actions: &mut Vec<Action>) -> Result<()> {
        self.dialog = Some(Dialog::Start);
        let modal = Modal::new(Id::new("start")).show(&self.ctx.clone(), |ui| {
            ui.set_width(600.0);
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.label(RichText::new("k3d").size(34.0).color(theme::ACCENT));
            self.offer_recovery(ui);
            ui.separator();
            ui.columns_const(|[left, right]| {
                left.strong("Start");
                if left.add(Button::new("Go on with this scene").frame_when_inactive(false)).clicked() {
                    self.dialog = None;
                }
                for (label, action) in [("An empty document", Action::New), ("Open a file…", Action::Open)]
                {
                    actions.extend(
                        left.add(Button::new(label).frame_when_inactive(false)).clicked().then_some(action),
                    );
                }
                left.add_space(8.0);
                left.strong("Recent");
                self.recent_files(left);
                right.strong("Examples");
                for example in &EXAMPLES {
                    right.horizontal(|ui| {
                        if ui.add(Button::new(example.title).frame_when_inactive(false)).clicked() {
                            self.leave_for(Errand::Example(example));
                        }
                        ui.colored_label(theme::FAINT, example.about);
                    });
                }
            });
            ui.separator();
            ui.colored_label(theme::FAINT, HINTS);
        });
        if modal.should_close() {
            self.dialog = None;
        }
        Ok(())
    }

    fn offer_recovery(&mut self, ui: &mut Ui) {
        for place in (0..self.orphans.len()).rev() {
            let (origin, minutes) = (self.orphans[place].origin(), self.orphans[place].age().as_secs() / 60);
            let name = origin
                .as_ref()
                .and_then(|path| path.file_name())
                .map_or("Untitled".into(), |name| name.to_string_lossy());
            let age =
                if minutes < 120 { format!("{minutes} min") } else { format!("{} hours", minutes / 60) };
            ui.horizontal(|ui| {
                ui.colored_label(theme::WARNING, format!("Unsaved work on {name}, from {age} ago"));
                if ui.button("Recover").clicked() {
                    let backup = self.orphans.remove(place);
                    self.leave_for(Errand::Recover(backup));
                } else if ui.button("Delete it").clicked() {
                    self.orphans.remove(place).discard();
                }
            });
        }
    }
}
