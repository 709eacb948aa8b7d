//! The window. It draws only when something changed.

mod navigation;
mod viewport;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use k3d_core::glam::uvec2;
use k3d_core::view::Viewer;
use k3d_core::{Document, ErrorContext, Result, bail, props};
use k3d_gl::Window;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::cli::{warn, warn_of_nodes};
use viewport::Viewport;

/// The view counts as moving until it has been still this long.
const REST: Duration = Duration::from_millis(200);

/// Shows `files` until the window is closed.
pub fn run(files: &[PathBuf], open: impl FnOnce(&[PathBuf]) -> Result<Document>) -> Result<()> {
    let mut doc = open(files)?;
    if files.is_empty() {
        let cube = doc.add("PolyCube", props! {})?;
        doc.add("MeshInstance", props! { name: "Cube", input_mesh: cube })?;
    }
    let is_blank = doc.scene()?.batches().next().is_none();
    warn_of_nodes(&mut doc);
    match &doc.scene_errors()[..] {
        [error, ..] if is_blank => bail!("{error}"),
        errors => errors.iter().for_each(warn),
    }

    let event_loop = EventLoop::new().context(
        "cannot open a window; `k3d render` needs none. A window needs a display, and on Debian or Ubuntu: \
         sudo apt-get install libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1 libglx-mesa0",
    )?;
    let name = files
        .first()
        .and_then(|file| file.file_name())
        .map_or_else(|| "Untitled".into(), |name| name.to_string_lossy().into());
    let mut desktop = Desktop { doc, name, open: None, outcome: Ok(()) };
    event_loop.run_app(&mut desktop)?;
    desktop.outcome
}

struct Desktop {
    doc: Document,
    name: String,
    open: Option<Open>,
    outcome: Result<()>,
}

struct Open {
    viewport: Viewport,
    window: Window,
}

impl Desktop {
    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes = winit::window::Window::default_attributes()
            .with_title("k3d")
            .with_inner_size(LogicalSize::new(1280, 720));
        let window = Window::open(event_loop, attributes)?;
        let size = window.winit().inner_size();
        let viewport =
            Viewport::new(window.gpu(), uvec2(size.width.max(1), size.height.max(1)), &mut self.doc)?;
        self.open = Some(Open { viewport, window });
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some(Open { viewport, window }) = &mut self.open else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) => window.winit().request_redraw(),
            WindowEvent::RedrawRequested => {
                let size = window.winit().inner_size();
                if size.width == 0 || size.height == 0 {
                    return Ok(());
                }
                viewport.view.settings.size = uvec2(size.width, size.height);
                let known = viewport.view.errors().to_vec();
                viewport.render()?;
                window.present(&viewport.view)?;
                window.winit().set_title(&format!("{} - k3d - {}", self.name, viewport.status(&self.doc)));
                let new_errors = viewport.view.errors().iter().filter(|error| !known.contains(error));
                new_errors.for_each(|error| warn(error.describe(&self.doc)));
                event_loop.set_control_flow(if viewport.view.settings.interactive {
                    ControlFlow::WaitUntil(Instant::now() + REST)
                } else {
                    ControlFlow::Wait
                });
            }
            _ if viewport.handle(&event)? => {
                viewport.view.settings.interactive = true;
                window.winit().request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Desktop {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            let outcome = self.open_window(event_loop);
            self.exit_on_error(event_loop, outcome);
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(open)) = (cause, &mut self.open) {
            open.viewport.view.settings.interactive = false;
            open.window.winit().request_redraw();
            event_loop.set_control_flow(ControlFlow::Wait);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(event_loop, event);
        self.exit_on_error(event_loop, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The context must go while the connection to the display is still there.
        self.open = None;
    }
}
