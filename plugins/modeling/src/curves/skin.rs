//! Sheets of quads that are stretched over curves.

use k3d_core::mesh::Origins;
use k3d_core::prelude::*;

use super::path::{Path, Paths};
use crate::outlines::capped;

/// A corner of a sheet: its point, the point of a path that it takes after, and its UV.
pub type Pin = (u32, usize, DVec2);

#[derive(Default)]
pub struct Skin {
    points: Vec<DVec3>,
    corners: Vec<u32>,
    sizes: Vec<usize>,
    uvs: Vec<DVec2>,
    is_capped: Vec<bool>,
    /// The corner of a path for each point and each corner, and its curve for each face.
    origins: [Vec<u32>; 3],
}

impl Skin {
    /// Adds a point that takes after the point `at` of a path.
    pub fn add_point(&mut self, position: DVec3, path: &Path, at: usize) -> u32 {
        self.points.push(position);
        self.origins[0].push(path.corners[at]);
        self.points.len() as u32 - 1
    }

    /// Adds quads between `pin(row, column)`s. Where two of those are one point, a quad is a triangle.
    pub fn add_sheet(
        &mut self,
        path: &Path,
        [rows, columns]: [usize; 2],
        is_flipped: bool,
        is_capped: bool,
        pin: impl Fn(usize, usize) -> Pin,
    ) {
        for (r, c) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let quad = [pin(r, c), pin(r, c + 1), pin(r + 1, c + 1), pin(r + 1, c)];
            let quad = if is_flipped { [0, 3, 2, 1].map(|at| quad[at]) } else { quad };
            let kept = (0..4).filter(|&at| quad[at].0 != quad[(at + 1) % 4].0).map(|at| quad[at]);
            let size = kept.clone().count();
            if size >= 3 {
                self.corners.extend(kept.clone().map(|pin| pin.0));
                self.origins[1].extend(kept.clone().map(|pin| path.corners[pin.1]));
                self.uvs.extend(kept.map(|pin| pin.2));
                self.sizes.push(size);
                self.is_capped.push(is_capped);
                self.origins[2].push(path.curve);
            }
        }
    }

    /// `source` with these faces in place of its curves, whose attributes they take.
    pub fn finish(self, paths: &Paths, source: &Mesh, cx: &Context) -> Result<Mesh> {
        let [on_points, on_corners, on_faces] = self.origins;
        let faces = Faces::from(Ragged::new(Offsets::from_sizes(self.sizes), self.corners));
        let on_points =
            Origins::Copied(parallel::gather(paths.mesh.primitives(Kind::Curve).values(), &on_points));
        let skin = as_faces(
            &paths.mesh,
            Mesh::new(self.points).with_faces(faces.clone()),
            [on_points, Origins::Copied(on_corners), Origins::Copied(on_faces)],
        );
        let skin = skin.with_attribute(Domain::FACE_CORNER, names::UV, Attribute::new(self.uvs));
        let skin = if self.is_capped.contains(&true) {
            capped(&skin, cx, |corner| self.is_capped[faces.face_at(corner) as usize])?
        } else {
            skin
        };
        Mesh::concat(&[source.with_only_kinds(|kind| kind != Kind::Curve), skin.without_loose_points()])
    }
}

/// `new` with the attributes of `curves`, from the origins of its points, corners and faces.
pub fn as_faces(curves: &Mesh, new: Mesh, [points, corners, faces]: [Origins; 3]) -> Mesh {
    let curves = curves
        .clone()
        .without_normals()
        .without_attribute(names::DRAW_WIDTH)
        .without_attribute(names::SELECTION);
    curves.attributes().fold(new, |new, (domain, name, attribute)| match domain {
        Domain::Point => new.with_attribute(domain, name, attribute.carried(&points)),
        Domain::Corner(_) => new.with_attribute(Domain::FACE_CORNER, name, attribute.carried(&corners)),
        Domain::Primitive(_) => new.with_attribute(Domain::FACE, name, attribute.carried(&faces)),
        _ => new.with_attribute(domain, name, attribute.clone()),
    })
}
