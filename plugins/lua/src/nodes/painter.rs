use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use k3d_core::Value;
use k3d_core::cache::Footprint;
use k3d_core::prelude::*;
use mlua::{Function, Lua};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::convert::to_lua;
use crate::error::raise;
use crate::mesh::{LuaMesh, library};
use crate::painting::{Recorder, Recording};
use crate::sandbox::{self, Script};

/// Draws what a Lua script's `paint_mesh(mesh)` records through `gl`: a matrix stack, painters, shaders and
/// uniforms.
///
/// It runs when the mesh, an input or the time changes, and not when the camera moves. Each `parameter` that
/// the script declares outside its functions becomes a property of the node.
#[derive(Node)]
pub struct LuaPainter {
    /// The script's text. With neither this nor a file, the mesh has the default look.
    pub script: Arc<str>,
    /// The script's file, in place of `script`.
    pub file: PathBuf,
    /// Meshes, painters, images or other values, which the script finds by name.
    pub inputs: BTreeMap<String, Value>,
}

const PLAIN: &str = "function paint_mesh(mesh) gl.draw(mesh) end";

impl Evaluate for LuaPainter {
    type Output = Painter;
    const HAS_PARAMETERS: bool = true;

    fn evaluate(&self, cx: &Context) -> Result<Painter> {
        let is_blank = self.script.is_empty() && self.file.as_os_str().is_empty();
        let script = Script::of_node(if is_blank { PLAIN } else { &self.script }, &self.file, cx)?;
        // `paint_mesh` runs later, too late for the document to learn that it read the time.
        let setup = Arc::new(Setup {
            time: script.mentions("time").then(|| cx.time()),
            script,
            inputs: self.inputs.clone(),
        });
        let declaring = setup.clone();
        sandbox::run(cx, setup.allowance(), move |lua, cx| declaring.load(lua, cx).map(drop))?;
        Ok(Painter::new(Scripted { setup, cx: cx.afresh(), recordings: Mutex::default() }))
    }
}

struct Setup {
    script: Script,
    inputs: BTreeMap<String, Value>,
    time: Option<f64>,
}

impl Setup {
    /// The meshes that it is given are no runaway, however large.
    fn allowance(&self) -> usize {
        self.inputs.values().map(|input| if let Value::Mesh(mesh) = input { mesh.bytes() } else { 0 }).sum()
    }

    /// Runs the script as far as defining `paint_mesh`.
    fn load(&self, lua: &Lua, cx: &Context) -> mlua::Result<Function> {
        library(lua, cx.cache().clone())?;
        Recorder::install(lua, cx)?;
        lua.globals().set("time", self.time)?;
        for (name, input) in &self.inputs {
            lua.globals().set(name.as_str(), to_lua(lua, input, None, cx.cache())?)?;
        }
        self.script.run_in_node::<()>(lua, cx)?;
        lua.globals()
            .get("paint_mesh")
            .or_else(|_| raise("the script must define a function `paint_mesh(mesh)`"))
    }
}

struct Scripted {
    setup: Arc<Setup>,
    cx: Context,
    /// By the identity of each mesh. A failure is kept too, or an endless loop would cost every frame.
    recordings: Mutex<FxHashMap<u64, Result<Arc<Recording>, String>>>,
}

impl Scripted {
    fn record(&self, mesh: &Mesh) -> Result<Recording> {
        let (setup, mesh) = (self.setup.clone(), mesh.clone());
        sandbox::run(&self.cx.afresh(), setup.allowance() + mesh.bytes(), move |lua, cx| {
            setup.load(lua, cx)?.call::<()>(LuaMesh::new(lua, mesh, cx.cache().clone())?)?;
            Recorder::finish(lua)
        })
    }
}

impl ImeshPainter for Scripted {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let known = self.recordings.lock().get(&mesh.identity().number()).cloned();
        let recording =
            known.unwrap_or_else(|| self.record(mesh).map(Arc::new).map_err(|error| format!("{error:#}")));
        self.recordings.lock().insert(mesh.identity().number(), recording.clone());
        recording.map_err(k3d_core::Error::msg)?.play(state)
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        let recording = self.recordings.lock().remove(&mesh.identity().number());
        recording.into_iter().flatten().for_each(|recording| recording.withdraw(mesh, hint));
    }
}
