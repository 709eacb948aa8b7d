//! Loading one file.

use std::error::Error;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use k3d_abi::c::{K3D_ABI_VERSION, K3dCall, K3dHost};
use k3d_core::node::NodeType;
use k3d_core::prelude::*;
use libloading::Library;
use object::Object;

use crate::Loading;
use crate::call::{Call, Task};
use crate::functions::HOST;

const VERSION: &str = "k3d_abi_version";
const REGISTER: &str = "k3d_register";

/// The node types of the plugin at `path`.
pub fn load(path: &Path, loading: Loading) -> Result<Vec<Arc<NodeType>>> {
    ensure!(path.metadata()?.is_file(), "it is not a plain file");
    let library = if loading == Loading::Copy {
        // The loader knows libraries by name, so each copy needs a new one.
        let suffix = std::env::consts::DLL_SUFFIX;
        let mut copy = tempfile::Builder::new().prefix("k3d-plugin-").suffix(suffix).tempfile()?;
        std::io::copy(&mut File::open(path)?, &mut copy)?;
        open(&copy.into_temp_path())?
    } else {
        open(&std::path::absolute(path)?)?
    };

    // SAFETY: the header gives these types to these names, and the version's never changes.
    let version = unsafe { library.get::<unsafe extern "C" fn() -> u32>(VERSION)?() };
    ensure!(
        version == K3D_ABI_VERSION,
        "it is built for version {version} of the plugin interface, and this k3d has version {K3D_ABI_VERSION}"
    );
    let task = Call::run(Task::Register(Vec::new()), |call| {
        // SAFETY: as above.
        unsafe {
            library.get::<unsafe extern "C" fn(*const K3dHost, *const K3dCall)>(REGISTER)?(&HOST, call.raw())
        };
        Ok(())
    })?;
    let Task::Register(declared) = task else { unreachable!("a call keeps its task") };
    Ok(declared.into_iter().map(Arc::new).collect())
}

fn open(path: &Path) -> Result<&'static Library> {
    // The loader would crash on a file that is cut short, and would run the code of one that is no plugin.
    let file = object::ReadCache::new(File::open(path)?);
    let exports = object::File::parse(&file)
        .and_then(|library| library.exports())
        .context("it is not a whole library")?;
    for symbol in [VERSION, REGISTER] {
        let is_exported = exports.iter().any(|export| export.name().ends_with(symbol.as_bytes()));
        ensure!(is_exported, "it is not a k3d plugin: it does not export `{symbol}`");
    }
    // SAFETY: the user chose to run this code.
    let library =
        unsafe { Library::new(path) }.map_err(|error| anyhow!("{}", error.source().unwrap_or(&error)))?;
    // Arrays, painters and cache entries may point into it for as long as the program runs.
    Ok(Box::leak(Box::new(library)))
}
