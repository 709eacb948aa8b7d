//! Drawing from this process's own memory, which a compatibility context allows.
//!
//! For a software renderer an upload is only a second copy. And with no upload, a frame can list just those
//! triangles that show. glow cannot pass addresses, so the two functions that take them are loaded here.

use std::ffi::{CStr, c_void};

use glow::HasContext;
use glutin::display::Display;
use glutin::prelude::*;

type AttributePointer = unsafe extern "system" fn(u32, i32, u32, u8, i32, *const c_void);
type DrawElements = unsafe extern "system" fn(u32, i32, u32, *const c_void, i32, u32);

pub struct InPlace {
    /// `glVertexAttribPointer`.
    pub attribute_pointer: AttributePointer,
    /// `glDrawElementsInstancedBaseInstance`.
    pub draw_elements: DrawElements,
    /// The most that the rasteriser moves a vertex when it snaps it, in pixels.
    pub snap: f32,
}

impl InPlace {
    /// For the current context, which is a compatibility one, unless it lacks a function.
    pub fn load(gl: &glow::Context, display: &Display) -> Option<Self> {
        // SAFETY: it is one integer.
        let bits = unsafe { gl.get_parameter_i32(glow::SUBPIXEL_BITS) };
        let is_allowed = gl.supported_extensions().contains("GL_ARB_base_instance");
        let address =
            |name: &CStr| Some(display.get_proc_address(name)).filter(|at| is_allowed && !at.is_null());
        let (pointer, draw) =
            (address(c"glVertexAttribPointer")?, address(c"glDrawElementsInstancedBaseInstance")?);
        // SAFETY: the context has both functions, and these are their signatures.
        let (attribute_pointer, draw_elements) = unsafe {
            (
                std::mem::transmute::<*const c_void, AttributePointer>(pointer),
                std::mem::transmute::<*const c_void, DrawElements>(draw),
            )
        };
        Some(Self { attribute_pointer, draw_elements, snap: 0.5f32.powi(bits) })
    }
}
