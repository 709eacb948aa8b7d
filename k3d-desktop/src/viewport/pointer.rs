//! The mouse and the trackpad in a viewport, while no tool has them.

use std::collections::BTreeMap;

use egui::{InputState, Modifiers, PointerButton, Pos2, Response};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::view::Hit;

use super::lens::Lens;
use super::transform::Transform;
use super::{Activity, Options, Tool, Viewport, navigation};
use crate::Editor;
use crate::editor::selection::Combine;

fn combine(modifiers: Modifiers, with_shift: Combine) -> Combine {
    match (modifiers.command, modifiers.shift) {
        (true, _) => Combine::Subtract,
        (false, true) => with_shift,
        (false, false) => Combine::Replace,
    }
}

impl Viewport {
    pub(super) fn point(
        &mut self,
        response: &Response,
        input: &InputState,
        editor: &mut Editor,
        options: Options,
    ) -> Result<()> {
        let (Some(lens), Some(cursor)) = (self.lens, input.pointer.latest_pos()) else {
            self.hover = None;
            return Ok(());
        };
        let (before, mut travel) = (self.view.settings.camera, input.pointer.delta());
        if let Some(origin) = input.pointer.press_origin().filter(|_| response.drag_started()) {
            self.activity = self.begin_drag(origin, &lens, input, editor, options)?;
            travel = cursor - origin;
        }
        let travel = dvec2(travel.x.into(), travel.y.into());
        match &mut self.activity {
            &mut Activity::Orbiting(pivot) => self.orbit(pivot, travel),
            Activity::Panning => self.pan(travel * lens.scale),
            Activity::Outlining { line, .. } => {
                line.extend(Some(cursor).filter(|&place| line.last() != Some(&place)))
            }
            Activity::Measuring => {
                let from = self.ruler.map_or(before.target, |[from, _]| from);
                self.ruler = Some([from, self.ruler_end(&lens, cursor, from, editor)?]);
            }
            Activity::Transforming(_) | Activity::Operating(_) => return Ok(()),
            Activity::Idle if response.clicked() => self.click(&lens, cursor, input.modifiers, editor)?,
            Activity::Idle if response.hovered() => self.scroll(&lens, cursor, input, editor)?,
            Activity::Idle => {}
        }
        if !response.dragged()
            && let Activity::Outlining { line, is_lasso } =
                std::mem::replace(&mut self.activity, Activity::Idle)
        {
            // Ctrl is what makes the right button a lasso, so there it is Shift that subtracts.
            let how = match input.modifiers.shift {
                _ if !response.drag_stopped_by(PointerButton::Secondary) => {
                    combine(input.modifiers, Combine::Add)
                }
                true => Combine::Subtract,
                false => Combine::Add,
            };
            self.select_within(
                &Vec::from_iter(line.into_iter().map(|place| lens.pixel(place))),
                is_lasso,
                how,
                editor,
                options,
            )?;
        }

        let is_calm = matches!(self.activity, Activity::Idle) && before == self.view.settings.camera;
        if !response.hovered() || !is_calm || (editor.clock.is_running() && editor.is_animated) {
            (self.hover, self.hovered_in) = (None, None);
            return Ok(());
        }
        let state = (lens.pixel(cursor).floor().as_ivec2(), editor.scene_number, editor.selected.revision);
        if self.hovered_in.replace(state) != Some(state) {
            self.hover = self.view.hover(&editor.scene, state.0, editor.selection().mode)?;
        }
        Ok(())
    }

    fn begin_drag(
        &mut self,
        origin: Pos2,
        lens: &Lens,
        input: &InputState,
        editor: &mut Editor,
        options: Options,
    ) -> Result<Activity> {
        let (Modifiers { alt, shift, command, .. }, is_right) =
            (input.modifiers, input.pointer.secondary_down());
        if is_right && command {
            return Ok(Activity::Outlining { line: vec![origin], is_lasso: true });
        } else if is_right || alt || input.pointer.middle_down() {
            let pivot = self.focus_under(lens, origin, editor)?;
            return Ok(if is_right || shift { Activity::Panning } else { Activity::Orbiting(pivot) });
        }
        Ok(match self.gizmo(editor, options.tool).and_then(|gizmo| gizmo.handle_at(origin)) {
            Some((motion, constraint)) => {
                Activity::Transforming(Transform::start(editor, motion, constraint, origin)?)
            }
            None if options.tool == Tool::Measure => {
                self.ruler =
                    Some([self.ruler_end(lens, origin, self.view.settings.camera.target, editor)?; 2]);
                Activity::Measuring
            }
            None => Activity::Outlining { line: vec![origin], is_lasso: options.tool == Tool::Lasso },
        })
    }

    fn hit(&mut self, lens: &Lens, place: Pos2, mode: Component, editor: &Editor) -> Result<Option<Hit>> {
        self.view.pick(&editor.scene, lens.pixel(place).floor().as_ivec2(), mode)
    }

    /// Gives the surface under `place`, or else the target.
    fn focus_under(&mut self, lens: &Lens, place: Pos2, editor: &Editor) -> Result<DVec3> {
        let camera = self.view.settings.camera;
        let pivot = self.hit(lens, place, Component::Node, editor)?.map_or(camera.target, |hit| hit.position);
        self.view.settings.camera = navigation::focus(camera, pivot);
        Ok(pivot)
    }

    /// A point of a mesh if one is near, or else a surface, or else a place as deep as `beside`.
    fn ruler_end(&mut self, lens: &Lens, place: Pos2, beside: DVec3, editor: &Editor) -> Result<DVec3> {
        let hit = match self.hit(lens, place, Component::Point, editor)? {
            None => self.hit(lens, place, Component::Node, editor)?,
            point => point,
        };
        Ok(hit.map_or_else(|| lens.on_plane(place, beside, lens.back()), |hit| hit.position))
    }

    fn orbit(&mut self, pivot: DVec3, travel: DVec2) {
        if self.is_flat_for_now {
            self.toggle_projection();
        }
        if travel != DVec2::ZERO {
            self.view.settings.camera = navigation::orbit(self.view.settings.camera, pivot, travel);
        }
    }

    fn pan(&mut self, pixels: DVec2) {
        self.view.settings.camera =
            navigation::pan(self.view.settings.camera, pixels, self.view.settings.size.y.into());
    }

    /// Two fingers orbit, and with Shift pan.
    fn scroll(&mut self, lens: &Lens, cursor: Pos2, input: &InputState, editor: &Editor) -> Result<()> {
        let (zoom, swipe) = crate::wheel::zoom_and_swipe(input);
        let swipe = dvec2(swipe.x.into(), swipe.y.into());
        if zoom == 1.0 && swipe == DVec2::ZERO {
            return Ok(());
        }
        let (pivot, size) = (self.focus_under(lens, cursor, editor)?, self.view.settings.size.as_dvec2());
        if zoom != 1.0 {
            let offset = lens.pixel(cursor) - 0.5 * size;
            self.view.settings.camera =
                navigation::zoom(self.view.settings.camera, zoom.into(), offset, size.y);
        } else if input.modifiers.shift {
            self.pan(swipe * lens.scale);
        } else {
            self.orbit(pivot, swipe);
        }
        Ok(())
    }

    fn click(&mut self, lens: &Lens, cursor: Pos2, modifiers: Modifiers, editor: &mut Editor) -> Result<()> {
        let mode = editor.selection().mode;
        if modifiers.alt && matches!(mode, Component::Point | Component::Edge | Component::Face) {
            let Some(Hit { node, points: Some(edge), .. }) =
                self.hit(lens, cursor, Component::Edge, editor)?
            else {
                return Ok(());
            };
            let how = if modifiers.shift { Combine::Add } else { Combine::Replace };
            return editor.pick_through_edge(node, edge, modifiers.command, how);
        }
        let (hit, how) = (self.hit(lens, cursor, mode, editor)?, combine(modifiers, Combine::Toggle));
        editor.pick(hit.iter().map(|hit| (hit.node, Vec::from_iter(hit.index))).collect(), how);
        editor.selected.last_hit = hit.filter(|_| how == Combine::Replace);
        Ok(())
    }

    fn select_within(
        &mut self,
        line: &[DVec2],
        is_lasso: bool,
        how: Combine,
        editor: &mut Editor,
        options: Options,
    ) -> Result<()> {
        let asked = PainterSelectionState { mode: editor.selection().mode, through: options.through };
        let [first, last] = [line[0], line[line.len() - 1]].map(|place| place.floor().as_ivec2());
        let hits = match is_lasso {
            true => self.view.pick_lasso(&editor.scene, line, asked),
            false => self.view.pick_box(&editor.scene, PixelRect::spanning(first, last), asked),
        };
        let mut picks = BTreeMap::<_, Vec<u32>>::new();
        hits?.into_iter().for_each(|hit| picks.entry(hit.node).or_default().extend(hit.indices));
        editor.pick(picks, how);
        Ok(())
    }
}
