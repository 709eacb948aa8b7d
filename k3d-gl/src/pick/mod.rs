//! Picking: the scene is drawn again, only where it matters, with IDs in place of colours.

mod area;
mod click;
mod lasso;

use k3d_core::glam::IVec2;
use k3d_core::prelude::*;
use k3d_core::scene::{PixelRect, Placement};

pub use area::hits_in;
pub use click::{Figure, REACH, hit_at};
pub use lasso::Lasso;

use crate::cull::Item;
use crate::pass::{Drawn, LISTED};

/// What `draw.frag` writes: the call and the facing, the instance, the primitive and the depth.
pub type Id = [u32; 4];

/// A finished ID pass.
pub struct IdBuffer<'a> {
    pub pass: Drawn<'a>,
    pub ids: Vec<Id>,
}

/// One primitive of one placement.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    item: &'a Item<'a>,
    placement: &'a Placement,
    primitive: usize,
}

impl Part<'_> {
    fn draw(&self) -> &Draw {
        &self.item.recorded.draw
    }

    fn component(&self) -> u32 {
        self.draw().sources.of(self.primitive)
    }

    /// In the world, before any shader moves them.
    #[inline]
    fn corners(&self) -> impl Iterator<Item = DVec3> {
        let positions = &self.draw().positions;
        self.draw()
            .vertices(self.primitive)
            .map(|vertex| self.placement.matrix.transform_point3(positions[vertex as usize]))
    }
}

impl IdBuffer<'_> {
    fn region(&self) -> PixelRect {
        self.pass.frame.region
    }

    /// The ID at a pixel of the picture, unless nothing was drawn there.
    #[inline]
    fn id_at(&self, pixel: IVec2) -> Option<&Id> {
        let (region, inside) = (self.region(), pixel.wrapping_sub(self.region().min));
        region
            .contains(pixel)
            .then(|| &self.ids[inside.y as usize * region.size().x as usize + inside.x as usize])
            .filter(|id| id[0] != 0)
    }

    /// What an ID stands for, if that can be hit.
    #[inline]
    fn part(&self, &[call, instance, place, _]: &Id) -> Option<Part<'_>> {
        let (index, call) = self.pass.calls.get(call as usize / 2 - 1)?;
        let [instance, place] = match place.checked_sub(LISTED) {
            Some(entry) => *self.pass.listed.get(entry as usize)?,
            None => [instance, place],
        };
        let (item, place) = (&self.pass.items[*index], place as usize);
        let placement = item.recorded.runs[call.run].chunk.get(call.instances.start + instance as usize)?;
        (item.recorded.is_target && call.primitives.contains(&place)).then(|| Part {
            item,
            placement,
            primitive: item.primitive(place),
        })
    }
}

fn depth_of(id: &Id) -> f64 {
    f32::from_bits(id[3]).into()
}

fn pixels(rect: PixelRect) -> impl Iterator<Item = IVec2> {
    (rect.min.y..rect.max.y).flat_map(move |y| (rect.min.x..rect.max.x).map(move |x| IVec2::new(x, y)))
}
