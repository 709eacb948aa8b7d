//! `k3d new-plugin`.

use std::fs;
use std::path::{Path, PathBuf};

use heck::ToUpperCamelCase;
use k3d_core::{ErrorContext, Result, ensure};

use super::misuse;

const SOURCE: &str = include_str!("../../../plugins/examples/starter/src/lib.rs");

#[derive(clap::Args)]
pub struct NewPluginOptions {
    /// The folder to make, which names the crate and its painter
    name: PathBuf,
    /// A folder or git URL with the source of k3d [default: the folder that this program was built from]
    #[arg(long, value_name = "SOURCE")]
    sdk: Option<String>,
}

impl NewPluginOptions {
    pub fn run(&self) -> Result<String> {
        let (folder, name) = (&self.name, self.name.file_name().unwrap_or_default().to_string_lossy());
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
        if !is_word {
            return Err(misuse("NAME must be a letter, and then letters, digits, `-` and `_`"));
        }
        let painter = format!("{}Painter", name.to_upper_camel_case().trim_end_matches("Painter"));
        ensure!(
            painter != "Painter" && crate::registry().node_type(&painter).is_err(),
            "k3d has a `{painter}` already; choose another name"
        );
        let files = [
            ("Cargo.toml", self.manifest(&name)?),
            ("src/lib.rs", SOURCE.replace("StarterPainter", &painter)),
            (".gitignore", "/target\n".into()),
        ];
        let write = || {
            // It fails if the folder is there, so nothing is overwritten.
            fs::create_dir(folder).and_then(|()| fs::create_dir(folder.join("src")))?;
            files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))
        };
        write().with_context(|| format!("cannot make {}", folder.display()))?;

        let (prefix, suffix) = (std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
        let library = format!("target/release/{prefix}{}{suffix}", name.replace('-', "_"));
        Ok(format!(
            "Made {}. In that folder:\n    cargo test\n    cargo build --release\n    \
             k3d --plugin {library} --painter FacePainter,{painter}\n",
            folder.display()
        ))
    }

    fn manifest(&self, name: &str) -> Result<String> {
        let source = self.sdk.as_deref().unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
        // A JSON string is a TOML string too.
        let dependency = |folder: &str| -> Result<String> {
            if source.contains("://") {
                return Ok(format!("{{ git = {} }}", serde_json::to_string(source)?));
            }
            let path = Path::new(source).join(folder).canonicalize();
            let path =
                path.with_context(|| format!("the source of k3d is not in {source}; give it with --sdk"))?;
            Ok(format!("{{ path = {} }}", serde_json::to_string(&path)?))
        };
        Ok(format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
             [lib]\ncrate-type = [\"cdylib\"]\n\n\
             [dependencies]\nk3d-core = {}\nk3d-sdk = {}\n\n\
             # It is no part of a workspace in a folder above.\n[workspace]\n",
            dependency("k3d-core")?,
            dependency("plugins/sdk")?
        ))
    }
}
