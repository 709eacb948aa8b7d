//! One thing to draw, as plain data.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{Input, Shader};
use crate::cache::{Footprint, argument};
use crate::data::parallel;
use crate::{Array, Bounds, Cache, Color, Mesh, Offsets};

/// What a draw's primitives are. As a number, it is the vertices in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Dots.
    Points = 1,
    /// Separate segments.
    Lines = 2,
    /// Separate triangles, anticlockwise from the front.
    Triangles = 3,
}

/// When a draw is made, and how it meets what is there. Phases run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The nearest wins, so the renderer may regroup and cull. Points and lines follow all triangles.
    Opaque,
    /// In the order recorded, blended, with later draws over earlier ones at the same depth.
    Ordered,
    /// Blended from the farthest instance to the nearest.
    Transparent,
    /// Added to the picture, hidden by what is nearer.
    Additive,
    /// For points: each shows whole, over everything, if its centre can be seen, and otherwise not at all.
    Labels,
    /// Blended over everything.
    Overlay,
}

/// What happens to triangles seen from behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backs {
    /// They are drawn and lit like fronts.
    Shown,
    /// They are left out.
    Hidden,
    /// As `Shown`, with a promise that none can be seen from outside the mesh, so they need not be drawn.
    Enclosed,
}

/// What a point or line is, once it has a width in the mesh's units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Body {
    /// A disc or ribbon that turns to the eye, and shows whole on a surface that it lies on.
    Facing,
    /// A disc or ribbon that lies across its vertices' normals. It is not lit.
    Flat,
    /// A ball or capsule.
    Solid,
    /// For points: an upright square in the picture's plane. A shader finds its place in `vec2 k3d_disc`,
    /// from -1 to 1.
    Sprite,
}

/// The widths of points or lines that grow and shrink with the mesh. Their ends are round.
#[derive(Clone, Debug)]
pub struct Thickness {
    /// One per vertex, in mesh units.
    pub widths: Array<f32>,
    /// What they are.
    pub body: Body,
}

/// The mesh component that each primitive of a draw stands for.
#[derive(Clone, Debug)]
pub enum Sources {
    /// Primitive `i` stands for component `i`.
    Same,
    /// One component for each primitive.
    Listed(Array<u32>),
    /// A row of primitives for each component, as a face has triangles.
    Grouped(Offsets),
}

impl Sources {
    /// The component of one primitive.
    #[inline]
    pub fn of(&self, primitive: usize) -> u32 {
        match self {
            Self::Same => primitive as u32,
            Self::Listed(components) => components[primitive],
            Self::Grouped(rows) => rows.row_of(primitive) as u32,
        }
    }
}

argument!(<'a> &'a Sources, |sources, key| {
    if let Sources::Listed(components) = sources { Some(components) } else { None }.describe(key);
    if let Sources::Grouped(rows) = sources { Some(rows) } else { None }.describe(key)
});

/// Points, lines or triangles in a mesh's coordinates, and how they look. It holds arrays, never copies.
#[derive(Clone, Debug)]
pub struct Draw {
    /// What the primitives are.
    pub shape: Shape,
    /// The vertices.
    pub positions: Array<DVec3>,
    /// The vertices of each primitive in turn. With none, the positions are taken in order.
    pub indices: Option<Array<u32>>,
    /// What each primitive stands for in a pick.
    pub sources: Sources,
    /// One per vertex. A draw that has them is lit.
    pub normals: Option<Array<Vec3>>,
    /// One per vertex, or [`Color::UNSET`].
    pub colors: Option<Array<Color>>,
    /// The colour where nothing else gives one.
    pub color: Color,
    /// Whether an instance's own colour replaces `color`.
    pub takes_instance_color: bool,
    /// The width of a point or line, in pixels.
    pub size: f64,
    /// Replaces `size`.
    pub thickness: Option<Thickness>,
    /// Whether points are discs rather than squares.
    pub round: bool,
    /// What happens to the backs of triangles.
    pub backs: Backs,
    /// When it is drawn. The primitives of an opaque draw that have a translucent colour become transparent.
    pub phase: Phase,
    /// Whether it hides what is farther and is hidden by what is nearer, as far as its phase has that.
    pub has_depth: bool,
    /// Whether its primitives go from the farthest to the nearest.
    pub is_sorted: bool,
    /// How far it can reach outside the mesh's bounds, in mesh units.
    pub overhang: f64,
    /// It shows nothing where a pixel is larger than this, in mesh units, and is culled there.
    pub coarsest_pixel: f64,
    /// Its own GLSL.
    pub shader: Shader,
    /// What that GLSL reads.
    pub inputs: Vec<(Arc<str>, Input)>,
}

impl Draw {
    /// One-pixel dots.
    pub fn points(positions: Array<DVec3>) -> Self {
        Self::new(Shape::Points, positions)
    }

    /// One-pixel segments.
    pub fn lines(positions: Array<DVec3>) -> Self {
        Self::new(Shape::Lines, positions)
    }

    /// Unlit, two-sided triangles. For a mesh's own faces, see [`Surface`](super::Surface).
    pub fn triangles(positions: Array<DVec3>) -> Self {
        Self::new(Shape::Triangles, positions)
    }

    fn new(shape: Shape, positions: Array<DVec3>) -> Self {
        Self {
            shape,
            positions,
            indices: None,
            sources: Sources::Same,
            normals: None,
            colors: None,
            color: Color::WHITE,
            takes_instance_color: false,
            size: 1.0,
            thickness: None,
            round: false,
            backs: Backs::Shown,
            phase: Phase::Opaque,
            has_depth: true,
            is_sorted: false,
            overhang: 0.0,
            coarsest_pixel: f64::INFINITY,
            shader: Shader::default(),
            inputs: Vec::new(),
        }
    }

    /// Takes each primitive's vertices from `indices`.
    pub fn indexed(self, indices: Array<u32>) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Says what each primitive stands for in a pick.
    pub fn sources(self, sources: Sources) -> Self {
        Self { sources, ..self }
    }

    /// Lights it, with one normal per vertex.
    pub fn lit(self, normals: Array<Vec3>) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Sets the colour where nothing else gives one.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Gives each vertex a colour, if there are `colors`.
    pub fn colors(self, colors: Option<Array<Color>>) -> Self {
        Self { colors, ..self }
    }

    /// Lets an instance's own colour replace the draw's.
    pub fn instance_color(self) -> Self {
        Self { takes_instance_color: true, ..self }
    }

    /// Sets the width of points and lines, in pixels.
    pub fn size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    /// Gives points or lines a width at each vertex, in mesh units. Half of it must be in the overhang.
    pub fn thick(self, widths: Array<f32>, body: Body) -> Self {
        Self { thickness: Some(Thickness { widths, body }), ..self }
    }

    /// Makes points discs, or squares.
    pub fn round(self, round: bool) -> Self {
        Self { round, ..self }
    }

    /// Says what happens to the backs of triangles.
    pub fn backs(self, backs: Backs) -> Self {
        Self { backs, ..self }
    }

    /// Says when it is drawn.
    pub fn phase(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    /// Declares how far it can reach outside the mesh's bounds, so that culling keeps it.
    pub fn overhang(self, overhang: f64) -> Self {
        Self { overhang, ..self }
    }

    /// Declares the overhang that its positions have.
    pub fn overhanging(self, mesh: &Mesh, cache: &Cache) -> Self {
        let (own, inner) = (cache.get(Bounds::of, (&self.positions,)), cache.bounds(mesh));
        self.overhang((inner.min - own.min).max(own.max - inner.max).max_element().max(0.0))
    }

    /// Declares that its shader fades it to nothing where a pixel is larger than this, in mesh units.
    pub fn coarsest_pixel(self, coarsest_pixel: f64) -> Self {
        Self { coarsest_pixel, ..self }
    }

    /// Sets [`Shader::displace`]. The draw is then never culled, unless an overhang is declared afterwards.
    pub fn displace(mut self, glsl: &str) -> Self {
        self.shader.displace = Some(glsl.into());
        self.overhang(f64::INFINITY)
    }

    /// Sets [`Shader::vertex`]. As after [`displace`](Self::displace), the draw is then never culled. An
    /// overhang of zero, declared afterwards, promises that the shader moves nothing.
    pub fn vertex(mut self, glsl: &str) -> Self {
        self.shader.vertex = Some(glsl.into());
        self.overhang(f64::INFINITY)
    }

    /// Sets [`Shader::tint`].
    pub fn tint(mut self, glsl: &str) -> Self {
        self.shader.tint = Some(glsl.into());
        self
    }

    /// Sets [`Shader::shade`].
    pub fn shade(mut self, glsl: &str) -> Self {
        self.shader.shade = Some(glsl.into());
        self
    }

    /// Sets [`Shader::fragment`].
    pub fn fragment(mut self, glsl: &str) -> Self {
        self.shader.fragment = Some(glsl.into());
        self
    }

    /// Gives the shader a uniform, an image, or an array with one value per vertex.
    pub fn input(mut self, name: &str, input: impl Into<Input>) -> Self {
        self.inputs.push((name.into(), input.into()));
        self
    }

    /// Only the primitives that stand for `components`.
    pub fn only(&self, components: &Array<u32>, cache: &Cache) -> Self {
        self.subset(&cache.get(primitives_of, (&self.sources, components, self.primitive_count())), cache)
    }

    /// For a draw of derived geometry: what stood for component `i` now stands for `components[i]`.
    pub fn standing_for(self, components: &Array<u32>, cache: &Cache) -> Self {
        let sources = cache.get(composed, (&self.sources, components, self.primitive_count()));
        self.sources(Sources::Listed(sources))
    }

    /// The opaque primitives and the others, so that one pane of glass does not make a house transparent.
    pub(super) fn split_by_opacity(self, cache: &Cache) -> (Option<Self>, Option<Self>) {
        let split = |colors| {
            cache.get(
                by_opacity,
                (colors, self.color.is_translucent(), self.indices.as_ref(), self.shape as usize),
            )
        };
        match self.colors.as_ref().map(split) {
            None if self.color.is_translucent() => (None, Some(self.phase(Phase::Transparent))),
            None | Some(None) => (Some(self), None),
            Some(Some((opaque, others))) => {
                let part = |kept: &Array<u32>| (!kept.is_empty()).then(|| self.subset(kept, cache));
                (part(&opaque), part(&others).map(|others| others.phase(Phase::Transparent)))
            }
        }
    }

    /// Only the `kept` primitives, in that order.
    pub fn subset(&self, kept: &Array<u32>, cache: &Cache) -> Self {
        let (indices, sources) =
            cache.get(subset, (kept, self.indices.as_ref(), self.shape as usize, &self.sources));
        self.clone().indexed(indices).sources(Sources::Listed(sources))
    }

    /// Whether its primitives cover an area of the mesh's space, and not only some pixels.
    pub fn has_area(&self) -> bool {
        self.shape == Shape::Triangles || self.thickness.is_some()
    }

    /// Whether only its shader knows where it is.
    pub fn is_displaced(&self) -> bool {
        self.shader.displace.is_some() || (self.shader.vertex.is_some() && self.overhang > 0.0)
    }

    /// The number of points, segments or triangles.
    pub fn primitive_count(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.len(), |indices| indices.len()) / self.shape as usize
    }

    /// The vertices of one primitive.
    #[inline]
    pub fn vertices(&self, primitive: usize) -> impl Iterator<Item = u32> {
        vertices(self.indices.as_deref(), self.shape as usize, primitive)
    }
}

impl Footprint for Draw {
    fn bytes(&self) -> usize {
        let inputs = self.inputs.iter().filter_map(|(_, input)| input.vertex_count()).sum::<usize>();
        self.positions.bytes()
            + self.indices.bytes()
            + self.normals.bytes()
            + self.colors.bytes()
            + 16 * inputs
    }
}

#[inline]
fn vertices(indices: Option<&[u32]>, size: usize, primitive: usize) -> impl Iterator<Item = u32> {
    (primitive * size..(primitive + 1) * size)
        .map(move |place| indices.map_or(place as u32, |all| all[place]))
}

fn primitives_of(sources: &Sources, components: &[u32], count: usize) -> Array<u32> {
    let mut components = components.to_vec();
    components.sort_unstable();
    parallel::filter(count, |primitive| components.binary_search(&sources.of(primitive)).is_ok()).into()
}

fn composed(sources: &Sources, components: &[u32], count: usize) -> Array<u32> {
    parallel::tabulate(count, |primitive| components[sources.of(primitive) as usize]).into()
}

/// The opaque primitives and the others, or `None` if all are opaque.
fn by_opacity(
    colors: &[Color],
    unset_is_translucent: bool,
    indices: Option<&[u32]>,
    size: usize,
) -> Option<(Array<u32>, Array<u32>)> {
    let lets_through =
        |color: &Color| color.is_translucent() || (unset_is_translucent && *color == Color::UNSET);
    let count = colors.iter().any(lets_through).then(|| indices.map_or(colors.len(), <[u32]>::len) / size)?;
    let is_translucent =
        |primitive| vertices(indices, size, primitive).any(|vertex| lets_through(&colors[vertex as usize]));
    Some((
        parallel::filter(count, |one| !is_translucent(one)).into(),
        parallel::filter(count, is_translucent).into(),
    ))
}

/// The indices and the components of the `kept` primitives.
fn subset(kept: &[u32], indices: Option<&[u32]>, size: usize, sources: &Sources) -> (Array<u32>, Array<u32>) {
    let kept = kept.iter().map(|&primitive| primitive as usize);
    (
        kept.clone().flat_map(|one| vertices(indices, size, one)).collect(),
        kept.map(|one| sources.of(one)).collect(),
    )
}
