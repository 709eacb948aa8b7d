//! What all readers share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use k3d_core::files;
use k3d_core::node::Progress;
use k3d_core::prelude::*;

use crate::text;

/// One file that is being read. Every error and warning starts with its name.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub cx: &'a Context,
}

impl<'a> Source<'a> {
    pub fn read<T>(
        path: &'a Path,
        cx: &'a Context,
        parse: impl FnOnce(&[u8], Self) -> Result<T>,
    ) -> Result<T> {
        let bytes = cx.read_file(path)?;
        ensure!(!bytes.is_empty(), "{}: the file is empty", path.display());
        parse(&bytes, Self { path, cx }).with_context(|| path.display().to_string())
    }

    pub fn warn(self, message: impl std::fmt::Display) {
        self.cx.warn(format!("{}: {message}", self.path.display()));
    }

    /// Warns once of all the `things` that were not read, if there are any.
    pub fn warn_of_skipped(self, what: &str, things: impl IntoIterator<Item = impl AsRef<str>>) {
        let all = BTreeSet::from_iter(things.into_iter().map(|thing| text::quoted(thing.as_ref())));
        if !all.is_empty() {
            let more = if all.len() > 10 { " and more" } else { "" };
            self.warn(format_args!(
                "skipped {what}: {}{more}",
                Vec::from_iter(all.into_iter().take(10)).join(", ")
            ));
        }
    }

    /// For parsing text of that many bytes.
    pub fn progress(self, bytes: usize) -> Progress<'a> {
        self.cx.progress(format!("parsing {}", files::stem(self.path)), bytes)
    }

    /// A file that this one names. Files from Windows part their folders with backslashes.
    pub fn beside(self, name: &str) -> Result<PathBuf> {
        let name = name.trim_matches('"').replace('\\', "/");
        Ok(files::join(&files::folder_of(self.path)?, name.as_ref()))
    }
}
