//! The examples that come with the program.

use std::path::{Path, PathBuf};

use k3d_core::Result;
use k3d_core::files::{Durability, write_atomically};

/// A document or a script, with the files that it reads.
pub struct Example {
    /// Its name.
    pub title: &'static str,
    /// What it shows.
    pub about: &'static str,
    /// Each with its name. The first is opened.
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! example {
    ($title:literal, $about:literal, $($path:literal),+) => {
        Example { title: $title, about: $about, files: &[$(($path, include_bytes!(concat!("../../examples/", $path)))),+] }
    };
}

/// Those that are built in.
pub const EXAMPLES: [Example; 8] = [
    example!("Twisted bar", "a short chain of modifiers", "twist.ron"),
    example!("Differential", "gears driven by expressions", "gears/differential.ron"),
    example!("Planetary gears", "instances with parents", "gears/planetary.ron"),
    example!("Bracket", "repairing and drilling a scan", "jobs/bracket.ron", "jobs/bracket.stl"),
    example!("Railing", "sweeps, and copies along a curve", "jobs/railing.ron"),
    example!("Sunflower", "a poly script with parameters", "poly/sunflower.lua"),
    example!("Knot", "an animated poly script", "poly/knot.lua"),
    example!(
        "Ripple",
        "your own shaders",
        "painters/shader.ron",
        "painters/ripple.vert",
        "painters/ripple.frag"
    ),
];

impl Example {
    /// Writes its files into `folder`, and gives the one to open. One that is there already may have been edited,
    /// and stays.
    pub fn unpack(&self, folder: &Path) -> Result<PathBuf> {
        let path_of = |name: &str| folder.join(name.rsplit('/').next().unwrap_or(name));
        for (name, bytes) in self.files.iter().filter(|(name, _)| !path_of(name).exists()) {
            write_atomically(&path_of(name), Durability::KeepOld, |file| Ok(file.write_all(bytes)?))?;
        }
        Ok(path_of(self.files[0].0))
    }
}
