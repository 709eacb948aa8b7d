//! Running a draw list into a target: colours for a picture, or IDs for a pick.

mod sifting;
mod submit;
mod uniforms;

use k3d_core::glam::IVec2;
use k3d_core::paint::{DrawList, Frame, PaintError, Phase, Recorded, Run, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;

use crate::Gpu;
use crate::cull::{Call, Item};
use crate::device::Target;
use crate::occlusion::Occlusion;

/// In an ID, the primitive numbers from here on are places in [`Drawn::listed`].
pub const LISTED: u32 = 1 << 31;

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
    /// The instance and the place of each triangle that a pick drew from a list of its own.
    pub listed: Vec<[u32; 2]>,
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
    listed: Vec<[u32; 2]>,
    errors: Vec<PaintError>,
    cache: &'a Cache,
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
        cache: &'a Cache,
    ) -> Result<Drawn<'a>> {
        let item = |recorded| match Item::new(recorded, frame, gpu, cache) {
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
            listed: Vec::new(),
            errors: list.errors.clone(),
            cache,
            unflushed: 0,
        };
        gpu.begin_pass();
        pass.bind_target();
        gpu.device().clear(target, frame.background.with_alpha(1.0));
        pass.draw_all()?;
        let Self { items, depth_range, calls, listed, errors, .. } = pass;
        Ok(Drawn { frame, items, depth_range, calls, listed, errors })
    }

    fn draw_all(&mut self) -> Result<()> {
        let (mut waiting, mut blended) = (Vec::new(), Vec::new());
        let is_cloud = self.items.iter().all(|item| {
            item.recorded.draw.shape == Shape::Points || item.recorded.draw.phase != Phase::Opaque
        });
        for index in 0..self.items.len() {
            let (item, recorded) = (&self.items[index], self.items[index].recorded);
            let (calls, mut candidates) = item.plan(self.frame);
            let is_opaque = |call: &Call| self.phase(recorded, &recorded.runs[call.run]) == Phase::Opaque;
            let (mut opaque, mut others): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_opaque);
            blended.extend(others.drain(..).map(|call| (index, call)));
            if recorded.draw.shape == Shape::Triangles || is_cloud {
                self.submit(index, std::mem::take(&mut opaque));
            }
            self.items[index].drop_backs(&mut candidates, self.frame);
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
}
