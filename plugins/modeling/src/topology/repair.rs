use k3d_core::geometry::{Adjacency, Groups};
use k3d_core::prelude::*;

use super::{
    collapse::{collapse, without_repeats},
    merge_faces, polygons,
};

/// Removes edges with no length, faces with no area, and repeated faces, without opening the surface.
#[derive(Node)]
pub struct RemoveDegenerate {
    pub input_mesh: Mesh,
    /// An edge this short, or a face this thin, counts as having none.
    #[prop(default = 1e-6, min = 0.0)]
    pub distance: f64,
    /// Of faces on the same points, only the first stays.
    #[prop(default = true)]
    pub duplicates: bool,
    /// Points that nothing uses go too, unless the mesh is only points.
    #[prop(default = true)]
    pub loose_points: bool,
}

impl Evaluate for RemoveDegenerate {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = without_repeats(&polygons(&self.input_mesh, &Selection::Input, cx)?);
        let edges = cx.cache().edges(&mesh);
        let is_short = |ends: &&[u32; 2]| {
            mesh.points()[ends[0] as usize].distance(mesh.points()[ends[1] as usize]) <= self.distance
        };
        let mut mesh = collapse(&mesh, edges.pairs().iter().filter(is_short).map(|ends| &ends[..]));
        if self.duplicates {
            let faces = mesh.faces();
            let sorted = parallel::fill_rows(faces.offsets(), |face, points: &mut [u32]| {
                points.copy_from_slice(&faces[face]);
                points.sort_unstable();
            });
            let firsts = Groups::of_equal(faces.len(), |face| &sorted[faces.offsets().range(face)]).firsts;
            mesh = mesh.with_only(Kind::Face, &firsts);
        }

        // A sliver goes into the face across its longest side, which takes over its points.
        let longest = self.slivers(&mesh);
        let (mesh, _) = merge_faces(&mesh, cx, |side, face, _| longest[face as usize] == Some(side));
        let (longest, around) = (self.slivers(&mesh), Adjacency::of(&mesh, cx.cache()));
        let kept = parallel::filter(longest.len(), |face| {
            longest[face].is_none_or(|side| around.twin(side).is_some())
        });
        let mesh = mesh.with_only(Kind::Face, &kept).without_points_freed_from(&mesh);
        let is_only_points = Kind::ALL.iter().all(|&kind| self.input_mesh.primitives(kind).is_empty());
        Ok(if self.loose_points && !is_only_points { mesh.without_loose_points() } else { mesh })
    }
}

impl RemoveDegenerate {
    /// The longest side of each face that is too thin.
    fn slivers(&self, mesh: &Mesh) -> Vec<Option<u32>> {
        parallel::tabulate(mesh.faces().len(), |index| {
            let (face, points) = (mesh.faces().face(index), mesh.points());
            let lengths = face.sides().map(|[from, to]| points[from as usize].distance(points[to as usize]));
            let (length, side) = lengths
                .zip(mesh.faces().corners_of(index as u32))
                .max_by(|one, other| one.0.total_cmp(&other.0))?;
            (2.0 * face.area_vector(points).length() <= self.distance * length).then_some(side)
        })
    }
}
