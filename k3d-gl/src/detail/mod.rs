//! Simpler geometry for a view that moves, so that a frame's cost follows its pixels.
//!
//! A large draw is cut into pieces, and each gets a ladder of levels in the background. A frame takes, for each
//! piece, the coarsest level that is within a part of a pixel. Until a ladder is there, the piece is exact.

mod ladder;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use k3d_core::cache::{Footprint, Key};
use k3d_core::data::Shared;
use k3d_core::geometry::MortonOrder;
use k3d_core::paint::{Frame, Input, Phase, Recorded, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use parking_lot::{Condvar, Mutex};

pub use ladder::Ladder;

/// Fewer primitives than this, over all instances, are quick as they are.
const LEAST_SIMPLIFIED: usize = 60_000;
/// A piece's border is never simplified, so few pieces make for fewer primitives far away, and many, near.
const PIECES: usize = 32;
const LEAST_IN_PIECE: usize = 80_000;
/// Work on a draw that this many pictures in a row did not hold is given up.
const PATIENCE: u64 = 16;

/// It leaves a core to the frames.
static WORKERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let threads = rayon::current_num_threads().saturating_sub(1).max(1);
    rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "k3d detail".into()).build().ok()
});

/// The background work of one context.
#[derive(Default)]
pub struct Workshop {
    pictures: AtomicU64,
    pending: Mutex<usize>,
    done: Condvar,
}

impl Workshop {
    pub fn begin_picture(&self) {
        self.pictures.fetch_add(1, Relaxed);
    }

    pub fn wait(&self) {
        self.done.wait_while(&mut self.pending.lock(), |pending| *pending > 0);
    }
}

/// One piece that is waiting for its ladder.
struct Ticket {
    workshop: Arc<Workshop>,
    detail: Shared<Detail>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.detail.queued.fetch_sub(1, Relaxed);
        *self.workshop.pending.lock() -= 1;
        self.workshop.done.notify_all();
    }
}

/// The ladders of one draw. Piece `i` is the clusters from `i * clusters_per_piece` on, or else all of it.
pub struct Detail {
    pub ladders: Vec<OnceLock<Ladder>>,
    pub clusters_per_piece: usize,
    first_seen: u64,
    last_seen: AtomicU64,
    queued: AtomicUsize,
    bytes: usize,
}

impl Footprint for Detail {
    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Detail {
    /// That of a draw which is worth simplifying. Work on it starts once it has lasted from one picture to
    /// another, so a mesh that is being dragged causes none.
    pub fn of(
        recorded: &Recorded,
        clusters: Option<&Ragged<u32>>,
        order: Option<&Shared<MortonOrder>>,
        workshop: &Arc<Workshop>,
        cache: &Cache,
    ) -> Option<Shared<Self>> {
        let (draw, copies) = (&recorded.draw, recorded.runs.iter().map(|run| run.range.len()).sum::<usize>());
        let is_plain =
            draw.phase == Phase::Opaque && draw.has_depth && !draw.is_displaced() && draw.thickness.is_none();
        if !is_plain || draw.primitive_count() < 64 || draw.primitive_count() * copies < LEAST_SIMPLIFIED {
            return None;
        }
        let now = workshop.pictures.load(Relaxed);
        let detail = cache.get_or_build(&key(draw).with(clusters).with(order), || {
            let (count, pieces) =
                (clusters.map_or(1, Ragged::len), (draw.primitive_count() / LEAST_IN_PIECE).clamp(1, PIECES));
            let clusters_per_piece = count.div_ceil(pieces);
            Shared::new(Self {
                ladders: (0..count.div_ceil(clusters_per_piece)).map(|_| OnceLock::new()).collect(),
                clusters_per_piece,
                first_seen: now,
                last_seen: now.into(),
                queued: 0.into(),
                bytes: 2 * draw.shape as usize * draw.primitive_count(),
            })
        });
        detail.last_seen.store(now, Relaxed);
        if now > detail.first_seen && detail.queued.load(Relaxed) == 0 {
            Self::queue(&detail, draw, clusters, order, workshop);
        }
        Some(detail)
    }

    fn queue(
        detail: &Shared<Self>,
        draw: &Draw,
        clusters: Option<&Ragged<u32>>,
        order: Option<&Shared<MortonOrder>>,
        workshop: &Arc<Workshop>,
    ) {
        let (Some(workers), places) = (&*WORKERS, Arc::new(OnceLock::new())) else { return };
        for piece in (0..detail.ladders.len()).filter(|&piece| detail.ladders[piece].get().is_none()) {
            detail.queued.fetch_add(1, Relaxed);
            *workshop.pending.lock() += 1;
            let ticket = Ticket { workshop: workshop.clone(), detail: detail.clone() };
            let (draw, clusters, order, places) =
                (draw.clone(), clusters.cloned(), order.cloned(), places.clone());
            workers.spawn(move || {
                let Ticket { workshop, detail } = &ticket;
                let is_closed = Arc::strong_count(workshop) <= *workshop.pending.lock();
                if is_closed || workshop.pictures.load(Relaxed) > detail.last_seen.load(Relaxed) + PATIENCE {
                    return;
                }
                let indices: Vec<u32> = match &clusters {
                    Some(clusters) => {
                        let own = clusters
                            .rows()
                            .skip(piece * detail.clusters_per_piece)
                            .take(detail.clusters_per_piece);
                        own.flatten().flat_map(|&primitive| draw.vertices(primitive as usize)).collect()
                    }
                    None => {
                        (0..draw.primitive_count()).flat_map(|primitive| draw.vertices(primitive)).collect()
                    }
                };
                let places = order.map(|order| &places.get_or_init(|| order.places())[..]);
                let ladder =
                    k3d_core::guarded(|| Ok(Ladder::build(&draw, &indices, places))).unwrap_or_default();
                detail.ladders[piece].get_or_init(|| ladder);
            });
        }
    }
}

fn key(draw: &Draw) -> Key<'_> {
    let key =
        Key::new::<Detail>().with(draw.shape as usize).with(&draw.positions).with(draw.indices.as_ref());
    draw.inputs.iter().fold(key.with(draw.normals.as_ref()).with(draw.colors.as_ref()), |key, (_, input)| {
        match input {
            Input::Floats(values) => key.with(values),
            Input::Vec2s(values) => key.with(values),
            Input::Vec3s(values) => key.with(values),
            Input::Vec4s(values) => key.with(values),
            _ => key,
        }
    })
}

/// How many pixels a draw may stray by. Outlines move by about half of that, so where there are very many, as
/// in a crowd of small instances, it is less than half a pixel.
pub fn tolerance(recorded: &Recorded, frame: &Frame, cache: &Cache) -> f64 {
    const CHANGED_PART: f64 = 0.005;
    let (draw, viewpoint) = (&recorded.draw, &frame.viewpoint);
    let (extent, picture) = (cache.bounds(&recorded.mesh).size().length(), viewpoint.size().as_dvec2());
    let outline = |run: &k3d_core::paint::Run| {
        let width = extent * run.placements()[0].scale()
            / viewpoint.pixel_size(0.5 * (run.depths[0].max(0.0) + run.depths[1]));
        3.0 * width.min(picture.max_element()) * run.range.len() as f64
    };
    // Alike dots that overlap hide the loss of one another.
    let is_blot = draw.shape == Shape::Points && draw.colors.is_none() && draw.shader == Default::default();
    let most = if is_blot { (draw.size / 3.0).max(0.5) } else { 0.5 };
    (2.0 * CHANGED_PART * picture.element_product() / recorded.runs.iter().map(outline).sum::<f64>())
        .min(most)
}

/// The error in mesh units that comes to `pixels`, at `depth` and under a `scale`.
pub fn allowed(viewpoint: &Viewpoint, pixels: f64, depth: f64, scale: f64) -> f64 {
    pixels * viewpoint.pixel_size(depth.max(0.0)) / scale
}
