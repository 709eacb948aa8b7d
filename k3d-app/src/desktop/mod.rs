//! The window. It draws only when something changed.

mod clock;
mod navigation;
mod viewport;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use k3d_core::glam::uvec2;
use k3d_core::view::Viewer;
use k3d_core::{Document, ErrorContext, Registry, Result, bail};
use k3d_gl::Window;
use k3d_host::{Plugin, Plugins};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;

use crate::cli::{warn, warn_of_nodes};
use clock::Clock;
use viewport::Viewport;

/// The view counts as moving until it has been still this long.
const REST: Duration = Duration::from_millis(200);

/// How often files are looked at. Unlike events, that also works for a save by rename, and over a network.
const FILE_CHECK: Duration = Duration::from_millis(200);

/// Makes the registry for a set of plugins.
type Registrar = Box<dyn Fn(&Plugins) -> Result<Arc<Registry>>>;

/// Shows `doc`, which came from `files`, until the window is closed.
pub fn run(mut doc: Document, files: &[PathBuf], plugins: Plugins, registrar: Registrar) -> Result<()> {
    let is_blank = doc.scene()?.batches().next().is_none();
    // A script is often opened to be mended, and comes back when it is saved.
    let is_script = files.iter().any(|file| k3d_core::files::extension(file) == "lua");
    if let Some(error) = doc.scene_errors().first().filter(|_| is_blank && !is_script) {
        bail!("{error}");
    }

    let event_loop = EventLoop::new().context(
        "cannot open a window; `k3d render` needs none. A window needs a display, and on Debian or Ubuntu: \
         sudo apt-get install libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1 libglx-mesa0",
    )?;
    let name = files
        .first()
        .and_then(|file| file.file_name())
        .map_or_else(|| "Untitled".into(), |name| name.to_string_lossy().into());
    let mut desktop = Desktop {
        clock: Clock::new(doc.time()),
        doc,
        plugins,
        registrar,
        name,
        faults: Vec::new(),
        last_input: Instant::now(),
        open: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut desktop)?;
    desktop.outcome
}

struct Desktop {
    doc: Document,
    plugins: Plugins,
    registrar: Registrar,
    name: String,
    clock: Clock,
    /// What failed in the last frame, so that each failure is reported once.
    faults: Vec<String>,
    last_input: Instant,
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
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::KeyboardInput {
                event:
                    KeyEvent {
                        physical_key: PhysicalKey::Code(KeyCode::Space),
                        state: ElementState::Pressed,
                        repeat: false,
                        ..
                    },
                ..
            } => {
                self.clock.toggle();
                window.winit().request_redraw();
            }
            _ if viewport.handle(&event)? => {
                (viewport.view.settings.interactive, self.last_input) = (true, Instant::now());
                window.winit().request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let Some(Open { viewport, window }) = &mut self.open else { return Ok(()) };
        let size = window.winit().inner_size();
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        viewport.view.settings.size = uvec2(size.width, size.height);
        if self.doc.is_animated() {
            self.doc.set_time(self.clock.now());
        }
        viewport.follow(&mut self.doc)?;
        viewport.render()?;
        window.present(&viewport.view)?;
        if self.doc.is_animated() && self.clock.is_running() {
            window.winit().request_redraw();
        }

        warn_of_nodes(&mut self.doc);
        let mut faults = Vec::from_iter(self.doc.scene_errors().iter().map(ToString::to_string));
        faults.extend(self.doc.camera().err().map(|error| error.root_cause().to_string()));
        faults.extend(viewport.view.errors().iter().map(|error| error.describe(&self.doc)));
        faults.dedup();
        faults.iter().filter(|fault| !self.faults.contains(fault)).for_each(warn);
        let status = faults.first().cloned().unwrap_or_else(|| viewport.status(&self.doc));
        window.winit().set_title(&format!("{} - k3d - {}", self.name, status.replace(char::is_control, " ")));
        self.faults = faults;
        Ok(())
    }

    /// Says whether any plugin was new or rebuilt. One that fails stays as it was.
    fn reload_plugins(&mut self) -> bool {
        let changed = self.plugins.refresh();
        if changed.is_empty() {
            return false;
        }
        changed.into_iter().filter_map(Plugin::complaint).for_each(warn);
        (self.registrar)(&self.plugins).map(|registry| self.doc.set_registry(registry)).map_err(warn).is_ok()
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

    fn new_events(&mut self, event_loop: &ActiveEventLoop, _: StartCause) {
        let now = Instant::now();
        if matches!(event_loop.control_flow(), ControlFlow::WaitUntil(due) if due > now) {
            return;
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(now + FILE_CHECK));
        let is_stale = self.reload_plugins() | self.doc.check_files();
        let Some(Open { viewport, window }) = &mut self.open else { return };
        let comes_to_rest = viewport.view.settings.interactive && now > self.last_input + REST;
        viewport.view.settings.interactive &= !comes_to_rest;
        if is_stale || comes_to_rest {
            window.winit().request_redraw();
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
