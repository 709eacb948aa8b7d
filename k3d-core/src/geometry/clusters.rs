//! Cutting many points, segments or triangles into small, compact clusters that can be skipped whole.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Bounds, BoundsTree, MortonOrder};
use crate::cache::{Cache, Footprint};
use crate::data::{Array, Ragged, Shared};

/// The most primitives in a typical cluster.
const CLUSTER_SIZE: usize = 256;

/// The primitives in each cluster, with the clusters in spatial order.
///
/// A primitive is `size` of the `indices`, or of the `positions` if there are none. The clusters stay
/// valid when the positions move, and only lose some tightness.
pub fn clusters(
    indices: Option<&[u32]>,
    size: usize,
    positions: &Array<DVec3>,
    cache: &Cache,
) -> Ragged<u32> {
    let count = indices.map_or(positions.len(), <[u32]>::len) / size;
    let capacity = (CLUSTER_SIZE * positions.len() / count.max(1) * 3 / 4).next_power_of_two();
    let (cell_of, cells) = cache.get(vertex_cells, (positions, capacity));
    let first_vertex =
        |primitive: usize| indices.map_or(primitive * size, |all| all[primitive * size] as usize);
    Ragged::group(cells, (0..count).map(|primitive| (cell_of[first_vertex(primitive)], primitive as u32)))
}

/// The cell of each position, and the number of cells. None holds more than `capacity` positions.
pub fn vertex_cells(positions: &[DVec3], capacity: usize) -> (Array<u32>, usize) {
    let order = MortonOrder::of(positions);
    let (cells, mut cell_of) = (order.cells(capacity), vec![0; positions.len()]);
    for (cell, places) in cells.iter().enumerate() {
        order.indices(places.clone()).for_each(|vertex| cell_of[vertex] = cell as u32);
    }
    (cell_of.into(), cells.len())
}

/// Where each cluster is, and which way it faces.
#[derive(Debug)]
pub struct ClusterBounds {
    /// One leaf per cluster.
    pub tree: BoundsTree,
    /// The rough direction of each cluster's front; zero unless it is made of triangles.
    pub normals: Vec<Vec3>,
}

impl Footprint for ClusterBounds {
    fn bytes(&self) -> usize {
        size_of_val(self.tree.leaves()) + size_of_val(&self.normals[..])
    }
}

/// Fits bounds to the result of [`clusters`].
pub fn cluster_bounds(
    clusters: &Ragged<u32>,
    indices: Option<&[u32]>,
    size: usize,
    positions: &[DVec3],
) -> Shared<ClusterBounds> {
    let corner = |primitive: u32, corner: usize| {
        let place = primitive as usize * size + corner;
        positions[indices.map_or(place, |all| all[place] as usize)]
    };
    let fit = |cluster: usize| {
        let members = clusters[cluster].iter().copied();
        let bounds: Bounds =
            members.clone().flat_map(|member| (0..size).map(move |place| corner(member, place))).collect();
        let front =
            |member| (corner(member, 1) - corner(member, 0)).cross(corner(member, 2) - corner(member, 0));
        // A sample will do, as the direction only decides what is drawn first.
        let normal = if size == 3 { members.step_by(7).map(front).sum() } else { DVec3::ZERO };
        (bounds, normal.normalize_or_zero().as_vec3())
    };
    let (leaves, normals) = (0..clusters.len()).into_par_iter().map(fit).unzip();
    Shared::new(ClusterBounds { tree: BoundsTree::new(leaves), normals })
}
