use k3d_core::data::NONE;
use k3d_core::geometry::Tolerance;
use k3d_core::mesh::Origins;
use k3d_core::prelude::*;
use manifold_rust::linalg;
use manifold_rust::manifold::Manifold;
use rustc_hash::FxHashMap;

use super::boolean::Soup;
use crate::topology::merge_faces;

/// Makes the smallest convex solid that holds the selected points, in place of the mesh.
///
/// Each of its points keeps its attributes, and each face takes those of a face that was at its first point.
#[derive(Node)]
pub struct ConvexHull {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for ConvexHull {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?.tessellated(Tolerance::EXPORT)?;
        let chosen = mesh.point_weights(cx.cache()).chosen(mesh.points().len());
        if chosen.is_empty() {
            return Ok(Mesh::default());
        }
        let places = parallel::gather(mesh.points(), &chosen);
        let hull =
            Manifold::hull(&parallel::map(&places, |place| linalg::Vec3::new(place.x, place.y, place.z)));
        ensure!(
            hull.volume() > 1e-12 * Bounds::of(&places).size().length().powi(3),
            "the points lie in one plane, so their hull is no solid"
        );

        let raw = hull.get_mesh_gl64(-1);
        let (bare, _) = merge_faces(&Soup::from_raw(&raw).mesh(), cx, |_, one, other| {
            raw.face_id[one as usize] == raw.face_id[other as usize]
        });
        let bits = |place: &DVec3| place.to_array().map(f64::to_bits);
        // The map holds only the hull's points, which are few.
        let mut known = FxHashMap::from_iter(bare.points().iter().map(|place| (bits(place), NONE)));
        for (place, point) in places.iter().zip(chosen) {
            known.entry(bits(place)).and_modify(|last| *last = point);
        }
        let points = Vec::from_iter(bare.points().iter().map(|place| known[&bits(place)]));
        let mut corner_at = vec![NONE; mesh.points().len()];
        mesh.faces()
            .corners()
            .iter()
            .zip(0..)
            .for_each(|(&point, corner)| corner_at[point as usize] = corner);
        let old_corner = |&point: &u32| {
            corner_at.get(points[point as usize] as usize).copied().filter(|&corner| corner != NONE)
        };
        let old_face =
            |face: &[u32]| old_corner(&face[0]).map_or(NONE, |corner| mesh.faces().face_at(corner));

        let is_stale = |domain, name: &str| {
            names::is_on_edges(name)
                || matches!(domain, Domain::Primitive(kind) | Domain::Corner(kind) if kind != Kind::Face)
                || domain == Domain::PatchParameter
        };
        let old = mesh.clone().without_normals().without_attributes(is_stale);
        let hull = old.attributes().fold(bare.clone(), |hull, (domain, name, attribute)| {
            hull.with_attribute(domain, name, attribute.clone())
        });
        Ok(hull
            .with_carried(Domain::Point, || Origins::Copied(points.clone()))
            .with_carried(Domain::FACE, || Origins::Copied(bare.faces().rows().map(old_face).collect()))
            .with_carried(Domain::FACE_CORNER, || {
                Origins::Copied(
                    bare.faces().corners().iter().map(|point| old_corner(point).unwrap_or(NONE)).collect(),
                )
            }))
    }
}
