use std::sync::LazyLock;

use k3d_core::geometry::Overlap;
use k3d_core::glam::{IVec2, Vec2, ivec2, vec2};
use k3d_core::paint::{Image, Phase, Sources};
use k3d_core::prelude::*;
use k3d_core::scene::{Placement, Viewpoint};

use crate::anchors;
use crate::layer::gathered;
use crate::lettering::{CELL, Canvas};

/// Writes the index of each component on it. Numbers stay upright, and are hidden with their components.
///
/// Where they would overlap, the nearest is kept. A click on a number picks its component.
#[derive(Painter)]
pub struct NumberingPainter {
    /// Numbers points, on grey.
    #[prop(default = true)]
    pub points: bool,
    /// Numbers edges, on green.
    pub edges: bool,
    /// Numbers faces, on blue.
    #[prop(default = true)]
    pub faces: bool,
    /// Numbers curves, on red.
    #[prop(default = true)]
    pub curves: bool,
    /// Numbers patches and quadrics, on purple.
    #[prop(default = true)]
    pub patches: bool,
    /// The least gap between two numbers.
    #[prop(default = 4, max = 1000, unit = Pixels)]
    pub gap: u32,
}

/// What a plate has beside its digits, on both sides together.
const PADDING: IVec2 = ivec2(5, 1);

static DIGITS: LazyLock<Image> = LazyLock::new(|| {
    let mut canvas = Canvas::new(ivec2(10, 1) * CELL, Color::BLACK);
    canvas.write(IVec2::ZERO, "0123456789", Color::WHITE);
    canvas.into_image()
});

/// A label is one large point, which this turns into a plate with digits.
const PLATE: &str = "
    ivec2 cell = textureSize(digits, 0) / ivec2(10, 1);
    int rest = int(number.x + 0.5) * 10000 + int(number.y + 0.5), count = 1;
    for (int tens = rest / 10; tens > 0; tens /= 10) count++;
    vec2 at = (gl_PointCoord - 0.5) * side, reach = 0.5 * vec2(count * cell.x, cell.y);
    if (length(max(abs(at) - reach - 0.5 * padding + 4.0, 0.0)) > 4.0) discard;
    ivec2 texel = ivec2(floor(at + reach));
    if (all(lessThan(uvec2(texel), uvec2(count * cell.x, cell.y)))) {
        for (int place = count - 1; place > texel.x / cell.x; place--) rest /= 10;
        color = mix(color, vec4(1.0), sqrt(texelFetch(digits, ivec2(rest % 10 * cell.x + texel.x % cell.x, texel.y), 0).r));
    }";

struct Numbered {
    component: Component,
    anchors: Array<DVec3>,
    color: Color,
}

/// One number of one instance.
#[derive(Clone, Copy)]
struct Label {
    depth: f64,
    pixel: IVec2,
    instance: usize,
    series: usize,
    number: u32,
}

impl NumberingPainter {
    fn series(&self, mesh: &Mesh, cache: &Cache) -> Result<Vec<Numbered>> {
        let choices = [
            (self.points, Component::Point, Some(Domain::Point), Color::rgb(0.2, 0.22, 0.26)),
            (self.edges, Component::Edge, None, Color::rgb(0.1, 0.45, 0.25)),
            (self.faces, Component::Face, Some(Domain::FACE), Color::rgb(0.13, 0.35, 0.72)),
            (self.curves, Component::Curve, Some(Domain::Primitive(Kind::Curve)), Color::rgb(0.7, 0.2, 0.15)),
            (
                self.patches,
                Component::Patch,
                Some(Domain::Primitive(Kind::Patch)),
                Color::rgb(0.48, 0.22, 0.65),
            ),
        ];
        let numbered = |(_, component, domain, color): (bool, _, Option<Domain>, _)| {
            let anchors = domain.map_or_else(
                || Ok(anchors::of_edges(mesh, cache)),
                |domain| anchors::of_domain(mesh, domain, cache),
            )?;
            Ok(Numbered { component, anchors, color })
        };
        choices.into_iter().filter(|choice| choice.0).map(numbered).collect()
    }

    /// The labels that have room, by instance, series and number.
    fn thinned(&self, series: &[Numbered], placements: &[&Placement], viewpoint: &Viewpoint) -> Vec<Label> {
        // Only the nearest in each small cell stands a chance, which keeps the work linear.
        let grid = viewpoint.size().as_ivec2() / CELL.x + 1;
        let mut nearest = vec![None::<Label>; grid.element_product() as usize];
        for (instance, placement) in placements.iter().enumerate() {
            for (series, Numbered { anchors, .. }) in series.iter().enumerate() {
                let seen = parallel::map(anchors, |&anchor| {
                    viewpoint.project(placement.matrix.transform_point3(anchor))
                });
                for (seen, number) in seen.into_iter().zip(0..).filter(|(seen, _)| seen.z > 0.0) {
                    let (pixel, depth) = (seen.truncate().floor().as_ivec2(), seen.z);
                    if viewpoint.rect().contains(pixel) {
                        let best = &mut nearest[(pixel / CELL.x).dot(ivec2(1, grid.x)) as usize];
                        *best = best.filter(|best| best.depth <= depth).or(Some(Label {
                            depth,
                            pixel,
                            instance,
                            series,
                            number,
                        }));
                    }
                }
            }
        }
        let mut labels = Vec::from_iter(nearest.into_iter().flatten());
        labels.sort_by(|one, other| one.depth.total_cmp(&other.depth));
        let mut room = Room::new(viewpoint.size().as_ivec2());
        labels.retain(|label| room.take(label.pixel, plate(label.number) + self.gap as i32));
        labels.sort_by_key(|label| (label.instance, label.series, label.number));
        labels
    }
}

impl ImeshPainter for NumberingPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, viewpoint, bounds) =
            (state.cache(), &state.frame().viewpoint, state.batch().mesh_bounds());
        let (picture, is_alone, mut placements) =
            (viewpoint.frustum(viewpoint.rect(), 0.0), state.batch().count() == 1, Vec::new());
        let parts = state.partition(|placement| {
            let placed = bounds.transformed(&placement.matrix);
            let pixels = placed.size().length() / viewpoint.pixel_size(viewpoint.depths(&placed)[0].max(0.0));
            // Among many, an instance that its numbers would cover gets none.
            let has_room = is_alone || pixels == 0.0 || pixels > f64::from(2 * CELL.y);
            (has_room && picture.overlap(&placed) != Overlap::Outside).then(|| {
                placements.push(placement);
                placements.len() - 1
            })
        });
        let series = self.series(mesh, cache)?;
        let labels = self.thinned(&series, &placements, viewpoint);
        for labels in
            labels.chunk_by(|one, other| (one.instance, one.series) == (other.instance, other.series))
        {
            let (Label { instance, .. }, Numbered { component, anchors, color }) =
                (labels[0], &series[labels[0].series]);
            let key = state.view_key::<Self>().with(anchors).with(instance).with(self.gap);
            let numbers = cache.stable(&key, Array::from_iter(labels.iter().map(|label| label.number)));
            let side = plate(labels[labels.len() - 1].number).max_element() + 1;
            let dots =
                Draw::points(cache.get(gathered, (anchors, &numbers))).size(side.into()).phase(Phase::Labels);
            let plates = dots
                .shade(PLATE)
                .color(*color)
                .input("number", cache.get(in_halves, (&numbers,)))
                .sources(Sources::Listed(numbers));
            let plates = plates
                .input("digits", DIGITS.clone())
                .input("side", side as f32)
                .input("padding", PADDING.as_vec2());
            state.within(&parts[instance], |state| state.show(plates, *component))?;
        }
        Ok(())
    }
}

fn plate(number: u32) -> IVec2 {
    ivec2(number.max(1).ilog10() as i32 + 1, 1) * CELL + PADDING
}

/// One float cannot hold every index.
fn in_halves(numbers: &[u32]) -> Array<Vec2> {
    numbers.iter().map(|number| vec2((number / 10_000) as f32, (number % 10_000) as f32)).collect()
}

/// Which parts of the picture have a label, in cells of two pixels.
struct Room {
    size: IVec2,
    is_taken: Vec<bool>,
}

impl Room {
    fn new(picture: IVec2) -> Self {
        let size = picture / 2 + 1;
        Self { size, is_taken: vec![false; size.element_product() as usize] }
    }

    /// Takes a rectangle, if all of it is free.
    fn take(&mut self, centre: IVec2, size: IVec2) -> bool {
        let [min, max] = [centre - size / 2, centre + size / 2]
            .map(|corner| (corner / 2).clamp(IVec2::ZERO, self.size - 1));
        let rows =
            (min.y..=max.y).map(|y| (y * self.size.x + min.x) as usize..=(y * self.size.x + max.x) as usize);
        let is_free = rows.clone().all(|row| !self.is_taken[row].contains(&true));
        if is_free {
            rows.for_each(|row| self.is_taken[row].fill(true));
        }
        is_free
    }
}
