//! Cutting faces into triangles.
//!
//! A face of `n` corners always gives `n - 2`, so a triangle's face follows from topology alone. Most faces
//! are cut as a fan, which does too. Only the search for the others reads the points.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::planar::delaunay;
use crate::data::{Array, Offsets, parallel};
use crate::mesh::{Face, Faces};

/// The triangles of each face.
pub fn triangle_offsets(faces: &Faces) -> Offsets {
    let corners = faces.offsets();
    match corners.uniform_size() {
        Some(size) => Offsets::uniform(corners.len(), size.saturating_sub(2)),
        None => Offsets::from_sizes(corners.ranges().map(|face| face.len() - 2)),
    }
}

/// The faces that a fan would cover wrongly: each one's index, then its triangles as corners of the face.
pub fn unfannable_faces(points: &[DVec3], faces: &Faces) -> Array<u32> {
    let (offsets, corners) = (faces.offsets(), &faces.corners()[..]);
    let in_stretch = |range: std::ops::Range<usize>| {
        let (mut cuts, mut earcut) = (Vec::new(), Earcut::new());
        let mut add = |index: usize| {
            cuts.push(index as u32);
            cut(points, faces.face(index), &mut earcut, &mut cuts);
        };
        if offsets.uniform_size() == Some(4) {
            let quads = corners.as_chunks().0[range.clone()].iter().zip(range);
            quads.filter(|&(&quad, _)| !is_quad_fannable(points, quad)).for_each(|(_, index)| add(index));
        } else {
            range
                .filter(|&index| !is_fannable(points, Face::new(&corners[offsets.range(index)])))
                .for_each(add);
        }
        cuts
    };
    parallel::stretches(faces.len(), in_stretch).concat().into()
}

/// Three corners' entries of `faces` for each triangle, given the result of [`unfannable_faces`].
pub fn triangles(faces: &Faces, mut cuts: &[u32]) -> Array<u32> {
    let offsets = triangle_offsets(faces);
    let mut triangles = match faces.offsets().uniform_size() {
        // A size that is known lets the loop run on vectors.
        Some(4) => {
            let quads = faces.corners().as_chunks().0;
            let fan = |[a, b, c, d]: [u32; 4]| [[a, b, c], [a, c, d]];
            parallel::tabulate(quads.len(), |face| fan(quads[face])).into_flattened()
        }
        _ => parallel::fill_rows(&offsets, |face, fan: &mut [[u32; 3]]| {
            let corners = &faces[face];
            for (triangle, &[b, c]) in fan.iter_mut().zip(corners[1..].array_windows()) {
                *triangle = [corners[0], b, c];
            }
        }),
    };
    while let Some(&face) = cuts.split_off_first() {
        let entries = triangles[offsets.range(face as usize)].as_flattened_mut();
        let corners = cuts.split_off(..entries.len()).expect("a face's triangles follow its index");
        for (entry, &corner) in entries.iter_mut().zip(corners) {
            *entry = faces[face as usize][corner as usize];
        }
    }
    triangles.into_flattened().into()
}

/// A triangle with less than this part of its face's area is taken for corners that lie in a line.
const SLIVER: f64 = 1e-10;

/// Whether no triangle of the fan from the first corner is turned over, or a sliver.
#[inline]
fn is_fannable(points: &[DVec3], face: Face) -> bool {
    let spoke = |point: u32| points[point as usize] - points[face[0] as usize];
    let front = |b, c| spoke(b).cross(spoke(c));
    match *face {
        [_, _, _] => true,
        [a, b, c, d] => is_quad_fannable(points, [a, b, c, d]),
        _ => {
            let normal = face.area_vector(points);
            face[1..]
                .array_windows()
                .all(|&[b, c]| front(b, c).dot(normal) >= SLIVER * normal.length_squared())
        }
    }
}

#[inline(always)]
fn is_quad_fannable(points: &[DVec3], [a, b, c, d]: [u32; 4]) -> bool {
    let spoke = |point: u32| points[point as usize] - points[a as usize];
    let (first, second) = (spoke(b).cross(spoke(c)), spoke(c).cross(spoke(d)));
    first.dot(second) >= SLIVER * (first + second).length_squared()
}

#[cold]
fn cut(points: &[DVec3], face: Face, earcut: &mut Earcut<f64>, cuts: &mut Vec<u32>) {
    if face.len() == 4 {
        return cuts.extend([1, 2, 3, 1, 3, 0]);
    }
    let normal = face.area_vector(points).normalize_or(DVec3::Z);
    let (across, origin) = (normal.any_orthonormal_vector(), points[face[0] as usize]);
    let axes = [across, normal.cross(across)];
    let flat = |&point: &u32| DVec2::from(axes.map(|axis| (points[point as usize] - origin).dot(axis)));
    let (outline, mut ears) = (Vec::from_iter(face.iter().map(flat)), Vec::<u32>::new());
    earcut.earcut(outline.iter().map(DVec2::to_array), &[], &mut ears);

    // Ear clipping skips corners that lie in a line, which would open a crack to the next face.
    let (count, least) = (3 * (face.len() - 2), SLIVER * face.area_vector(points).length());
    let has_area = |ear: &[u32; 3]| {
        let [a, b, c] = ear.map(|corner| outline[corner as usize]);
        (b - a).perp_dot(c - a) > least
    };
    if ears.len() != count || !ears.as_chunks().0.iter().all(has_area) {
        ears = delaunay(&outline).filter(|better| better.len() == count).unwrap_or(ears);
    }
    if ears.len() == count {
        cuts.extend(ears);
    } else {
        // The outline crosses itself, and no triangles cover it rightly. A fan at least leaves no crack.
        cuts.extend((1..face.len() as u32 - 1).flat_map(|corner| [0, corner, corner + 1]));
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use crate::prelude::*;

    #[test]
    fn triangles_cover_any_star_shaped_face_exactly_and_keep_its_front() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let (count, turn) =
                (random.u32(4..24), DQuat::from_scaled_axis(dvec3(random.f64(), random.f64(), 0.0) * 6.0));
            let mut corner = |index| {
                let angle = TAU * (f64::from(index) + 0.9 * random.f64()) / f64::from(count);
                turn * (DVec2::from_angle(angle) * (0.1 + random.f64())).extend(0.0)
            };
            let mesh = Mesh::new(Array::from_iter((0..count).map(&mut corner)))
                .with_faces(Faces::from_iter(std::iter::once(0..count)));

            let triangles = Cache::default().triangles(&mesh);

            let triangles = Faces::from_iter(triangles.chunks(3).map(<[u32]>::to_vec));
            let areas =
                triangles.par_map(|triangle| triangle.area_vector(mesh.points()).dot(turn * DVec3::Z));
            assert_eq!(areas.len(), count as usize - 2);
            assert!(areas.iter().all(|&area| area > -1e-12), "{areas:?}");
            assert_close!(
                areas.iter().sum::<f64>(),
                mesh.faces().face(0).area_vector(mesh.points()).length()
            );
        }
    }
}
