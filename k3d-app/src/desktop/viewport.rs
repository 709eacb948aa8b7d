//! One view of a document, and what the mouse and keys do to it.

use k3d_core::glam::UVec2;
use k3d_core::paint::LiveSelection;
use k3d_core::prelude::*;
use k3d_core::view::{Hit, ViewSettings};
use k3d_core::{Camera, Document, Scene};
use k3d_gl::{Gpu, View};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::navigation;
use crate::describe;

/// A press that travels no more pixels than this is a click.
const CLICK_TRAVEL: f64 = 4.0;
const HINT: &str =
    "drag: orbit, right drag: pan, wheel: zoom, F: frame all, 1-4: points, edges, faces, nodes";

pub struct Viewport {
    pub view: View,
    scene: Scene,
    /// The camera that the document last gave, or that framed it.
    home: Option<Camera>,
    cursor: DVec2,
    shift: bool,
    press: Option<Press>,
    last_hit: Option<Hit>,
}

struct Press {
    button: MouseButton,
    at: DVec2,
    is_drag: bool,
}

impl Viewport {
    pub fn new(gpu: &Gpu, size: UVec2, doc: &mut Document) -> Result<Self> {
        let mut viewport = Self {
            view: View::new(gpu, ViewSettings { size, ..Default::default() }),
            scene: Scene::default(),
            home: None,
            cursor: DVec2::ZERO,
            shift: false,
            press: None,
            last_hit: None,
        };
        viewport.view.keeps_working_painters = true;
        viewport.follow(doc)?;
        Ok(viewport)
    }

    /// Shows the document as it is now. The view follows its camera too, until the user moves away from that.
    pub fn follow(&mut self, doc: &mut Document) -> Result<()> {
        doc.set_picture_size(self.view.settings.size);
        self.scene = doc.scene()?.clone();
        let settings = &mut self.view.settings;
        let stored = doc.camera().ok().flatten().as_deref().copied();
        match (stored, self.home) {
            (Some(stored), home) if home.is_none_or(|home| home == settings.camera) => {
                settings.look_through(stored, None)
            }
            (Some(Camera { background, .. }), _) => {
                settings.look_through(Camera { background, ..settings.camera }, None);
                return Ok(());
            }
            (None, None) if !self.scene.bounds().is_empty() => {
                settings.camera = Camera::three_quarter(doc.up());
                settings.frame_all(&self.scene);
            }
            (None, _) => return Ok(()),
        }
        self.home = Some(settings.camera);
        Ok(())
    }

    pub fn render(&mut self) -> Result<()> {
        self.view.render(&self.scene).map(drop)
    }

    /// What is selected, or else how to begin.
    pub fn status(&self, doc: &Document) -> String {
        let LiveSelection { mode, picked } = &self.view.selection;
        let count: usize = picked.values().map(|components| components.len().max(1)).sum();
        match &self.last_hit {
            Some(hit) if count == 1 => describe::hit(doc, hit, *mode),
            _ if count == 0 => format!("click: select {}s, {HINT}", mode.name()),
            _ => format!("{}s selected: {count}", mode.name()),
        }
    }

    /// Says whether the picture must be drawn again.
    pub fn handle(&mut self, event: &WindowEvent) -> Result<bool> {
        let before = (self.view.settings.camera, self.view.selection.clone());
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::CursorMoved { position, .. } => self.move_cursor(dvec2(position.x, position.y)),
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press = Some(Press { button, at: self.cursor, is_drag: false });
            }
            WindowEvent::MouseInput { .. } => {
                if let Some(Press { button: MouseButton::Left, is_drag: false, .. }) = self.press.take() {
                    self.click()?;
                }
            }
            WindowEvent::Focused(false) => self.press = None,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                self.zoom(0.15 * f64::from(lines))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.zoom(0.004 * pixels.y)
            }
            WindowEvent::PinchGesture { delta, .. } => self.zoom(delta),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state: ElementState::Pressed, .. },
                ..
            } => self.key(key),
            _ => {}
        }
        Ok(before.0 != self.view.settings.camera || before.1 != self.view.selection)
    }

    fn move_cursor(&mut self, cursor: DVec2) {
        let last = std::mem::replace(&mut self.cursor, cursor);
        let Some(press) =
            self.press.as_mut().filter(|press| press.is_drag || press.at.distance(cursor) > CLICK_TRAVEL)
        else {
            return;
        };
        let drag = cursor - if std::mem::replace(&mut press.is_drag, true) { last } else { press.at };
        self.view.settings.camera = match self.shift || press.button == MouseButton::Right {
            true => navigation::pan(self.view.settings.camera, drag, self.view.settings.size.y.into()),
            false => navigation::orbit(self.view.settings.camera, drag),
        };
    }

    fn zoom(&mut self, amount: f64) {
        let size = self.view.settings.size.as_dvec2();
        self.view.settings.camera =
            navigation::zoom(self.view.settings.camera, amount.exp(), self.cursor - 0.5 * size, size.y);
    }

    fn key(&mut self, key: KeyCode) {
        let mode = match key {
            KeyCode::Digit1 => Component::Point,
            KeyCode::Digit2 => Component::Edge,
            KeyCode::Digit3 => Component::Face,
            KeyCode::Digit4 => Component::Node,
            KeyCode::Digit6 => Component::Curve,
            KeyCode::Digit7 => Component::Patch,
            KeyCode::Escape => self.view.selection.mode,
            KeyCode::KeyF | KeyCode::Home => return self.view.settings.frame_all(&self.scene),
            KeyCode::Digit5 | KeyCode::Numpad5 => {
                return self.view.settings.camera = navigation::toggle_projection(
                    self.view.settings.camera,
                    self.home.unwrap_or_default().fov,
                );
            }
            _ => return,
        };
        self.view.selection = LiveSelection { mode, ..Default::default() };
    }

    /// Selects what is under the cursor. With shift, adds it to the selection or takes it out.
    fn click(&mut self) -> Result<()> {
        self.last_hit =
            self.view.pick(&self.scene, self.cursor.floor().as_ivec2(), self.view.selection.mode)?;
        let picked = &mut self.view.selection.picked;
        if !self.shift {
            picked.clear();
        }
        let Some(Hit { node, index, .. }) = self.last_hit else { return Ok(()) };
        let (was_picked, mut components) =
            (picked.contains_key(&node), picked.remove(&node).unwrap_or_default());
        let is_adding = index.map_or(!was_picked, |index| !components.contains(&index));
        if is_adding {
            components.edit().extend(index);
        } else {
            components.edit().retain(|&other| Some(other) != index);
            self.last_hit = None;
        }
        if is_adding || !components.is_empty() {
            picked.insert(node, components);
        }
        Ok(())
    }
}
