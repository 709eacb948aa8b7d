//! What the program brings with it.

use std::fs;

use k3d_core::Result;

use crate::cli::Folder;
use crate::support::assert_mentions;

#[test]
fn the_built_in_examples_render_from_an_empty_folder_and_replace_nothing() -> Result<()> {
    let folder = Folder::new()?.with("twist.ron", "mine")?;
    folder.run("examples .")?;
    assert_eq!(fs::read_to_string(folder.path("twist.ron"))?, "mine");
    let listing = folder.run("examples")?;
    assert_eq!(listing.lines().count(), 8);
    for (path, _) in listing.lines().filter_map(|line| line.split_once(':')) {
        folder.run(&format!("render {path} -o a.png --size 160x120 --samples 1"))?;
        let (_, pixels) = folder.png("a.png")?;
        assert!(pixels.iter().filter(|&&pixel| pixel != pixels[0]).count() > 200, "{path}");
    }
    Ok(())
}

#[test]
fn completions_and_manual_pages_know_the_options() -> Result<()> {
    let folder = Folder::new()?;
    for shell in ["bash", "zsh", "fish"] {
        assert_mentions!(folder.run(&format!("completions {shell}"))?, "salvage", "script-time");
    }
    folder.run("man pages")?;
    assert_mentions!(fs::read_to_string(folder.path("pages/k3d.1"))?, ".TH k3d 1", "render");
    assert_mentions!(fs::read_to_string(folder.path("pages/k3d-render.1"))?, "samples");
    Ok(())
}
