//! Turning faces over.

use std::f64::consts::TAU;

use k3d_core::geometry::{Adjacency, Groups};
use k3d_core::prelude::*;
use petgraph::unionfind::UnionFind;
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
        let around = Adjacency::of(&mesh, cx.cache());
        let ((shells, mut flips), mut solids) = (shells(&around)?, Vec::new());
        let is_open = parallel::tabulate(around.len(), |face| {
            around.corners_of(face as u32).any(|side| around.on_edge(around.edge(side)).len() != 2)
        });
        for faces in shells.rows() {
            let (shell, is_closed) =
                (Shell { mesh: &mesh, faces }, !faces.iter().any(|&face| is_open[face as usize]));
            let apex = shell.points().next().unwrap_or_default();
            let measure = |&index: &u32| {
                let face = around.face(index as usize);
                let area = face.area_vector(mesh.points());
                sign(flips[index as usize])
                    * if is_closed { area.dot(face.centre(mesh.points()) - apex) } else { area.length() }
            };
            if faces.iter().map(measure).sum::<f64>() < 0.0 {
                shell.turn(&mut flips);
            }
            solids.extend((is_closed && self.cavities).then_some(shell));
        }
        cavities(&solids, &flips).into_iter().for_each(|shell| solids[shell as usize].turn(&mut flips));

        let is_flipped = |face: usize| flips[face];
        if !flips.contains(&true) {
            return Ok(mesh.clone());
        }
        Ok(mesh
            .clone()
            .with_normals_mapped(|face, normal| (!is_flipped(face)).then_some(normal))
            .with_faces_reversed(is_flipped))
    }
}

/// The faces of each connected shell, and whether each face must turn to agree with its shell's first.
fn shells(around: &Adjacency) -> Result<(Ragged<u32>, Vec<bool>)> {
    // Face `f` has the front `2 f` and the back `2 f + 1`. Each edge joins those that run into each other.
    let mut sheets = UnionFind::<u32>::new(2 * around.len());
    for edge in 0..around.edges.len() as u32 {
        let &[one, other] = around.on_edge(edge) else { continue };
        let front = 2 * around.face_at(one);
        let next = 2 * around.face_at(other) + u32::from(around.twin(one).is_none());
        if sheets.union(front, next) {
            let [from, to] = around.ends(edge);
            ensure!(
                sheets.union(front ^ 1, next ^ 1),
                "the surface has only one side: it joins its own back at the edge from point {from} to point {to}"
            );
        }
    }
    let sheets = sheets.into_labeling();
    let sheets = sheets.as_chunks::<2>().0;
    let Groups { groups, firsts } =
        Groups::of_equal(sheets.len(), |face| sheets[face][0].min(sheets[face][1]));
    let flips = parallel::tabulate(sheets.len(), |face| {
        sheets[face] != sheets[firsts[groups[face] as usize] as usize]
    });
    Ok((Ragged::group(firsts.len(), groups.iter().copied().zip(0..)), flips))
}

fn sign(is_flipped: bool) -> f64 {
    if is_flipped { -1.0 } else { 1.0 }
}

struct Shell<'a> {
    mesh: &'a Mesh,
    faces: &'a [u32],
}

impl Shell<'_> {
    fn points(&self) -> impl Iterator<Item = DVec3> {
        self.faces
            .iter()
            .flat_map(|&face| &self.mesh.faces()[face as usize])
            .map(|&point| self.mesh.points()[point as usize])
    }

    fn turn(&self, flips: &mut [bool]) {
        self.faces.iter().for_each(|&face| flips[face as usize] ^= true);
    }

    /// By the solid angle that its faces fill (Van Oosterom and Strackee).
    fn holds(&self, point: DVec3, flips: &[bool]) -> bool {
        let half_angle = |&face: &u32| {
            let corners = &self.mesh.faces()[face as usize];
            let fan = corners[1..].array_windows().map(|&[b, c]| {
                let [a, b, c] = [corners[0], b, c]
                    .map(|corner| (self.mesh.points()[corner as usize] - point).normalize_or_zero());
                a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
            });
            fan.sum::<f64>() * sign(flips[face as usize])
        };
        self.faces.iter().map(half_angle).sum::<f64>() > 0.75 * TAU
    }
}

/// The shells that lie inside an odd number of others.
fn cavities(shells: &[Shell], flips: &[bool]) -> Vec<u32> {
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
