//! Normals for shading, and the adjacency they need.

use std::ops::Range;

use glam::{DMat3, DVec3, Vec3};
use petgraph::unionfind::UnionFind;

use crate::cache::Cache;
use crate::data::{Array, Ragged, parallel};
use crate::mesh::Faces;

/// The faces at each of `point_count` points, once per corner.
pub fn faces_around(faces: &Faces, point_count: usize) -> Ragged<u32> {
    let rows = faces.rows().enumerate();
    Ragged::group(
        point_count,
        rows.flat_map(|(face, points)| points.iter().map(move |&point| (point, face as u32))),
    )
}

/// The face corners at each of `point_count` points, in the order of [`faces_around`].
pub fn corners_around(faces: &Faces, point_count: usize) -> Ragged<u32> {
    Ragged::group(point_count, faces.corners().iter().copied().zip(0..))
}

/// Takes a surface's normals to those it has after `linear`, apart from their length. Outside stays outside.
///
/// It is the inverse transpose, scaled so that it exists for a flattening matrix too.
pub fn normal_matrix(linear: DMat3) -> DMat3 {
    let largest =
        linear.to_cols_array().into_iter().fold(f64::MIN_POSITIVE, |largest, entry| entry.abs().max(largest));
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear / largest;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 }
}

/// The unit normal of each face; zero where it has no area.
pub fn face_normals(points: &[DVec3], faces: &Faces) -> Array<Vec3> {
    faces.par_map(
        #[inline(always)]
        |face| face.normal(points).as_vec3(),
    )
}

/// The mean direction of the faces around each vertex.
pub fn vertex_normals(face_normals: &[Vec3], faces_around: &Ragged<u32>) -> Array<Vec3> {
    faces_around.par_map(
        #[inline(always)]
        |faces| faces.iter().map(|&face| face_normals[face as usize]).sum::<Vec3>().normalize_or_zero(),
    )
}

/// Finds the points where edges that bend by more than `angle` part the faces into several smooth fans.
///
/// Gives `[corner, fan]` for each corner that is not in its point's first fan, fan 0.
pub fn sharp_fans(
    faces: &Faces,
    face_normals: &[Vec3],
    point_normals: &[Vec3],
    angle: f64,
    cache: &Cache,
) -> Array<[u32; 2]> {
    // A little slack keeps edges that bend by exactly `angle` from falling either way by rounding.
    let within = |angle: f64| {
        let cosine = angle.cos() as f32 - 1e-5;
        move |one: Vec3, other: Vec3| one.dot(other) >= cosine || one == Vec3::ZERO
    };
    let (is_near_mean, is_smooth) = (within(angle / 2.0), within(angle));
    let around = cache.get(faces_around, (faces, point_normals.len()));
    let suspects = parallel::filter(around.len(), |point| {
        !around[point].iter().all(|&face| is_near_mean(face_normals[face as usize], point_normals[point]))
    });
    if suspects.is_empty() {
        return Array::default();
    }

    let corners = cache.get(corners_around, (faces, point_normals.len()));
    let fans_at = |point: usize| {
        let (around, corners) = (&around[point], &corners[point]);
        let mut spokes = Vec::with_capacity(2 * around.len());
        for (place, (&face, &corner)) in around.iter().zip(corners).enumerate() {
            let (points, at) =
                (&faces[face as usize], corner as usize - faces.offsets().start(face as usize));
            spokes.extend([at + 1, at + points.len() - 1].map(|next| (points[next % points.len()], place)));
        }
        spokes.sort_unstable();
        let (mut fans, normal) =
            (UnionFind::new(around.len()), |place: usize| face_normals[around[place] as usize]);
        for &[(end, one), (other_end, other)] in spokes.array_windows() {
            if end == other_end && is_smooth(normal(one), normal(other)) {
                fans.union(one, other);
            }
        }
        let fans = fans.into_labeling();
        let first = fans[0];
        fans.into_iter()
            .zip(corners)
            .filter(move |&(fan, _)| fan != first)
            .map(|(fan, &corner)| [corner, fan as u32 + 1])
    };
    let in_stretch = |range: Range<usize>| {
        suspects[range].iter().flat_map(|&point| fans_at(point as usize)).collect::<Vec<_>>()
    };
    parallel::stretches(suspects.len(), in_stretch).concat().into()
}
