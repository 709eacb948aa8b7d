//! Turning faces over.

use std::f64::consts::TAU;

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::Face;
use k3d_core::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::polygons;

/// Turns faces over, and the patches whose points are all selected.
#[derive(Node)]
pub struct FlipOrientation {
    pub input_mesh: Mesh,
    pub selection: Selection,
}

impl Evaluate for FlipOrientation {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = self.selection.apply(&self.input_mesh)?;
        let (faces, points) = (mesh.face_weights(cx.cache()), mesh.point_weights(cx.cache()));
        let are_points_marked = [Domain::FACE, Domain::FACE_CORNER]
            .iter()
            .all(|&domain| mesh.attribute(domain, names::SELECTION).is_none());
        let is_chosen = |patch: usize| {
            are_points_marked && mesh.primitives(Kind::Patch)[patch].iter().all(|&point| points.has(point))
        };
        let flipped = mesh
            .clone()
            .with_normals_mapped(|face, normal| Some(if faces.has(face as u32) { -normal } else { normal }));
        Ok(flipped.with_faces_reversed(|face| faces.has(face as u32)).with_patches_reversed(is_chosen))
    }
}

/// Turns faces so that neighbours agree on which side is out, and closed shells face outwards.
///
/// An open surface goes the way that most of its area does.
#[derive(Node)]
pub struct OrientFaces {
    pub input_mesh: Mesh,
    /// A closed shell inside another faces inwards, as the wall of a cavity does.
    #[prop(default = true)]
    pub cavities: bool,
}

impl Evaluate for OrientFaces {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &Selection::Input, cx)?;
        let (around, mut flips) = (Adjacency::of(&mesh, cx.cache()), vec![None; mesh.faces().len()]);
        let mut solids = Vec::new();
        for seed in 0..around.len() {
            if flips[seed].is_some() {
                continue;
            }
            let (faces, is_closed) = flood(&around, seed as u32, &mut flips)?;
            let shell = Shell { mesh: &mesh, faces };
            let (apex, sign) = (shell.points().next().unwrap_or_default(), |face: u32| {
                if flips[face as usize] == Some(true) { -1.0 } else { 1.0 }
            });
            let measure = |face: Face| match face.area_vector(mesh.points()) {
                area if is_closed => area.dot(face.centre(mesh.points()) - apex),
                area => area.length(),
            };
            if shell.faces.iter().map(|&face| sign(face) * measure(around.face(face as usize))).sum::<f64>()
                < 0.0
            {
                shell.turn(&mut flips);
            }
            solids.extend((is_closed && self.cavities).then_some(shell));
        }
        cavities(&solids, &flips).into_iter().for_each(|shell| solids[shell as usize].turn(&mut flips));

        let is_flipped = |face: usize| flips[face] == Some(true);
        if !(0..flips.len()).any(is_flipped) {
            return Ok(mesh.clone());
        }
        Ok(mesh
            .clone()
            .with_normals_mapped(|face, normal| (!is_flipped(face)).then_some(normal))
            .with_faces_reversed(is_flipped))
    }
}

/// Notes for each face that `seed` reaches whether it must turn to agree. Gives those, and whether they are closed.
fn flood(around: &Adjacency, seed: u32, flips: &mut [Option<bool>]) -> Result<(Vec<u32>, bool)> {
    let (mut faces, mut is_closed, mut next) = (vec![seed], true, 0);
    flips[seed as usize] = Some(false);
    while let Some(&face) = faces.get(next) {
        for side in around.corners_of(face) {
            let &[one, other] = around.on_edge(around.edge(side)) else {
                is_closed = false;
                continue;
            };
            let (neighbour, [from, to]) = (around.face_at(one + other - side), around.side(side));
            let wanted = flips[face as usize] != Some(around.twin(side).is_none());
            match flips[neighbour as usize].replace(wanted) {
                None => faces.push(neighbour),
                Some(found) => ensure!(
                    found == wanted,
                    "the surface has only one side: it joins its own back at the edge from point {from} to point {to}"
                ),
            }
        }
        next += 1;
    }
    Ok((faces, is_closed))
}

struct Shell<'a> {
    mesh: &'a Mesh,
    faces: Vec<u32>,
}

impl Shell<'_> {
    fn points(&self) -> impl Iterator<Item = DVec3> {
        self.faces
            .iter()
            .flat_map(|&face| &self.mesh.faces()[face as usize])
            .map(|&point| self.mesh.points()[point as usize])
    }

    fn turn(&self, flips: &mut [Option<bool>]) {
        self.faces.iter().for_each(|&face| flips[face as usize] = flips[face as usize].map(|flip| !flip));
    }

    /// By the solid angle that its faces fill (Van Oosterom and Strackee).
    fn holds(&self, point: DVec3, flips: &[Option<bool>]) -> bool {
        let half_angle = |&face: &u32| {
            let corners = &self.mesh.faces()[face as usize];
            let fan = corners[1..].array_windows().map(|&[b, c]| {
                let [a, b, c] = [corners[0], b, c]
                    .map(|corner| (self.mesh.points()[corner as usize] - point).normalize_or_zero());
                a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
            });
            fan.sum::<f64>() * if flips[face as usize] == Some(true) { -1.0 } else { 1.0 }
        };
        self.faces.iter().map(half_angle).sum::<f64>() > 0.75 * TAU
    }
}

/// The shells that lie inside an odd number of others.
fn cavities(shells: &[Shell], flips: &[Option<bool>]) -> Vec<u32> {
    const PROBES: usize = 8;

    let bounds = Vec::from_iter(shells.iter().map(|shell| Bounds::from_iter(shell.points())));
    let boxes = bounds.iter().enumerate().map(|(shell, own)| {
        GeomWithData::new(Rectangle::from_corners(own.min.to_array(), own.max.to_array()), shell)
    });
    let tree = RTree::bulk_load(boxes.collect());
    parallel::filter(shells.len(), |inner| {
        let (own, shell) = (bounds[inner], &shells[inner]);
        let holds = |&outer: &usize| {
            let is_within = bounds[outer].min.cmplt(own.min).all() && own.max.cmplt(bounds[outer].max).all();
            is_within
                && shell
                    .points()
                    .step_by(3 * shell.faces.len() / PROBES + 1)
                    .all(|point| shells[outer].holds(point, flips))
        };
        tree.locate_all_at_point(own.centre().to_array()).map(|found| found.data).filter(holds).count() % 2
            == 1
    })
}
