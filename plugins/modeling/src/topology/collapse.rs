//! Making several points one.

use k3d_core::data::NONE;
use k3d_core::geometry::{Groups, weld};
use k3d_core::mesh::{CurveForm, Origins};
use k3d_core::prelude::*;
use petgraph::unionfind::UnionFind;

use super::{polygons, unchanged};

/// Joins points that are near each other. The first of them stays where it is.
///
/// Edges and faces that shrink to nothing go.
#[derive(Node)]
pub struct WeldPoints {
    pub input_mesh: Mesh,
    /// Points join if they differ by less than this on every axis.
    #[prop(default = 0.001, min = 0.0)]
    pub distance: f64,
}

impl Evaluate for WeldPoints {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let Groups { groups, firsts } = weld(self.input_mesh.points(), self.distance);
        if firsts.len() == groups.len() {
            return Ok(self.input_mesh.clone());
        }
        Ok(without_repeats(&self.input_mesh.with_points_renumbered(&groups, &firsts)))
    }
}

/// Makes all the selected points one, at their mean.
#[derive(Node)]
pub struct CollapsePoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for CollapsePoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        match mesh.point_weights(cx.cache()).chosen(mesh.points().len()) {
            chosen if chosen.len() == 1 => unchanged(&mesh, "two points or more must be selected", cx),
            chosen => Ok(collapse(&mesh, [&chosen[..]].into_iter())),
        }
    }
}

/// Makes each group of selected edges that share points one point, at the mean of their middles.
#[derive(Node)]
pub struct CollapseEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for CollapseEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let edges = cx.cache().edges(&mesh);
        let chosen = mesh.edge_weights(cx.cache()).chosen(edges.len());
        Ok(collapse(&mesh, chosen.iter().map(|&edge| &edges.pairs()[edge as usize][..])))
    }
}

/// Makes each group of selected faces that share points one point, at the mean of their corners.
#[derive(Node)]
pub struct CollapseFaces {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for CollapseFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let chosen = mesh.face_weights(cx.cache()).chosen(mesh.faces().len());
        Ok(collapse(&mesh, chosen.iter().map(|&face| &mesh.faces()[face as usize])))
    }
}

/// Makes the points of each of `sets` one, at their mean. A point counts once for each set that it is in.
pub(super) fn collapse<'a>(mesh: &Mesh, sets: impl Iterator<Item = &'a [u32]> + Clone) -> Mesh {
    let (points, mut joined) = (mesh.points(), UnionFind::new(mesh.points().len()));
    sets.clone().flat_map(<[u32]>::array_windows).for_each(|&[one, other]| _ = joined.union(one, other));
    let labels = joined.into_labeling();
    let Groups { groups, firsts } = Groups::of_equal(points.len(), |point| labels[point]);
    if firsts.len() == points.len() {
        return mesh.clone();
    }
    let members = Ragged::group(firsts.len(), sets.flatten().map(|&point| (groups[point as usize], point)));
    let sources =
        |group: usize| if members[group].is_empty() { &firsts[group..=group] } else { &members[group] };
    let means = parallel::tabulate(firsts.len(), |group| {
        let origin = points[firsts[group] as usize];
        origin
            + sources(group).iter().map(|&point| points[point as usize] - origin).sum::<DVec3>()
                / sources(group).len() as f64
    });
    let blend = || {
        Origins::Blended((0..firsts.len()).map(|group| sources(group).iter().copied()).collect())
            .then(Origins::Copied(groups.clone()))
    };
    let moved =
        mesh.with_points_moved(parallel::gather(&means, &groups).into()).with_carried(Domain::Point, blend);
    without_repeats(&moved.with_points_renumbered(&groups, &firsts))
}

/// `mesh` without the sides of faces and polylines that run from a point to itself.
pub(super) fn without_repeats(mesh: &Mesh) -> Mesh {
    let (faces, curves) = (mesh.faces(), mesh.primitives(Kind::Curve));
    let has_repeat = |face| faces.face(face).sides().any(|[from, to]| from == to);
    let thinned = if parallel::filter(faces.len(), has_repeat).is_empty() {
        mesh.clone()
    } else {
        mesh.with_only_corners(Kind::Face, |corner| faces.point(corner) != faces.point(faces.next(corner)))
    };
    let thinned = thinned.with_only_corners(Kind::Curve, |corner| {
        let (corner, curve) = (corner as usize, curves.offsets().row_of(corner as usize));
        let next =
            if corner + 1 == curves.offsets().start(curve + 1) { NONE } else { curves.values()[corner + 1] };
        curves.values()[corner] != next || *mesh.curve_form(curve) != CurveForm::Linear
    });
    if k3d_core::data::Reuse::is(&thinned, mesh) { thinned } else { thinned.without_points_freed_from(mesh) }
}
