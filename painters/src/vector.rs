use std::sync::Arc;

use k3d_core::cache::Key;
use k3d_core::paint::Sources;
use k3d_core::prelude::*;

use crate::anchors;

/// Draws an attribute of vectors as arrows, on whichever domains it is stored.
#[derive(Painter)]
pub struct VectorPainter {
    /// The attribute. With none it is the first of three parts, or else the normals at the points.
    pub attribute: Arc<str>,
    /// The length of an arrow for a vector of length 1. With none, the longest just reaches its neighbours.
    pub scale: Option<f64>,
    /// The colour of the arrows.
    #[prop(default = Color::rgb(0.85, 0.3, 0.15))]
    pub color: Color,
    /// The width of a line.
    #[prop(default = 1.0, min = 0.1, max = 64.0, unit = Pixels)]
    pub width: f64,
}

/// An arrow's vertices are its foot, its tip and four barbs.
const ARROW: [u32; 10] = [0, 1, 1, 2, 1, 3, 1, 4, 1, 5];

impl VectorPainter {
    fn arrows(&self, mesh: &Mesh, domain: Domain, vectors: &Attribute, cache: &Cache) -> Result<Draw> {
        let feet = anchors::of_domain(mesh, domain, cache)?;
        let reach = crate::spacing(mesh, feet.len(), cache);
        let ends = cache.get(arrow_ends, (&feet, vectors, self.scale, reach));
        let (lines, components) = cache.get_or_build(&Key::new::<Self>().with(&ends).with(mesh), || {
            let drawn = parallel::filter(feet.len(), |arrow| ends[6 * arrow] != ends[6 * arrow + 1]);
            let components = drawn.iter().flat_map(|&element| [component(mesh, domain, element).1; 5]);
            (
                Array::from_iter(drawn.iter().flat_map(|arrow| ARROW.map(|end| 6 * arrow + end))),
                Array::from_iter(components),
            )
        });
        Ok(Draw::lines(ends).indexed(lines).sources(Sources::Listed(components)).overhanging(mesh, cache))
    }
}

impl ImeshPainter for VectorPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, width) = (state.cache(), |vectors: &Attribute| vectors.values().width().unwrap_or(0));
        let first =
            mesh.attributes().find(|&(_, name, vectors)| width(vectors) == 3 && name != names::NORMAL);
        let name = if self.attribute.is_empty() {
            first.map_or(names::NORMAL, |(_, name, _)| name)
        } else {
            &self.attribute
        };
        let stored = mesh.attributes().filter(|&(_, other, vectors)| other == name && width(vectors) >= 2);
        let mut found = Vec::from_iter(stored.map(|(domain, _, vectors)| (domain, vectors.clone())));
        if found.is_empty() {
            ensure!(name == names::NORMAL, crate::no_attribute(mesh, name, "vectors"));
            found.push((Domain::Point, Attribute::new(cache.get(widened, (&cache.point_normals(mesh),)))));
        }
        for (domain, vectors) in found.iter().filter(|(_, vectors)| !vectors.is_empty()) {
            let arrows = self.arrows(mesh, *domain, vectors, cache)?;
            state.show(arrows.color(self.color).size(self.width), component(mesh, *domain, 0).0)?;
        }
        Ok(())
    }
}

/// What a pick of an element's arrow gives.
fn component(mesh: &Mesh, domain: Domain, element: u32) -> (Component, u32) {
    let (kind, primitive) = match domain {
        Domain::Detail => return (Component::Node, 0),
        Domain::Point => return (Component::Point, element),
        Domain::PatchParameter => (Kind::Patch, element / 4),
        Domain::Primitive(kind) => (kind, element),
        Domain::Corner(kind) => (kind, mesh.primitives(kind).offsets().row_of(element as usize) as u32),
    };
    match kind {
        Kind::Face => (Component::Face, primitive),
        Kind::Curve => (Component::Curve, primitive),
        Kind::Patch => (Component::Patch, primitive),
        Kind::Particle => (Component::Point, mesh.primitives(kind)[primitive as usize][0]),
    }
}

fn widened(normals: &[Vec3]) -> Array<DVec3> {
    parallel::map(normals, |normal| normal.as_dvec3()).into()
}

fn arrow_ends(feet: &[DVec3], vectors: &Attribute, scale: Option<f64>, reach: f64) -> Array<DVec3> {
    let vectors = parallel::tabulate(feet.len(), |element| {
        let vector = vectors.row(element).map(|row| vectors.values().numbers(row).truncate());
        vector.filter(|vector| vector.length().is_finite()).unwrap_or_default()
    });
    let scale =
        scale.unwrap_or_else(|| reach / vectors.iter().map(|vector| vector.length()).fold(1e-300, f64::max));
    let arrow = |element: usize| {
        let (foot, shaft) = (
            feet[element],
            Some(scale * vectors[element]).filter(|shaft| shaft.is_finite()).unwrap_or_default(),
        );
        let across = shaft.cross(DVec3::Z).try_normalize().unwrap_or(DVec3::X);
        let (neck, one, other) =
            (foot + 0.72 * shaft, 0.09 * shaft.length() * across, 0.09 * shaft.cross(across));
        [foot, foot + shaft, neck + one, neck - one, neck + other, neck - other]
    };
    parallel::tabulate(feet.len(), arrow).into_flattened().into()
}
