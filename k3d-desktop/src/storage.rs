//! What lasts between runs: the layout, recent files, and work to recover after a crash.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use k3d_core::files::{self, Durability};
use k3d_core::{ErrorContext, Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::Editor;
use crate::app::Layout;

const MOST_RECENT: usize = 10;
/// How long an edit may go without a copy on the disk.
const AUTOSAVE_DELAY: Duration = Duration::from_secs(2);

/// The folder that the desktop keeps its own files in.
#[derive(Clone)]
pub struct Storage(PathBuf);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub layout: Layout,
    pub recent: Vec<PathBuf>,
}

impl Settings {
    pub fn remember(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }
}

impl Storage {
    /// In `folder`, which need not exist yet.
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// The user's own.
    pub fn of_user() -> Result<Self> {
        let base = dirs::state_dir().or_else(dirs::data_local_dir);
        Ok(Self(base.context("there is no home folder to keep settings in")?.join("k3d")))
    }

    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf> {
        let (folder, mut builder) = (self.0.join(name), fs::DirBuilder::new());
        // It holds copies of the user's work.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }

    /// Settings that cannot be read are not worth a complaint.
    pub(crate) fn settings(&self) -> Settings {
        let text = fs::read_to_string(self.0.join("settings.ron")).unwrap_or_default();
        ron::from_str(&text).unwrap_or_default()
    }

    pub(crate) fn save_settings(&self, text: &str) -> Result<()> {
        let path = self.folder("")?.join("settings.ron");
        files::write_atomically(&path, Durability::KeepOld, |file| Ok(file.write_all(text.as_bytes())?))
    }

    /// The work of runs that ended without saving or discarding it, the newest first.
    pub(crate) fn orphans(&self) -> Vec<Backup> {
        let folders = fs::read_dir(self.0.join("recovery")).into_iter().flatten().flatten();
        let mut found = Vec::from_iter(folders.filter_map(|entry| Backup::claim(entry.path()).ok()));
        found.extract_if(.., |backup| !backup.document().exists()).for_each(Backup::discard);
        found.sort_by_key(Backup::age);
        found
    }
}

/// A folder with a copy of one document. Its lock goes with the process that holds it, however that ends.
pub struct Backup {
    folder: PathBuf,
    _lock: File,
}

impl Backup {
    fn claim(folder: PathBuf) -> Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn document(&self) -> PathBuf {
        self.folder.join("document.ron")
    }

    /// The file that the work belongs in, if it had one.
    pub fn origin(&self) -> Option<PathBuf> {
        fs::read_to_string(self.folder.join("origin")).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    pub fn age(&self) -> Duration {
        let modified = fs::metadata(self.document()).and_then(|found| found.modified());
        modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }

    pub fn discard(self) {
        // What is left is only offered again.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Keeps a [`Backup`] of the open document while that differs from its file.
#[derive(Default)]
pub struct Autosave {
    backup: Option<Backup>,
    saved_revision: Option<u64>,
    due: Option<Instant>,
    writing: Option<JoinHandle<Result<()>>>,
}

impl Autosave {
    /// Goes on with work that was recovered, so that it is never without a copy.
    pub fn adopting(backup: Backup) -> Self {
        Self { backup: Some(backup), ..Self::default() }
    }

    /// Does what is due, and says how soon to ask again.
    pub fn tend(&mut self, editor: &Editor, storage: &Storage) -> Result<Option<Duration>> {
        if let Some(done) = self.writing.take_if(|writing| writing.is_finished()) {
            done.join().map_err(|_| anyhow!("it panicked")).flatten().context("autosave failed")?;
        }
        let revision = Some(editor.doc().revision());
        if self.writing.is_some() {
            return Ok(Some(AUTOSAVE_DELAY));
        } else if !editor.is_modified() {
            self.discard();
            return Ok(None);
        } else if self.saved_revision == revision {
            return Ok(None);
        }
        let left = self
            .due
            .get_or_insert_with(|| Instant::now() + AUTOSAVE_DELAY)
            .saturating_duration_since(Instant::now());
        if left.is_zero() {
            (self.due, self.saved_revision) = (None, revision);
            self.write(editor, storage).context("autosave failed")?;
        }
        Ok(Some(left))
    }

    fn write(&mut self, editor: &Editor, storage: &Storage) -> Result<()> {
        let fresh = || {
            Backup::claim(tempfile::Builder::new().prefix("").tempdir_in(storage.folder("recovery")?)?.keep())
        };
        let backup = self.backup.take().map_or_else(fresh, Ok)?;
        let backup = self.backup.insert(backup);
        let (snapshot, document, note) =
            (editor.doc().snapshot(), backup.document(), backup.folder.join("origin"));
        let origin = editor.path.clone().unwrap_or_default();
        self.writing = Some(std::thread::spawn(move || {
            fs::write(note, origin.to_str().unwrap_or_default())?;
            snapshot.save(&document)
        }));
        Ok(())
    }

    /// For work that was saved, or that the user gave up.
    pub fn discard(&mut self) {
        let Self { backup, writing, .. } = std::mem::take(self);
        drop(writing.map(JoinHandle::join));
        backup.into_iter().for_each(Backup::discard);
    }
}
