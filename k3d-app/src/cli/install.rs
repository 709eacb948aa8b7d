//! The files that go with the program, all made from what is in it.

use std::path::Path;

use k3d_core::{ErrorContext, Result};

pub fn examples(folder: &Path) -> Result<String> {
    make(folder)?;
    let line = |example: &k3d_desktop::Example| {
        Ok(format!("{}: {}\n", example.unpack(folder)?.display(), example.about))
    };
    k3d_desktop::EXAMPLES.iter().map(line).collect()
}

pub fn completions(mut command: clap::Command, shell: clap_complete::Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "k3d", &mut script);
    Ok(String::from_utf8(script)?)
}

pub fn manual(command: clap::Command, folder: &Path) -> Result<String> {
    make(folder)?;
    clap_mangen::generate_to(command, folder)
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(String::new())
}

fn make(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}
