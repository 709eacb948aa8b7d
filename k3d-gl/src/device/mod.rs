//! The boundary with OpenGL: safe wrappers for the few things the renderer does.
//!
//! Every GL call needs its context to be current. A [`Device`] cannot leave its thread, and each way into
//! this crate starts with [`Device::begin`]. The safety comments here take that as given.

#![allow(unsafe_code)]

mod context;
mod draw;
mod objects;
mod shader;
mod target;

use std::cell::RefCell;
use std::sync::Arc;

use glow::HasContext;
use glutin::prelude::*;
use k3d_core::{Result, bail};
use parking_lot::Mutex;

pub use context::Window;
pub use draw::{Blend, Pipeline, Stream};
pub use objects::{Buffer, IMAGE_UNITS, Texture};
pub use shader::{Program, Sources, Uniforms};
pub use target::{Format, Target};

/// One GL context.
pub struct Device {
    gl: Arc<glow::Context>,
    vertex_array: Option<glow::VertexArray>,
    context: context::Context,
    /// Objects can be dropped on any thread, so they wait here for the context's.
    dropped: Arc<Mutex<Vec<objects::Name>>>,
    /// Those from before this frame, which none of its draws can have bound.
    spares: RefCell<Vec<objects::Name>>,
    /// The driver's name for itself.
    pub renderer: String,
    /// Whether the CPU does the drawing.
    pub is_software: bool,
    largest_side: u32,
}

impl Device {
    fn new(context: context::Context) -> Result<Self> {
        context.make_current()?;
        let display = context.display();
        // SAFETY: the context was just made current, and its own display gives the functions.
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
        // SAFETY: these take no pointers.
        let (vertex_array, renderer) = unsafe {
            gl.enable(glow::PROGRAM_POINT_SIZE);
            (gl.create_vertex_array().ok(), gl.get_parameter_string(glow::RENDERER))
        };
        let is_software = ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|name| renderer.contains(name));
        if is_software {
            keep_freed_memory();
        }
        let (gl, (dropped, spares)) = (Arc::new(gl), Default::default());
        let device =
            Self { gl, vertex_array, context, dropped, spares, renderer, is_software, largest_side: 0 };

        let largest_side =
            device.limit(glow::MAX_TEXTURE_SIZE).min(device.limit(glow::MAX_RENDERBUFFER_SIZE));
        Ok(Self { largest_side, ..device })
    }

    /// Makes this context current.
    pub fn begin(&self) -> Result<()> {
        self.context.make_current()?;
        // SAFETY: these take no pointers. They undo what a user interface on this context may have left.
        unsafe {
            self.gl.bind_vertex_array(self.vertex_array);
            self.gl.disable(glow::SCISSOR_TEST);
            self.gl.color_mask(true, true, true, true);
        }
        self.spares.borrow_mut().append(&mut self.dropped.lock());
        Ok(())
    }

    /// Starts the work queued so far.
    pub fn flush(&self) {
        // SAFETY: takes no arguments.
        unsafe { self.gl.flush() }
    }

    /// Waits for all queued work, frees the spares that were not used, and reports whether any call failed.
    pub fn finish(&self) -> Result<()> {
        self.spares.take().into_iter().for_each(|name| name.delete(&self.gl));
        // SAFETY: these take no arguments.
        let error = unsafe {
            self.gl.finish();
            self.gl.get_error()
        };
        match error {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => bail!("the graphics driver ran out of memory"),
            code => bail!("the graphics driver reported error {code:#x}"),
        }
    }

    fn limit(&self, name: u32) -> u32 {
        // SAFETY: callers name limits that are one integer.
        unsafe { self.gl.get_parameter_i32(name) as u32 }
    }
}

/// Mesa's rasteriser frees tens of megabytes with each batch of triangles. Left to itself, glibc gives
/// them back to the system, and faulting them in again takes up to a third of a large frame.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes the allocator's lock, and these two settings only tune it.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 512 << 20);
        // The line above stops this one from rising by itself, so it is set where it would end.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
    }
}
