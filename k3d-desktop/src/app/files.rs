//! Opening, saving and leaving documents, and the dialogs that go with that.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use egui::{Align2, Id, Modal};
use egui_file_dialog::{DialogState, FileDialog};
use k3d_core::{Document, Result, anyhow, ensure, files};

use super::App;
use super::palette::Palette;
use crate::Editor;
use crate::actions::Action;
use crate::editor::log::Level;
use crate::editor::wiring::Inlet;
use crate::editor::{Job, animation};
use crate::examples::Example;
use crate::storage::{Autosave, Backup};

pub enum Dialog {
    Start,
    Palette(Palette),
    /// Asks what becomes of unsaved changes.
    Unsaved(Errand),
    Files(Box<FileDialog>, Purpose),
    Opening(JoinHandle<Result<Document>>, Origin),
}

/// Something that puts the open document away.
pub enum Errand {
    New,
    Browse,
    Open(Vec<PathBuf>),
    Example(&'static Example),
    Recover(Backup),
    Quit,
}

/// What a document that is being opened comes from.
pub enum Origin {
    Files(Vec<PathBuf>),
    Example(&'static Example),
    Backup(Backup),
}

/// What a file is being chosen for.
pub enum Purpose {
    Open,
    Save(Option<Errand>),
    Import,
    Export,
    Picture,
    Property(Inlet),
}

impl App {
    pub(super) fn show_dialog(&mut self, actions: &mut Vec<Action>) {
        let Some(dialog) = self.dialog.take() else { return };
        let outcome = match dialog {
            Dialog::Start => self.start_screen(actions),
            Dialog::Palette(palette) => self.palette(palette, actions),
            Dialog::Unsaved(errand) => self.ask_about_changes(errand),
            Dialog::Files(browser, purpose) => self.choose_file(browser, purpose),
            Dialog::Opening(thread, origin) => self.await_document(thread, origin),
        };
        self.editor.log.check(outcome);
        if self.dialog.is_none() {
            self.ctx.request_repaint();
        }
    }

    /// Runs `errand` once no work can be lost by it.
    pub(super) fn leave_for(&mut self, errand: Errand) {
        self.dialog = None;
        if self.editor.is_modified() {
            self.dialog = Some(Dialog::Unsaved(errand));
        } else {
            let outcome = self.run_errand(errand);
            self.editor.log.check(outcome);
        }
        self.ctx.request_repaint();
    }

    /// A document is opened, and so is anything that meets an untouched window. Other files are imported.
    pub(super) fn take_dropped_files(&mut self) {
        let paths = self
            .ctx
            .input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().to_owned())));
        if paths.is_empty() {
            return;
        }
        let is_untouched = self.editor.name == "Untitled" && !self.editor.is_modified();
        if is_untouched || paths.iter().any(|path| files::extension(path) == "ron") {
            self.leave_for(Errand::Open(paths));
        } else {
            let outcome = self.editor.start_job(Job::Import(paths));
            self.editor.log.check(outcome);
        }
    }

    pub(super) fn save_then(&mut self, errand: Option<Errand>) -> Result<()> {
        match self.editor.path.clone() {
            Some(path) => self.save_to(path, errand),
            None => {
                self.browse(Purpose::Save(errand));
                Ok(())
            }
        }
    }

    pub(super) fn browse(&mut self, purpose: Purpose) {
        let meshes = Vec::from_iter(self.editor.doc().registry().extensions());
        let stem = files::stem(Path::new(&self.editor.name)).into_owned();
        let near = self.editor.path.as_ref().or(self.settings.recent.first()).and_then(|path| path.parent());
        let mut browser =
            FileDialog::new().anchor(Align2::CENTER_CENTER, [0.0, 0.0]).default_size([760.0, 440.0]);
        if let Some(folder) = near.filter(|folder| folder.is_dir()) {
            browser = browser.initial_directory(folder.into());
        }
        let reading = |browser: FileDialog, title| {
            let known = meshes.iter().copied().chain(["ron", "lua"]).map(String::from).collect::<Vec<_>>();
            let is_known =
                egui_file_dialog::Filter::new(move |path: &Path| known.contains(&files::extension(path)));
            browser.title(title).add_file_filter("Models", is_known).default_file_filter("Models")
        };
        let mut browser = match purpose {
            Purpose::Open => reading(browser, "Open"),
            Purpose::Import => reading(browser, "Import"),
            Purpose::Property(_) => browser.title("Choose a file"),
            Purpose::Save(_) => browser.title("Save as").default_file_name(&format!("{stem}.ron")),
            Purpose::Picture => browser.title("Save a picture").default_file_name(&format!("{stem}.png")),
            Purpose::Export => {
                let browser = browser.title("Export").default_file_name(&format!("{stem}-export.obj"));
                meshes.iter().fold(browser, |browser, extension| {
                    browser.add_save_extension(&extension.to_uppercase(), extension)
                })
            }
        };
        match purpose {
            Purpose::Open | Purpose::Import | Purpose::Property(_) => browser.pick_file(),
            Purpose::Save(_) | Purpose::Export | Purpose::Picture => browser.save_file(),
        }
        self.dialog = Some(Dialog::Files(Box::new(browser), purpose));
    }

    fn choose_file(&mut self, mut browser: Box<FileDialog>, purpose: Purpose) -> Result<()> {
        let path = match browser.update(&self.ctx).state().clone() {
            DialogState::Picked(path) => path,
            DialogState::Open => {
                self.dialog = Some(Dialog::Files(browser, purpose));
                return Ok(());
            }
            _ => return Ok(()),
        };
        match purpose {
            Purpose::Open => self.run_errand(Errand::Open(vec![path])),
            Purpose::Save(errand) => self.save_to(with_extension(path, "ron")?, errand),
            Purpose::Import => self.editor.start_job(Job::Import(vec![path])),
            Purpose::Export => self.editor.start_job(Job::Export(path)),
            Purpose::Picture => {
                let (path, viewport) =
                    (with_extension(path, "png")?, self.viewports.get(&self.current_viewport));
                viewport.ok_or_else(|| anyhow!("open a viewport first"))?.save_picture(
                    &self.gpu,
                    &self.editor,
                    &path,
                )?;
                self.editor.log.say(Level::Note, format!("Saved {}", path.display()));
                Ok(())
            }
            Purpose::Property((id, name)) => {
                self.editor.edit(|doc| animation::assign(doc, id, &name, path.into()));
                Ok(())
            }
        }
    }

    fn ask_about_changes(&mut self, errand: Errand) -> Result<()> {
        let modal = Modal::new(Id::new("unsaved")).show(&self.ctx, |ui| {
            ui.heading(format!("Save the changes to {}?", self.editor.name));
            ui.add_space(10.0);
            ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|label| ui.button(label).clicked())).inner
        });
        let is_entered =
            self.ctx.input(|input| input.key_pressed(egui::Key::Enter)) && modal.inner == [false; 3];
        match modal.inner {
            [saves, ..] if saves || is_entered => return self.save_then(Some(errand)),
            [_, true, _] => return self.run_errand(errand),
            [.., cancels] if cancels || modal.should_close() => {}
            _ => self.dialog = Some(Dialog::Unsaved(errand)),
        }
        Ok(())
    }

    fn save_to(&mut self, path: PathBuf, errand: Option<Errand>) -> Result<()> {
        self.editor.save(path.clone())?;
        self.settings.remember(&path);
        errand.map_or(Ok(()), |errand| self.run_errand(errand))
    }

    fn run_errand(&mut self, errand: Errand) -> Result<()> {
        let registry = self.editor.doc().registry().clone();
        let (paths, origin) = match errand {
            Errand::New => return self.replace_document(Document::new(registry), &[]),
            Errand::Browse => {
                self.browse(Purpose::Open);
                return Ok(());
            }
            Errand::Quit => {
                let outcome = self.keep_on_disk();
                self.autosave.discard();
                self.has_quit = true;
                return outcome;
            }
            Errand::Open(paths) => (paths.clone(), Origin::Files(paths)),
            Errand::Example(example) => {
                (vec![example.unpack(&self.storage.folder("examples")?)?], Origin::Example(example))
            }
            Errand::Recover(backup) => (vec![backup.document()], Origin::Backup(backup)),
        };
        let program = self.program.clone();
        self.dialog =
            Some(Dialog::Opening(std::thread::spawn(move || program.open(registry, &paths)), origin));
        Ok(())
    }

    fn await_document(&mut self, thread: JoinHandle<Result<Document>>, origin: Origin) -> Result<()> {
        if !thread.is_finished() {
            let modal = Modal::new(Id::new("opening")).show(&self.ctx, |ui| {
                ui.horizontal(|ui| (ui.label("Opening…"), ui.button("Cancel").clicked()).1).inner
            });
            self.dialog = (!modal.inner).then_some(Dialog::Opening(thread, origin));
            self.ctx.request_repaint_after(std::time::Duration::from_millis(30));
            return Ok(());
        }
        let doc = match (thread.join().map_err(|_| anyhow!("opening it failed unexpectedly"))?, &origin) {
            (Err(error), Origin::Files(paths)) => return self.salvage(paths, error),
            (opened, _) => opened?,
        };
        match origin {
            Origin::Files(paths) => {
                paths.iter().for_each(|path| self.settings.remember(path));
                self.replace_document(doc, &paths)?;
            }
            Origin::Example(example) => {
                self.replace_document(doc, &[])?;
                self.editor.name = example.title.into();
            }
            Origin::Backup(backup) => {
                self.replace_document(doc, backup.origin().as_slice())?;
                self.editor.mark_unsaved();
                self.autosave = Autosave::adopting(backup);
            }
        }
        Ok(())
    }

    /// What can be read of a damaged document opens with no file of its own, so that a save cannot drop the rest.
    fn salvage(&mut self, paths: &[PathBuf], error: k3d_core::Error) -> Result<()> {
        let damaged = paths.first().filter(|path| paths.len() == 1 && files::extension(path) == "ron");
        let registry = self.editor.doc().registry().clone();
        let Some((path, Ok(doc))) = damaged.map(|path| (path, Document::salvage(registry, path))) else {
            return Err(error);
        };
        self.replace_document(doc, &[])?;
        self.editor.name = format!("{}-salvaged", files::stem(path));
        Err(error.context("opened in part; the console lists what is missing"))
    }

    fn replace_document(&mut self, doc: Document, paths: &[PathBuf]) -> Result<()> {
        self.editor = Editor::new(doc, paths, self.program.clone(), &self.ctx)?;
        self.autosave.discard();
        (self.viewports, self.panels) = Default::default();
        Ok(())
    }
}

/// The dialog has asked about replacing the name as it was typed, and knows nothing of this one.
fn with_extension(path: PathBuf, extension: &str) -> Result<PathBuf> {
    if files::extension(&path) == extension {
        return Ok(path);
    }
    let path = path.with_added_extension(extension);
    ensure!(!path.exists(), "{} exists already; to replace it, give its whole name", path.display());
    Ok(path)
}
