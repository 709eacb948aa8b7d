//! The examples that come with the program.

use std::path::PathBuf;

use k3d_core::Result;
use k3d_core::files::{Durability, write_atomically};

use crate::Storage;

pub struct Example {
    pub title: &'static str,
    pub about: &'static str,
    /// Each with its name. The first is opened.
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! example {
    ($title:literal, $about:literal, $($path:literal),+) => {
        Example { title: $title, about: $about, files: &[$(($path, include_bytes!(concat!("../../examples/", $path)))),+] }
    };
}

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
    /// Its nodes read files, so it has to be on the disk. One that is there already may have been edited, and stays.
    pub fn unpack(&self, storage: &Storage) -> Result<PathBuf> {
        let folder = storage.folder("examples")?;
        let path_of = |name: &str| folder.join(name.rsplit('/').next().unwrap_or(name));
        for (name, bytes) in self.files.iter().filter(|(name, _)| !path_of(name).exists()) {
            write_atomically(&path_of(name), Durability::KeepOld, |file| Ok(file.write_all(bytes)?))?;
        }
        Ok(path_of(self.files[0].0))
    }
}
