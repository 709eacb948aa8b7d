//! What a painter records into.

use anyhow::{Result, ensure};
use glam::DVec3;
use rayon::prelude::*;

use super::cull::{self, Reach};
use super::{
    Component, Draw, Frame, ImeshPainter, Occasion, PainterSelectionState, Part, Phase, Recorded, Relay,
    Role, Run, Shape,
};
use crate::cache::{Entry, Key};
use crate::data::{Reuse, Shared, parallel};
use crate::scene::{Batch, Placement, Pose, Scene};
use crate::{Array, Cache, Color, Mesh};

/// How deep [`PainterRenderState::posed`] may nest, and how many placements it may make.
const MOST_LEVELS: usize = 8;
const MOST_POSED: usize = 1 << 22;

/// Takes a painter's draws and repeats each at every instance of the batch that it could show at.
pub struct PainterRenderState<'a> {
    scene: &'a Scene,
    batch: &'a Batch,
    frame: &'a Frame,
    /// Lasts while one draw list is recorded.
    recording: &'a Shared<()>,
    pub(super) pick: Option<PainterSelectionState>,
    pub(super) part: Option<&'a Part>,
    level: usize,
    /// The mesh is not the instances' own, so its components mean nothing to them.
    is_foreign: bool,
    pub(super) draws: &'a mut Vec<Recorded>,
    /// Takes all that is recorded, in place of `draws`.
    pub(super) relay: Option<&'a dyn Relay>,
}

/// What is being drawn.
impl<'a> PainterRenderState<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        batch: &'a Batch,
        frame: &'a Frame,
        recording: &'a Shared<()>,
        pick: Option<PainterSelectionState>,
        draws: &'a mut Vec<Recorded>,
    ) -> Self {
        Self {
            scene,
            batch,
            frame,
            recording,
            pick,
            part: None,
            level: 0,
            is_foreign: false,
            draws,
            relay: None,
        }
    }

    /// The cache that all nodes, painters and viewports share.
    pub fn cache(&self) -> &'a Cache {
        self.scene.cache()
    }

    /// The camera, the picture's size, the live selection and the last frame's duration.
    pub fn frame(&self) -> &'a Frame {
        self.frame
    }

    /// The whole scene.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The document's time in seconds.
    pub fn time(&self) -> f64 {
        self.scene.time()
    }

    /// What the user is selecting, or what the running pick asks for.
    pub fn mode(&self) -> Component {
        self.pick.map_or(self.frame.selection.mode, |pick| pick.mode)
    }

    /// All instances of this mesh and painter, in view or not.
    pub fn batch(&self) -> &'a Batch {
        self.batch
    }

    /// The instances whose mesh is in view.
    pub fn visible(&self) -> Vec<Run> {
        cull::runs(
            self.batch,
            self.part,
            self.frame,
            Reach { overhang: 0.0, pixels: 0.0, coarsest_pixel: f64::INFINITY },
        )
    }

    /// The size, in mesh units, of the smallest pixel that any instance could cover. Zero if very near.
    pub fn finest_pixel(&self) -> f64 {
        let viewpoint = &self.frame.viewpoint;
        viewpoint.pixel_size(viewpoint.depths(&self.batch.bounds())[0].max(0.0)) / self.batch.stretch()
    }

    /// A key for what depends on the camera. Its entry belongs to this view and goes with it.
    pub fn view_key<Family: 'static>(&self) -> Key<'a> {
        Key::new::<Family>().with(&self.frame.view).hashed(self.batch.painter_node())
    }

    /// What `fit` gives, under its old identity if it is as before. While the view moves, the old one will do.
    pub fn fitted_to_view<E: Entry + PartialEq>(&self, key: &Key, fit: impl FnOnce() -> E) -> E {
        let old = self.cache().find(key).filter(|_| self.frame.occasion == Occasion::Moving);
        old.unwrap_or_else(|| self.cache().stable(key, fit()))
    }

    /// What `work` gives, worked out once for all batches of this picture that ask with the same `key`.
    pub fn once_per_frame<E: Entry + PartialEq>(&self, key: Key<'a>, work: impl FnOnce() -> E) -> E {
        let key = key.with(self.recording);
        self.cache().find(&key).unwrap_or_else(|| self.cache().stable(&key, work()))
    }

    /// The pick that this is for, if any.
    pub fn pick(&self) -> Option<PainterSelectionState> {
        self.pick
    }

    /// `draw` made transparent, with its primitives from the farthest to the nearest in the first instance.
    pub fn back_to_front(&self, draw: Draw) -> Draw {
        let runs = self.cull(&draw);
        let is_alone = matches!(&runs[..], [run] if run.range.len() == 1);
        // Where one order cannot suit all instances, triangles are better off going backs first.
        let Some(run) =
            runs.first().filter(|_| self.pick.is_none() && (is_alone || draw.shape != Shape::Triangles))
        else {
            return draw.phase(Phase::Transparent);
        };
        let backward =
            run.placements()[0].matrix.matrix3.transpose_mul_vec3(self.frame.viewpoint.axes().z_axis);
        let key = self.view_key::<Phase>().with(&draw.positions).with(draw.indices.as_ref());
        let order = self.fitted_to_view(&key, || order_along(&draw, backward));
        Draw { is_sorted: true, ..draw.subset(&order, self.cache()).phase(Phase::Transparent) }
    }
}

/// Recording draws.
impl PainterRenderState<'_> {
    /// Records a draw whose primitives stand for components of one kind: for a picture, with those
    /// highlighted that the user has selected, or for a pick.
    pub fn show(&mut self, draw: Draw, kind: Component) -> Result<()> {
        match self.pick {
            Some(pick) => self.select(draw, kind, &pick),
            None => self.draw(draw.clone()).and_then(|()| self.highlight(&draw, kind)),
        }
    }

    /// Records a draw that stands for the instance as a whole.
    pub fn draw(&mut self, draw: Draw) -> Result<()> {
        match self.pick {
            Some(pick) => self.select(draw, Component::Node, &pick),
            None if let Some(relay) = self.relay => {
                relay.record(&draw, Role::Draw, Component::Node, self.part)
            }
            None => self.record(draw, false),
        }
    }

    /// Records a draw for a pick. Its primitives stand for components of one kind.
    ///
    /// If the pick asks for another kind, triangles still hide what is behind them.
    pub fn select(&mut self, draw: Draw, kind: Component, selection: &PainterSelectionState) -> Result<()> {
        if let Some(relay) = self.relay {
            return relay.record(&draw, Role::Show, kind, self.part);
        }
        let is_target = (selection.mode == kind && !self.is_foreign) || selection.mode == Component::Node;
        if is_target && selection.mode != Component::Node {
            draw.validate_sources(kind, self.batch.mesh(), self.cache())?;
        }
        let hides = draw.shape == Shape::Triangles && !selection.through && draw.phase < Phase::Additive;
        if is_target || hides { self.record(draw, is_target) } else { Ok(()) }
    }

    /// Draws, over `draw`, those of its components that the user has selected, if they are of this `kind`.
    pub fn highlight(&mut self, draw: &Draw, kind: Component) -> Result<()> {
        let selection = &self.frame.selection;
        if selection.mode != kind
            || kind == Component::Node
            || selection.picked.is_empty()
            || self.pick.is_some()
            || self.is_foreign
        {
            return Ok(());
        }
        if let Some(relay) = self.relay {
            return relay.record(draw, Role::Highlight, kind, self.part);
        }
        for run in self.cull(draw) {
            for (place, placement) in run.range.clone().zip(run.placements()) {
                if let Some(components) = selection.picked.get(&placement.node) {
                    let alone = Run { range: place..place + 1, ..run.clone() };
                    // The edges between selected faces must still show.
                    let tint =
                        Color::HIGHLIGHT.with_alpha(if draw.shape == Shape::Triangles { 0.65 } else { 1.0 });
                    self.push(self.highlighted(draw, components).color(tint), vec![alone], false)?;
                }
            }
        }
        Ok(())
    }

    /// Draws, over `draw`, some of its components in the colour of a selection, on every instance.
    pub fn mark(&mut self, draw: &Draw, components: &Array<u32>) -> Result<()> {
        if components.is_empty() || self.pick.is_some() {
            Ok(())
        } else {
            self.draw(self.highlighted(draw, components))
        }
    }

    fn highlighted(&self, draw: &Draw, components: &Array<u32>) -> Draw {
        let mut marked = draw.only(components, self.cache()).colors(None).color(Color::HIGHLIGHT);
        (marked.takes_instance_color, marked.coarsest_pixel) = (false, f64::INFINITY);
        (marked.shader.tint, marked.shader.fragment) = (None, None);
        let can_widen = draw.shape == Shape::Lines && draw.shader.vertex.is_none();
        marked.size(draw.size + if can_widen { 1.5 } else { 0.0 }).phase(draw.phase.max(Phase::Ordered))
    }

    fn record(&mut self, draw: Draw, is_target: bool) -> Result<()> {
        let runs = self.cull(&draw);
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

    fn cull(&self, &Draw { overhang, size, coarsest_pixel, .. }: &Draw) -> Vec<Run> {
        cull::runs(self.batch, self.part, self.frame, Reach { overhang, pixels: size, coarsest_pixel })
    }
}

/// Handing work to other painters, or treating instances differently.
impl<'a> PainterRenderState<'a> {
    /// Calls the `paint_mesh` of `painter` for a picture, and its `select_mesh` for a pick.
    pub fn delegate(&mut self, painter: &dyn ImeshPainter) -> Result<()> {
        let mesh = self.batch.mesh();
        match self.pick {
            Some(pick) => painter.select_mesh(mesh, self, &pick),
            None => painter.paint_mesh(mesh, self),
        }
    }

    /// Sorts the instances, in view or not, into the parts that `choose` numbers, or into none.
    pub fn partition(&self, mut choose: impl FnMut(&'a Placement) -> Option<usize>) -> Vec<Part> {
        let (mut parts, whole) = (Vec::<Part>::new(), Part::whole(self.batch));
        for (slot, placement) in self.part.unwrap_or(&whole).placements(self.batch) {
            if let Some(number) = choose(placement) {
                parts.resize_with(parts.len().max(number + 1), Part::default);
                parts[number].push(slot);
            }
        }
        parts
    }

    /// Runs `paint` on only one part of a [`partition`](Self::partition).
    pub fn within<T>(&mut self, part: &Part, paint: impl FnOnce(&mut PainterRenderState) -> T) -> T {
        paint(&mut PainterRenderState { part: Some(part), draws: self.draws, ..*self })
    }

    /// Runs `paint` on only the instances that `keep` accepts.
    pub fn part<T>(
        &mut self,
        keep: impl Fn(&Placement) -> bool,
        paint: impl FnOnce(&mut PainterRenderState) -> T,
    ) -> T {
        let kept = self.partition(|placement| keep(placement).then_some(0)).pop().unwrap_or_default();
        self.within(&kept, paint)
    }

    /// Has `painter` draw `mesh` in each of `poses` at each instance, as one batch.
    ///
    /// The batch is kept for as long as `poses` is, so one array of them must serve one mesh only.
    pub fn posed(&mut self, mesh: &Mesh, poses: &Array<Pose>, painter: &dyn ImeshPainter) -> Result<()> {
        let (count, cache) = (self.batch.count() * poses.len(), self.cache());
        ensure!(count <= MOST_POSED, "it would draw a mesh {count} times; the limit is {MOST_POSED}");
        ensure!(self.relay.is_none(), "a plugin cannot pose meshes");
        ensure!(self.level < MOST_LEVELS, "painters that pose meshes nest more than {MOST_LEVELS} deep");
        if count == 0 || mesh.is_empty() {
            return Ok(());
        }
        let batch = cache.get_or_build(&self.batch.key::<Pose>().with(poses), || {
            Shared::new(self.batch.nested(mesh, poses, cache))
        });
        let part = self.part.map(|part| part.repeated(poses.len()));
        let (level, is_foreign) = (self.level + 1, self.is_foreign || !mesh.is(self.batch.mesh()));
        PainterRenderState {
            batch: &batch,
            part: part.as_ref(),
            level,
            is_foreign,
            draws: self.draws,
            ..*self
        }
        .delegate(painter)
    }
}

fn order_along(draw: &Draw, direction: DVec3) -> Array<u32> {
    let mut order = parallel::tabulate(draw.primitive_count(), |primitive| {
        let sum: DVec3 =
            draw.vertices(primitive).filter_map(|vertex| draw.positions.get(vertex as usize)).sum();
        (sum.dot(direction), primitive as u32)
    });
    order.par_sort_by(|one, other| one.0.total_cmp(&other.0));
    order.into_iter().map(|(_, primitive)| primitive).collect()
}
