//! Random points on a surface.

use std::cell::LazyCell;

use anyhow::{Result, ensure};
use glam::{DMat3, DVec3, dvec3};

use super::{Random, Tolerance, triangle_offsets};
use crate::data::{Ragged, parallel};
use crate::mesh::{Origins, names};
use crate::{Attribute, Cache, Domain, Mesh};

/// A mesh of `count` points that are spread evenly over faces and patches, each with the attributes and the
/// normal of the place it is at.
pub fn scatter(surface: &Mesh, count: usize, seed: u32, cache: &Cache) -> Result<Mesh> {
    let surface = surface.tessellated(Tolerance::EXPORT)?;
    let face_of = triangle_offsets(surface.faces());
    let (indices, points) = (cache.triangles(&surface), &surface.points()[..]);
    let triangles = indices.as_chunks::<3>().0;
    let places = |triangle: usize| {
        let [a, b, c] = triangles[triangle];
        [points[a as usize], points[b as usize], points[c as usize]]
    };
    let area_vector = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let mut totals = parallel::tabulate(triangles.len(), |triangle| area_vector(places(triangle)).length());
    (1..totals.len()).for_each(|triangle| totals[triangle] += totals[triangle - 1]);
    ensure!(totals.last().is_some_and(|total| total.is_normal()), "the mesh has no area to put points on");

    let spots = parallel::tabulate(count, |spot| {
        let mut random = Random::new(seed, spot);
        let (triangle, down, across) = (random.weighted(&totals), random.real().sqrt(), random.real());
        (triangle, dvec3(1.0 - down, down * (1.0 - across), down * across))
    });
    let blend = |elements: &[u32]| {
        let shares = |&(triangle, shares): &(usize, DVec3)| {
            [0, 1, 2].map(|at| (elements[3 * triangle + at], shares[at]))
        };
        Origins::Weighted(Ragged::uniform(parallel::map(&spots, shares)))
    };
    let on_faces = LazyCell::new(|| {
        Origins::Copied(parallel::map(&spots, |&(triangle, _)| face_of.row_of(triangle) as u32))
    });
    let (on_points, on_corners) =
        (LazyCell::new(|| blend(&indices)), LazyCell::new(|| blend(&cache.corner_triangles(&surface))));

    let position = |&(triangle, shares): &(usize, DVec3)| {
        let [a, b, c] = places(triangle);
        DMat3::from_cols(a, b, c) * shares
    };
    let mut mesh = Mesh::new(parallel::map(&spots, position));
    // Domains come in rising precedence, so the one that wins is written last.
    for (domain, name, attribute) in surface.attributes().filter(|(_, name, _)| !names::is_internal(name)) {
        mesh = match domain {
            Domain::Detail => mesh.with_attribute(domain, name, attribute.clone()),
            Domain::FACE => mesh.with_attribute(Domain::Point, name, attribute.carried(&on_faces)),
            Domain::Point => mesh.with_attribute(Domain::Point, name, attribute.carried(&on_points)),
            Domain::FACE_CORNER => mesh.with_attribute(Domain::Point, name, attribute.carried(&on_corners)),
            _ => mesh,
        };
    }
    let stored = mesh.attribute(Domain::Point, names::NORMAL);
    let normals = parallel::tabulate(count, |spot| {
        let stored = stored.and_then(|normals| normals.get::<DVec3>(spot)?.try_normalize());
        stored.unwrap_or_else(|| area_vector(places(spots[spot].0)).normalize_or(DVec3::Z))
    });
    Ok(mesh.with_attribute(Domain::Point, names::NORMAL, Attribute::new(normals)))
}
