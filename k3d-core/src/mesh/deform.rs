//! What every deformer shares: selection weights, threads and stored normals.

use anyhow::Result;
use glam::{DMat3, DVec3};

use super::{Attribute, Domain, Kind, Mesh, Selection, Site, Weights, names};
use crate::data::{Array, parallel};
use crate::node::Context;

/// Moves each point towards `map(point)`, as far as its selection weight says.
///
/// Stored normals turn with the surface. Those on faces that `selection` stretches are dropped.
pub fn deform(
    cx: &Context,
    mesh: &Mesh,
    selection: &Selection,
    map: impl Fn(DVec3) -> DVec3 + Sync,
) -> Result<Mesh> {
    let mesh = selection.apply(mesh)?;
    let (rest, weights) = (mesh.points(), mesh.point_weights(cx.cache()));
    let moved = move_towards(rest, parallel::map(rest, |&point| map(point)).into(), &weights);
    cx.check_cancelled()?;
    warn_of_quadrics(cx, &mesh);
    let turned =
        names::NORMALS.iter().fold(mesh.clone(), |mesh, name| turn_normals(cx, &mesh, name, &weights, &map));
    Ok(turned.with_points(moved))
}

/// Moves each point towards `goal(index, point)`, as far as the selection that `mesh` carries says.
///
/// Stored normals are dropped from the faces that move.
pub fn displace(cx: &Context, mesh: &Mesh, goal: impl Fn(usize, DVec3) -> DVec3 + Sync) -> Mesh {
    let rest = mesh.points();
    let goals = parallel::tabulate(rest.len(), |point| goal(point, rest[point]));
    warn_of_quadrics(cx, mesh);
    mesh.with_points_moved(move_towards(rest, goals.into(), &mesh.point_weights(cx.cache())))
}

impl Mesh {
    /// This mesh with its points in other places, and no stored normals where that makes them wrong.
    pub fn with_points_moved(&self, moved: Array<DVec3>) -> Self {
        let stays = |&point: &u32| moved[point as usize] == self.points()[point as usize];
        let mapped = self.clone().with_normals_mapped({
            let is_still = std::sync::LazyLock::new(|| {
                Vec::from_iter(self.faces().rows().map(|face| face.iter().all(stays)))
            });
            move |face, normal| is_still[face].then_some(normal)
        });
        let is_stale = |domain, name: &str| domain != Domain::FACE_CORNER && names::NORMALS.contains(&name);
        mapped.without_attributes(is_stale).with_points(moved)
    }
}

fn warn_of_quadrics(cx: &Context, mesh: &Mesh) {
    if mesh.primitives(Kind::Patch).rows().any(<[u32]>::is_empty) {
        cx.warn("a quadric has no points to move; Polygonize turns it into faces");
    }
}

/// Each of `rest` moved towards its goal, as far as its weight says.
pub fn move_towards(rest: &[DVec3], goals: Array<DVec3>, weights: &Weights) -> Array<DVec3> {
    let Weights::Each(weights) = weights else { return goals };
    parallel::tabulate(rest.len(), |point| blend(rest[point], goals[point], weights[point])).into()
}

/// Exact at both ends, whatever the other end holds.
fn blend(rest: DVec3, moved: DVec3, weight: f64) -> DVec3 {
    match weight {
        0.0 => rest,
        1.0 => moved,
        _ => rest + weight * (moved - rest),
    }
}

fn turn_normals(
    cx: &Context,
    mesh: &Mesh,
    name: &str,
    weights: &Weights,
    map: &(impl Fn(DVec3) -> DVec3 + Sync),
) -> Mesh {
    let Some(normals) = mesh.resolve::<DVec3>(Kind::Face, name).stored() else {
        return mesh.clone();
    };
    let (points, faces, bounds) = (mesh.points(), mesh.faces(), cx.cache().bounds(mesh));
    // Small beside the mesh, yet well above the rounding of its coordinates.
    let step = (1e-6 * bounds.size().length()).max(1e-9 * bounds.centre().length()).max(1e-100);
    let weight = |point: usize| if let Weights::Each(weights) = weights { weights[point] } else { 1.0 };
    let turned = |site: Site| {
        let (normal, point) = (*normals.get(site)?, site.point?);
        let bend = |position| blend(position, map(position), weight(point));
        Some(if weight(point) == 0.0 { normal } else { turn(normal, points[point], step, bend) })
    };
    let is_even: Array<bool> =
        faces.par_map(|face| face.iter().all(|&point| weight(point as usize) == weight(face[0] as usize)));

    let cleared = mesh.clone().without_attribute(name);
    if !normals.has_seams() && is_even.iter().all(|&even| even) {
        let turned = parallel::tabulate(points.len(), |point| turned(Site::point(point)));
        return cleared.with_attribute(Domain::Point, name, Attribute::partial(turned));
    }
    let turned = parallel::tabulate(faces.corners().len(), |corner| {
        let site = Site::corner(faces, corner);
        is_even[site.primitive?].then(|| turned(site))?
    });
    cleared.with_attribute(Domain::FACE_CORNER, name, Attribute::partial(turned))
}

/// A normal at `position` after `map`: the cofactor matrix of the map's Jacobian takes normals to normals.
fn turn(normal: DVec3, position: DVec3, step: f64, map: impl Fn(DVec3) -> DVec3) -> DVec3 {
    let [x, y, z] =
        DVec3::AXES.map(|axis| (map(position + step * axis) - map(position - step * axis)) / step);
    (DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal).normalize_or(normal)
}
