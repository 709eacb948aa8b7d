//! A k3d viewport in a plain winit program. The cursor twists a bar, and a click selects one of its faces.

use std::sync::Arc;

use k3d_core::glam::{IVec2, ivec2, uvec2};
use k3d_core::view::Viewer;
use k3d_core::{Component, Document, Registry, Result, props};
use k3d_gl::{View, Window};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{WindowAttributes, WindowId};

struct Program {
    doc: Document,
    cursor: IVec2,
    open: Option<(View, Window)>,
}

impl Program {
    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        let Some((view, window)) = &mut self.open else { return Ok(()) };
        match event {
            WindowEvent::RedrawRequested => {
                let size = window.winit().inner_size();
                view.settings.size = uvec2(size.width.max(1), size.height.max(1));
                view.render(self.doc.scene()?)?;
                return window.present(view);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = ivec2(position.x as i32, position.y as i32);
                self.doc.set(self.doc.find("TwistPoints")?, "angle", position.x / 300.0)?;
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => {
                let hit = view.pick(self.doc.scene()?, self.cursor, Component::Face)?;
                view.selection.mode = Component::Face;
                view.selection.picked =
                    hit.iter().map(|hit| (hit.node, hit.index.into_iter().collect())).collect();
            }
            _ => return Ok(()),
        }
        window.winit().request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for Program {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Window::open(event_loop, WindowAttributes::default().with_title("k3d, embedded")) {
            Ok(window) => self.open = Some((View::new(window.gpu(), Default::default()), window)),
            Err(error) => {
                eprintln!("{error:#}");
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            // The context must go while the display is still there.
            self.open = None;
            event_loop.exit();
        } else if let Err(error) = self.handle(event) {
            eprintln!("{error:#}");
        }
    }
}

fn main() -> Result<()> {
    let mut registry = Registry::default();
    k3d_modeling::register(&mut registry);
    k3d_painters::register(&mut registry);

    let mut doc = Document::new(Arc::new(registry));
    let bar = doc.add("PolyCube", props! { depth: 14, slices: 24 })?;
    let twist = doc.add("TwistPoints", props! { input_mesh: bar })?;
    doc.add("MeshInstance", props! { input_mesh: twist })?;
    Ok(EventLoop::new()?.run_app(&mut Program { doc, cursor: IVec2::ZERO, open: None })?)
}
