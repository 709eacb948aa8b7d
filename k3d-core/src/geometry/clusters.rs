//! Cutting many points, segments or triangles into small, compact clusters that can be skipped whole.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Bounds, BoundsTree, MortonOrder};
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
    let vertex = |place: usize| indices.map_or(place as u32, |all| all[place]);
    let fit = |scratch: &mut (Vec<[u32; 3]>, Vec<DVec3>, Vec<DVec3>), cluster: usize| {
        let (triangles, corners, normals) = scratch;
        // The reads are scattered. In short loops of their own, many of them wait for memory at once.
        triangles.clear();
        triangles.extend(clusters[cluster].iter().map(|&primitive| {
            // A point or a segment is a triangle with no area, and so with no normal.
            let first = primitive as usize * size;
            [vertex(first), vertex(first + size / 2), vertex(first + size - 1)]
        }));
        corners.clear();
        corners.extend(triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]));
        let mut bounds = Bounds::EMPTY;
        normals.clear();
        normals.extend(corners.as_chunks().0.iter().map(|&[a, b, c]| {
            bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
            (b - a).cross(c - a)
        }));
        (bounds, NormalCone::around(normals))
    };
    let (leaves, cones) = (0..clusters.len()).into_par_iter().map_init(Default::default, fit).unzip();
    Shared::new(ClusterBounds { tree: BoundsTree::new(leaves), cones })
}
