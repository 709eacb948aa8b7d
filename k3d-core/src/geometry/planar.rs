//! Regions of a plane that may have holes.

use anyhow::{Result, anyhow};
use glam::{DVec2, DVec3, dvec2};
use rustc_hash::{FxHashMap, FxHashSet};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// Whether `point` is inside an odd number of the loops that `sides` make up.
pub fn is_inside(point: DVec2, sides: &[[DVec2; 2]]) -> bool {
    let passes_right = |[from, to]: &&[DVec2; 2]| {
        (from.y > point.y) != (to.y > point.y)
            && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    sides.iter().filter(passes_right).count() % 2 == 1
}

/// A triangulation that keeps every point and side it is given.
#[derive(Default)]
pub(super) struct Plan(ConstrainedDelaunayTriangulation<Point2<f64>>);

impl Plan {
    /// Gives its index, which is that of an earlier point at the same place if there is one.
    pub fn add_point(&mut self, point: DVec2) -> Result<u32> {
        let added = self.0.insert(spade::mitigate_underflow(Point2::new(point.x, point.y)));
        added
            .map(|vertex| vertex.index() as u32)
            .map_err(|error| anyhow!("an outline cannot be triangulated: {error}"))
    }

    /// Where it crosses an earlier side, both get a point.
    pub fn add_crossing_side(&mut self, from: u32, to: u32) {
        let [from, to] = [from, to].map(|index| FixedVertexHandle::from_index(index as usize));
        if from != to {
            self.0.add_constraint_and_split(from, to, |point| point);
        }
    }

    /// If it crosses an earlier side, it is left out.
    fn add_side(&mut self, from: u32, to: u32) {
        let [from, to] = [from, to].map(|index| FixedVertexHandle::from_index(index as usize));
        self.0.try_add_constraint(from, to);
    }

    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        self.0.vertices().map(|vertex| dvec2(vertex.position().x, vertex.position().y))
    }

    /// The anticlockwise triangles within `outlines`. Those that no side parts are tested as one, by the largest.
    pub fn triangles_inside(&self, outlines: &[[DVec2; 2]]) -> Vec<[u32; 3]> {
        let (mut is_seen, mut kept) = (vec![false; self.0.num_all_faces()], Vec::new());
        for start in self.0.inner_faces() {
            let mut is_new = |index: usize| !std::mem::replace(&mut is_seen[index], true);
            let (mut region, mut next) = (Vec::from_iter(is_new(start.fix().index()).then_some(start)), 0);
            while let Some(face) = region.get(next) {
                let open = face.adjacent_edges().into_iter().filter(|side| !side.is_constraint_edge());
                region.extend(
                    open.filter_map(|side| side.rev().face().as_inner())
                        .filter(|face| is_new(face.fix().index())),
                );
                next += 1;
            }
            let centre = region
                .iter()
                .max_by(|one, other| one.area().total_cmp(&other.area()))
                .map(|face| face.center());
            if centre.is_some_and(|centre| is_inside(dvec2(centre.x, centre.y), outlines)) {
                kept.extend(
                    region.iter().map(|face| face.vertices().map(|vertex| vertex.fix().index() as u32)),
                );
            }
        }
        kept
    }
}

/// Three corners for each triangle in an anticlockwise `outline`, unless two of its corners are at one place.
pub(super) fn delaunay(outline: &[DVec2]) -> Option<Vec<u32>> {
    let (mut plan, count) = (Plan::default(), outline.len() as u32);
    outline
        .iter()
        .zip(0..)
        .try_for_each(|(&point, corner)| (plan.add_point(point).ok()? == corner).then_some(()))?;
    let sides = (0..count).map(|corner| [corner, (corner + 1) % count]);
    sides.clone().for_each(|[from, to]| plan.add_side(from, to));
    let sides = Vec::from_iter(sides.map(|side| side.map(|corner| outline[corner as usize])));
    Some(plan.triangles_inside(&sides).into_flattened())
}

/// Cuts a face with holes into a few simple polygons on its own corners, wound as its outline is.
///
/// `loops` are the outline and then the holes. The result counts corners through them all. It is empty if
/// the face has no area.
pub fn without_holes(loops: &[Vec<DVec3>]) -> Result<Vec<Vec<u32>>> {
    let Some((outline, &origin)) = loops.first().and_then(|outline| Some((outline, outline.first()?))) else {
        return Ok(Vec::new());
    };
    let area: DVec3 = outline.array_windows().map(|&[from, to]| (from - origin).cross(to - origin)).sum();
    let (normal, size) = (area.normalize_or(DVec3::Z), area.length().sqrt().max(1e-100));
    let across = normal.any_orthonormal_vector();
    let flat = |&point: &DVec3| {
        dvec2((point - origin).dot(across), (point - origin).dot(normal.cross(across))) / size
    };

    let (mut plan, mut corner_of, mut sides, mut corners) = (Plan::default(), Vec::new(), Vec::new(), 0..);
    for ring in loops {
        let vertices = ring.iter().map(|point| plan.add_point(flat(point))).collect::<Result<Vec<_>>>()?;
        for (place, corner) in (0..ring.len()).zip(&mut corners) {
            let next = (place + 1) % ring.len();
            corner_of.extend((vertices[place] as usize == corner_of.len()).then_some(corner));
            sides.push(([vertices[place], vertices[next]], [flat(&ring[place]), flat(&ring[next])]));
        }
    }
    sides.iter().for_each(|&([from, to], _)| plan.add_side(from, to));
    let triangles = plan.triangles_inside(&Vec::from_iter(sides.into_iter().map(|(_, ends)| ends)));
    Ok(merge(&triangles)
        .into_iter()
        .map(|polygon| polygon.into_iter().map(|vertex| corner_of[vertex as usize]).collect())
        .collect())
}

/// Grows each polygon over its sides, for as long as a triangle brings a corner that it does not have yet.
fn merge(triangles: &[[u32; 3]]) -> Vec<Vec<u32>> {
    let sides = |[a, b, c]: [u32; 3]| [([a, b], c), ([b, c], a), ([c, a], b)];
    let (mut apexes, mut polygons) =
        (FxHashMap::from_iter(triangles.iter().copied().flat_map(sides)), Vec::new());
    for &[a, b, c] in triangles {
        if !apexes.contains_key(&[a, b]) {
            continue;
        }
        let (mut polygon, mut ahead, mut corners) = (vec![a], vec![a, c, b], FxHashSet::from_iter([a, b, c]));
        sides([a, b, c]).iter().for_each(|(side, _)| _ = apexes.remove(side));
        while let (Some(&from), Some(&to)) = (polygon.last(), ahead.last()) {
            if let Some(apex) = apexes.get(&[to, from]).copied().filter(|&apex| corners.insert(apex)) {
                sides([to, from, apex]).iter().for_each(|(side, _)| _ = apexes.remove(side));
                ahead.push(apex);
            } else {
                polygon.extend(ahead.pop());
            }
        }
        polygon.pop();
        polygons.push(polygon);
    }
    polygons
}
