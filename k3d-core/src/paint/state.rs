//! What a painter records into.

use anyhow::Result;

use super::{Component, Draw, Frame, PainterSelectionState, Phase, Recorded, Run, RunStyle, Shape};
use crate::geometry::{Bounds, Overlap};
use crate::scene::{Batch, Placement, Scene};
use crate::{Array, Cache, Color};

/// Takes a painter's draws and repeats each at every instance of the batch that it could show at.
pub struct PainterRenderState<'a> {
    scene: &'a Scene,
    batch: &'a Batch,
    frame: &'a Frame,
    mode: Component,
    filter: Option<&'a dyn Fn(&Placement) -> bool>,
    draws: &'a mut Vec<Recorded>,
}

impl<'a> PainterRenderState<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        batch: &'a Batch,
        frame: &'a Frame,
        mode: Component,
        draws: &'a mut Vec<Recorded>,
    ) -> Self {
        Self { scene, batch, frame, mode, filter: None, draws }
    }

    /// The cache that all nodes, painters and viewports share.
    pub fn cache(&self) -> &'a Cache {
        self.scene.cache()
    }

    /// The camera, the picture's size, the live selection and the last frame's duration.
    pub fn frame(&self) -> &'a Frame {
        self.frame
    }

    /// The document's time in seconds.
    pub fn time(&self) -> f64 {
        self.scene.time()
    }

    /// What the user is selecting, or what the running pick asks for.
    pub fn mode(&self) -> Component {
        self.mode
    }

    /// All instances of this mesh and painter, in view or not.
    pub fn batch(&self) -> &'a Batch {
        self.batch
    }

    /// The instances whose mesh is in view.
    pub fn visible(&self) -> Vec<Run> {
        self.cull(0.0, 0.0, f64::INFINITY)
    }

    /// The size, in mesh units, of the smallest pixel that any instance could cover. Zero if very near.
    pub fn finest_pixel(&self) -> f64 {
        let viewpoint = &self.frame.viewpoint;
        viewpoint.pixel_size(viewpoint.depths(&self.batch.bounds())[0].max(0.0)) / self.batch.stretch()
    }

    /// Records a draw.
    pub fn draw(&mut self, draw: Draw) -> Result<()> {
        self.record(draw, false)
    }

    /// Records a draw for a pick. Its primitives stand for components of one kind.
    ///
    /// If the pick asks for another kind, triangles still hide what is behind them.
    pub fn select(&mut self, draw: Draw, kind: Component, selection: &PainterSelectionState) -> Result<()> {
        let is_target = selection.mode == kind || selection.mode == Component::Node;
        let hides = draw.shape == Shape::Triangles && !selection.through && draw.phase < Phase::Additive;
        if is_target || hides { self.record(draw, is_target) } else { Ok(()) }
    }

    /// Draws, over `draw`, those of its components that the user has selected, if they are of this `kind`.
    pub fn highlight(&mut self, draw: &Draw, kind: Component) -> Result<()> {
        let selection = &self.frame.selection;
        if selection.mode != kind || selection.picked.is_empty() {
            return Ok(());
        }
        for run in self.cull(draw.overhang, draw.size, draw.coarsest_pixel) {
            for (place, placement) in run.range.clone().zip(run.placements()) {
                if let Some(components) = selection.picked.get(&placement.node) {
                    let alone = Run { range: place..place + 1, ..run.clone() };
                    self.push(self.highlighted(draw, components), vec![alone], false)?;
                }
            }
        }
        Ok(())
    }

    /// Draws, over `draw`, some of its components in the colour of a selection, on every instance.
    pub fn mark(&mut self, draw: &Draw, components: &Array<u32>) -> Result<()> {
        if components.is_empty() { Ok(()) } else { self.draw(self.highlighted(draw, components)) }
    }

    /// Runs `paint` on only the instances that `keep` accepts. This is how a collection shares out a batch.
    pub fn part<T>(
        &mut self,
        keep: impl Fn(&Placement) -> bool,
        paint: impl FnOnce(&mut PainterRenderState) -> T,
    ) -> T {
        let filter =
            |placement: &Placement| self.filter.is_none_or(|outer| outer(placement)) && keep(placement);
        paint(&mut PainterRenderState { filter: Some(&filter), draws: self.draws, ..*self })
    }

    fn highlighted(&self, draw: &Draw, components: &Array<u32>) -> Draw {
        let mut marked = draw.only(components, self.cache()).colors(None).color(Color::HIGHLIGHT);
        (marked.takes_instance_color, marked.coarsest_pixel) = (false, f64::INFINITY);
        (marked.shader.tint, marked.shader.fragment) = (None, None);
        let width = if draw.shape == Shape::Lines { draw.size + 1.5 } else { draw.size };
        marked.size(width).phase(draw.phase.max(Phase::Ordered))
    }

    fn record(&mut self, draw: Draw, is_target: bool) -> Result<()> {
        let runs = self.cull(draw.overhang, draw.size, draw.coarsest_pixel);
        self.push(draw, runs, is_target)
    }

    fn push(&mut self, draw: Draw, runs: Vec<Run>, is_target: bool) -> Result<()> {
        if runs.is_empty() || draw.primitive_count() == 0 {
            return Ok(());
        }
        draw.validate(self.cache())?;
        if draw.phase == Phase::Opaque {
            let (opaque, translucent) = draw.split_by_opacity(self.cache());
            self.keep(opaque, runs.clone(), is_target);
            self.keep(translucent, runs, is_target);
        } else {
            self.keep(Some(draw), runs, is_target);
        }
        Ok(())
    }

    fn keep(&mut self, draw: Option<Draw>, runs: Vec<Run>, is_target: bool) {
        let (mesh, origin, painter) =
            (self.batch.mesh().clone(), self.batch.mesh_bounds().centre(), self.batch.painter_node());
        self.draws.extend(draw.map(|draw| Recorded { draw, mesh, origin, runs, is_target, painter }));
    }

    /// The placements that could show if the mesh reached `overhang` units and `pixels` pixels farther.
    fn cull(&self, overhang: f64, pixels: f64, coarsest_pixel: f64) -> Vec<Run> {
        let Frame { viewpoint, region, selection, culling, .. } = self.frame;
        let (frustum, margin) = (viewpoint.frustum(*region, pixels), overhang * self.batch.stretch());
        let is_bounded = overhang.is_finite();
        let coarsest_pixel = coarsest_pixel * self.batch.stretch();
        let in_view =
            |bounds: Bounds| frustum.overlap(&bounds).min(viewpoint.within_detail(&bounds, coarsest_pixel));
        let overlap =
            |bounds: &Bounds| if is_bounded { in_view(bounds.grown(margin)) } else { Overlap::Inside };
        let depths = |bounds: Bounds| {
            if is_bounded {
                viewpoint.depths(&bounds.grown(margin))
            } else {
                [f64::NEG_INFINITY, viewpoint.depths(&bounds)[1]]
            }
        };
        let marks_nodes = selection.mode == Component::Node && !selection.picked.is_empty();
        let style_of = |placement: &Placement| RunStyle {
            selected: marks_nodes && selection.picked.contains_key(&placement.node),
            ..RunStyle::of(placement)
        };

        let mut runs = Vec::<Run>::new();
        let tree = self.batch.tree();
        tree.visit(
            |bounds| if *culling { overlap(bounds) } else { Overlap::Inside },
            |index, verdict| {
                let (chunk, first) = (&self.batch.chunks()[index], runs.len());
                let run = |range, style| Run {
                    chunk: chunk.placements.clone(),
                    range,
                    style,
                    depths: depths(tree.leaves()[index]),
                };
                if verdict == Overlap::Inside && chunk.is_uniform && self.filter.is_none() && !marks_nodes {
                    return runs.push(run(0..chunk.placements.len(), style_of(&chunk.placements[0])));
                }
                for (place, placement) in chunk.placements.iter().enumerate() {
                    let is_outside = || {
                        overlap(&self.batch.mesh_bounds().transformed(&placement.matrix)) == Overlap::Outside
                    };
                    if (verdict == Overlap::Partial && is_outside())
                        || self.filter.is_some_and(|keep| !keep(placement))
                    {
                        continue;
                    }
                    let style = style_of(placement);
                    match runs[first..].last_mut() {
                        Some(last) if last.range.end == place && last.style == style => last.range.end += 1,
                        _ => runs.push(run(place..place + 1, style)),
                    }
                }
            },
        );
        runs
    }
}
