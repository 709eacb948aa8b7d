//! Cutting many points, segments or triangles into small, compact clusters that can be skipped whole.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Bounds, BoundsTree, MortonOrder};
use crate::cache::Footprint;
use crate::data::{Ragged, Shared};

/// The most primitives in a typical cluster.
const CLUSTER_SIZE: usize = 160;

/// The primitives in each cluster, with the clusters in spatial order.
///
/// A primitive is `size` of the `indices`, or of the vertices if there are none. The clusters stay valid
/// when the vertices move away from `order`, and only lose some tightness.
pub fn clusters(indices: Option<&[u32]>, size: usize, order: &MortonOrder) -> Ragged<u32> {
    let count = indices.map_or(order.count(), <[u32]>::len) / size;
    let (cells, mut cell_of) =
        (order.cells(CLUSTER_SIZE * order.count() / count.max(1)), vec![0; order.count()]);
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
    /// `normals` may have any length. Those of zero belong to triangles that cannot show.
    fn around(normals: &[DVec3]) -> Self {
        let axis = normals.iter().sum::<DVec3>().normalize_or_zero();
        // Signed squares order as the cosines do, and need no root. Dividing zero by zero drops out of `min`.
        let signed_square =
            |normal: &DVec3| normal.dot(axis) * normal.dot(axis).abs() / normal.length_squared();
        // The slack covers rounding, here and in the rasteriser.
        let least = normals.iter().map(signed_square).fold(axis.length(), f64::min) - 0.002;
        Self {
            axis: axis.as_vec3(),
            sine: if least > 0.0 { (1.0 - least).sqrt() as f32 } else { f32::INFINITY },
        }
    }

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

/// Fits bounds to the result of [`clusters`].
pub fn cluster_bounds(
    clusters: &Ragged<u32>,
    indices: Option<&[u32]>,
    size: usize,
    positions: &[DVec3],
) -> Shared<ClusterBounds> {
    let at = |place: usize| positions[indices.map_or(place, |all| all[place] as usize)];
    let fit = |normals: &mut Vec<DVec3>, cluster: usize| {
        let mut bounds = Bounds::EMPTY;
        normals.clear();
        for first in clusters[cluster].iter().map(|&primitive| primitive as usize * size) {
            // A point or a segment is a triangle with no area, and so with no normal.
            let (a, b, c) = (at(first), at(first + size / 2), at(first + size - 1));
            bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
            normals.push((b - a).cross(c - a));
        }
        (bounds, NormalCone::around(normals))
    };
    let (leaves, cones) = (0..clusters.len()).into_par_iter().map_init(Vec::new, fit).unzip();
    Shared::new(ClusterBounds { tree: BoundsTree::new(leaves), cones })
}
