//! Reading and writing users' files.

use std::borrow::Cow;
use std::fs;
use std::hash::BuildHasher;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// `bytes` as text: UTF-8, or what a byte order mark says. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The largest file that is read. No mesh in one can have more elements than 32-bit indices can count.
pub const MAX_FILE_BYTES: u64 = 8 << 30;

/// All of a file, or an error that names it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_in_steps(path, |_| Ok(()))
}

/// The same, telling `advance` of the bytes that each step read.
fn read_in_steps(path: &Path, advance: impl Fn(usize) -> Result<()> + Sync) -> Result<Vec<u8>> {
    const STEP: usize = 4 << 20;
    let attempt = || {
        let found = fs::metadata(path)?;
        // A document could name a pipe or a device, which never ends.
        ensure!(found.is_file(), "it is not a plain file");
        ensure!(found.len() < MAX_FILE_BYTES, "it has {} bytes; the limit is 8 GiB", found.len());
        let mut bytes =
            bytemuck::try_zeroed_vec(found.len() as usize).ok().context("it does not fit in memory")?;
        // From the system's cache, reading is copying, which each core can do a part of.
        bytes.par_chunks_mut(STEP).enumerate().try_for_each(|(number, part)| {
            let mut file = fs::File::open(path)?;
            file.seek(SeekFrom::Start((number * STEP) as u64))?;
            file.read_exact(part).context("it changed while it was read")?;
            advance(part.len())
        })?;
        // A save by rename could have given each part from another file.
        ensure!(
            bytes.len() <= STEP || fs::metadata(path)?.modified()? == found.modified()?,
            "it changed while it was read"
        );
        Ok(bytes)
    };
    attempt().with_context(|| format!("cannot read {}", path.display()))
}

/// Tells whether a file is still as it was when it was read.
#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    pub path: PathBuf,
    time_and_size: Option<(SystemTime, u64)>,
    /// A second write in the same tick of the file system's clock shows only in the contents.
    digest: Option<u64>,
}

impl Stamp {
    /// Reads a file. One that is missing gets a stamp too, so that its arrival is noticed.
    pub fn read(path: &Path, cx: &crate::Context) -> (Self, Result<Vec<u8>>) {
        let mut stamp = Self { path: path.into(), time_and_size: time_and_size(path), digest: None };
        let progress = cx.progress(
            format!("reading {}", stem(path)),
            stamp.time_and_size.map_or(0, |(_, size)| size as usize),
        );
        let (is_young, bytes) = (stamp.is_young(), read_in_steps(path, |step| Ok(progress.advance(step)?)));
        stamp.digest = bytes.as_ref().ok().filter(|_| is_young).map(|bytes| FxBuildHasher.hash_one(bytes));
        (stamp, bytes)
    }

    pub fn is_current(&mut self) -> bool {
        let (digest, is_young) = (self.digest, self.is_young());
        let has_contents = |digest| read(&self.path).is_ok_and(|now| FxBuildHasher.hash_one(now) == digest);
        let is_current = time_and_size(&self.path) == self.time_and_size && digest.is_none_or(has_contents);
        self.digest = digest.filter(|_| is_young);
        is_current
    }

    /// Whether it could still be written again, whole, within that tick.
    fn is_young(&self) -> bool {
        const LONGEST_TICK: Duration = Duration::from_secs(2);
        self.time_and_size
            .is_some_and(|(time, size)| size < 1 << 20 && time.elapsed().is_ok_and(|age| age < LONGEST_TICK))
    }
}

fn time_and_size(path: &Path) -> Option<(SystemTime, u64)> {
    fs::metadata(path).and_then(|found| Ok((found.modified()?, found.len()))).ok()
}

/// The number, from 1, of the line of `text` that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line =
        |at: &usize| text[*at] == b'\n' || (text[*at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    1 + (0..offset).filter(ends_line).count()
}

/// The extension of `path` in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The name of the file at `path`, without its extension.
pub fn stem(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

/// The absolute path of the folder that `file` is in, with links resolved if it exists.
pub fn folder_of(file: &Path) -> Result<PathBuf> {
    let file = std::path::absolute(file).with_context(|| format!("`{}` is not a path", file.display()))?;
    let folder = file.parent().unwrap_or(&file);
    Ok(folder.canonicalize().unwrap_or_else(|_| folder.into()))
}

/// `path` as seen from `folder`, a result of [`folder_of`]. It has no links, so `..` can be taken off it.
pub fn join(folder: &Path, path: &Path) -> PathBuf {
    let (mut folder, mut parts) = (folder.to_path_buf(), path.components().peekable());
    while let Some(part) = parts.next_if(|part| matches!(part, Component::ParentDir | Component::CurDir)) {
        if part == Component::ParentDir {
            folder.pop();
        }
    }
    folder.extend(parts);
    folder
}

/// `path` as a file in `folder` should name it, so that the two can move together.
pub fn relative_to(folder: &Path, path: &Path) -> String {
    let relative = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.into());
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// How far [`write_atomically`] goes before it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// The data is on the disk before the file appears. For what cannot be made again.
    OnDisk,
    /// The same where it replaces a file; a new file is left to the system to write out.
    KeepOld,
}

/// Writes a file whole or not at all: on any failure, what was at `path` stays as it was.
pub fn write_atomically(
    path: &Path,
    durability: Durability,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let attempt = || {
        // Replacing a link would cut it, so replace what it points at.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let old = fs::metadata(&target).ok();
        ensure!(old.as_ref().is_none_or(|old| old.is_file()), "it is not a plain file");
        ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");

        let create = |path: &Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(".k3d-").make_in(folder_of(&target)?, create)?;
        if let Some(old) = &old {
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(file.as_file_mut());
        write(&mut writer)?;
        let written = writer.into_inner().map_err(std::io::IntoInnerError::into_error)?;
        if durability == Durability::OnDisk || old.is_some() {
            written.sync_all()?;
        }
        file.persist(target).map_err(|error| error.error)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("work.ron");
        fs::write(&path, "old")?;

        let outcome = write_atomically(&path, Durability::OnDisk, |file| {
            file.write_all(&[0; 100_000])?;
            anyhow::bail!("disk full")
        });

        assert!(format!("{:#}", outcome.unwrap_err()).ends_with("work.ron: disk full"));
        assert_eq!(fs::read_to_string(&path)?, "old");
        assert_eq!(fs::read_dir(folder.path())?.count(), 1);
        Ok(())
    }

    #[cfg(unix)]
    #[test]
    fn replacing_a_file_keeps_its_link_and_its_privacy() -> Result<()> {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir()?;
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old")?;
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600))?;
        symlink(&file, &link)?;

        write_atomically(&link, Durability::KeepOld, |file| Ok(file.write_all(b"new")?))?;

        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file)?, "new");
        assert_eq!(fs::metadata(&file)?.permissions().mode() & 0o777, 0o600);
        Ok(())
    }
}
