use k3d_core::data::NONE;
use k3d_core::geometry::Adjacency;
use k3d_core::mesh::Rebuild;
use k3d_core::prelude::*;

use super::{cuts::Corners, polygons};

/// Cuts off the corners at points.
///
/// The new points and caps end up selected.
#[derive(Node)]
pub struct BevelPoints {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far along each edge the cut is, as a part of its length.
    #[prop(default = 0.1)]
    pub fraction: f64,
    /// How much farther, as a length.
    pub distance: f64,
    /// Closes each cut with a face.
    #[prop(default = true)]
    pub cap: bool,
}

impl Evaluate for BevelPoints {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, mut rebuild, selected) =
            (Adjacency::of(&mesh, cx.cache()), Rebuild::new(&mesh), mesh.point_weights(cx.cache()));
        let (is_cut, mut new_points) =
            (|corner| selected.has(around.point(corner)), vec![[NONE; 2]; around.edges.len()]);
        // The corner that takes the place of `own` on the way to `other`. The side between them leaves `side`.
        let mut towards = |rebuild: &mut Rebuild, own: u32, other: u32, side: u32| {
            let [from, to] = [own, other].map(|corner| around.point(corner));
            let spoke = rebuild.position(to) - rebuild.position(from);
            let along = (self.fraction + self.distance / spoke.length().max(1e-300)).clamp(0.0, 1.0);
            let point = &mut new_points[around.edge(side) as usize][usize::from(from > to)];
            if *point == NONE {
                let position = rebuild.position(from)
                    + self.fraction * spoke
                    + self.distance * spoke.normalize_or_zero();
                *point = rebuild.add_point(&[(from, 1.0 - along), (to, along)], position);
            }
            rebuild.blend_corners(&[(own, 1.0 - along), (other, along)], *point)
        };
        let mut pair = |rebuild: &mut Rebuild, corner: u32| {
            let before = around.previous(corner);
            [towards(rebuild, corner, before, before), towards(rebuild, corner, around.next(corner), corner)]
        };

        for face in (0..around.len() as u32).filter(|&face| around.corners_of(face).any(is_cut)) {
            let mut outline = Corners::new();
            for corner in around.corners_of(face) {
                let cut = is_cut(corner).then(|| pair(&mut rebuild, corner));
                outline.extend(cut.map(|[arriving, _]| arriving));
                outline.push(cut.map_or(rebuild.corner(corner), |[_, leaving]| leaving.along(corner)));
            }
            rebuild.put(face, outline);
        }
        let mut caps = Vec::new();
        for fan in around.fans(|corner| self.cap && is_cut(corner)).rows() {
            let pairs = Vec::from_iter(fan.iter().map(|&corner| pair(&mut rebuild, corner)));
            // In a closed fan the last is the first again, and is left out.
            let outline =
                pairs.iter().map(|[_, leaving]| *leaving).chain(pairs.last().map(|[arriving, _]| *arriving));
            caps.extend(rebuild.add(around.face_at(fan[0]), outline));
        }
        rebuild.select(Domain::Point, mesh.points().len() as u32..rebuild.point_count());
        rebuild.select(Domain::FACE, caps);
        Ok(rebuild.finish())
    }
}
