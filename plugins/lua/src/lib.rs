//! The Lua API of k3d. Nodes reach it through their declarations, so a new one needs no code here.

mod convert;
mod document;
mod mesh;
mod node;
mod session;
mod view;

use std::path::{Path, PathBuf};
use std::time::Instant;

use k3d_core::view::{ViewSettings, Viewer};
use k3d_core::{Document, Result, anyhow, files};
use mlua::Lua;

use document::LuaDocument;
use session::{OrRaise, Session};

/// What the program that runs a script does for it.
pub trait Host: 'static {
    /// An empty document.
    fn new_document(&self) -> Document;

    /// A document or mesh file.
    fn open(&self, path: &Path) -> Result<Document>;

    /// Something that draws and picks.
    fn view(&self, settings: ViewSettings) -> Result<Box<dyn Viewer>>;

    /// Tells the user of something that did not stop the work.
    fn warn(&self, message: &str);
}

/// Runs a script with the user's rights: it can read and write files and start programs.
///
/// An error starts with the script's name and line.
pub fn run_script(host: impl Host, path: &Path, arguments: &[String]) -> Result<()> {
    let bytes = files::read(path)?;
    let text = files::decode(&bytes);
    // A first line such as `#!/usr/bin/env k3d run` becomes a comment, so that lines keep their numbers.
    let source = format!("{}{text}", if text.starts_with('#') { "--" } else { "" });
    let (lua, name) = (Lua::new(), path.to_string_lossy());
    lua.set_app_data(Session::new(host));
    let run = || {
        install(&lua)?;
        let arg = lua.create_sequence_from(arguments.iter().map(String::as_str))?;
        arg.set(0, &*name)?;
        lua.globals().set("arg", arg)?;
        lua.load(source)
            .set_name(format!("@{name}"))
            .call(mlua::Variadic::from_iter(arguments.iter().map(String::as_str)))
    };
    run().map_err(|error| anyhow!("{}", describe(&error)))
}

fn install(lua: &Lua) -> mlua::Result<()> {
    let (k3d, started) = (lua.create_table()?, Instant::now());
    k3d.set("new", lua.create_function(|lua, ()| LuaDocument::new(lua, Session::host(lua).new_document()))?)?;
    k3d.set(
        "open",
        lua.create_function(|lua, path: PathBuf| {
            LuaDocument::new(lua, Session::host(lua).open(&path).or_raise()?)
        })?,
    )?;
    k3d.set("clock", lua.create_function(move |_, ()| Ok(started.elapsed().as_secs_f64()))?)?;
    let json = |_: &Lua, value: mlua::Value| {
        serde_json::to_string(&value.to_serializable().sort_keys(true).detect_mixed_tables(true))
            .map_err(mlua::Error::runtime)
    };
    k3d.set("json", lua.create_function(json)?)?;
    lua.globals().set("k3d", k3d)
}

/// `script:line: cause`, with no traceback.
fn describe(error: &mlua::Error) -> String {
    match error {
        mlua::Error::SyntaxError { message, .. } => message.clone(),
        mlua::Error::RuntimeError(message) => {
            message.split("\nstack traceback:").next().unwrap_or_default().into()
        }
        mlua::Error::CallbackError { traceback, cause } => {
            let frames = traceback.lines().filter_map(|frame| frame.trim().split_once(": in "));
            // The first frames are mlua's own.
            let place =
                frames.map(|(place, _)| place).find(|place| *place != "[C]" && !place.starts_with("__mlua"));
            place.map_or_else(|| describe(cause), |place| format!("{place}: {}", describe(cause)))
        }
        other => other.to_string(),
    }
}
