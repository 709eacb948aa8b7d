//! Cutting many points, segments or triangles into small, compact clusters that can be skipped whole.

use std::ops::Add;

use glam::{DVec3, Vec3, vec3};
use multiversion::multiversion;
use rayon::prelude::*;

use super::{Bounds, BoundsTree, MortonOrder, TriangleLanes};
use crate::cache::Footprint;
use crate::data::{Offsets, Ragged, Shared};

/// The most primitives in a typical cluster.
const MOST_PRIMITIVES: usize = 160;
/// As many points cover about as much of a surface as those triangles or segments do.
const MOST_POINTS: usize = MOST_PRIMITIVES / 2;

/// The primitives in each cluster, with the clusters in spatial order.
///
/// A primitive is `size` of the `indices`, or of the vertices if there are none. The clusters stay valid
/// when the vertices move away from `order`, and only lose some tightness. Points with no indices come in
/// exactly that order.
pub fn clusters(indices: Option<&[u32]>, size: usize, order: &MortonOrder) -> Ragged<u32> {
    let count = indices.map_or(order.count(), <[u32]>::len) / size;
    if indices.is_none() && size == 1 {
        let sizes = order.cells(MOST_POINTS).into_iter().map(|cell| cell.len());
        return Ragged::new(Offsets::from_sizes(sizes), Vec::from_iter(order.indices().map(|at| at as u32)));
    }
    let (cells, mut cell_of) =
        (order.cells(MOST_PRIMITIVES * order.count() / count.max(1)), vec![0; order.count()]);
    for (places, cell) in cells.iter().cloned().zip(0..) {
        places.for_each(|place| cell_of[order.index(place)] = cell);
    }
    let first_vertex =
        |primitive: usize| indices.map_or(primitive * size, |all| all[primitive * size] as usize);
    Ragged::group(
        cells.len(),
        (0..count).map(|primitive| (cell_of[first_vertex(primitive)], primitive as u32)),
    )
}

/// Where each cluster is, and which way it faces.
#[derive(Debug)]
pub struct ClusterBounds {
    /// One leaf per cluster.
    pub tree: BoundsTree,
    /// One per cluster.
    pub cones: Vec<NormalCone>,
}

/// A cone that holds the normal of every triangle of a cluster.
#[derive(Clone, Copy, Debug)]
pub struct NormalCone {
    /// Its unit axis; zero for points and lines.
    pub axis: Vec3,
    /// The sine of its half angle; infinite if that is a right angle or more.
    sine: f32,
}

impl NormalCone {
    /// Whether every triangle shows its back to every direction within `radius` of `towards_eye`.
    #[inline]
    pub fn faces_away(&self, towards_eye: DVec3, radius: f64) -> bool {
        -towards_eye.dot(self.axis.as_dvec3()) - radius
            > f64::from(self.sine) * (towards_eye.length() + radius)
    }
}

impl Footprint for ClusterBounds {
    fn bytes(&self) -> usize {
        size_of_val(self.tree.leaves()) + size_of_val(&self.cones[..])
    }
}

/// Fits bounds to primitives that are laid out cluster by cluster, on `positions` counted from `origin`.
pub fn cluster_bounds(
    clusters: &Offsets,
    indices: Option<&[u32]>,
    size: usize,
    positions: &[Vec3],
    origin: DVec3,
) -> Shared<ClusterBounds> {
    let fit = |(room, own): &mut (Vec<TriangleLanes>, Vec<u32>), cluster: usize| {
        let places = size * clusters.start(cluster)..size * clusters.start(cluster + 1);
        own.clear();
        own.extend(places.clone().filter(|_| indices.is_none()).map(|place| place as u32));
        let vertices = indices.map_or(&own[..], |all| &all[places]);
        let triangles = match size {
            1 => TriangleLanes::gather::<1>(room, vertices.as_chunks().0, positions),
            2 => TriangleLanes::gather::<2>(room, vertices.as_chunks().0, positions),
            _ => TriangleLanes::gather::<3>(room, vertices.as_chunks().0, positions),
        };
        let ([min, max], cone) = box_and_cone(triangles);
        (Bounds { min: origin + min.as_dvec3(), max: origin + max.as_dvec3() }, cone)
    };
    let (leaves, cones) = (0..clusters.len()).into_par_iter().map_init(Default::default, fit).unzip();
    Shared::new(ClusterBounds { tree: BoundsTree::new(leaves), cones })
}

/// Folds a vector of each triangle with `join`, in each lane by itself and then across them.
#[inline(always)]
fn fold(
    triangles: &[TriangleLanes],
    start: Vec3,
    of: impl Fn([Vec3; 3]) -> Vec3,
    join: impl Fn(Vec3, Vec3) -> Vec3,
) -> Vec3 {
    let [mut x, mut y, mut z] = start.to_array().map(|part| [part; TriangleLanes::COUNT]);
    for lanes in triangles {
        for lane in 0..TriangleLanes::COUNT {
            (x[lane], y[lane], z[lane]) = join(of(lanes.get(lane)), vec3(x[lane], y[lane], z[lane])).into();
        }
    }
    for half in (1..=TriangleLanes::COUNT.ilog2()).map(|step| TriangleLanes::COUNT >> step) {
        for lane in 0..half {
            let at = |lane: usize| vec3(x[lane], y[lane], z[lane]);
            (x[lane], y[lane], z[lane]) = join(at(lane + half), at(lane)).into();
        }
    }
    vec3(x[0], y[0], z[0])
}

#[multiversion(targets("x86_64+avx2"))]
fn box_and_cone(triangles: &[TriangleLanes]) -> ([Vec3; 2], NormalCone) {
    let min = fold(triangles, Vec3::INFINITY, |[a, b, c]| a.min(b).min(c), Vec3::min);
    let max = fold(triangles, Vec3::NEG_INFINITY, |[a, b, c]| a.max(b).max(c), Vec3::max);
    // Fourth powers of lengths must fit single floats, whatever the mesh's units.
    let scale = (max - min).max_element().recip();
    let normal = |[a, b, c]: [Vec3; 3]| ((b - a) * scale).cross((c - a) * scale);
    let axis = fold(triangles, Vec3::ZERO, normal, Vec3::add).normalize_or_zero();
    // Signed squares order as the cosines do, and need no root. A triangle with no area cannot show, and its
    // zero over zero drops out of `min`.
    let signed_square = |triangle| {
        let (normal, along) = (normal(triangle), normal(triangle).dot(axis));
        Vec3::splat(along * along.abs() / normal.length_squared())
    };
    // The slack covers rounding, here and in the rasteriser.
    let least = fold(triangles, Vec3::splat(axis.length()), signed_square, Vec3::min).x - 0.002;
    ([min, max], NormalCone { axis, sine: if least > 0.0 { (1.0 - least).sqrt() } else { f32::INFINITY } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cluster_has_its_exact_box_and_faces_away_only_if_all_of_it_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for unit in [1e-15, 1.0, 1e15] {
            let sizes = Offsets::from_sizes((0..40).map(|_| random.usize(1..100)));
            let mut part = || random.f32() - 0.5;
            // Each leans up to about 20 degrees from z.
            let mut triangle = |_| {
                let at = vec3(part(), part(), part());
                [at, at + vec3(1.0, 0.0, 0.5 * part()), at + vec3(0.0, 1.0, 0.5 * part())]
                    .map(|corner| corner * unit)
            };
            let triangles = Vec::from_iter((0..sizes.total()).map(&mut triangle));

            let fitted = cluster_bounds(&sizes, None, 3, triangles.as_flattened(), DVec3::ZERO);

            for ((places, bounds), cone) in sizes.ranges().zip(fitted.tree.leaves()).zip(&fitted.cones) {
                let own = Vec::from_iter(triangles[places].iter().map(|corners| corners.map(Vec3::as_dvec3)));
                assert_eq!(*bounds, Bounds::of(own.as_flattened()));
                assert!(cone.faces_away(DVec3::NEG_Z, 0.0));
                for eye in (0..50).map(|_| vec3(part(), part(), part()).as_dvec3()) {
                    let shows = |&[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).dot(eye) > 0.0;
                    assert!(!(cone.faces_away(eye, 0.0) && own.iter().any(shows)));
                }
            }
        }
    }
}
