//! Closed outlines: finding them along open edges, and filling them.

use k3d_core::geometry::{Adjacency, is_inside};
use k3d_core::mesh::{Corner, Rebuild};
use k3d_core::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;

/// A loop of open edges. Each step is a corner whose side it walks, and the corner that it starts from.
pub struct Rim(pub Vec<(u32, u32)>);

impl Rim {
    /// The simple loops among the open sides that `is_wanted` accepts, and a side that is in none, if any.
    pub fn find(around: &Adjacency, is_wanted: impl Fn(u32) -> bool + Sync) -> (Vec<Self>, Option<u32>) {
        let open = parallel::filter(around.corners().len(), |corner| {
            around.is_open(corner as u32) && is_wanted(corner as u32)
        });
        let mut unused = FxHashMap::<u32, Vec<u32>>::default();
        open.iter().for_each(|&corner| {
            around.side(corner).iter().for_each(|&end| unused.entry(end).or_default().push(corner))
        });

        let (mut rims, mut stray, mut path, mut places) =
            (Vec::new(), None, Vec::<(u32, u32)>::new(), FxHashMap::default());
        for &seed in &open {
            let mut point = around.point(seed);
            loop {
                if let Some(place) = places.remove(&point) {
                    let rim = path.split_off(place);
                    rim.iter().for_each(|&(_, start)| _ = places.remove(&around.point(start)));
                    rims.push(Self(rim));
                }
                // Where holes touch, the way on round a hole is in another fan than the way in.
                let turn = |&corner: &u32| around.twin(corner).map(|twin| around.next(twin));
                let ways = &unused[&point];
                let same_fan = path.last().filter(|_| ways.len() > 1).and_then(|&(side, _)| {
                    std::iter::successors(Some(around.next(side)), turn).take(around.corners().len()).last()
                });
                let Some(&side) =
                    ways.iter().min_by_key(|&&side| (around.point(side) != point, Some(side) == same_fan))
                else {
                    let Some((side, start)) = path.pop() else { break };
                    (stray, point) = (Some(side), around.point(start));
                    places.remove(&point);
                    continue;
                };
                let [from, to] = around.side(side);
                [from, to]
                    .iter()
                    .for_each(|end| unused.entry(*end).or_default().retain(|&other| other != side));
                places.insert(point, path.len());
                path.push((side, if from == point { side } else { around.next(side) }));
                point = if from == point { to } else { from };
            }
        }
        (rims, stray)
    }

    /// The corners of the face that closes it, wound to match most of the faces round it.
    pub fn cap(&self, faces: &Faces) -> Vec<Corner> {
        let mut corners = Vec::from_iter(self.0.iter().map(|&(_, start)| Corner::of(faces, start).across()));
        if 2 * self.0.iter().filter(|(side, start)| side == start).count() >= self.0.len() {
            corners.reverse();
        }
        corners
    }
}

/// `mesh` with the loops of open sides that `is_wanted` accepts closed. A loop inside another is a hole in its cap.
pub fn capped(mesh: &Mesh, cx: &Context, is_wanted: impl Fn(u32) -> bool + Sync) -> Result<Mesh> {
    let (around, mut rebuild) = (Adjacency::of(mesh, cx.cache()), Rebuild::new(mesh));
    for rim in Rim::find(&around, is_wanted).0 {
        rebuild.add(around.face_at(rim.0[0].0), rim.cap(&around));
    }
    nested(&rebuild.finish_keeping_points(), mesh.faces().len() as u32, Holes::WoundBackwards)
}

/// Faces that cover anticlockwise `loops`, without the clockwise ones inside those.
pub fn filled(loops: &[Vec<DVec3>]) -> Result<Mesh> {
    let points = loops.concat();
    let faces = Ragged::new(
        Offsets::from_sizes(loops.iter().map(Vec::len)),
        Array::from_iter(0..points.len() as u32),
    );
    nested(&Mesh::new(points).with_faces(faces.into()), 0, Holes::WoundBackwards)
}

/// Which loops inside another are holes in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Holes {
    WoundBackwards,
    All,
}

/// `mesh` with each face from `first` on cut out of the one of those that it lies in.
pub fn nested(mesh: &Mesh, first: u32, holes: Holes) -> Result<Mesh> {
    let (faces, mut rebuild) = (mesh.faces(), Rebuild::new(mesh));
    let own = first..faces.len() as u32;
    let places =
        |face: u32| faces[face as usize].iter().map(|&point| mesh.points()[point as usize]).collect();
    let loops = Vec::from_iter(own.clone().map(places));
    let outlines = outlines_of(&loops, holes);
    let regions = Ragged::group(
        loops.len(),
        (0..).zip(&outlines).filter_map(|(hole, &outline)| Some((outline? as u32, first + hole))),
    );
    for (face, inner) in own.zip(regions.rows()).filter(|(_, inner)| !inner.is_empty()) {
        let area = |face: u32| faces.face(face as usize).area_vector(mesh.points());
        let ring = |&other: &u32| {
            let mut corners = Vec::from_iter(faces.corners_of(other).map(|corner| rebuild.corner(corner)));
            if other != face && area(other).dot(area(face)) > 0.0 {
                corners.reverse();
            }
            corners
        };
        let pieces = rebuild.pieces([face].iter().chain(inner).map(ring).collect());
        let pieces =
            pieces.with_context(|| format!("outlines cross near {}", loops[(face - first) as usize][0]))?;
        pieces.into_iter().for_each(|piece| rebuild.put(face, piece));
        inner.iter().for_each(|&hole| rebuild.remove(hole));
    }
    Ok(rebuild.finish_keeping_points())
}

/// Twice as long as the area of a loop, along its normal.
pub fn area_of(ring: &[DVec3]) -> DVec3 {
    ring.array_windows().map(|&[from, to]| (from - ring[0]).cross(to - ring[0])).sum()
}

/// For each loop that is a hole, its outline: the smallest loop in its plane that holds it.
pub fn outlines_of(loops: &[Vec<DVec3>], holes: Holes) -> Vec<Option<usize>> {
    let areas = Vec::from_iter(loops.iter().map(|ring| area_of(ring)));
    let mut by_size = Vec::from_iter((0..loops.len()).filter(|&ring| areas[ring].length().is_normal()));
    by_size.sort_by(|&one, &other| areas[other].length().total_cmp(&areas[one].length()));
    let slack = |ring: usize| 1e-6 * areas[ring].length().sqrt();
    let boxes = by_size.iter().enumerate().map(|(rank, &ring)| {
        let Bounds { min, max } = Bounds::from_iter(loops[ring].iter().copied()).grown(slack(ring));
        GeomWithData::new(Rectangle::from_corners(min.to_array(), max.to_array()), rank)
    });
    let (tree, mut outlines) = (RTree::bulk_load(boxes.collect()), vec![None; loops.len()]);
    for (rank, &ring) in by_size.iter().enumerate() {
        let probe = loops[ring][0].midpoint(loops[ring][1]);
        let holds = |&outer: &usize| {
            let (normal, origin) = (areas[outer].normalize(), loops[outer][0]);
            let (x, y) = normal.any_orthonormal_pair();
            let flat = |point: DVec3| dvec2((point - origin).dot(x), (point - origin).dot(y));
            let sides = loops[outer]
                .iter()
                .zip(loops[outer].iter().cycle().skip(1))
                .map(|(&from, &to)| [flat(from), flat(to)]);
            loops[ring].iter().all(|&point| (point - origin).dot(normal).abs() <= slack(outer))
                && is_inside(flat(probe), &Vec::from_iter(sides))
        };
        let larger =
            tree.locate_all_at_point(probe.to_array()).map(|found| found.data).filter(|&other| other < rank);
        let smallest = larger.filter(|&other| holds(&by_size[other])).max().map(|other| by_size[other]);
        outlines[ring] = smallest.filter(|&outer| {
            outlines[outer].is_none() && (holes == Holes::All || areas[outer].dot(areas[ring]) < 0.0)
        });
    }
    outlines
}
