//! Running a draw list into a target: colours for a picture, or IDs for a pick.

mod uniforms;

use k3d_core::glam::IVec2;
use k3d_core::paint::{Backs, DrawList, Frame, PaintError, Phase, Recorded, Run, RunStyle, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;

use crate::Gpu;
use crate::cull::{Call, Item, is_instanced};
use crate::device::{Blend, Pipeline, Target};
use crate::occlusion::Occlusion;
use crate::program::{Features, Variant};

/// A software renderer rasterises only at a flush, so flushing this often lets its threads work meanwhile.
const PRIMITIVES_PER_FLUSH: usize = 20_000;

/// What a pass is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Picture,
    Click,
    /// What shows in a box.
    Area,
    /// All that is in a box.
    Through,
}

/// What a pass drew.
pub struct Drawn<'a> {
    pub frame: &'a Frame,
    pub items: Vec<Item<'a>>,
    pub depth_range: [f64; 2],
    /// Each call made, with its item. An ID holds a place in here, plus one.
    pub calls: Vec<(usize, Call)>,
    pub errors: Vec<PaintError>,
}

pub struct Pass<'a> {
    gpu: &'a Gpu,
    target: &'a Target,
    frame: &'a Frame,
    purpose: Purpose,
    items: Vec<Item<'a>>,
    depth_range: [f64; 2],
    has_lines: bool,
    /// Whether anything may lie right on a surface.
    has_layers: bool,
    calls: Vec<(usize, Call)>,
    errors: Vec<PaintError>,
    unflushed: usize,
}

impl<'a> Pass<'a> {
    /// Draws `list` into `target`, which is as large as the frame's region.
    pub fn run(
        gpu: &'a Gpu,
        target: &'a Target,
        list: &'a DrawList,
        frame: &'a Frame,
        purpose: Purpose,
        cache: &Cache,
    ) -> Result<Drawn<'a>> {
        let item = |recorded| match Item::new(recorded, frame, cache) {
            item if purpose == Purpose::Picture && frame.expects_motion => {
                item.simplified(frame, gpu.workshop(), cache)
            }
            item => item,
        };
        let mut pass = Self {
            gpu,
            target,
            frame,
            purpose,
            items: list.draws.iter().map(item).collect(),
            depth_range: list.depth_range(&frame.viewpoint),
            has_lines: list
                .draws
                .iter()
                .any(|Recorded { draw, .. }| draw.shape == Shape::Lines && draw.thickness.is_none()),
            has_layers: list.draws.iter().any(|recorded| recorded.draw.phase == Phase::Ordered),
            calls: Vec::new(),
            errors: list.errors.clone(),
            unflushed: 0,
        };
        gpu.begin_pass();
        pass.bind_target();
        gpu.device().clear(target, frame.background.with_alpha(1.0));
        pass.draw_all()?;
        let Self { items, depth_range, calls, errors, .. } = pass;
        Ok(Drawn { frame, items, depth_range, calls, errors })
    }

    fn draw_all(&mut self) -> Result<()> {
        let (mut waiting, mut blended) = (Vec::new(), Vec::new());
        let is_cloud = self.items.iter().all(|item| {
            item.recorded.draw.shape == Shape::Points || item.recorded.draw.phase != Phase::Opaque
        });
        for index in 0..self.items.len() {
            let (item, recorded) = (&self.items[index], self.items[index].recorded);
            let (calls, candidates) = item.plan(self.frame);
            let is_opaque = |call: &Call| self.phase(recorded, &recorded.runs[call.run]) == Phase::Opaque;
            let (mut opaque, mut others): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_opaque);
            blended.extend(others.drain(..).map(|call| (index, call)));
            if recorded.draw.shape == Shape::Triangles || is_cloud {
                self.submit(index, std::mem::take(&mut opaque));
            }
            waiting.push((index, opaque, candidates));
        }

        let at_stake =
            waiting.iter().map(|(index, _, candidates)| self.items[*index].weight(candidates)).sum();
        let occlusion = self.occlusion(at_stake)?;
        // Points and lines go last, as they may blend with the triangles under them.
        waiting.sort_by_key(|&(index, ..)| self.items[index].recorded.draw.shape != Shape::Triangles);
        for (index, mut calls, candidates) in waiting {
            let recorded = self.items[index].recorded;
            calls.extend(self.items[index].unless_hidden(candidates, occlusion.as_ref()));
            let others =
                calls.extract_if(.., |call| self.phase(recorded, &recorded.runs[call.run]) != Phase::Opaque);
            blended.extend(others.map(|call| (index, call)));
            self.submit(index, calls);
        }
        self.draw_blended(blended)
    }

    /// Reading depth back stalls the GPU, so it is done only where it can save more than that.
    fn occlusion(&self, at_stake: usize) -> Result<Option<Occlusion>> {
        let samples = self.target.size.element_product() as usize * self.target.samples as usize;
        let worthwhile = if self.gpu.is_software() { 5_000 + samples / 16 } else { 4_000_000 };
        if self.frame.culling && at_stake >= worthwhile { self.read_depth() } else { Ok(None) }
    }

    fn read_depth(&self) -> Result<Option<Occlusion>> {
        if self.calls.is_empty() || self.purpose == Purpose::Through {
            return Ok(None);
        }
        let occlusion = Occlusion::capture(
            self.gpu,
            self.target,
            self.frame.viewpoint,
            self.frame.region,
            self.depth_range,
        )?;
        self.bind_target();
        Ok(Some(occlusion))
    }

    fn draw_blended(&mut self, calls: Vec<(usize, Call)>) -> Result<()> {
        let mut sorted = Vec::new();
        for (index, call) in calls {
            let recorded = self.items[index].recorded;
            let (run, phase) = (&recorded.runs[call.run], self.phase(recorded, &recorded.runs[call.run]));
            if phase != Phase::Transparent || self.is_pick() {
                sorted.push((phase, 0.0, index, call));
                continue;
            }
            for place in call.instances.clone() {
                let depth =
                    self.frame.viewpoint.project(run.chunk[place].matrix.transform_point3(recorded.origin)).z;
                sorted.push((phase, -depth, index, Call { instances: place..place + 1, ..call.clone() }));
            }
        }
        sorted.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        for groups in sorted.chunk_by(|one, other| one.0 == other.0) {
            let labels_behind = if groups[0].0 == Phase::Labels { self.read_depth()? } else { None };
            for group in groups.chunk_by(|one, other| one.2 == other.2) {
                let (index, calls) = (group[0].2, group.iter().map(|(.., call)| call));
                let calls = match &labels_behind {
                    Some(depth) => {
                        calls.flat_map(|call| self.items[index].seen_labels(call, depth)).collect()
                    }
                    None => calls.cloned().collect(),
                };
                self.submit(index, calls);
            }
        }
        Ok(())
    }

    fn phase(&self, recorded: &Recorded, run: &Run) -> Phase {
        match recorded.draw.phase {
            Phase::Opaque if recorded.draw.takes_instance_color && run.style.translucent => {
                Phase::Transparent
            }
            phase => phase,
        }
    }

    fn is_pick(&self) -> bool {
        self.purpose != Purpose::Picture
    }

    fn bind_target(&self) {
        let (viewport, region) = (self.viewport(), self.frame.region);
        let origin = IVec2::new(viewport.min.x - region.min.x, region.max.y - viewport.max.y);
        self.gpu.device().bind(self.target, origin, viewport.size());
    }

    /// The whole picture if the driver takes that, so that a pick covers exactly the pixels that were drawn.
    fn viewport(&self) -> PixelRect {
        let is_whole = self.gpu.device().takes_whole(self.frame.viewpoint.size());
        // A dot goes once its centre is outside.
        if is_whole { self.frame.viewpoint.rect() } else { self.frame.region.grown(64) }
    }

    /// A failure costs only this draw.
    fn submit(&mut self, index: usize, calls: Vec<Call>) {
        let recorded = self.items[index].recorded;
        // What a box holds is decided on the CPU, unless only the shader knows where the draw is.
        // It needs the depth of triangles, and nothing else.
        let is_needed = match self.purpose {
            Purpose::Picture | Purpose::Click => true,
            Purpose::Area => recorded.draw.shape == Shape::Triangles,
            Purpose::Through => false,
        };
        if !is_needed && !recorded.draw.is_displaced() {
            return self.calls.extend(calls.into_iter().map(|call| (index, call)));
        }
        let style = |call: &Call| recorded.runs[call.run].style;
        for calls in calls.chunk_by(|one, other| style(one) == style(other)) {
            if let Err(cause) = self.try_submit(index, calls, style(&calls[0])) {
                self.errors.push(PaintError { painter: recorded.painter, cause: format!("{cause:#}") });
                return self.errors.dedup();
            }
        }
    }

    fn try_submit(&mut self, index: usize, calls: &[Call], style: RunStyle) -> Result<()> {
        let (gpu, device, recorded) = (self.gpu, self.gpu.device(), self.items[index].recorded);
        let program = gpu.program(Variant::Draw(Features::of(recorded, style, self.is_pick())))?;
        let uniforms = device.use_program(&program);
        self.set_uniforms(&uniforms, recorded);
        uniforms.floats("k3d_handedness", &[if style.mirrored { -1.0 } else { 1.0 }]);
        gpu.bind_vertices(&self.items[index], &uniforms, self.is_pick())?;
        let (indices, ladders) = (gpu.indices(&self.items[index])?, gpu.ladders(&self.items[index])?);

        for calls in
            calls.chunk_by(|one, other| (one.run, one.instances.start) == (other.run, other.instances.start))
        {
            let run = &recorded.runs[calls[0].run];
            if is_instanced(recorded) {
                gpu.bind_instances(recorded, &run.chunk, calls[0].instances.start)?;
            } else {
                self.set_placement(&uniforms, &run.chunk[calls[0].instances.start], recorded.origin);
            }

            gpu.bind_instance_inputs(&recorded.draw, &run.chunk, calls[0].instances.start)?;

            for pipeline in self.pipelines(recorded, run) {
                device.set_pipeline(pipeline);
                self.set_depth_uniforms(&uniforms, &recorded.draw, pipeline);
                for call in calls {
                    if !ladders.is_empty() {
                        // What lies on a surface must not sink into its simpler version.
                        let sinks = call.ladder.is_some() && recorded.draw.shape == Shape::Triangles;
                        self.set_projection(&uniforms, if sinks { 0.5 } else { 0.0 });
                    }
                    self.calls.extend((!pipeline.depth_only).then(|| (index, call.clone())));
                    if self.is_pick() {
                        uniforms.integer("k3d_call", self.calls.len() as i32);
                        uniforms.integer("k3d_first_primitive", call.primitives.start as i32);
                    }
                    device.draw(
                        recorded.draw.shape,
                        call.ladder.map_or(&indices, |piece| &ladders[piece]).as_ref(),
                        call.primitives.clone(),
                        call.instances.len(),
                    );
                    self.unflushed += call.primitives.len() * call.instances.len();
                    if self.unflushed >= PRIMITIVES_PER_FLUSH && gpu.is_software() {
                        device.flush();
                        self.unflushed = 0;
                    }
                }
            }
        }
        Ok(())
    }

    /// The state for a run. Something transparent takes two: its backs, then its fronts.
    ///
    /// So does something ordered. It leaves its depth first, a little farther back than it is. All that is as
    /// near then passes the test, and among those the last wins, with no fight.
    fn pipelines(&self, recorded: &Recorded, run: &Run) -> impl Iterator<Item = Pipeline> + use<> {
        let (draw, phase, is_pick) = (&recorded.draw, self.phase(recorded, run), self.is_pick());
        let is_surface = draw.shape == Shape::Triangles;
        // Where the near plane cuts a solid open, its backs show.
        let is_whole = run.depths[0] > self.depth_range[0]
            && draw.shader == Default::default()
            && phase == Phase::Opaque;
        let hides_backs = draw.backs == Backs::Hidden || (draw.backs == Backs::Enclosed && is_whole);
        let may_fade = !is_surface && draw.shader.tint.is_some();
        let pipeline = Pipeline {
            tests_depth: phase < Phase::Labels && draw.has_depth,
            writes_depth: (phase <= Phase::Ordered && !may_fade) || is_pick,
            blend: match phase {
                _ if is_pick => Blend::Replace,
                Phase::Opaque if !may_fade => Blend::Replace,
                Phase::Additive => Blend::Add,
                _ => Blend::Over,
            },
            culled_side: (is_surface && hides_backs).then_some(false),
            mirrored: run.style.mirrored,
            // What a slope gains over a line's half width, so that lines on triangles always win.
            yield_pixels: if is_surface && self.has_lines { 0.75 } else { 0.0 },
            yield_steps: match phase {
                _ if !is_surface || !(self.has_lines || self.has_layers) => 0.0,
                Phase::Ordered => 1.0,
                _ => 4.0,
            },
            depth_only: false,
        };
        let has_two =
            phase == Phase::Transparent && is_surface && !hides_backs && !is_pick && !draw.is_sorted;
        let side = |side| Pipeline { culled_side: Some(side), ..pipeline };
        let (first, second) = if has_two {
            (side(true), Some(side(false)))
        } else if phase == Phase::Ordered && draw.has_area() && draw.has_depth {
            let yield_pixels = pipeline.yield_pixels + 0.1;
            (
                Pipeline { depth_only: true, writes_depth: true, yield_pixels, yield_steps: 4.0, ..pipeline },
                Some(Pipeline { writes_depth: false, ..pipeline }),
            )
        } else {
            (pipeline, None)
        };
        std::iter::once(first).chain(second)
    }
}
