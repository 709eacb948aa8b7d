use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use k3d_core::glam::UVec2;
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use crate::sandbox::{self, Script};

/// Makes a mesh with a Lua script that calls `poly` on tables of points, vertices and primitives.
///
/// Each `parameter` that the script declares becomes a property of the node.
#[derive(Node)]
pub struct LuaPoly {
    /// The script's text.
    pub script: Arc<str>,
    /// The script's file, in place of `script`.
    pub file: PathBuf,
    /// The texture that the script calls `INPUT`.
    pub input: Option<Image>,
    /// The textures that it calls `PARAM0` to `PARAM9`.
    pub images: Vec<Option<Image>>,
    /// What it reads as `fps`.
    #[prop(default = 30.0, min = 0.001)]
    pub fps: f64,
}

impl Evaluate for LuaPoly {
    type Output = Mesh;
    const HAS_PARAMETERS: bool = true;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let (script, fps) = (Script::of_node(&self.script, &self.file, cx)?, self.fps);
        let drawing = sandbox::run(cx, 0, move |lua, cx| crate::poly::draw(lua, &script, fps, cx))?;
        let missing = RefCell::new(BTreeSet::new());
        let mesh = drawing.into_mesh(&|place| {
            let given = std::iter::once(&self.input).chain(&self.images).nth(place).cloned().flatten();
            missing.borrow_mut().extend(given.is_none().then_some(place));
            Ok(given.unwrap_or_else(|| Image { size: UVec2::ONE, pixels: [[255; 4]].into() }))
        })?;
        for place in missing.into_inner() {
            let name = place.checked_sub(1).map_or_else(|| "INPUT".into(), |number| format!("PARAM{number}"));
            cx.warn(format!("the script uses the texture {name}, which was given no image, so it is white"));
        }
        Ok(mesh)
    }
}
