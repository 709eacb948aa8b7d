//! One place on each element of a mesh, to put a number or an arrow at.

use k3d_core::cache::Key;
use k3d_core::geometry::{Edges, Ray, Tolerance, tessellate_curves, tessellate_patches, triangle_offsets};
use k3d_core::prelude::*;

use crate::layer::gathered;

pub fn of_domain(mesh: &Mesh, domain: Domain, cache: &Cache) -> Result<Array<DVec3>> {
    let (key, all) =
        (Key::new::<Domain>().with(mesh).hashed(domain), || Vec::from_iter(0..mesh.count(domain) as u32));
    Ok(match domain {
        _ if mesh.count(domain) == 0 => Array::default(),
        Domain::Point => mesh.points().clone(),
        Domain::FACE => of_faces(mesh, cache),
        Domain::Corner(kind) | Domain::Primitive(kind @ Kind::Particle) => {
            cache.get(gathered, (mesh.points(), mesh.primitives(kind).values()))
        }
        Domain::Primitive(Kind::Curve) => cache.try_get_or_build(&key, || {
            tessellate_curves(mesh, &all(), Tolerance::EXPORT).map(|lines| halfway(&lines))
        })?,
        Domain::Primitive(Kind::Patch) => {
            cache.try_get_or_build(&key, || on_patches(mesh, &[DVec2::splat(0.5)]))?
        }
        Domain::PatchParameter => cache
            .try_get_or_build(&key, || on_patches(mesh, &[DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]))?,
        Domain::Detail => cache.get_or_build(&key, || [cache.bounds(mesh).centre()].into()),
    })
}

/// The point of each face that is nearest to its centre, which a bent or concave face does not hold.
pub fn of_faces(mesh: &Mesh, cache: &Cache) -> Array<DVec3> {
    cache.get(on_faces, (mesh.points(), mesh.faces(), &cache.triangles(mesh)))
}

pub fn of_edges(mesh: &Mesh, cache: &Cache) -> Array<DVec3> {
    cache.get(midpoints, (mesh.points(), &cache.edges(mesh)))
}

fn midpoints(points: &[DVec3], edges: &Edges) -> Array<DVec3> {
    parallel::map(edges.pairs(), |&[a, b]| points[a as usize].midpoint(points[b as usize])).into()
}

fn on_faces(points: &[DVec3], faces: &Faces, triangles: &[u32]) -> Array<DVec3> {
    let (rows, triangles) = (triangle_offsets(faces), triangles.as_chunks::<3>().0);
    let on_face = |index: usize| {
        let face = faces.face(index);
        let ray = Ray { origin: face.centre(points), direction: face.normal(points) };
        let places = triangles[rows.range(index)]
            .iter()
            .map(|corners| ray.nearest_on(&corners.map(|point| points[point as usize])));
        let gap = |place: &DVec3| place.distance_squared(ray.origin);
        places
            .min_by(|one, other| gap(one).total_cmp(&gap(other)))
            .filter(|_| ray.direction != DVec3::ZERO)
            .unwrap_or(ray.origin)
    };
    parallel::tabulate(faces.len(), on_face).into()
}

fn halfway(polylines: &Mesh) -> Array<DVec3> {
    polylines.primitives(Kind::Curve).par_map(|curve| {
        let segments =
            curve.array_windows().map(|ends: &[u32; 2]| ends.map(|point| polylines.points()[point as usize]));
        let mut rest = 0.5 * segments.clone().map(|[from, to]| from.distance(to)).sum::<f64>();
        for [from, to] in segments {
            if from.distance(to) >= rest {
                return from.move_towards(to, rest);
            }
            rest -= from.distance(to);
        }
        polylines.points()[curve[0] as usize]
    })
}

/// For each patch, the points that are nearest to some `places` in its parameters, and not trimmed away.
fn on_patches(mesh: &Mesh, places: &[DVec2]) -> Result<Array<DVec3>> {
    let count = mesh.primitives(Kind::Patch).len();
    let bare = mesh.clone().without_attributes(|_, name| name != names::FORM);
    let tessellation = tessellate_patches(&bare, &Vec::from_iter(0..count as u32), Tolerance::EXPORT)?;
    let (faces, uvs) =
        (tessellation.mesh.faces(), tessellation.mesh.attribute(Domain::FACE_CORNER, names::UV));
    let centres = (0..count).map(|patch| (f64::INFINITY, mesh.primitive_bounds(Kind::Patch, patch).centre()));
    let mut best = Vec::from_iter(centres.flat_map(|centre| places.iter().map(move |_| centre)));
    for (corners, &patch) in faces.offsets().ranges().zip(&tessellation.sources) {
        let spots = corners.filter_map(|corner| {
            Some((*uvs?.get::<DVec2>(corner)?, tessellation.mesh.points()[faces.corners()[corner] as usize]))
        });
        let spots = Vec::from_iter(spots);
        // A flat patch is one face, whose middle is no corner.
        let middle = spots.iter().fold((DVec2::ZERO, DVec3::ZERO), |(uv, at), spot| {
            (uv + spot.0 / spots.len() as f64, at + spot.1 / spots.len() as f64)
        });
        for (uv, point) in spots.into_iter().chain([middle]) {
            for (place, best) in places.iter().zip(&mut best[patch as usize * places.len()..]) {
                *best =
                    if uv.distance(*place) < best.0 - 1e-9 { (uv.distance(*place), point) } else { *best };
            }
        }
    }
    Ok(best.into_iter().map(|(_, point)| point).collect())
}
