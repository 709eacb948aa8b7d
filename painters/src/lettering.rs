//! Small images with text on them.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use k3d_core::glam::{IVec2, UVec2, Vec4, ivec2};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

/// The room that each letter takes, in pixels.
pub const CELL: IVec2 = ivec2(7, 13);

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("it is a font"));

pub struct Canvas {
    size: UVec2,
    pixels: Vec<Color>,
}

impl Canvas {
    pub fn new(size: IVec2, color: Color) -> Self {
        Self { size: size.as_uvec2(), pixels: vec![color; size.element_product() as usize] }
    }

    pub fn fill(&mut self, corner: IVec2, size: IVec2, color: Color) {
        (0..size.element_product())
            .for_each(|place| self.blend(corner + ivec2(place % size.x, place / size.x), color, 1.0));
    }

    /// `corner` is the top left of the first letter's cell.
    pub fn write(&mut self, corner: IVec2, text: &str, color: Color) {
        let font = FONT.as_scaled(CELL.y as f32 + 0.5);
        for (letter, left) in text.chars().zip((corner.x..).step_by(CELL.x as usize)) {
            let glyph = font
                .glyph_id(letter)
                .with_scale_and_position(font.scale(), point(left as f32, (corner.y + CELL.y - 2) as f32));
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let start = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                self.blend(ivec2(start.x as i32 + x as i32, start.y as i32 + y as i32), color, cover.min(1.0))
            });
        }
    }

    fn blend(&mut self, at: IVec2, color: Color, cover: f32) {
        if at.as_uvec2().cmplt(self.size).all() {
            let pixel = &mut self.pixels[(at.y * self.size.x as i32 + at.x) as usize];
            *pixel = Vec4::from(*pixel).lerp(color.into(), cover).into();
        }
    }

    pub fn into_image(self) -> Image {
        Image { size: self.size, pixels: self.pixels.into_iter().map(Color::to_bytes).collect() }
    }
}
