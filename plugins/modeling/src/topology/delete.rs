use k3d_core::mesh::{CurveForm, Marks, Selectable, Weights};
use k3d_core::prelude::*;

/// Removes what is selected. The result has no selection.
///
/// A point is taken out of its faces and polylines, so a quad becomes a triangle. An edge takes
/// its faces with it, and a control point its curve or patch.
#[derive(Node)]
pub struct DeleteComponents {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for DeleteComponents {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        if mesh.point_weights(cx.cache()) == Weights::All {
            return Ok(Mesh::default());
        }
        let mut marks = Marks::of(&mesh, cx.cache());
        let [points, edges, faces] = Selectable::ALL.map(|kind| std::mem::take(marks.layer(kind)));
        let (stays, edge_at) = (|&point: &u32| points[point as usize] == 0.0, cx.cache().edges(&mesh));
        let is_whole = |kind, primitive: usize| match kind {
            Kind::Face => {
                faces[primitive] == 0.0
                    && edge_at.of_corners()[mesh.faces().offsets().range(primitive)]
                        .iter()
                        .all(|&edge| edges[edge as usize] == 0.0)
            }
            Kind::Curve if *mesh.curve_form(primitive) == CurveForm::Linear => true,
            _ => mesh.primitives(kind)[primitive].iter().all(stays),
        };
        let left =
            Kind::ALL.into_iter().fold(mesh.clone().without_attribute(names::SELECTION), |left, kind| {
                let whole = left.with_only(
                    kind,
                    &parallel::filter(mesh.primitives(kind).len(), |primitive| is_whole(kind, primitive)),
                );
                whole.with_only_corners(kind, |corner| {
                    stays(&whole.primitives(kind).values()[corner as usize])
                })
            });
        let (is_used, was_used) = (left.used_points(), mesh.used_points());
        Ok(left.with_only_points(&parallel::filter(points.len(), |point| {
            is_used[point] || (!was_used[point] && stays(&(point as u32)))
        })))
    }
}
