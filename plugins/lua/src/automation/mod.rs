//! The API of `k3d run`. Nodes reach it through their declarations, so a new one needs no code here.

mod console;
mod document;
mod node;
mod view;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use k3d_core::view::{ViewSettings, Viewer};
use k3d_core::{Cache, Document, Result, anyhow, files};
use mlua::{Lua, Variadic};

pub use console::Console;
pub use document::LuaDocument;
pub use node::LuaNode;
use view::LuaView;

use crate::error::{OrRaise, describe};
use crate::ledger::Ledger;
use crate::sandbox::Script;

/// Stands for the memory of a document or a view, which is not known when it is made.
const LARGE: usize = 16 << 20;

/// What the program that runs a script does for it.
pub trait Host: 'static {
    /// An empty document.
    fn new_document(&self) -> Document;

    /// A document, mesh file or poly script.
    fn open(&self, path: &Path) -> Result<Document>;

    /// Something that draws and picks.
    fn view(&self, settings: ViewSettings) -> Result<Box<dyn Viewer>>;

    /// Tells the user of something that did not stop the work.
    fn warn(&self, message: &str);

    /// Shows a line that a script in a document printed.
    fn log(&self, line: &str) {
        self.warn(line);
    }
}

fn host(lua: &Lua) -> Rc<dyn Host> {
    lua.app_data_ref::<Rc<dyn Host>>().expect("a script starts with its host").clone()
}

/// Runs a script with the user's rights: it can read and write files and start programs.
///
/// An error starts with the script's name and line.
pub fn run_script(host: impl Host, path: &Path, arguments: &[String]) -> Result<()> {
    let name = path.to_string_lossy();
    let script = Script::new(&name, &files::decode(&files::read(path)?));
    let run = || {
        let lua = start(host)?;
        let arg = lua.create_sequence_from(arguments.iter().map(String::as_str))?;
        arg.set(0, &*name)?;
        lua.globals().set("arg", arg)?;
        script.call(&lua, Variadic::from_iter(arguments.iter().map(String::as_str)))
    };
    run().map_err(|error| anyhow!("{}", describe(&error)))
}

/// A state with the `k3d` table.
fn start(its_host: impl Host) -> mlua::Result<Lua> {
    let lua = Lua::new();
    lua.set_app_data::<Rc<dyn Host>>(Rc::new(its_host));
    Ledger::install(&lua, None, Default::default())?;
    let (k3d, started) = (crate::mesh::library(&lua, Cache::default())?, Instant::now());
    k3d.set("new", lua.create_function(|lua, ()| LuaDocument::new(lua, host(lua).new_document()))?)?;
    let open = |lua: &Lua, path: PathBuf| LuaDocument::new(lua, host(lua).open(&path).or_raise()?);
    k3d.set("open", lua.create_function(open)?)?;
    k3d.set("clock", lua.create_function(move |_, ()| Ok(started.elapsed().as_secs_f64()))?)?;
    k3d.set("json", lua.create_function(|_, value: mlua::Value| json(&value))?)?;
    Ok(lua)
}

fn json(value: &mlua::Value) -> mlua::Result<String> {
    serde_json::to_string(&value.to_serializable().sort_keys(true).detect_mixed_tables(true))
        .map_err(mlua::Error::runtime)
}
