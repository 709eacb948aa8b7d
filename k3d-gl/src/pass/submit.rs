//! Making a draw's GL calls, with the state that they need.

use k3d_core::paint::{Backs, PaintError, Phase, Recorded, Run, RunStyle, Shape};
use k3d_core::prelude::*;

use super::{Pass, Purpose};
use crate::cull::{Call, is_instanced};
use crate::device::{Blend, Buffer, Pipeline};
use crate::program::{Features, Variant};

/// A software renderer rasterises only at a flush, so flushing this often lets its threads work meanwhile.
const PRIMITIVES_PER_FLUSH: usize = 12_000;

impl Pass<'_> {
    /// A failure costs only this draw.
    pub(super) fn submit(&mut self, index: usize, calls: Vec<Call>) {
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
        let positions = gpu.bind_vertices(&self.items[index], &uniforms, self.is_pick())?;
        let (indices, ladders) = (gpu.indices(&self.items[index])?, gpu.ladders(&self.items[index])?);
        let mut sifting = self.sifting(recorded, &positions);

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
                    let indices = call.ladder.map_or(&indices, |piece| &ladders[piece]).as_ref();
                    if let Some(sifting) = &mut sifting
                        && let Some(triangles) = indices.and_then(Buffer::in_place)
                    {
                        self.draw_sifted(sifting, call, triangles, pipeline, &uniforms);
                    } else {
                        device.draw(
                            recorded.draw.shape,
                            indices,
                            call.primitives.clone(),
                            call.instances.len(),
                        );
                        self.count_submitted(call.primitives.len() * call.instances.len());
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn count_submitted(&mut self, primitives: usize) {
        self.unflushed += primitives;
        if self.unflushed >= PRIMITIVES_PER_FLUSH && self.gpu.is_software() {
            self.gpu.device().flush();
            self.unflushed = 0;
        }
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
            has_plain_dots: !draw.round && draw.size.fract() == 0.0 && !draw.shader.runs_per_pixel(),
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
