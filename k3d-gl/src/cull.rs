//! Deciding what to submit. Speed comes from submitting less, and nothing here changes the picture.
//!
//! A small draw goes out whole, for runs of instances. A large one is cut into clusters. Those in view that
//! face the eye go first; the others wait to be tested against the depth that those leave. That needs no
//! assumption about the mesh, so it holds for open meshes and for a camera inside.

use std::ops::Range;
use std::sync::Arc;

use k3d_core::data::Shared;
use k3d_core::geometry::{MortonOrder, Overlap};
use k3d_core::paint::{Backs, Frame, Occasion, Phase, Recorded, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::Placement;
use rayon::prelude::*;

use crate::Gpu;
use crate::detail::{self, Detail, Ladder, Workshop};
use crate::layout::{Clusters, is_on_face_points, vertex_order};
use crate::occlusion::Occlusion;

/// Below this many primitives, a call per instance would cost more than culling saves.
const LEAST_CLUSTERED: usize = 16_384;

/// A GPU draws one of the smallest clusters sooner than the CPU can test it, so it gets this many as one.
const JOINED_FOR_GPU: usize = 16;

/// A software renderer's other threads can start only between calls.
const LONGEST_SOFTWARE_CALL: usize = 8192;

/// Whether one call may draw several instances. It goes by the mesh alone, so that all draws of a mesh
/// compute their positions alike, to the last bit.
pub fn is_instanced(recorded: &Recorded) -> bool {
    // An overlay on its own may follow the camera, which should upload nothing.
    let is_lone_overlay =
        recorded.draw.phase == Phase::Overlay && matches!(&recorded.runs[..], [run] if run.range.len() == 1);
    recorded.mesh.points().len() < LEAST_CLUSTERED / 2 && !is_lone_overlay
}

/// A guess at the clusters that show, for points, which face no way: those about as near as any in their part
/// of the picture.
fn foremost(clusters: &[Bounds], matrix: &DAffine3, frame: &Frame) -> Vec<bool> {
    const CELLS: f64 = 64.0;
    let (size, stretch) =
        (frame.viewpoint.size().as_dvec2(), (matrix.matrix3.abs() * DVec3::ONE).max_element());
    let seen = parallel::map(clusters, |bounds| {
        let place = frame.viewpoint.project(matrix.transform_point3(bounds.centre()));
        let cell = (place.truncate() / size * CELLS).min(DVec2::splat(CELLS - 1.0)).as_usizevec2();
        (cell.y * CELLS as usize + cell.x, place.z)
    });
    let mut nearest = vec![f64::INFINITY; (CELLS * CELLS) as usize];
    seen.iter().for_each(|&(cell, depth)| nearest[cell] = nearest[cell].min(depth));
    let is_near = |(bounds, &(cell, depth)): (&Bounds, &(usize, f64))| {
        depth <= nearest[cell] + 2.0 * stretch * bounds.size().length()
    };
    clusters.iter().zip(&seen).map(is_near).collect()
}

/// The eye, in the coordinates of one placement.
enum Eye {
    At(DVec3),
    /// That of an orthographic camera, which is infinitely far in this direction.
    Beyond(DVec3),
}

impl Eye {
    fn new(frame: &Frame, placement: &Placement) -> Self {
        let (camera, to_mesh) = (frame.viewpoint.camera(), placement.matrix.inverse());
        if camera.orthographic {
            Self::Beyond(to_mesh.transform_vector3(camera.eye - camera.target))
        } else {
            Self::At(to_mesh.transform_point3(camera.eye))
        }
    }

    /// The way to it from the middle of `bounds`, and the most that this differs from anywhere within.
    #[inline]
    fn seen_from(&self, bounds: &Bounds) -> (DVec3, f64) {
        match *self {
            Self::At(eye) => (eye - bounds.centre(), 0.5 * bounds.size().length()),
            Self::Beyond(direction) => (direction, 0.0),
        }
    }
}

/// One GL draw call.
#[derive(Clone, Debug)]
pub struct Call {
    /// Which of the draw's runs.
    pub run: usize,
    /// Places in that run's chunk.
    pub instances: Range<usize>,
    /// Places in the order the primitives were uploaded in.
    pub primitives: Range<usize>,
    /// The piece whose ladder those places are in, if they are a simpler level's.
    pub ladder: Option<usize>,
}

/// One cluster of one placement.
#[derive(Clone, Copy)]
pub struct Candidate {
    run: u32,
    place: u32,
    cluster: u32,
}

/// A recorded draw, ready to be culled.
pub struct Item<'a> {
    pub recorded: &'a Recorded,
    /// The order that its vertices are uploaded in, unless that is their own.
    pub vertex_order: Option<Shared<MortonOrder>>,
    pub clusters: Option<Clusters>,
    /// With the pixels that it may stray by.
    detail: Option<(Shared<Detail>, f64)>,
    /// A call of this many primitives takes in no further cluster.
    longest_call: usize,
}

impl<'a> Item<'a> {
    /// Only an opaque draw is clustered, as any other must keep its order.
    pub fn new(recorded: &'a Recorded, frame: &Frame, gpu: &Gpu, cache: &Cache) -> Self {
        let draw = &recorded.draw;
        let (joined, longest_call) =
            if gpu.reads_in_place() { (1, LONGEST_SOFTWARE_CALL) } else { (JOINED_FOR_GPU, usize::MAX) };
        let is_clustered = draw.phase == Phase::Opaque
            && draw.has_depth
            && draw.overhang.is_finite()
            && draw.primitive_count() >= LEAST_CLUSTERED;
        let is_sorted = is_clustered || (is_on_face_points(recorded) && !is_instanced(recorded));
        let vertex_order = is_sorted.then(|| vertex_order(recorded, frame, cache));
        let clusters = vertex_order
            .as_ref()
            .filter(|_| is_clustered)
            .map(|order| Clusters::of(recorded, order, joined, cache));
        Self { recorded, vertex_order, clusters, detail: None, longest_call }
    }

    /// Lets it take simpler levels, as far as those have been made.
    pub fn simplified(self, frame: &Frame, workshop: &Arc<Workshop>, cache: &Cache) -> Self {
        let clusters = self.clusters.as_ref().map(|clusters| &clusters.primitives);
        let detail = Detail::of(self.recorded, clusters, self.vertex_order.as_ref(), workshop, cache);
        let used = detail.filter(|_| frame.occasion == Occasion::Moving);
        Self { detail: used.map(|used| (used, detail::tolerance(self.recorded, frame, cache))), ..self }
    }

    /// Each piece's ladder, if it is there and may be used.
    pub fn ladders(&self) -> impl Iterator<Item = Option<&Ladder>> {
        self.detail.iter().flat_map(|(detail, _)| detail.ladders.iter().map(|ladder| ladder.get()))
    }

    /// A call for the simplest level of a piece that will do at `depth`, unless none will.
    fn simple_call(&self, piece: usize, whole: Call, frame: &Frame, depth: f64) -> Option<Call> {
        let ((detail, pixels), chunk) = (self.detail.as_ref()?, &self.recorded.runs[whole.run].chunk);
        let ladder = detail.ladders[piece].get()?;
        let scale = chunk[whole.instances.clone()].iter().map(Placement::scale).fold(0.0, f64::max);
        let primitives = ladder.level(detail::allowed(&frame.viewpoint, *pixels, depth, scale))?;
        Some(Call { primitives, ladder: Some(piece), ..whole })
    }

    /// The primitives in the order they are uploaded in, unless that is their own.
    pub fn order(&self) -> Option<&Array<u32>> {
        self.clusters.as_ref().map(|clusters| clusters.primitives.values())
    }

    /// The primitive at a place in that order.
    #[inline]
    pub fn primitive(&self, place: usize) -> usize {
        self.order().map_or(place, |order| order[place] as usize)
    }

    /// The calls to make at once, and the clusters that may turn out to be hidden.
    pub fn plan(&self, frame: &Frame) -> (Vec<Call>, Vec<Candidate>) {
        let (draw, runs) = (&self.recorded.draw, self.recorded.runs.iter().enumerate());
        let Some(Clusters { bounds, .. }) = &self.clusters else {
            return (self.whole_calls(frame), Vec::new());
        };
        let frustum = frame.viewpoint.frustum(frame.region, draw.size);
        let (mut first, mut later, mut simple) = (Vec::new(), Vec::new(), Vec::new());
        let per_piece = self.detail.as_ref().map(|(detail, _)| detail.clusters_per_piece);
        let pieces = per_piece.into_iter().flat_map(|size| bounds.tree.leaves().chunks(size));
        let pieces: Vec<Bounds> = pieces.map(|leaves| leaves.iter().copied().collect()).collect();
        for (run, place, placement) in
            runs.flat_map(|(run, at)| at.range.clone().map(move |place| (run, place, &at.chunk[place])))
        {
            let (frustum, eye) = (frustum.in_space_of(&placement.matrix), Eye::new(frame, placement));
            let coarsest_pixel = draw.coarsest_pixel * placement.stretch();
            let in_detail = |bounds: &Bounds| {
                frame.viewpoint.within_detail(&bounds.transformed(&placement.matrix), coarsest_pixel)
            };
            let overlap = |bounds: &Bounds| match self.reach(bounds) {
                _ if !frame.culling => Overlap::Inside,
                reach if coarsest_pixel.is_finite() => frustum.overlap(&reach).min(in_detail(&reach)),
                reach => frustum.overlap(&reach),
            };
            let simple_call = |(piece, bounds): (usize, &Bounds)| {
                let whole = Call { run, instances: place..place + 1, primitives: 0..0, ladder: None };
                self.simple_call(
                    piece,
                    whole,
                    frame,
                    frame.viewpoint.depths(&bounds.transformed(&placement.matrix))[0],
                )
            };
            let (levels, mut is_needed) =
                (Vec::from_iter(pieces.iter().enumerate().map(simple_call)), vec![false; pieces.len()]);
            if !levels.is_empty() && levels.iter().all(Option::is_some) {
                simple.extend(
                    levels
                        .into_iter()
                        .zip(&pieces)
                        .filter(|(_, bounds)| overlap(bounds) != Overlap::Outside)
                        .filter_map(|(call, _)| call),
                );
                continue;
            }
            let in_front = (draw.shape == Shape::Points)
                .then(|| foremost(bounds.tree.leaves(), &placement.matrix, frame));
            bounds.tree.visit(overlap, |cluster, _| {
                if let Some(piece) =
                    per_piece.map(|size| cluster / size).filter(|&piece| levels[piece].is_some())
                {
                    return is_needed[piece] = true;
                }
                let faces_eye = match &in_front {
                    Some(all) => all[cluster],
                    None => {
                        bounds.facings[cluster]
                            .as_dvec3()
                            .dot(eye.seen_from(&bounds.tree.leaves()[cluster]).0)
                            > 0.0
                    }
                };
                let candidate = Candidate { run: run as u32, place: place as u32, cluster: cluster as u32 };
                if faces_eye { &mut first } else { &mut later }.push(candidate);
            });
            simple.extend(
                levels.into_iter().zip(is_needed).filter_map(|(call, is_needed)| call.filter(|_| is_needed)),
            );
        }
        simple.extend(self.calls(first));
        (simple, later)
    }

    /// Drops those of `candidates` that show only backs, if backs are not drawn.
    pub fn drop_backs(&self, candidates: &mut Vec<Candidate>, frame: &Frame) {
        let Recorded { draw, runs, .. } = self.recorded;
        let is_one_sided = draw.shape == Shape::Triangles && draw.backs == Backs::Hidden;
        let is_allowed = is_one_sided && frame.culling && !draw.is_displaced();
        let Some(clusters) = self.clusters.as_ref().filter(|_| is_allowed) else { return };
        let fronts = |room: &mut _, alike: &[Candidate]| {
            let eye = Eye::new(frame, &runs[alike[0].run as usize].chunk[alike[0].place as usize]);
            let may_show = |&Candidate { cluster, .. }: &Candidate| {
                let (towards_eye, radius) = eye.seen_from(&clusters.bounds.tree.leaves()[cluster as usize]);
                !clusters.cone(cluster as usize, room).faces_away(towards_eye, radius)
            };
            Vec::from_iter(alike.iter().copied().filter(may_show))
        };
        let by_placement = candidates.chunk_by(|one, next| (one.run, one.place) == (next.run, next.place));
        let lots = Vec::from_iter(by_placement.flat_map(|alike| alike.chunks(1024)));
        *candidates = lots.into_par_iter().map_init(Vec::new, fronts).flatten_iter().collect();
    }

    /// How many primitives' worth of drawing it would save if `candidates` were hidden.
    pub fn weight(&self, candidates: &[Candidate]) -> usize {
        let count: usize = candidates.iter().map(|candidate| self.primitives(candidate).len()).sum();
        // They face away, so the driver drops most of a one-sided draw's at little cost.
        if self.recorded.draw.backs == Backs::Hidden { count / 8 } else { count }
    }

    /// The calls for those of `candidates` that `occlusion` cannot rule out.
    pub fn unless_hidden(&self, candidates: Vec<Candidate>, occlusion: Option<&Occlusion>) -> Vec<Call> {
        let (Some(occlusion), Some(Clusters { bounds, .. })) = (occlusion, &self.clusters) else {
            return self.calls(candidates);
        };
        let draw = &self.recorded.draw;
        let spread = if draw.shape == Shape::Triangles { 0.0 } else { draw.size };
        let may_show = |candidate: &Candidate| {
            let matrix = &self.recorded.runs[candidate.run as usize].chunk[candidate.place as usize].matrix;
            !occlusion.hides(&self.reach(&bounds.tree.leaves()[candidate.cluster as usize]), matrix, spread)
        };
        self.calls(candidates.into_par_iter().with_min_len(512).filter(may_show).collect())
    }

    /// What is left of a call for labels without those whose points are hidden.
    pub fn seen_labels(&self, call: &Call, occlusion: &Occlusion) -> Vec<Call> {
        let (draw, mut calls) = (&self.recorded.draw, Vec::new());
        for place in call.instances.clone() {
            let matrix = &self.recorded.runs[call.run].chunk[place].matrix;
            let is_seen = |&label: &usize| {
                let point =
                    draw.vertices(self.primitive(label)).map(|vertex| draw.positions[vertex as usize]);
                !occlusion.hides(&point.collect(), matrix, 1.0)
            };
            let seen = Vec::from_iter(call.primitives.clone().filter(is_seen));
            calls.extend(seen.chunk_by(|one, next| one + 1 == *next).map(|labels| Call {
                run: call.run,
                instances: place..place + 1,
                primitives: labels[0]..labels[0] + labels.len(),
                ladder: None,
            }));
        }
        calls
    }

    /// Clusters bound the draw's own positions, so only a shader or a thickness can take it farther.
    fn reach(&self, bounds: &Bounds) -> Bounds {
        let draw = &self.recorded.draw;
        bounds.grown(if draw.is_displaced() || draw.thickness.is_some() { draw.overhang } else { 0.0 })
    }

    fn primitives(&self, candidate: &Candidate) -> Range<usize> {
        self.clusters
            .as_ref()
            .map_or(0..0, |clusters| clusters.primitives.offsets().range(candidate.cluster as usize))
    }

    /// Every primitive, in one call per run if the draw is instanced, and otherwise one per placement.
    fn whole_calls(&self, frame: &Frame) -> Vec<Call> {
        let mut calls = Vec::new();
        for (run, at) in self.recorded.runs.iter().enumerate() {
            let call = |instances| {
                let whole = Call {
                    run,
                    instances,
                    primitives: 0..self.recorded.draw.primitive_count(),
                    ladder: None,
                };
                self.simple_call(0, whole.clone(), frame, at.depths[0]).unwrap_or(whole)
            };
            if is_instanced(self.recorded) {
                calls.push(call(at.range.clone()));
            } else {
                calls.extend(at.range.clone().map(|place| call(place..place + 1)));
            }
        }
        calls
    }

    /// Joins neighbours into one call.
    fn calls(&self, candidates: Vec<Candidate>) -> Vec<Call> {
        let mut calls = Vec::<Call>::new();
        for candidate in candidates {
            let (run, place, primitives) =
                (candidate.run as usize, candidate.place as usize, self.primitives(&candidate));
            match calls.last_mut() {
                Some(last)
                    if (last.run, last.instances.start, last.primitives.end)
                        == (run, place, primitives.start)
                        && last.primitives.len() < self.longest_call =>
                {
                    last.primitives.end = primitives.end;
                }
                _ if primitives.is_empty() => {}
                _ => calls.push(Call { run, instances: place..place + 1, primitives, ladder: None }),
            }
        }
        calls
    }
}
