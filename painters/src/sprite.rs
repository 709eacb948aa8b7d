use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::{Arc, LazyLock};

use k3d_core::glam::{UVec2, uvec2};
use k3d_core::paint::{Body, Image, Phase};
use k3d_core::prelude::*;

use crate::layer::Layers;

/// Draws an image on each point, facing the eye. Its size is in mesh units, so it shrinks with distance.
#[derive(Painter)]
pub struct SpritePainter {
    /// The image. With none it is a soft glow.
    pub image: Option<Image>,
    /// The width of a sprite, in mesh units. With none, neighbours about touch.
    #[prop(min = 0.0, max = 1e18)]
    pub size: Option<f64>,
    /// An attribute that multiplies the size, if the mesh has it.
    #[prop(default = "size".into())]
    pub size_attribute: Arc<str>,
    /// Multiplies the image. A `color` attribute wins, and then the instance's colour.
    #[prop(default = Color::rgb(1.0, 0.55, 0.2))]
    pub color: Color,
    /// How sprites meet the picture. `"auto"` adds them on a dark background, and blends them on a light one.
    pub blend: Blend,
}

/// How what is drawn meets the picture.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    /// As suits what is drawn, and the background.
    #[default]
    Auto,
    /// It is added as light is, and nothing hides it.
    Additive,
    /// It covers as much as its alpha says, from the back to the front.
    Alpha,
    /// The nearest wins.
    Opaque,
}

impl Blend {
    /// `Auto` is for sprites here.
    pub(crate) fn apply(self, draw: Draw, state: &PainterRenderState) -> Draw {
        match self {
            Self::Auto if state.frame().background.is_light() => state.back_to_front(draw),
            Self::Auto | Self::Additive => Draw { has_depth: false, ..draw.phase(Phase::Additive) },
            Self::Alpha => state.back_to_front(draw),
            Self::Opaque => draw,
        }
    }
}

pub(crate) static GLOW: LazyLock<Image> = LazyLock::new(|| {
    const SIDE: u32 = 64;
    let pixel = |place: u32| {
        let reach =
            ((uvec2(place % SIDE, place / SIDE).as_vec2() + 0.5) * 2.0 / SIDE as f32 - 1.0).length_squared();
        Color::WHITE.with_alpha((1.0 - reach).max(0.0).powi(2) / (1.0 + 5.0 * reach)).to_bytes()
    };
    Image { size: UVec2::splat(SIDE), pixels: (0..SIDE * SIDE).map(pixel).collect() }
});

impl ImeshPainter for SpritePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, image) = (state.cache(), self.image.as_ref().unwrap_or(&GLOW));
        let (dots, factors) = (
            Layers::default().points(mesh, cache),
            mesh.resolve_numbers(Kind::Particle, &self.size_attribute),
        );
        let factors =
            dots.values(factors, |factors, site| factors.numbers(site).map_or(1.0, |factor| factor.x), cache);
        let size = self.size.unwrap_or_else(|| 1.5 * crate::spacing(mesh, mesh.points().len(), cache));
        let (widths, widest) = cache.get(widths, (&factors, mesh.points(), size));

        // The image's far side must not bleed in at its edge.
        let mut glsl =
            String::from("color *= texture(image, clamp(vec2(0.5, -0.5) * k3d_disc + 0.5, rim, 1.0 - rim));");
        glsl += if self.blend == Blend::Opaque { "if (color.a < 0.5) discard;" } else { "" };
        let sprites = dots
            .draw
            .thick(widths, Body::Sprite)
            .overhang(FRAC_1_SQRT_2 * widest)
            .size(3.0)
            .color(self.color)
            .instance_color();
        let sprites =
            sprites.shade(&glsl).input("image", image.clone()).input("rim", 0.5 / image.size.as_vec2());
        state.show(self.blend.apply(sprites, state), Component::Point)
    }
}

/// Each width, and the greatest. They last as long as the points, so that moving particles leave nothing behind.
fn widths(factors: &[f64], _: &[DVec3], size: f64) -> (Array<f32>, f64) {
    let widths =
        parallel::map(
            factors,
            |factor| if factor * size > 0.0 { (factor * size).min(1e18) as f32 } else { 0.0 },
        );
    let widest = widths.iter().copied().fold(0.0, f32::max);
    (widths.into(), widest.into())
}
