use k3d_core::geometry::{Adjacency, EdgeFault};
use k3d_core::glam::DMat3;
use k3d_core::mesh::{Corner, Rebuild};
use k3d_core::prelude::*;

use super::polygons;

/// Gives a surface an even thickness: two skins, joined along open edges.
#[derive(Node)]
pub struct Solidify {
    pub input_mesh: Mesh,
    /// From one skin to the other.
    #[prop(default = 0.5, min = 0.0)]
    pub thickness: f64,
    /// At -1 the surface becomes the outer skin, at 1 the inner one, and at 0 it lies between.
    #[prop(default = -1.0, min = -1.0, max = 1.0)]
    pub offset: f64,
}

impl Evaluate for Solidify {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &Selection::Input, cx)?.without_normals();
        let (around, mut rebuild) = (Adjacency::of(&mesh, cx.cache()), Rebuild::new(&mesh));
        around.edges.check(&around, |fault| fault != EdgeFault::Open)?;

        let (fans, normals) =
            (around.fans(|_| true), mesh.faces().par_map(|face| face.normal(mesh.points())));
        let steps = fans.par_map(|fan| even_step(&mesh, &normals, fan));
        let [outer, inner] = [1.0, -1.0].map(|side| {
            let (source, height) =
                (|fan: usize| around.point(fans[fan][0]), 0.5 * self.thickness * (self.offset + side));
            rebuild.copy_points(fans.len(), source, |fan| {
                mesh.points()[source(fan) as usize] + height * steps[fan]
            })
        });
        for (corners, point) in fans.rows().zip(outer..) {
            corners.iter().for_each(|&corner| rebuild.set(corner, rebuild.corner(corner).at(point)));
        }
        let under = |corner: Corner| corner.at(corner.point - outer + inner);
        for face in 0..around.len() as u32 {
            let back = around
                .corners_of(face)
                .rev()
                .map(|corner| under(rebuild.corner(corner)).along(around.previous(corner)));
            rebuild.add(face, super::cuts::Corners::from_iter(back));
        }
        let open = parallel::filter(around.corners().len(), |corner| around.is_open(corner as u32));
        rebuild.add_quads(open.len(), |now, place| {
            let (from, to) = (open[place], around.next(open[place]));
            (
                around.face_at(from),
                [now.get(to), now.get(from), under(now.get(from)), under(now.get(to))]
                    .map(|corner| corner.across()),
            )
        });
        Ok(rebuild.finish())
    }
}

/// The step from a point that takes its faces about one unit out, each counted by its angle there.
fn even_step(mesh: &Mesh, normals: &[DVec3], fan: &[u32]) -> DVec3 {
    let faces = mesh.faces();
    let weighed = fan.iter().map(|&corner| {
        let [before, at, after] = [faces.previous(corner), corner, faces.next(corner)]
            .map(|corner| mesh.points()[faces.point(corner) as usize]);
        let (normal, leaving, arriving) = (normals[faces.face_at(corner) as usize], after - at, before - at);
        (
            normal,
            leaving
                .cross(arriving)
                .dot(normal)
                .atan2(leaving.dot(arriving))
                .rem_euclid(std::f64::consts::TAU),
        )
    });
    // Least squares, held a little towards zero so that it has one answer where the faces are coplanar.
    let (moment, sum) = weighed.fold((DMat3::ZERO, DVec3::ZERO), |(moment, sum), (normal, angle)| {
        (
            moment + DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * angle,
            sum + normal * angle,
        )
    });
    let direction = sum.normalize_or_zero();
    let along =
        direction * (sum.length() / direction.dot(moment * direction).max(0.1 * sum.length()).max(1e-300));
    let held = moment + DMat3::IDENTITY * 1e-2;
    // A few rounds undo the hold wherever the faces do differ.
    (0..8).fold(along, |step, _| step + held.inverse() * (sum - moment * step)).clamp_length_max(4.0)
}
