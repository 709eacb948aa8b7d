//! Aiming a viewport by command.

use k3d_core::Camera;
use k3d_core::prelude::*;

use super::{Viewport, navigation};
use crate::actions::Side;
use crate::{Editor, theme};

impl Viewport {
    /// The view follows the document's camera until the user moves away from that. With none, it frames the
    /// first thing there is to see.
    pub(super) fn follow_document(&mut self, editor: &Editor) {
        let (own, stored) = (self.view.settings.camera, editor.camera);
        self.view.settings.background = stored.and_then(|camera| camera.background).unwrap_or(theme::SKY);
        match (stored, self.home) {
            (Some(_), home) if home.is_none_or(|home| home == own) => _ = self.look_through(editor),
            (None, None) if !editor.scene.bounds().is_empty() => {
                self.view.settings.camera = Camera::three_quarter(editor.doc().up());
                self.frame(editor.scene.bounds());
                self.home = Some(self.view.settings.camera);
            }
            _ => {}
        }
    }

    pub fn look_through(&mut self, editor: &Editor) -> Result<()> {
        self.view.settings.camera = editor.camera.context("the document has no camera")?;
        self.home = editor.camera;
        Ok(())
    }

    /// Starts where another viewport stands.
    pub fn copy_view(&mut self, other: &Self) {
        (self.view.settings.camera, self.home) = (other.view.settings.camera, other.home);
    }

    pub fn frame(&mut self, bounds: Bounds) {
        let (size, camera) = (self.view.settings.size.as_dvec2(), self.view.settings.camera);
        if !bounds.is_empty() {
            let fov = if camera.orthographic { self.usual_fov() } else { camera.fov };
            self.view.settings.camera = navigation::frame(Camera { fov, ..camera }, bounds, size.x / size.y);
        }
    }

    pub fn toggle_projection(&mut self) {
        self.view.settings.camera =
            navigation::toggle_projection(self.view.settings.camera, self.usual_fov());
        self.is_flat_for_now = false;
    }

    pub fn look_at_side(&mut self, side: Side, is_positive: bool, up: Axis) {
        let upright = match side {
            Side::Front => DVec3::NEG_Y,
            Side::Right => DVec3::X,
            Side::Top => DVec3::Z,
        };
        let direction = (DQuat::from_rotation_arc(DVec3::Z, up.unit()) * upright).round();
        self.look_from(if is_positive { direction } else { -direction }, up);
    }

    pub(super) fn look_from(&mut self, direction: DVec3, up: Axis) {
        if !self.view.settings.camera.orthographic {
            self.toggle_projection();
            self.is_flat_for_now = true;
        }
        let camera = &mut self.view.settings.camera;
        (camera.eye, camera.up) = (camera.target + direction * camera.distance(), up.unit());
    }

    fn usual_fov(&self) -> f64 {
        self.home.unwrap_or_default().fov
    }
}
