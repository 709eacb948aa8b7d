use k3d_core::geometry::Adjacency;
use k3d_core::mesh::Rebuild;
use k3d_core::prelude::*;

use super::{
    TriangulateFaces,
    cuts::{Cuts, chord},
    polygons,
};
use crate::Direction;
use crate::outlines::capped;

/// Cuts faces along a plane, and can drop one side and close the cut.
#[derive(Node)]
pub struct Bisect {
    pub input_mesh: Mesh,
    /// A point in the plane.
    pub origin: DVec3,
    /// The direction that its front faces.
    pub normal: Direction,
    /// The side that stays.
    pub keep: Keep,
    /// Closes the cut with faces. If both sides stay, they become separate pieces.
    #[prop(default = true)]
    pub cap: bool,
}

impl Evaluate for Bisect {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh =
            self.cut(&self.simplified(&polygons(&self.input_mesh, &Selection::Input, cx)?, cx)?, cx)?;
        let half = |side: i8| {
            let sides = self.sides(&mesh, cx);
            // A face in the plane belongs with the solid that it bounds.
            let is_kept = |face: usize| match mesh.faces()[face]
                .iter()
                .map(|&point| sides[point as usize])
                .find(|&own| own != 0)
            {
                Some(own) => own == side,
                None => {
                    (mesh.faces().face(face).area_vector(mesh.points()).dot(self.normal.0) > 0.0)
                        == (side < 0)
                }
            };
            let half = mesh.with_only(Kind::Face, &parallel::filter(mesh.faces().len(), is_kept));
            let is_in_plane = |corner| {
                self.cap && half.faces().side(corner).iter().all(|&point| sides[point as usize] == 0)
            };
            capped(&half, cx, is_in_plane).map(|half| half.without_points_freed_from(&mesh))
        };
        match (self.keep, self.cap) {
            (Keep::Front, _) => half(1),
            (Keep::Back, _) => half(-1),
            (Keep::Both, false) => Ok(mesh.clone()),
            (Keep::Both, true) => Mesh::concat(&[
                half(-1)?,
                half(1)?.with_only_kinds(|kind| kind == Kind::Face).without_loose_points(),
            ]),
        }
    }
}

/// What is left after a [`Bisect`].
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// What is behind the plane.
    #[default]
    Back,
    /// What is in front of it.
    Front,
    /// Everything.
    Both,
}

impl Bisect {
    fn height(&self, point: DVec3) -> f64 {
        (point - self.origin).dot(self.normal.0)
    }

    /// 1 for each point in front of the plane, -1 behind it, and 0 within rounding of it.
    fn sides(&self, mesh: &Mesh, cx: &Context) -> Vec<i8> {
        let bounds = cx.cache().bounds(&self.input_mesh);
        let slack = 1e-9 * bounds.size().length() + 1e-14 * bounds.centre().length();
        parallel::map(mesh.points(), |&point| {
            i8::from(self.height(point) > slack) - i8::from(self.height(point) < -slack)
        })
    }

    /// `mesh` with each face that one straight cut cannot part made into triangles.
    fn simplified(&self, mesh: &Mesh, cx: &Context) -> Result<Mesh> {
        let sides = self.sides(mesh, cx);
        let is_tangled = |face: usize| {
            let ends = mesh.faces().face(face).sides().map(|side| side.map(|point| sides[point as usize]));
            let meetings = ends.clone().filter(|&[from, to]| from == 0 || from * to < 0).count();
            meetings > 2 && [-1, 1].iter().all(|&side| ends.clone().any(|[from, _]| from == side))
        };
        Ok(TriangulateFaces::of(mesh, parallel::filter(mesh.faces().len(), is_tangled), cx))
    }

    fn cut(&self, mesh: &Mesh, cx: &Context) -> Result<Mesh> {
        let (around, mut rebuild, sides) =
            (Adjacency::of(mesh, cx.cache()), Rebuild::new(mesh), self.sides(mesh, cx));
        let crosses = |edge: usize| {
            around.ends(edge as u32).iter().map(|&point| sides[point as usize]).product::<i8>() < 0
        };
        let fraction = |edge, _| {
            let [from, to] = around.ends(edge).map(|point| self.height(mesh.points()[point as usize]));
            from / (from - to)
        };
        let cuts =
            Cuts::new(&mut rebuild, &around, &parallel::filter(around.edges.len(), crosses), 1, fraction)?;
        let is_parted = |face: usize| {
            [-1, 1].iter().all(|&side| around[face].iter().any(|&point| sides[point as usize] == side))
        };
        for face in parallel::filter(around.len(), is_parted) {
            let outline = cuts.outline(&mut rebuild, face);
            let in_plane = (0..outline.len())
                .filter(|&place| sides.get(outline[place].point as usize).is_none_or(|&side| side == 0));
            let [one, other] = Vec::from_iter(in_plane)[..] else { bail!("face {face} cannot be cut") };
            rebuild.put(face, chord(&outline, one, other));
            rebuild.put(face, chord(&outline, other, one));
        }
        Ok(rebuild.finish_keeping_points())
    }
}
