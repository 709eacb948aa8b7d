//! Selecting along a mesh's rows of quads.

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Combine, Selectable};
use k3d_core::prelude::*;

use crate::topology::rings;

/// Selects the edges that run straight on from the selected ones, through points where four faces meet.
///
/// A loop also follows an open border, and the rim of a face with more than four corners.
#[derive(Node)]
pub struct SelectEdgeLoops {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for SelectEdgeLoops {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let around = Adjacency::of(&mesh, cx.cache());
        let (mut pending, mut is_found) = (seeds(&mesh, cx), vec![false; around.edges.len()]);
        while let Some(edge) = pending.pop() {
            if !std::mem::replace(&mut is_found[edge as usize], true) {
                pending.extend(
                    around
                        .on_edge(edge)
                        .iter()
                        .flat_map(|&side| onwards(&around, side))
                        .flatten()
                        .map(|side| around.edge(side)),
                );
            }
        }
        Ok(mesh.reselected(Selectable::Edge, Combine::Replace, cx.cache(), |edge| {
            is_found[edge as usize].into()
        }))
    }
}

/// Selects the edges that lie opposite the selected ones, from quad to quad.
#[derive(Node)]
pub struct SelectEdgeRings {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for SelectEdgeRings {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let found = rings(&Adjacency::of(&mesh, cx.cache()), seeds(&mesh, cx));
        Ok(mesh.reselected(Selectable::Edge, Combine::Replace, cx.cache(), |edge| {
            found[edge as usize].is_some().into()
        }))
    }
}

fn seeds(mesh: &Mesh, cx: &Context) -> Vec<u32> {
    mesh.edge_weights(cx.cache()).chosen(if mesh.has_selection() { cx.cache().edges(mesh).len() } else { 0 })
}

/// The side that a loop goes on along after `side`, and before it if it is open.
fn onwards(around: &Adjacency, side: u32) -> [Option<u32>; 2] {
    let turn = |&corner: &u32| around.twin(corner).map(|twin| around.next(twin));
    let spokes = Vec::from_iter(std::iter::successors(Some(around.next(side)), turn).take(4));
    let Some(twin) = around.twin(side) else {
        let before = around.turn(side).map(|corner| around.previous(corner));
        return [spokes.get(1).copied(), before].map(|next| next.filter(|&next| around.is_open(next)));
    };
    let is_large = |corner: u32| around[around.face_at(corner) as usize].len() > 4;
    match (spokes.iter().position(|&spoke| spoke == twin), is_large(side), is_large(twin)) {
        (Some(3), ..) | (Some(2), false, true) => [Some(spokes[1]), None],
        (Some(2), true, false) => [Some(spokes[0]), None],
        _ => [None; 2],
    }
}
