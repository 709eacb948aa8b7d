//! The whole window's interface: bars, docked panels and dialogs.

mod bars;
mod files;
mod layout;
mod palette;
mod perform;
mod start;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Frame, Id, Key, Pos2, Sense, Ui};
use k3d_core::glam::{DVec3, IVec2};
use k3d_core::{Component, Document, Result};
use k3d_gl::{Gpu, View};

pub use layout::{Layout, Panel};

use crate::actions::{Action, Command};
use crate::panels::Panels;
use crate::storage::{Autosave, Backup, Settings};
use crate::viewport::{Options, Viewport};
use crate::{Editor, Program, Storage, theme};
use files::Dialog;

/// How long a frame waits for the evaluation of its edits. A quick one then shows without a second frame.
const SAME_FRAME: Duration = Duration::from_millis(12);

/// The desktop's interface. It needs an `egui` context and a [`Gpu`], and no window.
pub struct App {
    editor: Editor,
    program: Arc<dyn Program>,
    ctx: egui::Context,
    gpu: Gpu,
    storage: Storage,
    settings: Settings,
    saved_settings: String,
    autosave: Autosave,
    /// Work that earlier runs left behind.
    orphans: Vec<Backup>,
    viewports: BTreeMap<u32, Viewport>,
    /// The one that commands go to.
    current_viewport: u32,
    options: Options,
    panels: Panels,
    /// The panel that the pointer was last over.
    hovered: Panel,
    maximised: Option<Panel>,
    /// What Tab goes back to.
    component_mode: Component,
    clipboard: String,
    dialog: Option<Dialog>,
    /// Whether a text field or a menu had the keys when the last frame ended.
    were_keys_taken: bool,
    has_quit: bool,
}

impl App {
    /// Starts on `doc`, which came from `paths`. With none, or with work to recover, the start screen shows.
    pub fn new(
        ctx: &egui::Context,
        gpu: &Gpu,
        program: Arc<dyn Program>,
        storage: Storage,
        doc: Document,
        paths: &[PathBuf],
    ) -> Result<Self> {
        theme::install(ctx);
        let (mut settings, orphans) = (storage.settings(), storage.orphans());
        let saved_settings = ron::to_string(&settings)?;
        paths.iter().for_each(|path| settings.remember(path));
        Ok(Self {
            editor: Editor::new(doc, paths, program.clone(), ctx)?,
            dialog: (paths.is_empty() || !orphans.is_empty()).then_some(Dialog::Start),
            program,
            ctx: ctx.clone(),
            gpu: gpu.clone(),
            storage,
            settings,
            saved_settings,
            autosave: Autosave::default(),
            orphans,
            viewports: BTreeMap::new(),
            current_viewport: 0,
            options: Options::default(),
            panels: Panels::default(),
            hovered: Panel::Viewport(0),
            maximised: None,
            component_mode: Component::Face,
            clipboard: String::new(),
            were_keys_taken: false,
            has_quit: false,
        })
    }

    /// The open document.
    pub fn editor(&mut self) -> &mut Editor {
        &mut self.editor
    }

    /// Where a point of the world shows in the window, in a viewport that is counted from zero.
    pub fn place_of(&self, viewport: u32, point: DVec3) -> Option<Pos2> {
        self.viewports.get(&viewport)?.place_of(point)
    }

    /// The viewports' pictures, each with the pixel that it goes at. The interface is drawn over them.
    pub fn pictures(&self) -> impl Iterator<Item = (&View, IVec2)> {
        self.viewports.values().filter_map(|viewport| Some((&viewport.view, viewport.corner()?)))
    }

    /// The document's name, a star if it has unsaved changes, and what the status bar says.
    pub fn title(&self) -> String {
        let star = if self.editor.is_modified() { "*" } else { "" };
        format!("{}{star} - k3d - {}", self.editor.name, self.status().1).replace(char::is_control, " ")
    }

    /// Closes, after asking about unsaved changes.
    pub fn ask_to_quit(&mut self) {
        self.leave_for(files::Errand::Quit);
    }

    /// Whether the window should close.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Whether a tool is following the mouse, and has the keys.
    pub fn is_modal(&self) -> bool {
        self.viewports.values().any(Viewport::is_modal)
    }

    /// One frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.editor.sync(Duration::ZERO);
        let (is_modal, mut actions) = (self.is_modal(), Vec::new());
        if self.dialog.is_none() && !self.were_keys_taken {
            self.keep_keys_from_widgets();
            if !is_modal {
                self.read_keys(&mut actions);
            }
        }
        self.take_dropped_files();

        let bar = Frame::new().inner_margin(egui::Margin::symmetric(8, 3));
        egui::Panel::top("menus").frame(bar).show(ui, |ui| self.menu_bar(ui, &mut actions));
        egui::Panel::bottom("status").frame(bar).show(ui, |ui| self.status_bar(ui));
        // The window is cleared to the panels' colour, and the viewports' pictures lie under the interface.
        egui::CentralPanel::default().frame(Frame::NONE).show(ui, |ui| self.docked_panels(ui, &mut actions));
        self.show_dialog(&mut actions);
        for action in actions {
            let outcome = self.perform(action);
            self.editor.log.check(outcome);
            self.ctx.request_repaint();
        }
        self.finish_frame();
    }

    /// Otherwise Tab would focus a button, and the Enter that ends a tool would press it.
    fn keep_keys_from_widgets(&self) {
        let is_press = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
        if self.ctx.input(|input| input.events.iter().any(is_press)) {
            self.ctx.memory_mut(|memory| {
                memory.move_focus(egui::FocusDirection::None);
                memory.stop_text_input();
            });
        }
    }

    fn read_keys(&mut self, actions: &mut Vec<Action>) {
        for event in self.ctx.input(|input| input.events.clone()) {
            match event {
                Event::Key { key, physical_key, pressed: true, modifiers, .. } => {
                    // On some keyboards a digit takes Shift, or Alt changes a letter.
                    let command = Command::for_key(key, modifiers).or_else(|| {
                        Command::for_key(
                            physical_key.filter(|key| (Key::Num0..=Key::Num9).contains(key))?,
                            modifiers,
                        )
                    });
                    actions.extend(command.map(|command| command.action));
                }
                Event::Copy => actions.push(Action::Copy),
                Event::Paste(text) => {
                    self.clipboard = text;
                    actions.push(Action::Paste);
                }
                _ => {}
            }
        }
    }

    fn docked_panels(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        self.viewports.values_mut().for_each(Viewport::hide);
        let mut layout = std::mem::take(&mut self.settings.layout);
        match self.maximised {
            Some(panel) => self.panel(ui, panel, actions),
            None => layout.ui(ui, |ui, panel| self.panel(ui, panel, actions)),
        }
        self.viewports.retain(|&number, _| layout.panels().any(|panel| panel == Panel::Viewport(number)));
        self.settings.layout = layout;
    }

    fn panel(&mut self, ui: &mut Ui, panel: Panel, actions: &mut Vec<Action>) {
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.hovered = panel;
        }
        let Panel::Viewport(number) = panel else {
            let request = self.panels.ui(ui, panel, &mut self.editor, actions);
            return request.into_iter().for_each(|request| self.answer(request));
        };
        let viewport = self.viewports.entry(number).or_insert_with(|| Viewport::new(&self.gpu));
        let outcome = viewport.ui(ui, &mut self.editor, self.options);
        if self.viewports.keys().next() == Some(&number) {
            self.editor.picture_size = self.viewports[&number].view.settings.size;
        }
        let is_current_gone = !self.viewports.contains_key(&self.current_viewport);
        if self.hovered == panel || is_current_gone {
            self.current_viewport = number;
        }
        self.editor.log.check(outcome);
    }

    fn finish_frame(&mut self) {
        let (ctx, is_modal) = (self.ctx.clone(), self.is_modal());
        let is_held = ctx.input(|input| input.pointer.any_down());
        if is_modal {
            // The click that ends a tool must reach nothing else.
            let shield =
                egui::Area::new(Id::new("shield")).order(egui::Order::Foreground).fixed_pos(Pos2::ZERO);
            shield.show(&ctx, |ui| ui.allocate_rect(ctx.content_rect(), Sense::CLICK | Sense::DRAG));
        } else if !is_held && ctx.memory(|memory| memory.focused()) != self.editor.gesture() {
            self.editor.end_gesture();
        }
        self.were_keys_taken = ctx.text_edit_focused() || ctx.any_popup_open();

        let is_quick = self.editor.long_work().is_none();
        self.editor.sync(if is_quick { SAME_FRAME } else { Duration::ZERO });
        for viewport in self.viewports.values_mut() {
            let outcome = viewport.render(&ctx, &mut self.editor, self.options);
            self.editor.log.check(outcome);
        }
        if self.editor.is_busy() {
            ctx.request_repaint_after(Duration::from_millis(200));
        } else if self.editor.clock.is_running() {
            ctx.request_repaint();
        }
        if !is_held && !self.has_quit {
            let outcome = self.keep_on_disk();
            self.editor.log.check(outcome);
        }
    }

    fn keep_on_disk(&mut self) -> Result<()> {
        if let Some(delay) = self.autosave.tend(&self.editor, &self.storage)? {
            self.ctx.request_repaint_after(delay);
        }
        let text = ron::to_string(&self.settings)?;
        if text == self.saved_settings {
            return Ok(());
        }
        self.saved_settings = text;
        self.storage.save_settings(&self.saved_settings)
    }
}
