//! Removing edges, and the points between edges.

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Corner, Rebuild};
use k3d_core::prelude::*;
use petgraph::unionfind::UnionFind;

use super::polygons;
use crate::outlines::area_of;

/// Makes each group of selected faces that share edges one face. A group with holes becomes a few.
#[derive(Node)]
pub struct DissolveFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for DissolveFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let selected = mesh.face_weights(cx.cache());
        all_merged(merge_faces(&mesh, cx, |_, one, other| selected.has(one) && selected.has(other)))
    }
}

/// Removes each edge between two selected faces that lie in one plane.
#[derive(Node)]
pub struct MergeCoplanarFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far the cosine of the angle between them may be from 1.
    #[prop(default = 1e-8, min = 0.0)]
    pub threshold: f64,
}

impl Evaluate for MergeCoplanarFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (selected, normals) =
            (mesh.face_weights(cx.cache()), mesh.faces().par_map(|face| face.normal(mesh.points())));
        let are_coplanar = |one: u32, other: u32| {
            (normals[one as usize].dot(normals[other as usize]) - 1.0).abs() < self.threshold
        };
        all_merged(merge_faces(&mesh, cx, |_, one, other| {
            selected.has(one) && selected.has(other) && are_coplanar(one, other)
        }))
    }
}

/// Removes each point that only joins two selected edges that lie in a line.
#[derive(Node)]
pub struct MergeCollinearEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far each part of their cross product may be from 0.
    #[prop(default = 1e-8, min = 0.0)]
    pub threshold: f64,
}

impl Evaluate for MergeCollinearEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (edges, selected, points) =
            (cx.cache().edges(&mesh), mesh.edge_weights(cx.cache()), mesh.points());
        let spokes =
            edges.pairs().iter().zip(0..).flat_map(|(&[a, b], edge)| [(a, [b, edge]), (b, [a, edge])]);
        let spokes = Ragged::group(points.len(), spokes);
        let goes = |point: usize| match spokes[point] {
            [[a, one], [b, other]] if selected.has(one) && selected.has(other) => {
                let [a, b] = [a, b].map(|end| points[end as usize]);
                (points[point] - a).cross(b - a).abs().max_element() <= self.threshold
            }
            _ => false,
        };
        Ok(mesh
            .with_only_corners(Kind::Face, |corner| !goes(mesh.faces().point(corner) as usize))
            .without_points_freed_from(&mesh))
    }
}

fn all_merged((mesh, failed): (Mesh, Option<u32>)) -> Result<Mesh> {
    failed.map_or(Ok(mesh), |face| {
        bail!("the faces round face {face} cannot be one: they close on themselves, or their outlines cross")
    })
}

/// Makes one face of each group that `joins(side, face, neighbour)` links.
///
/// A group that cannot be one face stays as it is. Such a group's first face comes back too.
pub(crate) fn merge_faces(
    mesh: &Mesh,
    cx: &Context,
    joins: impl Fn(u32, u32, u32) -> bool,
) -> (Mesh, Option<u32>) {
    let (around, mut joined) = (Adjacency::of(mesh, cx.cache()), UnionFind::new(mesh.faces().len()));
    let faces_at = |side| around.twin(side).map(|twin| [side, twin].map(|corner| around.face_at(corner)));
    for side in 0..around.corners().len() as u32 {
        faces_at(side)
            .into_iter()
            .filter(|&[one, other]| joins(side, one, other))
            .for_each(|[one, other]| _ = joined.union(one, other));
    }
    let labels = joined.into_labeling();
    let inner_twin = |side| {
        around
            .twin(side)
            .filter(|&twin| labels[around.face_at(twin) as usize] == labels[around.face_at(side) as usize])
    };

    let (mut rebuild, mut is_seen, mut failed) =
        (Rebuild::new(mesh), vec![false; around.corners().len()], None);
    for group in
        Ragged::group(labels.len(), labels.iter().copied().zip(0..)).rows().filter(|group| group.len() > 1)
    {
        let mut loops = Vec::<Vec<Corner>>::new();
        for start in
            group.iter().flat_map(|&face| around.corners_of(face)).filter(|&side| inner_twin(side).is_none())
        {
            let on = |&side: &u32| {
                std::iter::successors(Some(around.next(side)), |&next| {
                    inner_twin(next).map(|twin| around.next(twin))
                })
                .last()
            };
            let sides = std::iter::successors(Some(start), on)
                .take_while(|&side| !std::mem::replace(&mut is_seen[side as usize], true));
            loops.extend(
                Some(Vec::from_iter(sides.map(|side| rebuild.corner(side)))).filter(|ring| !ring.is_empty()),
            );
        }
        if loops.len() > 1 {
            // The outline is the largest, and the bits of positive reals rise with them.
            let area = |ring: &Vec<Corner>| {
                area_of(&Vec::from_iter(ring.iter().map(|corner| rebuild.position(corner.point)))).length()
            };
            loops.sort_by_cached_key(|ring| std::cmp::Reverse(area(ring).to_bits()));
        }
        match rebuild.pieces(loops).filter(|pieces| pieces.iter().all(|piece| piece.len() >= 3)) {
            Some(pieces) => {
                group.iter().for_each(|&face| rebuild.remove(face));
                pieces.into_iter().for_each(|piece| rebuild.put(group[0], piece));
            }
            None => failed = failed.or(Some(group[0])),
        }
    }
    (rebuild.finish(), failed)
}
