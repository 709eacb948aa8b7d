//! Running a scene's painters, which gives all that a renderer needs.

use std::ops::Range;
use std::time::Duration;

use glam::DVec3;

use super::{Draw, LiveSelection, PainterRenderState, PainterSelectionState, Shape};
use crate::data::Shared;
use crate::document::{Document, NodeId};
use crate::scene::{PixelRect, Placement, Scene, Viewpoint};
use crate::{Array, Color, Component, Mesh, Painter};

/// What all painters of one picture or pick have in common.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The camera and the picture's size.
    pub viewpoint: Viewpoint,
    /// The pixels that matter: all of them, or those that a pick looks at.
    pub region: PixelRect,
    /// The colour behind everything.
    pub background: Color,
    /// What the user has selected.
    pub selection: LiveSelection,
    /// Shows and picks the points or edges that are being selected, where a batch's own painter has none.
    pub handles: Option<Painter>,
    /// How long the last frame took.
    pub last_duration: Duration,
    /// Whether what cannot show is skipped. The picture is the same either way.
    pub culling: bool,
    /// What the picture is for.
    pub occasion: Occasion,
    /// Whether the view has moved, so that preparing for more of that is worth the work.
    pub expects_motion: bool,
    /// All frames of one view share this, so that cache entries can last as long as the view.
    pub view: Shared<()>,
    /// How many pictures the view has begun. A pick has the number of the picture before it.
    pub number: u64,
}

/// What a picture is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Occasion {
    /// A view at rest.
    #[default]
    Still,
    /// A view that moves, where speed counts for more than finish.
    Moving,
    /// One of a sequence, which must not depend on what was drawn before.
    Film,
    /// The same for a plotter, which cannot fade a line.
    Plot,
}

impl Occasion {
    /// Whether earlier frames may have a say in this one.
    pub fn has_memory(self) -> bool {
        matches!(self, Self::Still | Self::Moving)
    }
}

impl Frame {
    /// A whole picture on white, with nothing selected.
    pub fn new(viewpoint: Viewpoint) -> Self {
        let (region, selection) = (viewpoint.rect(), LiveSelection::default());
        Self {
            viewpoint,
            region,
            background: Color::WHITE,
            selection,
            handles: None,
            last_duration: Duration::ZERO,
            culling: true,
            occasion: Occasion::Still,
            expects_motion: false,
            view: Shared::default(),
            number: 0,
        }
    }
}

/// What placements must share to be drawn by one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunStyle {
    /// Their matrices mirror, which reverses every triangle.
    pub mirrored: bool,
    /// They have colours of their own.
    pub colored: bool,
    /// Those colours let light through.
    pub translucent: bool,
    /// They are selected as whole nodes.
    pub selected: bool,
}

impl RunStyle {
    /// The style of a placement that is not selected.
    pub fn of(placement: &Placement) -> Self {
        let &Placement { mirrored, color, .. } = placement;
        Self {
            mirrored,
            colored: color != Color::UNSET,
            translucent: color.is_translucent(),
            selected: false,
        }
    }
}

/// Consecutive placements of one chunk, all perhaps in view.
#[derive(Clone, Debug)]
pub struct Run {
    /// The chunk's placements.
    pub chunk: Array<Placement>,
    /// Which of them.
    pub range: Range<usize>,
    /// What they share.
    pub style: RunStyle,
    /// The least and greatest depth that they reach.
    pub depths: [f64; 2],
}

impl Run {
    /// The placements.
    pub fn placements(&self) -> &[Placement] {
        &self.chunk[self.range.clone()]
    }
}

/// A draw, with the placements to draw it at.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// What to draw.
    pub draw: Draw,
    /// The mesh it was made for.
    pub mesh: Mesh,
    /// The middle of that mesh. Positions go to the GPU relative to it, so nothing jitters far from zero.
    pub origin: DVec3,
    /// Where to draw it.
    pub runs: Vec<Run>,
    /// In a pick, whether it can be hit, or only hides what is behind it.
    pub is_target: bool,
    /// The node of the painter that the instances name.
    pub painter: Option<NodeId>,
}

/// A painter's failure. The rest of the scene still draws.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaintError {
    /// The painter's node, unless it is the default look.
    pub painter: Option<NodeId>,
    /// What went wrong.
    pub cause: String,
}

impl PaintError {
    /// The failure in words, with the painter's name in `doc`.
    pub fn describe(&self, doc: &Document) -> String {
        let painter =
            self.painter.and_then(|id| doc.node(id).ok()).map(|node| format!("node `{}`", node.name()));
        format!("{}: {}", painter.as_deref().unwrap_or("a painter"), self.cause)
    }
}

/// All the draws of one picture or pick, in the order they were recorded.
#[derive(Debug, Default)]
pub struct DrawList {
    /// The draws.
    pub draws: Vec<Recorded>,
    /// The painters that failed.
    pub errors: Vec<PaintError>,
}

impl DrawList {
    /// Calls `paint_mesh` for each batch.
    pub fn paint(scene: &Scene, frame: &Frame) -> Self {
        Self::record(scene, frame, None)
    }

    /// Calls `select_mesh` for each batch.
    pub fn select(scene: &Scene, frame: &Frame, selection: &PainterSelectionState) -> Self {
        Self::record(scene, frame, Some(*selection))
    }

    fn record(scene: &Scene, frame: &Frame, pick: Option<PainterSelectionState>) -> Self {
        let (mut list, recording) = (Self::default(), Shared::default());
        let handle_shape = match pick.map_or(frame.selection.mode, |pick| pick.mode) {
            Component::Point => Some(Shape::Points),
            Component::Edge => Some(Shape::Lines),
            _ => None,
        };
        for batch in scene.batches() {
            let (first, handles) =
                (list.draws.len(), frame.handles.as_ref().filter(|_| handle_shape.is_some()));
            for painter in batch.painter().into_iter().chain(handles) {
                if list.draws[first..].iter().any(|own| Some(own.draw.shape) == handle_shape) {
                    break;
                }
                let mut state =
                    PainterRenderState::new(scene, batch, frame, &recording, pick, &mut list.draws);
                if let Err(cause) = crate::guarded(|| state.delegate(&**painter)) {
                    list.errors
                        .push(PaintError { painter: batch.painter_node(), cause: format!("{cause:#}") });
                }
            }
        }
        list
    }

    /// Near and far planes that hug what is drawn, so that depth is as precise as it can be at any scale.
    pub fn depth_range(&self, viewpoint: &Viewpoint) -> [f64; 2] {
        // With 24 bits, a nearer plane than this would blur far depths by more than a pixel's width.
        const NEAR_OVER_FAR: f64 = 1e-4;
        // Stands in for the reach of a draw that declares none.
        const UNBOUNDED: f64 = 100.0;

        let (distance, widest) =
            (viewpoint.camera().distance(), self.draws.iter().map(|one| one.draw.size).fold(1.0, f64::max));
        let depths = self.draws.iter().flat_map(|recorded| &recorded.runs).map(|run| run.depths);
        let nearest = depths.clone().map(|[near, _]| near).fold(f64::INFINITY, f64::min);
        let bounded =
            depths.flatten().filter(|depth| depth.is_finite()).reduce(f64::max).filter(|&far| far > 0.0);
        let farthest = if nearest.is_finite() {
            bounded.unwrap_or(distance)
        } else {
            bounded.unwrap_or(0.0).max(UNBOUNDED * distance)
        };
        // Leaves room for the bias that lifts points and lines.
        let room = |depth: f64| 0.01 * depth.abs() + (widest + 2.0) * viewpoint.pixel_size(depth);
        let floor = if viewpoint.camera().orthographic {
            0.0
        } else {
            (NEAR_OVER_FAR * farthest).min(0.01 * distance)
        };
        let nearest = nearest.min(farthest).max(0.0);
        [(nearest - room(nearest)).max(floor), farthest + room(farthest)]
    }
}
