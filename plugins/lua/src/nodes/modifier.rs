use std::path::PathBuf;
use std::sync::Arc;

use k3d_core::cache::Footprint;
use k3d_core::data::Reuse;
use k3d_core::mesh::move_towards;
use k3d_core::prelude::*;

use crate::error::raise;
use crate::mesh::{LuaMesh, library};
use crate::sandbox::{self, Script};

/// Changes a mesh with a Lua script, which finds it in `mesh` and returns the result.
///
/// If the result has the same faces, only selected points move. Each `parameter` that the script declares
/// becomes a property of the node.
#[derive(Node)]
pub struct LuaModifier {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The script's text.
    pub script: Arc<str>,
    /// The script's file, in place of `script`.
    pub file: PathBuf,
}

impl Evaluate for LuaModifier {
    type Output = Mesh;
    const HAS_PARAMETERS: bool = true;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (script, input) =
            (Script::of_node(&self.script, &self.file, cx)?, self.selection.apply(&self.input_mesh)?);
        let mesh = input.clone();
        // The input and one mesh like it are no runaway, however large.
        let output = sandbox::run(cx, 2 * input.bytes(), move |lua, cx| {
            library(lua, cx.cache().clone())?;
            lua.globals().set("mesh", LuaMesh::new(lua, mesh, cx.cache().clone())?)?;
            sandbox::offer_time(lua, cx, |_| Ok(()))?;
            match script.run_in_node(lua, cx)? {
                mlua::Value::UserData(result) => Ok(result.borrow::<LuaMesh>()?.mesh.clone()),
                other => raise(format!("the script must return a mesh, and returned {}", other.type_name())),
            }
        })?;
        let has_moved = !output.points().is(input.points()) && output.points().len() == input.points().len();
        if !has_moved || output.faces() != input.faces() {
            return Ok(output);
        }
        let moved = move_towards(input.points(), output.points().clone(), &input.point_weights(cx.cache()));
        Ok(output.with_points(moved))
    }
}
