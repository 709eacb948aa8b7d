//! The window. It draws only when something changed.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use egui::{Event, Key, Modifiers, ViewportId};
use k3d_core::{Document, ErrorContext, Result, anyhow};
use k3d_gl::Window;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;

use crate::{App, Program, Storage, theme};

/// Shows `doc`, which came from `paths`, until the window is closed.
pub fn run(program: Arc<dyn Program>, doc: Document, paths: &[PathBuf]) -> Result<()> {
    let event_loop = EventLoop::<Instant>::with_user_event().build().context(
        "cannot open a window; `k3d render` needs none. A window needs a display, and on Debian or Ubuntu: \
         sudo apt-get install libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1 libglx-mesa0",
    )?;
    let (ctx, proxy) = (egui::Context::default(), event_loop.create_proxy());
    ctx.set_request_repaint_callback(move |request| {
        // With the loop gone there is nothing to repaint.
        let _ = Instant::now().checked_add(request.delay).map(|due| proxy.send_event(due));
    });
    let mut desktop = Desktop { ctx, program, paths, doc: Some(doc), open: None, due: None, outcome: Ok(()) };
    event_loop.run_app(&mut desktop)?;
    desktop.outcome
}

struct Desktop<'a> {
    ctx: egui::Context,
    program: Arc<dyn Program>,
    paths: &'a [PathBuf],
    doc: Option<Document>,
    open: Option<Open>,
    /// When the next frame is wanted.
    due: Option<Instant>,
    outcome: Result<()>,
}

struct Open {
    app: App,
    input: egui_winit::State,
    /// Events that no frame has had yet.
    queue: VecDeque<Event>,
    painter: egui_glow::Painter,
    title: String,
    /// When the oldest input came that is not on the screen yet.
    waiting_since: Option<Instant>,
    window: Window,
}

impl Desktop<'_> {
    fn open_window(&mut self, event_loop: &ActiveEventLoop, doc: Document) -> Result<()> {
        let screen = event_loop
            .available_monitors()
            .next()
            .map(|screen| screen.size().to_logical::<u32>(screen.scale_factor()));
        let size = screen.map_or(LogicalSize::new(1280, 720), |screen| {
            LogicalSize::new(screen.width.min(1440), screen.height.min(900))
        });
        let window = Window::open(
            event_loop,
            winit::window::Window::default_attributes().with_title("k3d").with_inner_size(size),
        )?;
        let painter =
            egui_glow::Painter::new(window.gl(), "", None, false).map_err(|error| anyhow!("{error}"))?;
        let (scale, side) = (window.winit().scale_factor() as f32, painter.max_texture_side());
        let input = egui_winit::State::new(
            self.ctx.clone(),
            ViewportId::ROOT,
            event_loop,
            Some(scale),
            None,
            Some(side),
        );
        let app =
            App::new(&self.ctx, window.gpu(), self.program.clone(), Storage::of_user()?, doc, self.paths)?;
        let (queue, title, waiting_since) = Default::default();
        self.open = Some(Open { app, input, queue, painter, title, waiting_since, window });
        Ok(())
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl Open {
    fn frame(&mut self, ctx: &egui::Context) -> Result<()> {
        let (window, size) = (self.window.winit(), self.window.winit().inner_size());
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        let mut input = self.input.take_egui_input(window);
        self.queue.extend(input.events);
        input.events = next_events(&mut self.queue, ctx.text_edit_focused());
        if !self.queue.is_empty() {
            window.request_redraw();
        }
        let mut output = ctx.run_ui(input, |ui| self.app.ui(ui));
        self.input.handle_platform_output(window, output.platform_output);
        let (scale, shapes) =
            (output.pixels_per_point, ctx.tessellate(output.shapes, output.pixels_per_point));
        self.window.compose(theme::to_core(theme::PANEL), self.app.pictures(), || {
            self.painter.paint_and_update_textures(size.into(), scale, &shapes, &mut output.textures_delta);
        })?;

        let title = self.app.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        let is_shown = !self.app.editor().lags() && self.queue.is_empty();
        if let Some(since) =
            self.waiting_since.take_if(|_| is_shown).filter(|_| std::env::var_os("K3D_LATENCY").is_some())
        {
            eprintln!("input to frame: {:.1} ms", since.elapsed().as_secs_f64() * 1e3);
        }
        Ok(())
    }

    fn take(&mut self, ctx: &egui::Context, event: &WindowEvent) {
        let mut is_news = true;
        match numpad_key(event).filter(|_| !ctx.text_edit_focused() && !self.app.is_modal()) {
            Some(key) => {
                let modifiers = Modifiers { alt: key != Key::Period, ..ctx.input(|input| input.modifiers) };
                let press =
                    |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
                self.input.egui_input_mut().events.extend([press(true), press(false)]);
            }
            None => is_news = self.input.on_window_event(self.window.winit(), event).repaint,
        }
        if is_news {
            self.waiting_since.get_or_insert_with(Instant::now);
            self.window.winit().request_redraw();
        }
    }
}

/// egui cannot tell the number pad's keys from the others, so they become Alt with a digit.
fn numpad_key(event: &WindowEvent) -> Option<Key> {
    let WindowEvent::KeyboardInput { event, .. } = event else { return None };
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let key = match code {
        KeyCode::Numpad0 => Key::Num0,
        KeyCode::Numpad1 => Key::Num1,
        KeyCode::Numpad3 => Key::Num3,
        KeyCode::Numpad5 => Key::Num5,
        KeyCode::Numpad7 => Key::Num7,
        KeyCode::NumpadDecimal => Key::Period,
        _ => return None,
    };
    event.state.is_pressed().then_some(key)
}

/// The events for one frame. A key or a button starts a frame, and what it changes comes before the next is
/// read, so that a quick hand gets the same result however slow the frames are.
fn next_events(queue: &mut VecDeque<Event>, is_typing: bool) -> Vec<Event> {
    let is_step = |event: &Event| match event {
        Event::Key { key, pressed: true, .. } => {
            !is_typing || matches!(key, Key::Enter | Key::Tab | Key::Escape)
        }
        other => matches!(other, Event::PointerButton { .. }),
    };
    let count = match queue.front() {
        Some(first) if is_step(first) => 1 + usize::from(matches!(queue.get(1), Some(Event::Text(_)))),
        _ => queue.iter().position(is_step).unwrap_or(queue.len()),
    };
    queue.drain(..count).collect()
}

impl ApplicationHandler<Instant> for Desktop<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.doc.take().map_or(Ok(()), |doc| self.open_window(event_loop, doc));
        self.exit_on_error(event_loop, outcome);
    }

    fn user_event(&mut self, _: &ActiveEventLoop, due: Instant) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => open.app.ask_to_quit(),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                self.due = None;
                let outcome = open.frame(&self.ctx);
                self.exit_on_error(event_loop, outcome);
            }
            _ => open.take(&self.ctx, &event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &self.open else { return };
        if open.app.has_quit() {
            event_loop.exit();
        } else if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.winit().request_redraw();
        }
        event_loop.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The context must go while the connection to the display is still there.
        self.open.take().into_iter().for_each(|mut open| open.painter.destroy());
    }
}
