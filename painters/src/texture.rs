use k3d_core::data::Shared;
use k3d_core::geometry::triangle_offsets;
use k3d_core::glam::{Vec2, uvec2, vec2};
use k3d_core::mesh::{Resolved, Site, Texture};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use crate::layer::{Layer, Layers};

/// Draws faces and patches with their materials' colours and images, which may be transparent.
#[derive(Painter)]
pub struct TexturePainter {
    /// Replaces the mesh's own images. It is laid on by the `uv` attribute.
    pub image: Option<Image>,
    /// Replaces them with a chequer of this many squares each way, which shows how `uv` stretches.
    #[prop(max = 256)]
    pub chequer: u32,
    /// Lights the surface. Without, its colours are exactly those of the image.
    #[prop(default = true)]
    pub lit: bool,
}

impl ImeshPainter for TexturePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let cache = state.cache();
        let image =
            self.image.clone().or_else(|| (self.chequer > 0).then(|| cache.get(chequer, (self.chequer,))));
        Layers { seams: &[names::UV], ..Layers::default() }.surfaces(
            mesh,
            state,
            |surface: Layer, state: &mut PainterRenderState| {
                let surface = surface.map(|draw| Draw { normals: draw.normals.filter(|_| self.lit), ..draw });
                let Some(image) = &image else {
                    textures(&surface)
                        .into_iter()
                        .flat_map(|textures| textures.values())
                        .try_for_each(|texture| texture.image(cache).map(drop))?;
                    return show(&surface, state);
                };
                surface
                    .mesh
                    .resolve_numbers(Kind::Face, names::UV)
                    .stored()
                    .ok_or_else(|| crate::no_attribute(mesh, names::UV, "numbers"))?;
                show_with(image, surface.draw.clone(), &surface, state)?;
                state.highlight(&surface.draw, surface.component)
            },
        )
    }
}

/// What a layer of `mesh` must be split by for [`show`].
pub(crate) fn seams(mesh: &Mesh) -> &'static [&'static str] {
    if mesh.attributes().any(|(_, name, _)| name == names::IMAGE) { &[names::UV] } else { &[] }
}

fn textures(Layer { mesh, .. }: &Layer) -> Option<Resolved<'_, Texture>> {
    mesh.resolve_numbers(Kind::Face, names::UV).stored().and(mesh.resolve(Kind::Face, names::IMAGE).stored())
}

/// Shows a surface with the images that it has, as far as they can be decoded.
pub(crate) fn show(surface: &Layer, state: &mut PainterRenderState) -> Result<()> {
    let Some(textures) = textures(surface) else { return surface.show(state) };
    let cache = state.cache();
    let groups = cache.get(by_texture, (textures, surface.mesh.faces()));
    for (triangles, texture) in groups
        .iter()
        .zip(textures.values().map(Some).chain([None]))
        .filter(|(triangles, _)| !triangles.is_empty())
    {
        let draw = surface.draw.subset(triangles, cache);
        match texture.and_then(|texture| texture.image(cache).ok()) {
            Some(image) => show_with(&image, draw, surface, state)?,
            None => record(draw, surface, state)?,
        }
    }
    state.highlight(&surface.draw, surface.component)
}

/// As `state.show`, without a highlight, which would have the image on it.
fn record(draw: Draw, surface: &Layer, state: &mut PainterRenderState) -> Result<()> {
    if state.pick().is_some() { state.show(draw, surface.component) } else { state.draw(draw) }
}

/// What is solid goes first and leaves its depth. The rest is blended over it, from the back.
fn show_with(image: &Image, draw: Draw, surface: &Layer, state: &mut PainterRenderState) -> Result<()> {
    let (cache, uvs) = (state.cache(), surface.mesh.resolve_numbers(Kind::Face, names::UV));
    // An image's rows run down, and v runs up.
    let uvs = surface.values(
        uvs,
        |uvs, site| uvs.numbers(site).map_or(Vec2::ZERO, |uv| vec2(uv.x as f32, 1.0 - uv.y as f32)),
        cache,
    );
    let draw = draw.color(Color::WHITE).input("uv", uvs).input("image", image.clone());
    let sampled =
        |test: &str| draw.clone().shade(&format!("vec4 texel = texture(image, uv); color *= texel; {test}"));
    if cache.get(is_opaque, (&image.pixels,)) {
        return record(sampled(""), surface, state);
    }
    record(sampled("if (texel.a < 0.998) discard;"), surface, state)?;
    record(state.back_to_front(sampled("if (texel.a >= 0.998 || texel.a < 0.01) discard;")), surface, state)
}

/// The triangles of each texture, and then those that have none.
fn by_texture(textures: Resolved<Texture>, faces: &Faces) -> Shared<Vec<Array<u32>>> {
    let mut groups = vec![Vec::new(); textures.values().count() + 1];
    let last = groups.len() - 1;
    for (triangles, corners) in triangle_offsets(faces).ranges().zip(faces.offsets().ranges()) {
        groups[textures.row(Site::corner(faces, corners.start)).unwrap_or(last)]
            .extend(triangles.start as u32..triangles.end as u32);
    }
    Shared::new(groups.into_iter().map(Array::from).collect())
}

fn is_opaque(pixels: &[[u8; 4]]) -> bool {
    parallel::position(pixels, |pixel| pixel[3] < 255).is_none()
}

/// It reddens along u and greens along v.
fn chequer(squares: u32) -> Image {
    let side = squares * (512 / squares);
    let pixel = |place: u32| {
        let at = uvec2(place % side, side - 1 - place / side);
        let (uv, is_dark) = (at.as_vec2() / side as f32, (at * squares / side).element_sum() % 2 == 1);
        Color::WHITE
            .towards(Color::rgb(0.15 + 0.75 * uv.x, 0.2 + 0.55 * uv.y, 0.6), if is_dark { 1.0 } else { 0.12 })
            .to_bytes()
    };
    Image { size: uvec2(side, side), pixels: (0..side * side).map(pixel).collect() }
}
