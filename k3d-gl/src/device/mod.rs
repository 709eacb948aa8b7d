//! The boundary with OpenGL: safe wrappers for the few things the renderer does.
//!
//! Every GL call needs its context to be current. A [`Device`] cannot leave its thread, and each way into
//! this crate starts with [`Device::begin`]. The safety comments here take that as given.

#![allow(unsafe_code)]

mod context;
mod draw;
mod in_place;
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
    /// Whether its profile is the compatibility one, rather than core.
    is_compatible: bool,
    in_place: Option<in_place::InPlace>,
    /// What the vertex attributes point into, which must outlive the draws.
    streams: RefCell<[Option<Buffer>; draw::LOCATIONS]>,
}

impl Device {
    fn new(context: context::Context) -> Result<Self> {
        context.make_current()?;
        let display = context.display();
        // SAFETY: the context was just made current, and its own display gives the functions.
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
        // SAFETY: these take no pointers.
        let (renderer, profile) = unsafe {
            gl.enable(glow::PROGRAM_POINT_SIZE);
            (gl.get_parameter_string(glow::RENDERER), gl.get_parameter_i32(glow::CONTEXT_PROFILE_MASK))
        };
        let is_compatible = profile as u32 & glow::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0;
        let is_software = ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|name| renderer.contains(name));
        if is_software {
            keep_freed_memory();
        }
        let in_place =
            (is_software && is_compatible).then(|| in_place::InPlace::load(&gl, &display)).flatten();
        // Only the default vertex array can point into our memory, and only a compatibility context has one.
        // SAFETY: takes no arguments.
        let vertex_array = in_place.is_none().then(|| unsafe { gl.create_vertex_array().ok() }).flatten();
        let (gl, (dropped, spares, streams)) = (Arc::new(gl), Default::default());
        let device = Self {
            gl,
            vertex_array,
            context,
            dropped,
            spares,
            renderer,
            is_software,
            largest_side: 0,
            is_compatible,
            in_place,
            streams,
        };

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
            self.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, None);
            self.gl.disable(glow::SCISSOR_TEST);
            self.gl.color_mask(true, true, true, true);
        }
        self.spares.borrow_mut().append(&mut self.dropped.lock());
        Ok(())
    }

    /// The most that a vertex moves when it is snapped, in pixels, if draws can list triangles in place.
    pub fn snap(&self) -> Option<f32> {
        self.in_place.as_ref().map(|in_place| in_place.snap)
    }

    /// Starts the work queued so far.
    pub fn flush(&self) {
        // SAFETY: takes no arguments.
        unsafe { self.gl.flush() }
    }

    /// Waits for all queued work, frees the spares that were not used, and reports whether any call failed.
    pub fn finish(&self) -> Result<()> {
        self.reset_streams();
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
