//! A ray caster that shares no camera, triangulation or picking code with the product.

use k3d_core::Camera;
use k3d_core::node::Placed;
use k3d_core::prelude::*;

#[derive(Clone, Debug)]
pub struct Crossing {
    /// A place among the placed meshes.
    pub placed: usize,
    pub face: u32,
    pub position: DVec3,
    pub distance: f64,
}

/// The origin and direction of the ray through a place in a picture.
pub fn ray(camera: &Camera, size: DVec2, place: DVec2) -> (DVec3, DVec3) {
    let forward = (camera.target - camera.eye).normalize();
    let right = forward.cross(camera.up).normalize();
    let offset = (2.0 * place - size) / size.y * (camera.fov / 2.0).tan();
    let aside = right * offset.x - right.cross(forward) * offset.y;
    match camera.orthographic {
        true => (camera.eye + aside * camera.eye.distance(camera.target), forward),
        false => (camera.eye, (forward + aside).normalize()),
    }
}

/// Every face that the ray crosses, nearest first. The faces must be flat, and may be concave.
pub fn crossings(meshes: &[Placed], (origin, direction): (DVec3, DVec3)) -> Vec<Crossing> {
    let mut found = Vec::new();
    for (placed, Placed { mesh, matrix, .. }) in meshes.iter().enumerate() {
        let points =
            Vec::from_iter(mesh.points().iter().map(|&point| matrix.transform_point3(point) - origin));
        for (corners, face) in mesh.faces().rows().zip(0..) {
            let sides = || {
                (0..corners.len()).map(|at| {
                    (points[corners[at] as usize], points[corners[(at + 1) % corners.len()] as usize])
                })
            };
            // Seen along the ray, count the sides that cross a half line from it.
            let (x, y) = direction.any_orthonormal_pair();
            let crosses = |&(a, b): &(DVec3, DVec3)| {
                (a.dot(y) > 0.0) != (b.dot(y) > 0.0) && a.lerp(b, a.dot(y) / (a - b).dot(y)).dot(x) > 0.0
            };
            if sides().filter(crosses).count() % 2 == 1 {
                let normal: DVec3 = sides().map(|(a, b)| a.cross(b)).sum();
                let distance = points[corners[0] as usize].dot(normal) / direction.dot(normal);
                found.extend((distance > 0.0).then_some(Crossing {
                    placed,
                    face,
                    position: origin + distance * direction,
                    distance,
                }));
            }
        }
    }
    found.sort_by(|one, other| one.distance.total_cmp(&other.distance));
    found
}
