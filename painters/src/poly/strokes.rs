//! Cutting a mesh, in the order it was drawn, into the longest stretches that one draw can show.

use std::collections::BTreeSet;

use k3d_core::cache::{Footprint, Key};
use k3d_core::data::{NONE, Shared};
use k3d_core::geometry::{Vertices, triangle_offsets};
use k3d_core::mesh::{Numbers, Resolved, Site};
use k3d_core::paint::{Body, Image, Sources};
use k3d_core::prelude::*;

use super::shading::Shading;

/// A draw that lacks only its positions, so that it lasts while points move.
pub struct Stroke {
    pub draw: Draw,
    /// The point of each vertex.
    pub points: Array<u32>,
    pub component: Component,
    pub is_2d: bool,
}

impl Footprint for Stroke {
    fn bytes(&self) -> usize {
        self.points.bytes() + self.draw.bytes()
    }
}

const KINDS: [Kind; 3] = [Kind::Face, Kind::Curve, Kind::Particle];

pub fn strokes(mesh: &Mesh, cache: &Cache) -> Result<Shared<Vec<Stroke>>> {
    if KINDS.iter().all(|&kind| mesh.primitives(kind).is_empty()) {
        return Ok(Shared::default());
    }
    let triangles = cache.triangles_on(mesh, &cache.get(Vertices::per_corner, (mesh.faces(),)).faces);
    let key = KINDS
        .iter()
        .fold(Key::new::<Stroke>().with(&triangles), |key, &kind| key.with(mesh.primitives(kind)));
    let key = mesh.attributes().fold(key, |key, (domain, name, data)| key.hashed((domain, name)).with(data));
    cache.try_get_or_build(&key, || {
        let looks = KINDS.map(|kind| Looks::of(mesh, kind));
        let mut cutter = Cutter {
            mesh,
            triangles: Ragged::new(triangle_offsets(mesh.faces()), triangles.as_chunks().0.to_vec()),
            last_vertex: vec![NONE; mesh.points().len()],
        };
        let alike = |&(kind, one): &(u8, u32), &(other_kind, other): &(u8, u32)| {
            kind == other_kind && looks[usize::from(kind)].are_alike(one, other)
        };
        let stroke = |stretch: &[(u8, u32)]| {
            cutter.stroke(
                &looks[usize::from(stretch[0].0)],
                Vec::from_iter(stretch.iter().map(|&(_, primitive)| primitive)),
            )
        };
        in_order(mesh).chunk_by(alike).map(stroke).collect::<Result<_>>().map(Shared::new)
    })
}

/// Each primitive, as its place among [`KINDS`] and its index.
fn in_order(mesh: &Mesh) -> Vec<(u8, u32)> {
    let of_kind =
        |(place, kind)| (0..mesh.primitives(kind).len() as u32).map(move |primitive| (place, primitive));
    let mut all = Vec::from_iter((0..).zip(KINDS).flat_map(of_kind));
    let orders = KINDS.map(|kind| mesh.resolve_numbers(kind, names::DRAW_ORDER));
    let order = |&(kind, primitive): &(u8, u32)| {
        orders[usize::from(kind)].numbers(Site::primitive(primitive as usize)).map_or(0.0, |order| order.x)
    };
    all.sort_by(|one, other| order(one).total_cmp(&order(other)));
    all
}

/// The attributes of one kind that a draw can have only one value of. A primitive's first corner decides.
pub struct Looks<'a> {
    pub kind: Kind,
    primitives: &'a Ragged<u32>,
    pub frag: Resolved<'a, String>,
    pub frag_inputs: Resolved<'a, String>,
    pub textures: Vec<(&'a str, Resolved<'a, Image>)>,
    style: Resolved<'a, String>,
    is_2d: Resolved<'a, bool>,
}

impl<'a> Looks<'a> {
    fn of(mesh: &'a Mesh, kind: Kind) -> Self {
        let names = BTreeSet::from_iter(
            mesh.attributes().map(|(_, name, _)| name).filter(|name| name.ends_with("_tex")),
        );
        Self {
            kind,
            primitives: mesh.primitives(kind),
            frag: mesh.resolve(kind, names::FRAG),
            frag_inputs: mesh.resolve(kind, names::FRAG_INPUTS),
            textures: names.into_iter().map(|name| (name, mesh.resolve(kind, name))).collect(),
            style: mesh.resolve(kind, names::DRAW_STYLE),
            is_2d: mesh.resolve(kind, names::DRAW_2D),
        }
    }

    fn site(&self, primitive: u32, corner: usize) -> Site {
        let point = self.primitives.values()[corner] as usize;
        Site { corner: Some(corner), point: Some(point), primitive: Some(primitive as usize) }
    }

    fn first_site(&self, primitive: u32) -> Site {
        self.site(primitive, self.primitives.offsets().start(primitive as usize))
    }

    fn are_alike(&self, one: u32, other: u32) -> bool {
        let [one, other] = [one, other].map(|primitive| self.first_site(primitive));
        [self.frag, self.frag_inputs, self.style].iter().all(|texts| texts.row(one) == texts.row(other))
            && self.textures.iter().all(|(_, images)| images.row(one) == images.row(other))
            && self.is_2d.get(one) == self.is_2d.get(other)
    }
}

struct Cutter<'a> {
    mesh: &'a Mesh,
    /// The corners of each face's triangles.
    triangles: Ragged<[u32; 3]>,
    /// The vertex that each point last became, in whichever stroke.
    last_vertex: Vec<u32>,
}

impl Cutter<'_> {
    fn stroke(&mut self, looks: &Looks, primitives: Vec<u32>) -> Result<Stroke> {
        let (mesh, kind, first) = (self.mesh, looks.kind, looks.first_site(primitives[0]));
        let shading = Shading::new(mesh, looks, first);
        let [colors, widths, planes] =
            [names::COLOR, names::DRAW_WIDTH, names::DRAW_PLANE].map(|name| mesh.resolve_numbers(kind, name));
        let mut seamed = Vec::from_iter([colors, widths, planes].into_iter().chain(shading.attributes()));
        seamed.retain(Resolved::has_seams);

        let (mut sites, mut indices, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for primitive in primitives {
            let corners = looks.primitives.offsets().range(primitive as usize);
            let mut add = |corners: &[u32], source| {
                for &corner in corners {
                    let site = looks.site(primitive, corner as usize);
                    indices.push(vertex_at(site, &seamed, &mut sites, &mut self.last_vertex));
                }
                sources.push(source);
            };
            match kind {
                Kind::Face => {
                    self.triangles[primitive as usize].iter().for_each(|corners| add(corners, primitive))
                }
                Kind::Curve => (corners.start as u32 + 1..corners.end as u32)
                    .for_each(|end| add(&[end - 1, end], primitive)),
                _ => add(&[corners.start as u32], looks.primitives.values()[corners.start]),
            }
        }

        let (draw, component) = match kind {
            Kind::Face => (Draw::triangles(Array::default()), Component::Face),
            Kind::Curve => (Draw::lines(Array::default()).size(2.0), Component::Curve),
            _ => (Draw::points(Array::default()).size(4.0).round(true), Component::Point),
        };
        let colors = mesh.resolve::<Color>(kind, names::COLOR).stored();
        let colors = colors.map(|colors| at_sites(&sites, |site| *colors.get(site).unwrap_or(&Color::UNSET)));
        let mut draw = draw.indexed(indices.into()).sources(Sources::Listed(sources.into())).colors(colors);
        if kind != Kind::Face && widths.stored().is_some() {
            draw = thickened(draw, looks.style.get(first), widths, planes, &sites);
        }
        Ok(Stroke {
            draw: shading.apply(draw, &sites)?,
            points: at_sites(&sites, |site| site.point.unwrap_or_default() as u32),
            component,
            is_2d: looks.is_2d.get(first) == Some(&true),
        })
    }
}

/// The vertex that the site's point last became, if that has the same values, and otherwise a new one.
fn vertex_at(
    site: Site,
    seamed: &[Resolved<Numbers>],
    sites: &mut Vec<Site>,
    last_vertex: &mut [u32],
) -> u32 {
    let last = &mut last_vertex[site.point.unwrap_or_default()];
    let is_same = |&other: &Site| {
        other.point == site.point && seamed.iter().all(|values| values.numbers(other) == values.numbers(site))
    };
    if !sites.get(*last as usize).is_some_and(is_same) {
        *last = sites.len() as u32;
        sites.push(site);
    }
    *last
}

pub fn at_sites<T: Send>(sites: &[Site], value: impl Fn(Site) -> T + Sync) -> Array<T> {
    parallel::tabulate(sites.len(), |vertex| value(sites[vertex])).into()
}

fn thickened(
    draw: Draw,
    style: Option<&String>,
    widths: Resolved<Numbers>,
    planes: Resolved<Numbers>,
    sites: &[Site],
) -> Draw {
    let widths = at_sites(sites, |site| {
        widths.numbers(site).map_or(0.0, |width| if width.x > 0.0 { width.x.min(1e18) as f32 } else { 0.0 })
    });
    let draw = draw.overhang(0.5 * f64::from(widths.iter().copied().fold(0.0, f32::max)));
    match style.map(String::as_str) {
        Some("solid") => draw.thick(widths, Body::Solid),
        Some("flat") => {
            let planes = at_sites(sites, |site| {
                planes.numbers(site).map_or(Vec3::Z, |plane| plane.truncate().as_vec3())
            });
            draw.thick(widths, Body::Flat).lit(planes)
        }
        _ => draw.thick(widths, Body::Facing),
    }
}
