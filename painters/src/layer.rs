//! Each kind of primitive as a plain draw, for painters to give their own look.

use k3d_core::cache::Key;
use k3d_core::data::NONE;
use k3d_core::geometry::{tessellate_curves, tessellate_patches};
use k3d_core::mesh::{Resolved, Site};
use k3d_core::paint::{Shape, Sites, Smoothing, Sources, Surface};
use k3d_core::prelude::*;

use crate::detail;

/// A draw whose vertices know where they are on a mesh.
#[derive(Clone)]
pub struct Layer {
    pub draw: Draw,
    /// What its primitives stand for.
    pub component: Component,
    /// The painter's mesh, or the faces or polylines that were made of it.
    pub mesh: Mesh,
    /// What is drawn of that mesh.
    pub kind: Kind,
    /// The component that each of those stands for, unless that is itself.
    pub origins: Option<Array<u32>>,
    sites: Sites,
}

impl Layer {
    pub fn map(self, change: impl FnOnce(Draw) -> Draw) -> Self {
        Self { draw: change(self.draw), ..self }
    }

    /// Its primitives were made from the components in `origins`.
    pub fn made_from(self, origins: &Array<u32>, component: Component, cache: &Cache) -> Self {
        Self {
            draw: self.draw.standing_for(origins, cache),
            component,
            origins: Some(origins.clone()),
            ..self
        }
    }

    pub fn is_surface(&self) -> bool {
        self.draw.shape == Shape::Triangles
    }

    /// `read(attribute, site)` at each vertex. The attribute must be among the layer's seams.
    pub fn values<T: Sync, U: Send + Sync + 'static>(
        &self,
        attribute: Resolved<T>,
        read: impl Fn(Resolved<T>, Site) -> U + Sync + 'static,
        cache: &Cache,
    ) -> Array<U> {
        self.sites.values(attribute, read, cache)
    }

    pub fn show(&self, state: &mut PainterRenderState) -> Result<()> {
        state.show(self.draw.clone(), self.component)
    }
}

/// How layers are made.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    pub smoothing: Smoothing,
    pub mesh_colors: bool,
    /// The attributes, of numbers, that will be read at the vertices.
    pub seams: &'a [&'a str],
    /// How far curved things may stray from their true shape, in pixels.
    pub tolerance: f64,
}

impl Default for Layers<'_> {
    fn default() -> Self {
        Self {
            smoothing: Smoothing::ByAngle(crate::CREASE),
            mesh_colors: true,
            seams: &[],
            tolerance: detail::TOLERANCE,
        }
    }
}

/// Which patches.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Patches {
    All,
    Splines,
    Quadrics,
}

/// Takes the layers of curved things, which differ with how near each instance is.
pub trait Show: FnMut(Layer, &mut PainterRenderState) -> Result<()> {}

impl<F: FnMut(Layer, &mut PainterRenderState) -> Result<()>> Show for F {}

impl Layers<'_> {
    /// Faces, patches, curves, and the points that are none of theirs.
    pub fn all(&self, mesh: &Mesh, state: &mut PainterRenderState, mut show: impl Show) -> Result<()> {
        self.surfaces(mesh, state, &mut show)?;
        self.curves(mesh, state, &mut show)?;
        let dots = self.loose_points(mesh, state.cache()).map(|dots| dots.size(5.0).round(true));
        if dots.draw.primitive_count() > 0 { show(dots, state) } else { Ok(()) }
    }

    /// Faces and patches.
    pub fn surfaces(&self, mesh: &Mesh, state: &mut PainterRenderState, mut show: impl Show) -> Result<()> {
        if !mesh.faces().is_empty() {
            show(self.faces(mesh, state.cache()), state)?;
        }
        self.patches(mesh, Patches::All, state, show)
    }

    pub fn faces(&self, mesh: &Mesh, cache: &Cache) -> Layer {
        let surface = Surface::new(mesh, self.smoothing, cache).split_by(self.colors(mesh, Kind::Face));
        let surface = self
            .seams
            .iter()
            .fold(surface, |surface, name| surface.split_by_numbers(mesh.resolve_numbers(Kind::Face, name)));
        let draw = surface.draw().lit(surface.normals()).color(crate::CLAY).instance_color();
        self.layer(draw, mesh, (Kind::Face, Component::Face), surface.sites(), cache)
    }

    pub fn patches(
        &self,
        mesh: &Mesh,
        which: Patches,
        state: &mut PainterRenderState,
        mut show: impl Show,
    ) -> Result<()> {
        let (cache, count) = (state.cache(), mesh.primitives(Kind::Patch).len());
        if count == 0 {
            return Ok(());
        }
        let is_chosen = |patch| {
            which == Patches::All
                || mesh.patch_form(patch).quadric().is_some() == (which == Patches::Quadrics)
        };
        let key = Key::new::<Patches>().with(mesh).hashed(which);
        let chosen: Array<u32> = cache.get_or_build(&key, || parallel::filter(count, is_chosen).into());
        if chosen.is_empty() {
            return Ok(());
        }
        detail::each(mesh, Kind::Patch, self.tolerance, state, |tolerances, state| {
            let key = Key::new::<Patches>().with(&chosen).with(tolerances);
            let faces =
                cache.try_get_or_build(&key, || tessellate_patches(mesh, &chosen, &tolerances[..]))?;
            if faces.sources.is_empty() {
                return Ok(());
            }
            show(self.faces(&faces.mesh, cache).made_from(&faces.sources, Component::Patch, cache), state)
        })
    }

    pub fn curves(&self, mesh: &Mesh, state: &mut PainterRenderState, mut show: impl Show) -> Result<()> {
        let (cache, count) = (state.cache(), mesh.primitives(Kind::Curve).len() as u32);
        if count == 0 {
            return Ok(());
        }
        if mesh.attribute(Domain::Primitive(Kind::Curve), names::FORM).is_none() {
            return show(self.polylines(mesh, cache), state);
        }
        detail::each(mesh, Kind::Curve, self.tolerance, state, |tolerances, state| {
            let tessellate = || tessellate_curves(mesh, &Vec::from_iter(0..count), &tolerances[..]);
            let polylines = cache.try_get_or_build(&Key::new::<Mesh>().with(tolerances), tessellate)?;
            show(self.polylines(&polylines, cache), state)
        })
    }

    /// The lines from each point of a curve to the next, whatever its form.
    pub fn polylines(&self, mesh: &Mesh, cache: &Cache) -> Layer {
        let curves = mesh.primitives(Kind::Curve);
        let (corners, (ends, segments)) = cache.get(segments, (curves,));
        let positions = cache.get(gathered, (mesh.points(), curves.values()));
        let draw = Draw::lines(positions).indexed(ends).sources(Sources::Grouped(segments));
        let sites = Sites { primitives: curves.clone(), count: corners.len(), corners: Some(corners) };
        self.layer(draw, mesh, (Kind::Curve, Component::Curve), sites, cache)
    }

    /// The edges of faces, with the attributes of their points.
    pub fn edges(&self, mesh: &Mesh, cache: &Cache) -> Layer {
        let draw = Draw::lines(mesh.points().clone()).indexed(cache.edges(mesh).ends().clone());
        let sites = Sites { count: mesh.points().len(), ..Sites::default() };
        self.layer(draw, mesh, (Kind::Face, Component::Edge), sites, cache)
    }

    pub fn points(&self, mesh: &Mesh, cache: &Cache) -> Layer {
        self.dots(Draw::points(mesh.points().clone()), mesh, cache)
    }

    /// The particles' points and those of no primitive.
    pub fn loose_points(&self, mesh: &Mesh, cache: &Cache) -> Layer {
        let [faces, curves, particles, patches] = Kind::ALL.map(|kind| mesh.primitives(kind));
        if faces.is_empty() && curves.is_empty() && patches.is_empty() {
            return self.points(mesh, cache);
        }
        let loose = cache.get(loose_points, (faces, curves, patches, particles, mesh.points().len()));
        self.dots(
            Draw::points(mesh.points().clone()).indexed(loose.clone()).sources(Sources::Listed(loose)),
            mesh,
            cache,
        )
    }

    fn dots(&self, draw: Draw, mesh: &Mesh, cache: &Cache) -> Layer {
        let (particles, count) = (mesh.primitives(Kind::Particle), mesh.points().len());
        let corners = (!particles.is_empty()).then(|| cache.get(particle_of_points, (particles, count)));
        let sites = Sites { primitives: particles.clone(), corners, count };
        self.layer(draw, mesh, (Kind::Particle, Component::Point), sites, cache)
    }

    fn colors<'a>(&self, mesh: &'a Mesh, kind: Kind) -> Option<Resolved<'a, Color>> {
        mesh.resolve(kind, names::COLOR).stored().filter(|_| self.mesh_colors)
    }

    fn layer(
        &self,
        draw: Draw,
        mesh: &Mesh,
        (kind, component): (Kind, Component),
        sites: Sites,
        cache: &Cache,
    ) -> Layer {
        let colors = self.colors(mesh, kind).filter(|_| draw.primitive_count() > 0);
        let colors = colors.map(|colors| {
            sites.values(colors, |colors, site| *colors.get(site).unwrap_or(&Color::UNSET), cache)
        });
        Layer { draw: draw.colors(colors), component, mesh: mesh.clone(), kind, origins: None, sites }
    }
}

pub fn gathered<T: Copy + Send + Sync>(values: &[T], indices: &[u32]) -> Array<T> {
    parallel::gather(values, indices).into()
}

/// Every corner; the two corners of each segment; and the segments of each curve.
fn segments(curves: &Ragged<u32>) -> (Array<u32>, (Array<u32>, Offsets)) {
    let starts = curves.offsets().ranges().flat_map(|corners| corners.start as u32..corners.end as u32 - 1);
    let ends = starts.flat_map(|start| [start, start + 1]).collect();
    (
        (0..curves.values().len() as u32).collect(),
        (ends, Offsets::from_sizes(curves.rows().map(|curve| curve.len() - 1))),
    )
}

fn loose_points(
    faces: &Ragged<u32>,
    curves: &Ragged<u32>,
    patches: &Ragged<u32>,
    particles: &Ragged<u32>,
    count: usize,
) -> Array<u32> {
    let mut is_loose = vec![true; count];
    for (block, loose) in [(faces, false), (curves, false), (patches, false), (particles, true)] {
        block.values().iter().for_each(|&point| is_loose[point as usize] = loose);
    }
    parallel::filter(count, |point| is_loose[point]).into()
}

fn particle_of_points(particles: &Ragged<u32>, count: usize) -> Array<u32> {
    let mut corners = vec![NONE; count];
    particles.values().iter().zip(0..).for_each(|(&point, corner)| corners[point as usize] = corner);
    corners.into()
}
