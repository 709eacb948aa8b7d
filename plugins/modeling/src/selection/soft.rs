use std::cmp::Reverse;
use std::collections::BinaryHeap;

use k3d_core::mesh::{Combine, Selectable};
use k3d_core::prelude::*;
use rstar::RTree;

/// Gives the points near selected ones weights that fade with distance, so that a deformer blends out.
#[derive(Node)]
pub struct SoftSelection {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// The distance at which the weight is 0.
    #[prop(default = 2.0, min = 0.0)]
    pub radius: f64,
    /// How it fades.
    pub falloff: Falloff,
    /// Measures along edges, so that it does not jump a gap.
    pub connected: bool,
}

impl Evaluate for SoftSelection {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (points, weights) = (mesh.points(), mesh.point_weights(cx.cache()));
        let seeds = weights.chosen(if mesh.has_selection() { points.len() } else { 0 });
        let distances = if self.connected {
            self.along_edges(&mesh, &seeds, cx)
        } else {
            let tree = RTree::bulk_load(seeds.iter().map(|&seed| points[seed as usize].to_array()).collect());
            let nearest = |point: DVec3| {
                // Most points are out of reach, which is much quicker to tell than which seed is nearest.
                let any = tree.locate_within_distance(point.to_array(), self.radius * self.radius).next();
                any.and_then(|_| tree.nearest_neighbor(point.to_array()))
                    .map_or(f64::INFINITY, |&seed| point.distance(seed.into()))
            };
            parallel::tabulate(points.len(), |point| nearest(points[point]))
        };
        Ok(mesh.reselected(Selectable::Point, Combine::Replace, cx.cache(), |point| {
            let near = (1.0 - distances[point as usize] / self.radius.max(f64::MIN_POSITIVE)).max(0.0);
            match self.falloff {
                Falloff::Smooth => (near * near * (3.0 - 2.0 * near)).min(1.0),
                Falloff::Linear => near,
                Falloff::Sharp => near * near,
            }
        }))
    }
}

/// How a [`SoftSelection`] fades.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Falloff {
    /// Level at both ends.
    #[default]
    Smooth,
    /// Evenly.
    Linear,
    /// From a peak.
    Sharp,
}

impl SoftSelection {
    /// Dijkstra's search, as far as the radius. The bits of positive reals rise with them.
    fn along_edges(&self, mesh: &Mesh, seeds: &[u32], cx: &Context) -> Vec<f64> {
        let (points, edges) = (mesh.points(), cx.cache().edges(mesh));
        let neighbours =
            Ragged::group(points.len(), edges.pairs().iter().flat_map(|&[a, b]| [(a, b), (b, a)]));
        let mut distances = vec![f64::INFINITY; points.len()];
        let mut pending = BinaryHeap::from_iter(seeds.iter().map(|&seed| Reverse((0, seed as usize))));
        while let Some(Reverse((bits, point))) = pending.pop() {
            let distance = f64::from_bits(bits);
            if distance <= self.radius && distance < distances[point] {
                distances[point] = distance;
                let onwards = |&other: &u32| {
                    Reverse((
                        (distance + points[point].distance(points[other as usize])).to_bits(),
                        other as usize,
                    ))
                };
                pending.extend(neighbours[point].iter().map(onwards));
            }
        }
        distances
    }
}
