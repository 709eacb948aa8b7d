//! Proving that no back of a triangle can be seen from outside.

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{Bounds, BoundsTree, Edges, MortonOrder, Overlap};
use crate::data::{Offsets, Ragged};
use crate::mesh::Faces;

/// Whether `triangles` are closed shells that all face outwards and never pass through each other.
///
/// Being closed is not enough: a point dragged through the far side turns part of a shell inside out.
pub fn is_solid(points: &[DVec3], triangles: &[u32]) -> bool {
    let faces = Faces::from(Ragged::new(Offsets::uniform(triangles.len() / 3, 3), triangles.to_vec()));
    let edges = Edges::of(&faces, points.len());
    edges.are_closed(&faces) && shells_face_out(points, &faces, &edges) && !self_intersects(points, &faces)
}

fn shells_face_out(points: &[DVec3], faces: &Faces, edges: &Edges) -> bool {
    // Joined by edges, since shells that only share a point can face different ways.
    let mut shells = UnionFind::new(edges.len());
    let sides = edges.of_corners().as_chunks::<3>().0;
    for &[a, b, c] in sides {
        shells.union(a, b);
        shells.union(a, c);
    }
    let mut volumes = vec![0.0; edges.len()];
    for (face, sides) in faces.iter().zip(sides) {
        let shell = shells.find_mut(sides[0]) as usize;
        let apex = points[edges.pairs()[shell][0] as usize];
        volumes[shell] += (points[face[0] as usize] - apex).dot(face.area_vector(points));
    }
    volumes.iter().all(|&volume| volume >= 0.0)
}

fn self_intersects(points: &[DVec3], faces: &Faces) -> bool {
    let order = MortonOrder::of(&faces.par_map(|face| face.centre(points)));
    let triangles: Vec<&[u32]> = order.indices().map(|face| &faces[face]).collect();
    let at = |point: u32| points[point as usize];
    let tree = BoundsTree::new(
        triangles.iter().map(|triangle| triangle.iter().copied().map(at).collect()).collect(),
    );

    triangles.par_iter().zip(tree.leaves()).any(|(triangle, bounds)| {
        let mut is_pierced = false;
        let overlap =
            |other: &Bounds| if other.touches(bounds) { Overlap::Partial } else { Overlap::Outside };
        tree.visit(overlap, |other, _| {
            let sides =
                [0, 1, 2].map(|corner| [triangles[other][corner], triangles[other][(corner + 1) % 3]]);
            let mut apart = sides.into_iter().filter(|side| !side.iter().any(|end| triangle.contains(end)));
            is_pierced |= apart.any(|side| meets(side.map(at), [0, 1, 2].map(|corner| at(triangle[corner]))));
        });
        is_pierced
    })
}

/// Whether a segment crosses or touches a triangle, other than by lying in its plane.
fn meets([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    const SLACK: f64 = 1e-9;
    let normal = (b - a).cross(c - a);
    let flush = SLACK * normal.length() * from.distance(to);
    let [start, end] = [from, to].map(|point| (point - a).dot(normal));
    if start.min(end) > flush || start.max(end) < -flush || (start - end).abs() <= 2.0 * flush {
        return false;
    }
    let crossing = from.lerp(to, start / (start - end));
    [(a, b), (b, c), (c, a)]
        .iter()
        .all(|&(p, q)| (q - p).cross(crossing - p).dot(normal) >= -SLACK * normal.length_squared())
}
