//! Testing boxes against what has been drawn, with a depth pyramid (Greene, Kass and Miller's method).

use k3d_core::glam::{IVec2, UVec2};
use k3d_core::paint::Shape;
use k3d_core::prelude::*;
use k3d_core::scene::{PixelRect, Viewpoint};

use crate::Gpu;
use crate::device::{Format, Pipeline, Target};
use crate::program::Variant;

/// The side, in pixels, of a cell of the pyramid's finest level.
pub const TILE: u32 = 4;

/// A few steps of a 24-bit depth buffer, so that rounding cannot hide anything.
pub const DEPTH_SLACK: f64 = 4e-7;

pub struct Occlusion {
    /// Each holds the farthest depth in its cells, which are twice as wide as those of the one before.
    levels: Vec<Level>,
    viewpoint: Viewpoint,
    region: PixelRect,
    depth_range: [f64; 2],
}

struct Level {
    size: UVec2,
    farthest: Vec<f32>,
}

impl Level {
    /// The farthest depth in the cells from `min` to `max`, both included.
    fn farthest_in(&self, min: UVec2, max: UVec2) -> f32 {
        let max = max.min(self.size - 1);
        let row =
            |y: u32| &self.farthest[(y * self.size.x + min.x) as usize..=(y * self.size.x + max.x) as usize];
        (min.y..=max.y).flat_map(row).fold(0.0, |farthest, &depth| depth.max(farthest))
    }

    fn coarser(&self) -> Option<Self> {
        let size = (self.size + 1) / 2;
        let cell = |place: usize| 2 * UVec2::new(place as u32 % size.x, place as u32 / size.x);
        let farthest = || {
            parallel::tabulate(size.element_product() as usize, |place| {
                self.farthest_in(cell(place), cell(place) + 1)
            })
        };
        (size != self.size).then(|| Self { size, farthest: farthest() })
    }
}

impl Occlusion {
    /// Reads the depth of `target`, which shows `region`. This leaves another target bound.
    pub fn capture(
        gpu: &Gpu,
        target: &Target,
        viewpoint: Viewpoint,
        region: PixelRect,
        depth_range: [f64; 2],
    ) -> Result<Self> {
        let (device, size, mut slot) = (gpu.device(), (target.size + TILE - 1) / TILE, None);
        let (program, tiles) = (
            gpu.program(Variant::Farthest(target.samples))?,
            device.target(&mut slot, Format::Float, size, 1)?,
        );
        device.bind(tiles, IVec2::ZERO, size);
        device.set_pipeline(Pipeline::default());
        device.reset_streams();
        let uniforms = device.use_program(&program);
        uniforms.texture("depth", 0, target.depth.as_ref().context("the target has no depth")?);
        uniforms.floats("size", target.size.as_vec2().as_ref());
        device.draw(Shape::Triangles, None, 0..1, 1);
        let finest = Level { size, farthest: device.read(tiles) };
        Ok(Self {
            levels: std::iter::successors(Some(finest), Level::coarser).collect(),
            viewpoint,
            region,
            depth_range,
        })
    }

    /// Whether nothing in `bounds`, placed by `matrix` and drawn `spread` pixels wide, can show.
    pub fn hides(&self, bounds: &Bounds, matrix: &DAffine3, spread: f64) -> bool {
        let seen: Bounds = bounds
            .corners()
            .into_iter()
            .map(|corner| self.viewpoint.project(matrix.transform_point3(corner)))
            .collect();
        let nearest = seen.min.z - (spread + 1.0) * self.viewpoint.pixel_size(seen.min.z).abs();
        if nearest <= self.depth_range[0] {
            return false;
        }
        // Vertices snap to a fine grid, so a little margin is needed even for triangles.
        let margin = 0.5 * spread + if spread > 0.0 { 1.0 } else { 0.1 };
        let [min, max] =
            [seen.min - margin, seen.max + margin].map(|corner| corner.truncate().floor().as_ivec2());
        let pixels = PixelRect::spanning(min, max).intersection(self.region);
        if pixels.size().min_element() == 0 {
            return true;
        }
        let [min, max] =
            [pixels.min, pixels.max - 1].map(|pixel| (pixel - self.region.min).as_uvec2() / TILE);
        // The level at which the box spans at most some eight cells each way.
        let level =
            ((max - min).max_element() / 4).checked_ilog2().unwrap_or(0).min(self.levels.len() as u32 - 1);
        let farthest = self.levels[level as usize].farthest_in(min >> level, max >> level);
        self.viewpoint.buffer_depth(nearest, self.depth_range) > f64::from(farthest) + DEPTH_SLACK
    }
}
