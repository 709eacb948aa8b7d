//! A mesh as glTF's accessors and primitives.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use k3d_core::geometry::{Groups, triangle_offsets};
use k3d_core::glam::{DVec4, Vec4};
use k3d_core::mesh::{Site, Texture, Values};
use k3d_core::prelude::*;

use super::schema::{Accessor, BufferView, FLOAT, Primitive, Root, TYPES, UNSIGNED_INT};
use crate::losses;

/// With more colours than this on its primitives, a mesh has them on its vertices, and not as materials.
const MOST_COLORED_MATERIALS: usize = 1024;
const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

/// The JSON and the one buffer.
#[derive(Default)]
pub struct Output {
    pub root: Root,
    pub buffer: Vec<u8>,
}

impl Output {
    pub fn add_view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<u32>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        let view = BufferView {
            buffer: Some(0),
            byte_offset: start,
            byte_length: self.buffer.len() - start,
            byte_stride: None,
            target,
        };
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        push(&mut self.root.buffer_views, view)
    }

    fn add_floats(&mut self, width: usize, values: &[Vec4]) -> usize {
        let parts = values.iter().flat_map(|value| value.to_array().into_iter().take(width));
        // The format has no room for NaN.
        let view = self.add_view(
            parts.flat_map(|part| if part.is_finite() { part } else { 0.0 }.to_le_bytes()),
            Some(VERTEX_DATA),
        );
        let accessor = Accessor {
            buffer_view: Some(view),
            component_type: FLOAT,
            count: values.len(),
            r#type: TYPES[width - 1].into(),
            ..Accessor::default()
        };
        push(&mut self.root.accessors, accessor)
    }

    fn add_indices(&mut self, indices: &[u32]) -> usize {
        let view = self.add_view(indices.iter().flat_map(|index| index.to_le_bytes()), Some(INDEX_DATA));
        let accessor = Accessor {
            buffer_view: Some(view),
            component_type: UNSIGNED_INT,
            count: indices.len(),
            r#type: TYPES[0].into(),
            ..Accessor::default()
        };
        push(&mut self.root.accessors, accessor)
    }
}

/// Gives its index.
pub fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// What a material is made from.
#[derive(Clone, Default, PartialEq)]
pub struct Look {
    pub name: Option<String>,
    pub color: Option<Color>,
    pub image: Option<Texture>,
    pub has_translucent_vertices: bool,
}

/// A mesh's primitives, which lack only their materials.
pub struct Geometry {
    pub primitives: Vec<(Primitive, Look)>,
    /// What was taken off its points, so that single precision holds them.
    pub offset: DVec3,
}

pub fn is_kept(_: Domain, name: &str, values: &Values) -> bool {
    values.width().is_some() || [names::MATERIAL, names::IMAGE, names::TEXTURE].contains(&name)
}

impl Geometry {
    /// `mesh` has only faces, polylines and particles.
    pub fn add(mesh: &Mesh, output: &mut Output, cache: &Cache) -> Result<Self> {
        let bounds = cache.bounds(mesh);
        let offset = if losses::is_far_for_f32(bounds) && !losses::fit_f32(mesh.points()) {
            bounds.centre()
        } else {
            DVec3::ZERO
        };
        ensure!(
            bounds.size().as_vec3().is_finite() && (bounds.centre() - offset).as_vec3().is_finite(),
            "it is too large for glTF's numbers"
        );
        let mut mesh = mesh.clone();
        if Kind::ALL.iter().all(|&kind| mesh.primitives(kind).is_empty()) {
            let count = mesh.points().len();
            mesh = mesh.with_primitives(
                Kind::Particle,
                Ragged::new(Offsets::uniform(count, 1), Vec::from_iter(0..count as u32)),
            );
        }
        let (mut primitives, mut on_points) = (Vec::new(), None);
        for kind in Kind::ALL.into_iter().filter(|&kind| !mesh.primitives(kind).is_empty()) {
            let part = Part::new(&mesh, kind, cache);
            let (corners, attributes) = match part.split() {
                Some((corners, sites)) => (corners.into(), part.add_vertices(&sites, offset, output)),
                None => {
                    let sites = || Vec::from_iter((0..mesh.points().len()).map(Site::point));
                    (
                        mesh.primitives(kind).values().clone(),
                        on_points.get_or_insert_with(|| part.add_vertices(&sites(), offset, output)).clone(),
                    )
                }
            };
            let mode = [(Kind::Particle, 0), (Kind::Curve, 1)]
                .into_iter()
                .find(|&(other, _)| other == kind)
                .map(|(_, mode)| mode);
            for (mut look, indices) in part.by_look(corners) {
                look.image = look.image.filter(|_| attributes.contains_key("TEXCOORD_0"));
                primitives.push((
                    Primitive {
                        attributes: attributes.clone(),
                        indices: Some(output.add_indices(&indices)),
                        mode,
                        ..Primitive::default()
                    },
                    look,
                ));
            }
        }
        Ok(Self { primitives, offset })
    }
}

/// The primitives of one kind.
struct Part<'a> {
    mesh: &'a Mesh,
    kind: Kind,
    cache: &'a Cache,
    /// The attributes that go on vertices.
    names: BTreeSet<&'a str>,
}

impl<'a> Part<'a> {
    fn new(mesh: &'a Mesh, kind: Kind, cache: &'a Cache) -> Self {
        let on_vertices = |&(domain, name, data): &(Domain, &str, &Attribute)| match domain {
            _ if data.values().width().is_none() || names::is_internal(name) => false,
            Domain::Primitive(other) if other == kind && name == names::COLOR => {
                let colors = (0..data.len()).filter_map(|primitive| data.get::<Color>(primitive));
                let mut different = std::collections::HashSet::new();
                colors
                    .map(|color| {
                        different.insert(color.to_array().map(f32::to_bits)).then_some(different.len())
                    })
                    .any(|count| count > Some(MOST_COLORED_MATERIALS))
            }
            Domain::Detail => name != names::COLOR,
            _ => [Domain::Point, Domain::Primitive(kind), Domain::Corner(kind)].contains(&domain),
        };
        Self {
            mesh,
            kind,
            cache,
            names: mesh.attributes().filter(on_vertices).map(|(_, name, _)| name).collect(),
        }
    }

    /// The vertex at each corner and a site for each vertex, in the order of their points, unless points will do.
    fn split(&self) -> Option<(Vec<u32>, Vec<Site>)> {
        let block = self.mesh.primitives(self.kind);
        let seamed = self
            .names
            .iter()
            .map(|name| self.mesh.resolve_numbers(self.kind, name))
            .filter(|values| values.has_seams());
        let groups = seamed.fold(None::<Groups>, |groups, values| {
            let coarse = groups.as_ref().map_or(&block.values()[..], |groups| &groups.groups);
            let value = |corner| {
                values
                    .numbers(Site::corner(block, corner))
                    .map(|value| value.as_vec4().to_array().map(f32::to_bits))
            };
            Some(Groups::of_equal(coarse.len(), |corner| (coarse[corner], value(corner))))
        })?;
        let (mut order, mut places) = (Vec::from_iter(0..groups.firsts.len()), vec![0; groups.firsts.len()]);
        order.sort_by_key(|&group| block.values()[groups.firsts[group] as usize]);
        order.iter().zip(0..).for_each(|(&group, place)| places[group] = place);
        Some((
            parallel::gather(&places, &groups.groups),
            order.into_iter().map(|group| Site::corner(block, groups.firsts[group] as usize)).collect(),
        ))
    }

    fn add_vertices(&self, sites: &[Site], offset: DVec3, output: &mut Output) -> BTreeMap<String, usize> {
        let each = |value: &(dyn Fn(Site) -> Vec4 + Sync)| {
            parallel::tabulate(sites.len(), |vertex| value(sites[vertex]))
        };
        let positions =
            each(&|site| (self.mesh.points()[site.point.unwrap_or_default()] - offset).as_vec3().extend(0.0));
        let (index, bounds) = (
            output.add_floats(3, &positions),
            Bounds::from_iter(positions.iter().map(|at| at.truncate().as_dvec3())),
        );
        (output.root.accessors[index].min, output.root.accessors[index].max) =
            (bounds.min.to_array().into(), bounds.max.to_array().into());

        let mut attributes = BTreeMap::from([("POSITION".into(), index)]);
        for &name in &self.names {
            let values = self.mesh.resolve_numbers(self.kind, name);
            let at = |site, default| values.numbers(site).unwrap_or(default).as_vec4();
            let (mut semantic, values) = match (name, values.width()) {
                (names::NORMAL, 3) => {
                    let computed = self.cache.point_normals(self.mesh);
                    let normal = |site: Site| {
                        at(site, DVec4::ZERO)
                            .truncate()
                            .try_normalize()
                            .unwrap_or(computed[site.point.unwrap_or_default()].normalize_or(Vec3::Z))
                    };
                    ("NORMAL".into(), each(&|site| normal(site).extend(0.0)))
                }
                (names::UV, 2) => (
                    "TEXCOORD_0".into(),
                    each(&|site| Vec4::Y + at(site, DVec4::ZERO) * Vec4::new(1.0, -1.0, 0.0, 0.0)),
                ),
                (names::COLOR, 4) => (
                    "COLOR_0".into(),
                    each(&|site| Color::from(at(site, DVec4::ONE).clamp(Vec4::ZERO, Vec4::ONE)).to_linear()),
                ),
                _ => (format!("_{}", name.to_uppercase()), each(&|site| at(site, DVec4::ZERO))),
            };
            while attributes.contains_key(&semantic) {
                semantic.push('_');
            }
            attributes.insert(
                semantic,
                output.add_floats(self.mesh.resolve_numbers(self.kind, name).width(), &values),
            );
        }
        attributes
    }

    /// The indices of triangles, segments or points, for each look. `corners` are the vertices at the corners.
    fn by_look(&self, corners: Array<u32>) -> Vec<(Look, Vec<u32>)> {
        let (mesh, block) = (self.mesh, self.mesh.primitives(self.kind));
        let (materials, images) = (
            mesh.resolve::<String>(self.kind, names::MATERIAL),
            mesh.resolve::<Texture>(self.kind, names::IMAGE),
        );
        let (colors, is_on_vertices) =
            (mesh.resolve::<Color>(self.kind, names::COLOR), self.names.contains(names::COLOR));
        let has_translucent_vertices = is_on_vertices && colors.values().any(|color| color.is_translucent());
        let triangles = (self.kind == Kind::Face).then(|| {
            (
                self.cache.triangles_on(mesh, &mesh.faces().with_corners(corners.clone())),
                triangle_offsets(mesh.faces()),
            )
        });

        let (mut looks, mut places, mut last) = (Vec::<(Look, Vec<u32>)>::new(), HashMap::new(), None);
        for (primitive, range) in block.offsets().ranges().enumerate() {
            let site = Site::primitive(primitive);
            let color = if is_on_vertices { Some(Color::WHITE) } else { colors.get(site).copied() };
            let key = (
                materials.row(site),
                color.map(|color| color.to_array().map(f32::to_bits)),
                images.row(site),
            );
            if last.is_none_or(|(other, _)| other != key) {
                let look = || Look {
                    name: materials.get(site).cloned(),
                    color,
                    image: images.get(site).cloned(),
                    has_translucent_vertices,
                };
                last =
                    Some((key, *places.entry(key).or_insert_with(|| push(&mut looks, (look(), Vec::new())))));
            }
            let indices = &mut looks[last.map_or(0, |(_, place)| place)].1;
            match &triangles {
                Some((all, offsets)) => {
                    indices.extend(&all[3 * offsets.start(primitive)..3 * offsets.start(primitive + 1)])
                }
                None if self.kind == Kind::Curve => indices.extend(corners[range].windows(2).flatten()),
                None => indices.extend(&corners[range]),
            }
        }
        looks
    }
}
