//! Joining two parts of a mesh with new faces.

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::Rebuild;
use k3d_core::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{polygons, unchanged};

/// Joins two chains of open edges with one face.
#[derive(Node)]
pub struct BridgeEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for BridgeEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, selected) = (Adjacency::of(&mesh, cx.cache()), mesh.edge_weights(cx.cache()));
        let sides = parallel::filter(around.corners().len(), |corner| {
            around.is_open(corner as u32) && selected.has(around.edge(corner as u32))
        });
        let leaving = FxHashMap::from_iter(sides.iter().map(|&side| (around.point(side), side)));
        let reached = FxHashSet::from_iter(sides.iter().map(|&side| around.side(side)[1]));
        let follow = |start| {
            std::iter::successors(Some(start), |&side| leaving.get(&around.side(side)[1]).copied())
                .take(sides.len())
        };
        let starts = sides.iter().filter(|&&side| !reached.contains(&around.point(side))).take(3);
        let chains = Vec::from_iter(starts.map(|&start| Vec::from_iter(follow(start))));
        if chains.len() != 2
            || chains.concat().len() != sides.len()
            || leaving.len().min(reached.len()) != sides.len()
        {
            return unchanged(&mesh, "the selected open edges must form exactly two chains", cx);
        }

        let mut rebuild = Rebuild::new(&mesh);
        let backwards = chains.iter().flat_map(|chain| {
            let ends = chain.iter().rev().map(|&side| rebuild.corner(around.next(side)).along(side));
            ends.chain([rebuild.corner(chain[0]).across()])
        });
        let outline = Vec::from_iter(backwards);
        rebuild.add(around.face_at(sides[0]), outline);
        Ok(rebuild.finish_keeping_points())
    }
}

/// Removes two faces with equally many corners, and joins their rims with quads.
#[derive(Node)]
pub struct BridgeFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for BridgeFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (faces, mut rebuild) = (mesh.faces(), Rebuild::new(&mesh));
        let [one, other] = mesh.face_weights(cx.cache()).chosen(faces.len())[..] else {
            return unchanged(&mesh, "exactly two faces must be selected", cx);
        };
        let [near, far] = [one, other].map(|face| faces.corners_of(face));
        if near.len() != far.len() {
            return unchanged(
                &mesh,
                &format!("face {one} has {} corners, and face {other} has {}", near.len(), far.len()),
                cx,
            );
        }
        let distance = |&corner: &u32| {
            rebuild.position(faces.point(corner)).distance_squared(rebuild.position(faces.point(near.start)))
        };
        let mut opposite =
            far.clone().min_by(|one, other| distance(one).total_cmp(&distance(other))).unwrap_or(far.start);
        for corner in near {
            let before = faces.previous(opposite);
            let [a, b, c, d] =
                [corner, faces.next(corner), before, opposite].map(|corner| rebuild.corner(corner));
            rebuild.add(one, [a, b.across(), c, d.across()]);
            opposite = before;
        }
        [one, other].into_iter().for_each(|face| rebuild.remove(face));
        Ok(rebuild.finish())
    }
}
