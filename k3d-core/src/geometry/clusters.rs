//! Cutting many points, segments or triangles into small, compact clusters that can be skipped whole.

use std::ops::Add;
use std::sync::OnceLock;

use glam::{DVec3, Vec3, Vec3A, vec3};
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
    /// About the way that each faces, at any length; zero for points and lines.
    pub facings: Vec<Vec3>,
    /// Room for each one's cone. They cost several times as much as the rest, and most are never asked for.
    pub cones: Vec<OnceLock<NormalCone>>,
}

impl Footprint for ClusterBounds {
    fn bytes(&self) -> usize {
        size_of_val(self.tree.leaves()) + size_of_val(&self.facings[..]) + size_of_val(&self.cones[..])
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
    /// The triangles that stand for a cluster's facing.
    const SAMPLES: usize = 6;
    let at = |place: usize| positions[indices.map_or(place, |all| all[place] as usize)];
    let fit = |cluster: usize| {
        let own = clusters.range(cluster);
        let places = size * own.start..size * own.end;
        let [min, max] = match indices {
            Some(all) => extremes(&all[places], |&vertex| positions[vertex as usize]),
            None => extremes(&positions[places], |&position| position),
        };
        let scale = (max - min).max_element().recip();
        let sampled = own.clone().step_by(own.len() / SAMPLES + 1).filter(|_| size == 3);
        let facing = sampled.map(|triangle| normal([0, 1, 2].map(|end| at(3 * triangle + end)), scale));
        (Bounds { min: origin + min.as_dvec3(), max: origin + max.as_dvec3() }, facing.sum::<Vec3>())
    };
    let (leaves, facings) = (0..clusters.len()).into_par_iter().map(fit).unzip();
    let cones = vec![OnceLock::new(); clusters.len()];
    Shared::new(ClusterBounds { tree: BoundsTree::new(leaves), facings, cones })
}

#[inline]
fn extremes<T>(items: &[T], position: impl Fn(&T) -> Vec3) -> [Vec3; 2] {
    let widen = |[min, max]: [Vec3A; 2], item| {
        let at = Vec3A::from(position(item));
        [min.min(at), max.max(at)]
    };
    // Three boxes at once, as each must wait for its own last step.
    let (threes, rest) = items.as_chunks::<3>();
    let [a, b, c] = threes.iter().fold([[Vec3A::INFINITY, Vec3A::NEG_INFINITY]; 3], |[a, b, c], three| {
        [widen(a, &three[0]), widen(b, &three[1]), widen(c, &three[2])]
    });
    rest.iter().fold([a[0].min(b[0]).min(c[0]), a[1].max(b[1]).max(c[1])], widen).map(Vec3::from)
}

/// `scale` brings the sides to about 1, so that their fourth powers fit single floats whatever the mesh's units.
#[inline(always)]
fn normal([a, b, c]: [Vec3; 3], scale: f32) -> Vec3 {
    ((b - a) * scale).cross((c - a) * scale)
}

/// A cone that holds the normal of every triangle of a cluster.
#[derive(Clone, Copy, Debug)]
pub struct NormalCone {
    /// Its unit axis.
    pub axis: Vec3,
    /// The sine of its half angle; infinite if that is a right angle or more.
    sine: f32,
}

impl NormalCone {
    /// That of `triangles`, which are within `bounds`.
    pub fn of(triangles: &[TriangleLanes], bounds: &Bounds) -> Self {
        cone_of(triangles, bounds.size().max_element().recip() as f32)
    }

    /// Whether every triangle shows its back to every direction within `radius` of `towards_eye`.
    #[inline]
    pub fn faces_away(&self, towards_eye: DVec3, radius: f64) -> bool {
        -towards_eye.dot(self.axis.as_dvec3()) - radius
            > f64::from(self.sine) * (towards_eye.length() + radius)
    }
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
fn cone_of(triangles: &[TriangleLanes], scale: f32) -> NormalCone {
    let axis = fold(triangles, Vec3::ZERO, |corners| normal(corners, scale), Vec3::add).normalize_or_zero();
    // Signed squares order as the cosines do, and need no root. A triangle with no area cannot show, and its
    // zero over zero drops out of `min`.
    let signed_square = |corners| {
        let normal = normal(corners, scale);
        Vec3::splat(normal.dot(axis) * normal.dot(axis).abs() / normal.length_squared())
    };
    // The slack covers rounding, here and in the rasteriser.
    let least = fold(triangles, Vec3::splat(axis.length()), signed_square, Vec3::min).x - 0.002;
    NormalCone { axis, sine: if least > 0.0 { (1.0 - least).sqrt() } else { f32::INFINITY } }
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

            for ((places, bounds), facing) in sizes.ranges().zip(fitted.tree.leaves()).zip(&fitted.facings) {
                let indices = Vec::from_iter(3 * places.start as u32..3 * places.end as u32);
                let mut room = Vec::new();
                let cone = NormalCone::of(
                    TriangleLanes::gather(&mut room, indices.as_chunks().0, triangles.as_flattened()),
                    bounds,
                );
                assert!(facing.normalize().z > 0.9);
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
