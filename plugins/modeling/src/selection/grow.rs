//! Selecting from what is selected.

use std::sync::Arc;

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Marks, Selectable};
use k3d_core::prelude::*;
use petgraph::unionfind::UnionFind;

/// Adds to each kind of selected component its neighbours of that kind.
#[derive(Node)]
pub struct GrowSelection {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for GrowSelection {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (around, mut marks) = (Adjacency::of(&mesh, cx.cache()), Marks::of(&mesh, cx.cache()));
        let [points, edges, faces] = Selectable::ALL.map(|kind| marks.layer(kind).clone());
        let mut at_ends = vec![0.0f64; points.len()];
        for (&[a, b], &weight) in around.edges.pairs().iter().zip(&edges) {
            for (own, other) in [(a as usize, b as usize), (b as usize, a as usize)] {
                let grown = &mut marks.layer(Selectable::Point)[own];
                (*grown, at_ends[own]) = (grown.max(points[other]), at_ends[own].max(weight));
            }
        }
        *marks.layer(Selectable::Edge) =
            parallel::map(around.edges.pairs(), |&[a, b]| at_ends[a as usize].max(at_ends[b as usize]));
        let beside = parallel::tabulate(edges.len(), |edge| {
            around
                .on_edge(edge as u32)
                .iter()
                .map(|&corner| faces[around.face_at(corner) as usize])
                .fold(0.0, f64::max)
        });
        *marks.layer(Selectable::Face) = parallel::tabulate(faces.len(), |face| {
            around
                .corners_of(face as u32)
                .map(|corner| beside[around.edge(corner) as usize])
                .fold(0.0, f64::max)
        });
        Ok(marks.finish())
    }
}

/// Selects what was not selected, of each kind of component that was.
#[derive(Node)]
pub struct InvertSelection {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for InvertSelection {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let mut marks = Marks::of(&mesh, cx.cache());
        let is_marked = |kind: &Selectable| mesh.attribute(kind.domain(), names::SELECTION).is_some();
        for kind in
            Selectable::ALL.iter().filter(|kind| is_marked(kind) || !Selectable::ALL.iter().any(is_marked))
        {
            marks.layer(*kind).iter_mut().for_each(|weight| *weight = 1.0 - *weight);
        }
        Ok(marks.finish())
    }
}

/// Selects all of each piece of the surface that has something selected.
#[derive(Node)]
pub struct SelectConnectedComponents {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// Selects its faces.
    #[prop(default = true)]
    pub select_faces: bool,
    /// Selects its edges.
    #[prop(default = true)]
    pub select_edges: bool,
    /// K-3D also selects the corners of faces. Those have no selection here, so this changes nothing.
    #[prop(default = true)]
    pub select_vertices: bool,
    /// Selects its points.
    #[prop(default = true)]
    pub select_points: bool,
    /// A piece ends where the faces differ in `array`.
    pub same_attributes: bool,
    /// An attribute of faces. `Cs` is K-3D's name for `color`.
    #[prop(default = "Cs".into())]
    pub array: Arc<str>,
}

impl Evaluate for SelectConnectedComponents {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let stored = mesh
            .attribute(Domain::FACE, &self.array)
            .or(mesh.attribute(Domain::FACE, names::COLOR).filter(|_| &*self.array == "Cs"));
        let alike = self
            .same_attributes
            .then(|| stored.with_context(|| format!("the faces have no attribute `{}`", self.array)))
            .transpose()?;
        let (around, mut pieces) = (Adjacency::of(&mesh, cx.cache()), UnionFind::new(mesh.faces().len()));
        for sides in (0..around.edges.len() as u32).flat_map(|edge| around.on_edge(edge).array_windows::<2>())
        {
            let [one, other] = sides.map(|side| around.face_at(side));
            if alike.is_none_or(|attribute| attribute.are_alike(one as usize, other as usize)) {
                pieces.union(one, other);
            }
        }

        let (pieces, mut marks) = (pieces.into_labeling(), Marks::of(&mesh, cx.cache()));
        let piece = |corner: u32| pieces[around.face_at(corner) as usize] as usize;
        let component = |kind: Selectable, corner: u32| {
            [around.point(corner), around.edge(corner), around.face_at(corner)][kind as usize] as usize
        };
        let (corners, mut is_reached) = (0..around.corners().len() as u32, vec![false; pieces.len()]);
        for kind in Selectable::ALL {
            let layer = marks.layer(kind);
            corners
                .clone()
                .filter(|&corner| layer[component(kind, corner)] > 0.0)
                .for_each(|corner| is_reached[piece(corner)] = true);
        }
        for (kind, _) in Selectable::ALL
            .into_iter()
            .zip([self.select_points, self.select_edges, self.select_faces])
            .filter(|&(_, is_wanted)| is_wanted)
        {
            let layer = marks.layer(kind);
            corners
                .clone()
                .filter(|&corner| is_reached[piece(corner)])
                .for_each(|corner| layer[component(kind, corner)] = 1.0);
        }
        Ok(marks.finish())
    }
}
