//! A picture of the scene, and all that the mouse does in it.

mod camera;
mod gizmo;
mod grid;
mod handles;
mod lens;
mod modal;
mod navigation;
mod operate;
mod overlay;
mod pointer;
mod transform;

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Align2, Pos2, Rect, Sense, Stroke, Ui, vec2};
use k3d_core::glam::{DVec3, IVec2};
use k3d_core::view::{Hit, ViewSettings, Viewer};
use k3d_core::{Camera, ErrorContext, Painter, Result};
use k3d_gl::{Figure, Gpu, View};

pub use gizmo::distance_to_line;
pub use operate::Operation;
pub use transform::Motion;

use crate::{Editor, theme};
use gizmo::Gizmo;
use grid::Grid;
use lens::Lens;
use modal::Verdict;
use operate::Operate;
use transform::{Constraint, Transform};

/// The view counts as moving until it has been still this long.
const REST: Duration = Duration::from_millis(300);

/// What a drag with the left button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Box,
    Lasso,
    /// Beside its handles, a drag selects a box.
    Gizmo(Motion),
    Measure,
}

/// What all viewports have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Options {
    pub tool: Tool,
    pub through: bool,
    pub snaps: bool,
    pub has_grid: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { tool: Tool::Gizmo(Motion::Move), through: false, snaps: false, has_grid: true }
    }
}

enum Activity {
    Idle,
    Orbiting(DVec3),
    Panning,
    /// Drawing a box or a lasso through these places.
    Outlining {
        line: Vec<Pos2>,
        is_lasso: bool,
    },
    Measuring,
    Transforming(Transform),
    Operating(Operate),
}

pub struct Viewport {
    pub view: View,
    pub rect: Rect,
    /// How it was laid out in this frame, if it shows.
    lens: Option<Lens>,
    /// The camera that the document last gave, or that framed it.
    home: Option<Camera>,
    /// An axis view has parallel rays only until it is turned.
    is_flat_for_now: bool,
    activity: Activity,
    /// What was found under the cursor, and the pixel, scene and selection that it was looked for in.
    hover: Option<(Hit, Figure)>,
    hovered_in: Option<(IVec2, u64, u64)>,
    /// The pivot of the selection, for a scene and a selection.
    pivot: (Option<DVec3>, [u64; 2]),
    ruler: Option<[DVec3; 2]>,
    grid: Grid,
    /// What the picture was drawn from.
    drawn: Option<(ViewSettings, u64, u64, bool)>,
    moved_at: Option<Instant>,
}

impl Viewport {
    pub fn new(gpu: &Gpu) -> Self {
        let mut view =
            View::new(gpu, ViewSettings { samples: 4, background: theme::SKY, ..Default::default() });
        (view.keeps_working_painters, view.handles) = (true, Some(Painter::new(handles::Handles)));
        Self {
            view,
            rect: Rect::ZERO,
            lens: None,
            home: None,
            is_flat_for_now: false,
            activity: Activity::Idle,
            hover: None,
            hovered_in: None,
            pivot: (None, [0; 2]),
            ruler: None,
            grid: Grid::default(),
            drawn: None,
            moved_at: None,
        }
    }

    /// Whether a tool has the mouse and the keys.
    pub fn is_modal(&self) -> bool {
        matches!(self.activity, Activity::Transforming(_) | Activity::Operating(_))
    }

    /// For the status bar.
    pub fn caption(&self) -> Option<String> {
        match &self.activity {
            Activity::Transforming(tool) => Some(tool.caption.clone()),
            Activity::Operating(tool) => Some(tool.caption.clone()),
            _ => self.ruler.map(|ends| format!("Distance {}", overlay::measurement(ends))),
        }
    }

    /// The window's pixel that its picture goes at, if it shows.
    pub fn corner(&self) -> Option<IVec2> {
        self.lens.filter(|_| self.drawn.is_some()).map(|lens| lens.corner)
    }

    /// Where a point of the world is in the window.
    pub fn place_of(&self, point: DVec3) -> Option<Pos2> {
        self.lens?.place(point)
    }

    /// It shows again if [`Viewport::ui`] is called.
    pub fn hide(&mut self) {
        self.lens = None;
    }

    pub fn start_transform(
        &mut self,
        editor: &mut Editor,
        motion: Motion,
        cursor: Option<Pos2>,
    ) -> Result<()> {
        self.lens.context("show a viewport first")?;
        let start = cursor.unwrap_or(self.rect.center());
        self.activity = Activity::Transforming(Transform::start(editor, motion, Constraint::Free, start)?);
        Ok(())
    }

    pub fn start_operation(
        &mut self,
        editor: &mut Editor,
        operation: Operation,
        cursor: Option<Pos2>,
    ) -> Result<()> {
        let lens = self.lens.context("show a viewport first")?;
        self.activity = Activity::Operating(Operate::start(
            editor,
            operation,
            &lens,
            cursor.unwrap_or(self.rect.center()),
        )?);
        Ok(())
    }

    /// Takes the input. The picture is drawn later, by [`Viewport::render`], when the frame's edits are known.
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor, options: Options) -> Result<()> {
        let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Viewport picture"));
        self.rect = response.rect;
        let lens = self.aim(ui.pixels_per_point())?;
        self.follow_document(editor);

        let snaps = options.snaps != ui.input(|input| input.modifiers.command);
        let input = ui.input(Clone::clone);
        let verdict = match &mut self.activity {
            Activity::Transforming(tool) => Some(tool.update(editor, &lens, &input, snaps)),
            Activity::Operating(tool) => Some(tool.update(editor, &lens, &input, snaps)),
            _ => None,
        };
        match verdict {
            Some(Verdict::GoOn) => {}
            Some(_) => {
                self.activity = Activity::Idle;
                editor.end_gesture();
            }
            None => self.point(&response, &input, editor, options)?,
        }
        let lens = self.aim(ui.pixels_per_point())?;
        self.paint_over(ui, &lens, editor, options, response.hover_pos());
        if let Some(direction) =
            overlay::axis_widget(ui, response.id, self.rect.right_top() + vec2(-48.0, 48.0), &lens)
        {
            self.look_from(direction, editor.doc().up());
        }
        Ok(())
    }

    fn aim(&mut self, scale: f32) -> Result<Lens> {
        let lens = *self.lens.insert(Lens::new(self.view.settings.camera, self.rect, scale)?);
        self.view.settings.size = lens.viewpoint.size();
        Ok(lens)
    }

    fn gizmo(&mut self, editor: &Editor, tool: Tool) -> Option<Gizmo> {
        let (Tool::Gizmo(motion), state) = (tool, [editor.scene_number, editor.selected.revision]) else {
            return None;
        };
        if self.pivot.1 != state {
            self.pivot = (editor.selection_extent().map(|(_, pivot)| pivot), state);
        }
        Some(Gizmo::new(motion, self.pivot.0?, self.lens.as_ref()?))
    }

    fn paint_over(&mut self, ui: &Ui, lens: &Lens, editor: &Editor, options: Options, cursor: Option<Pos2>) {
        let (painter, rect) = (ui.painter_at(self.rect), self.rect.shrink(12.0));
        if let Some((hit, figure)) = self.hover.as_ref().filter(|_| matches!(self.activity, Activity::Idle)) {
            overlay::figure(&painter, lens, figure, hit.position);
        }
        match &self.activity {
            Activity::Outlining { line, is_lasso } => {
                let spanned = Rect::from_two_pos(line[0], line[line.len() - 1]);
                let corners =
                    [spanned.left_top(), spanned.right_top(), spanned.right_bottom(), spanned.left_bottom()];
                let line = if *is_lasso { line.clone() } else { corners.into() };
                painter.add(egui::Shape::closed_line(line, Stroke::new(1.5, theme::ACCENT)));
            }
            &Activity::Transforming(Transform { constraint: Constraint::Along(axis), pivot, .. }) => {
                overlay::axis_line(&painter, lens, pivot, axis);
            }
            Activity::Transforming(_) | Activity::Operating(_) => {}
            _ => self.gizmo(editor, options.tool).into_iter().for_each(|gizmo| {
                gizmo.paint(
                    &painter,
                    cursor.and_then(|cursor| gizmo.handle_at(cursor)).map(|(_, handle)| handle),
                );
            }),
        }
        self.ruler = self.ruler.filter(|_| options.tool == Tool::Measure);
        self.ruler.into_iter().for_each(|ends| overlay::ruler(&painter, lens, ends));
        let milliseconds = self.view.stats().duration.as_secs_f64() * 1e3;
        let figures = format!("{}    {milliseconds:.1} ms", overlay::counts(&editor.scene));
        overlay::label(&painter, rect.left_bottom(), Align2::LEFT_BOTTOM, figures);
    }

    /// Draws the picture if it is out of date. While things move it is quick, and when they rest, exact.
    pub fn render(&mut self, ctx: &egui::Context, editor: &mut Editor, options: Options) -> Result<()> {
        if self.lens.is_none() {
            // A tool that gets no input could never end.
            self.activity = Activity::Idle;
            return Ok(());
        }
        self.follow_document(editor);
        let lens = self.aim(ctx.pixels_per_point())?;
        // A canvas has no ground.
        let has_grid = options.has_grid && editor.camera.is_none_or(|camera| camera.background.is_none());
        let state = (self.view.settings, editor.scene_number, editor.selected.revision, has_grid);
        let is_held = !matches!(self.activity, Activity::Idle);
        let is_due = self.moved_at.is_some_and(|time| time.elapsed() >= REST) && !is_held && !editor.lags();
        if self.drawn != Some(state) || is_due {
            let is_moving = self.drawn != Some(state);
            self.view.settings.interactive = is_moving;
            self.view.selection.clone_from(editor.selection());
            let background = self.view.settings.background;
            let with_grid =
                has_grid.then(|| self.grid.under(&editor.scene, &lens, editor.doc().up(), background));
            self.drawn = Some((self.view.settings, state.1, state.2, state.3));
            self.moved_at = None;
            self.view.render(with_grid.as_ref().unwrap_or(&editor.scene))?;
            self.moved_at = is_moving.then(Instant::now);
            if editor.paint_faults != self.view.errors() {
                editor.paint_faults = self.view.errors().to_vec();
                ctx.request_repaint();
            }
        }
        if let Some(time) = self.moved_at.filter(|_| !is_held) {
            ctx.request_repaint_after(REST.saturating_sub(time.elapsed()).max(Duration::from_millis(30)));
        }
        Ok(())
    }

    /// Saves what it shows, without the grid and the selection.
    pub fn save_picture(&self, gpu: &Gpu, editor: &Editor, path: &Path) -> Result<()> {
        k3d_gl::check_picture_name(path)?;
        let mut settings = ViewSettings { size: self.view.settings.size, ..Default::default() };
        settings.look_through(self.view.settings.camera, editor.camera.and_then(|camera| camera.background));
        let mut view = View::new(gpu, settings);
        view.render(&editor.scene)?;
        view.errors()
            .first()
            .map_or_else(|| view.save(path), |fault| Err(k3d_core::anyhow!(fault.describe(editor.doc()))))
    }
}
