use std::sync::Arc;

use k3d_core::cache::{Footprint, Key};
use k3d_core::data::Shared;
use k3d_core::glam::{DVec4, Vec2, Vec4, uvec2, vec2};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use crate::layer::{Layer, Layers};
use crate::legend::Legend;

/// Colours a mesh by a number, through a colour map.
///
/// All meshes under one painter share its range, so that their colours can be compared.
#[derive(Painter)]
pub struct AttributePainter {
    /// The attribute, or `x`, `y` or `z` for the points' own. A vector counts by its length. With none it is
    /// the first attribute of plain numbers, or else `z`.
    pub attribute: Arc<str>,
    /// The colours, from the least value to the greatest.
    pub map: ColorMap,
    /// The value at the start of the map. With none it is the least there is.
    pub min: Option<f64>,
    /// The value at its end. With none it is the greatest there is.
    pub max: Option<f64>,
    /// The colour where the value is missing, NaN or infinite.
    #[prop(default = Color::rgb(1.0, 0.0, 1.0))]
    pub nan_color: Color,
    /// Shows the map and its range at the picture's right edge.
    #[prop(default = true)]
    pub legend: bool,
    /// Lights surfaces. Without, their colours are exactly those of the map.
    #[prop(default = true)]
    pub lit: bool,
}

/// The colours of an [`AttributePainter`].
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorMap {
    /// From purple to yellow, in even steps of brightness.
    #[default]
    Viridis,
    /// From black through red to pale yellow.
    Inferno,
    /// From blue to yellow, alike to those who cannot tell red from green.
    Cividis,
    /// A smooth rainbow.
    Turbo,
    /// From blue through white to red, for values on both sides of a middle.
    BlueRed,
    /// From black to white.
    Grey,
}

impl ColorMap {
    /// The colour `along` the map, from 0 to 1.
    pub fn at(self, along: f64) -> Color {
        let (gradient, along) = match self {
            Self::Viridis => (colorous::VIRIDIS, along),
            Self::Inferno => (colorous::INFERNO, along),
            Self::Cividis => (colorous::CIVIDIS, along),
            Self::Turbo => (colorous::TURBO, along),
            Self::BlueRed => (colorous::RED_BLUE, 1.0 - along),
            Self::Grey => return Color::BLACK.towards(Color::WHITE, along as f32),
        };
        let [r, g, b] = gradient.eval_continuous(along).into_array().map(|part| f32::from(part) / 255.0);
        Color::rgb(r, g, b)
    }

    fn image(self) -> Image {
        Image {
            size: uvec2(256, 1),
            pixels: (0..=255).map(|step| self.at(f64::from(step) / 255.0).to_bytes()).collect(),
        }
    }
}

/// Values blend across a face and are mapped at each pixel. The second part is 0 where there is no value.
const MAPPED: &str = "
    float along = clamp(value.x / value.y * stretch.x + stretch.y, 0.0, 1.0);
    color = value.y < 0.5 ? missing : textureLod(map, vec2((255.0 * along + 0.5) / 256.0, 0.5), 0.0);";

/// The values that there are.
#[derive(Clone, Copy, PartialEq)]
struct Spread {
    min: f64,
    max: f64,
    has_gaps: bool,
}

impl Footprint for Spread {}

impl Spread {
    const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, has_gaps: false };
    const GAP: Self = Self { has_gaps: true, ..Self::EMPTY };

    fn of(mesh: &Mesh, name: &str, cache: &Cache) -> Option<Self> {
        let stored = mesh
            .attributes()
            .filter(|&(_, other, values)| other == name && values.values().width().is_some());
        let along_axis = |axis: usize| Self {
            min: cache.bounds(mesh).min[axis],
            max: cache.bounds(mesh).max[axis],
            has_gaps: false,
        };
        stored
            .map(|(.., values)| cache.get(Self::of_attribute, (values,)))
            .reduce(Self::union)
            .or_else(|| axis(name).map(along_axis))
    }

    fn of_attribute(attribute: &Attribute) -> Self {
        let width = attribute.values().width().unwrap_or(1);
        let one = |element| match attribute
            .row(element)
            .map(|row| scalar(attribute.values().numbers(row), width))
        {
            Some(value) if value.is_finite() => Self { min: value, max: value, has_gaps: false },
            _ => Self::GAP,
        };
        parallel::stretches(attribute.len(), |range| range.map(one).fold(Self::EMPTY, Self::union))
            .into_iter()
            .fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            has_gaps: self.has_gaps || other.has_gaps,
        }
    }
}

impl AttributePainter {
    fn name<'a>(&'a self, mesh: &'a Mesh) -> &'a str {
        let is_plain = |&(_, name, values): &(Domain, &str, &Attribute)| {
            values.values().width() == Some(1) && !names::is_internal(name)
        };
        if self.attribute.is_empty() {
            mesh.attributes().find(is_plain).map_or("z", |(_, name, _)| name)
        } else {
            &self.attribute
        }
    }

    /// Over all meshes that are drawn like this one. `None` if none has the attribute.
    fn shared_spread(&self, name: &str, state: &PainterRenderState) -> Option<Spread> {
        let alike = state
            .scene()
            .batches()
            .filter(|batch| batch.painter() == state.batch().painter() && self.name(batch.mesh()) == name);
        state.once_per_frame(state.view_key::<Spread>().hashed(name), || {
            let spreads = Vec::from_iter(alike.map(|batch| Spread::of(batch.mesh(), name, state.cache())));
            spreads.iter().any(Option::is_some).then(|| {
                spreads.iter().map(|spread| spread.unwrap_or(Spread::GAP)).fold(Spread::EMPTY, Spread::union)
            })
        })
    }

    fn show_legend(&self, name: &str, range: [f64; 2], has_gaps: bool, state: &mut PainterRenderState) {
        let (frame, missing) = (state.frame(), has_gaps.then_some(self.nan_color));
        let legend = Legend {
            title: name.into(),
            map: self.map,
            range,
            missing,
            background: frame.background,
            picture_height: frame.viewpoint.size().y,
        };
        let legend = state
            .cache()
            .stable(&state.view_key::<Legend>().hashed((name, self.map as u8)), Shared::new(legend));
        state.panel(&state.cache().get(Legend::image, (&legend,)));
    }
}

impl ImeshPainter for AttributePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, name) = (state.cache(), self.name(mesh));
        let own = Spread::of(mesh, name, cache);
        let spread = own.into_iter().chain(self.shared_spread(name, state)).reduce(Spread::union);
        let spread = spread.ok_or_else(|| crate::no_attribute(mesh, name, "numbers"))?;
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        let [min, max] = [self.min.unwrap_or(finite(spread.min)), self.max.unwrap_or(finite(spread.max))];
        if self.legend {
            self.show_legend(name, [min, max], spread.has_gaps, state);
        }

        // The GPU gets values from 0 to 1 over the mesh's own spread, so that the range is only a uniform.
        let own = own
            .filter(|own| own.min <= own.max)
            .map_or([min, 1.0], |own| [own.min, (own.max - own.min).max(1e-300)]);
        let stretch = if max == min { dvec2(0.0, 0.5) } else { dvec2(own[1], own[0] - min) / (max - min) };
        let map = cache.get_or_build(&Key::new::<ColorMap>().with(self.map as u32), || self.map.image());
        Layers { mesh_colors: false, seams: &[name], ..Layers::default() }.all(
            mesh,
            state,
            |layer: Layer, state: &mut PainterRenderState| {
                let values = cache.get(normalized, (&values(&layer, name, cache), own[0], own[1]));
                let mut draw =
                    layer.draw.shade(MAPPED).input("value", values).input("stretch", stretch.as_vec2());
                (draw.takes_instance_color, draw.normals) = (false, draw.normals.filter(|_| self.lit));
                state.show(
                    draw.input("map", map.clone()).input("missing", Vec4::from(self.nan_color)),
                    layer.component,
                )
            },
        )
    }
}

fn axis(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|&axis| axis == name)
}

fn scalar(numbers: DVec4, width: usize) -> f64 {
    if width == 1 { numbers.x } else { numbers.length() }
}

fn values(layer: &Layer, name: &str, cache: &Cache) -> Array<f64> {
    let numbers = layer.mesh.resolve_numbers(layer.kind, name);
    match axis(name).filter(|_| numbers.stored().is_none()) {
        Some(axis) => cache.get(coordinates, (&layer.draw.positions, axis)),
        None => layer.values(
            numbers,
            |numbers, site| numbers.numbers(site).map_or(f64::NAN, |parts| scalar(parts, numbers.width())),
            cache,
        ),
    }
}

fn coordinates(points: &[DVec3], axis: usize) -> Array<f64> {
    parallel::map(points, |point| point[axis]).into()
}

fn normalized(values: &[f64], least: f64, span: f64) -> Array<Vec2> {
    parallel::map(values, |value| {
        if value.is_finite() { vec2(((value - least) / span) as f32, 1.0) } else { Vec2::ZERO }
    })
    .into()
}
