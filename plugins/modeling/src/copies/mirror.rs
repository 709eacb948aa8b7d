use k3d_core::prelude::*;

use super::layouts::mirror;

/// Adds the mirror image of a mesh, and joins the two where they meet.
#[derive(Node)]
pub struct Mirror {
    pub input_mesh: Mesh,
    /// The axis that the mirror stands across.
    #[prop(default = Axis::X)]
    pub axis: Axis,
    /// Where it stands on that axis.
    pub position: f64,
    /// Points on the mirror are shared by both halves. Faces that lie on it go.
    #[prop(default = true)]
    pub weld: bool,
    /// A point this near to the mirror is on it.
    #[prop(default = 0.001, min = 0.0)]
    pub distance: f64,
}

impl Evaluate for Mirror {
    type Output = Mesh;

    fn evaluate(&self, _: &Context) -> Result<Mesh> {
        let (input, axis) = (&self.input_mesh, self.axis.unit());
        let height = |point: DVec3| point.dot(axis) - self.position;
        let is_shared =
            parallel::map(input.points(), |&point| self.weld && height(point).abs() <= self.distance);
        let snapped = parallel::tabulate(is_shared.len(), |at| {
            let point = input.points()[at];
            if is_shared[at] { point * (1.0 - axis) + self.position * axis } else { point }
        });
        let is_off =
            |points: &[u32]| points.is_empty() || points.iter().any(|&point| !is_shared[point as usize]);
        let off_mirror = |mesh: Mesh, kind| {
            mesh.with_only(
                kind,
                &parallel::filter(mesh.primitives(kind).len(), |row| is_off(&mesh.primitives(kind)[row])),
            )
        };

        let whole = input.clone().with_points(snapped);
        let half = off_mirror(whole.clone(), Kind::Face);
        let matrix = DAffine3::from_translation(2.0 * self.position * axis) * mirror(self.axis);
        let both =
            Mesh::concat(&[half.clone(), Kind::ALL.into_iter().fold(half, off_mirror).transformed(&matrix)])?;

        let count = is_shared.len();
        let kept = parallel::filter(2 * count, |point| point < count || !is_shared[point - count]);
        let mut places = Vec::from_iter((0..2 * count).map(|point| (point % count) as u32));
        kept.iter().zip(0..).for_each(|(&point, place)| places[point as usize] = place);
        let (joined, was_used) = (both.with_points_renumbered(&places, &kept), whole.used_points());
        let is_used = joined.used_points();
        Ok(joined.with_only_points(&parallel::filter(kept.len(), |point| {
            is_used[point] || !was_used[kept[point] as usize % count]
        })))
    }
}
