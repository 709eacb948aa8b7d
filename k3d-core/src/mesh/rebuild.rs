//! Changing some of a mesh's faces. What is not mentioned stays, and every attribute follows.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Attribute, Domain, Faces, Lineage, Mesh, Origins, names};
use crate::data::{NONE, Offsets, Ragged, parallel};
use crate::geometry::{barycentric, without_holes};

/// A corner of a new face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corner {
    /// Its point.
    pub point: u32,
    /// The old corner, or the blend of old corners, that its attributes come from.
    source: u32,
    /// The old corner whose edge its own edge lies on, or [`NONE`].
    edge: u32,
}

impl Corner {
    /// An old corner, as it is.
    #[inline]
    pub fn of(faces: &Faces, corner: u32) -> Self {
        Self::at_rest(corner, faces.point(corner))
    }

    /// With the attributes that an old corner had at the start, at any point.
    #[inline]
    pub fn at_rest(corner: u32, point: u32) -> Self {
        Self { point, source: corner, edge: corner }
    }

    /// With the same attributes, at another point.
    #[inline]
    pub fn at(self, point: u32) -> Self {
        Self { point, ..self }
    }

    /// With an edge that leaves it along the side of an old `corner`.
    #[inline]
    pub fn along(self, corner: u32) -> Self {
        Self { edge: corner, ..self }
    }

    /// With an edge that is new.
    #[inline]
    pub fn across(self) -> Self {
        self.along(NONE)
    }
}

/// The corners of the old faces, as they are now.
#[derive(Clone, Copy)]
pub struct OldCorners<'a> {
    points: &'a [u32],
    origins: Option<&'a [[u32; 2]]>,
}

impl OldCorners<'_> {
    /// One of them.
    #[inline]
    pub fn get(self, corner: u32) -> Corner {
        let [source, edge] = self.origins.map_or([corner; 2], |origins| origins[corner as usize]);
        Corner { point: self.points[corner as usize], source, edge }
    }
}

/// Blends of old elements, numbered after those.
#[derive(Default)]
struct Blends {
    sizes: Vec<u32>,
    shares: Vec<(u32, f64)>,
}

impl Blends {
    fn push(&mut self, shares: &[(u32, f64)]) {
        self.sizes.push(shares.len() as u32);
        self.shares.extend_from_slice(shares);
    }

    fn after(&self, old_count: usize) -> Origins {
        let sizes = std::iter::repeat_n(1, old_count).chain(self.sizes.iter().map(|&size| size as usize));
        let shares = (0..old_count as u32).map(|old| (old, 1.0)).chain(self.shares.iter().copied());
        Origins::Weighted(Ragged::new(Offsets::from_sizes(sizes), Vec::from_iter(shares)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It takes an old face's index.
    Heir,
    /// A further piece of an old face.
    Piece,
    /// New surface, which stored normals say nothing about.
    Added,
}

/// A mesh whose faces are being changed. New points and faces are numbered after the old ones.
///
/// ```
/// use k3d_core::mesh::Rebuild;
/// use k3d_core::prelude::*;
///
/// let quad = Mesh::new([DVec3::ZERO, DVec3::X, dvec3(1.0, 1.0, 0.0), DVec3::Y]);
/// let quad = quad.with_faces(Faces::from_iter([[0, 1, 2, 3]]));
///
/// let mut rebuild = Rebuild::new(&quad);
/// let [a, b, c, d] = [0, 1, 2, 3].map(|corner| rebuild.corner(corner));
/// rebuild.put(0, [a, b, c.across()]);
/// rebuild.put(0, [a.across(), c, d]);
/// assert_eq!(*rebuild.finish().faces(), Faces::from_iter([[0, 1, 2], [0, 2, 3]]));
/// ```
pub struct Rebuild<'a> {
    old: &'a Mesh,
    points: Vec<DVec3>,
    corners: Vec<u32>,
    /// For each new face.
    sizes: Vec<u32>,
    parents: Vec<u32>,
    roles: Vec<Role>,
    /// What stands at each old face's index: itself, a new face, or [`NONE`].
    places: Vec<u32>,
    /// These are kept only if there are attributes to carry.
    point_blends: Option<Blends>,
    corner_blends: Blends,
    corner_origins: Option<Vec<[u32; 2]>>,
    selection: Vec<(Domain, Vec<u32>)>,
}

/// Points and corners.
impl<'a> Rebuild<'a> {
    /// Starts from `mesh`.
    pub fn new(mesh: &'a Mesh) -> Self {
        Self::with_room(mesh, 0, 0)
    }

    /// The same, where it is known how many points and corners will be added.
    pub fn with_room(mesh: &'a Mesh, points: usize, corners: usize) -> Self {
        fn roomy<T: Copy>(old: &[T], more: usize) -> Vec<T> {
            let mut all = Vec::with_capacity(old.len() + more);
            all.extend_from_slice(old);
            all
        }
        let has = |domain| mesh.attributes().any(|(other, ..)| other == domain);
        let (points, corners) = (|| roomy(mesh.points(), points), || roomy(mesh.faces().corners(), corners));
        let (points, corners) = rayon::join(points, corners);
        Self {
            old: mesh,
            points,
            sizes: Vec::new(),
            parents: Vec::new(),
            roles: Vec::new(),
            places: (0..mesh.faces().len() as u32).collect(),
            point_blends: has(Domain::Point).then(Blends::default),
            corner_blends: Blends::default(),
            corner_origins: has(Domain::FACE_CORNER)
                .then(|| (0..corners.len() as u32).map(|own| [own; 2]).collect()),
            corners,
            selection: Vec::new(),
        }
    }

    /// Where an old or a new point is.
    #[inline]
    pub fn position(&self, point: u32) -> DVec3 {
        self.points[point as usize]
    }

    /// The index that the next new point gets.
    pub fn point_count(&self) -> u32 {
        self.points.len() as u32
    }

    /// Adds a point with the attributes of an old one.
    pub fn copy_point(&mut self, source: u32, position: DVec3) -> u32 {
        self.add_point(&[(source, 1.0)], position)
    }

    /// Adds `count` such points in parallel, and gives the first.
    pub fn copy_points(
        &mut self,
        count: usize,
        source: impl Fn(usize) -> u32,
        position: impl Fn(usize) -> DVec3 + Sync,
    ) -> u32 {
        self.point_blends
            .iter_mut()
            .for_each(|blends| (0..count).for_each(|new| blends.push(&[(source(new), 1.0)])));
        parallel::append(&mut self.points, count, position);
        self.point_count() - count as u32
    }

    /// Adds a point whose attributes are a blend of old points'.
    pub fn add_point(&mut self, shares: &[(u32, f64)], position: DVec3) -> u32 {
        self.point_blends.iter_mut().for_each(|blends| blends.push(shares));
        self.points.push(position);
        self.point_count() - 1
    }

    /// An old corner, as it is now.
    #[inline]
    pub fn corner(&self, corner: u32) -> Corner {
        OldCorners { points: &self.corners, origins: self.corner_origins.as_deref() }.get(corner)
    }

    /// A corner at `point` whose attributes are a blend of old corners'. Its edge is new.
    pub fn blend_corners(&mut self, shares: &[(u32, f64)], point: u32) -> Corner {
        let source = (self.old.faces().corners().len() + self.corner_blends.sizes.len()) as u32;
        self.corner_origins.iter().for_each(|_| self.corner_blends.push(shares));
        Corner { point, source, edge: NONE }
    }

    /// The same with a new point, which is that blend of the corners' points. The shares add up to 1.
    pub fn blend(&mut self, shares: &[(u32, f64)]) -> Corner {
        let on_points = SmallVec::<[_; 8]>::from_iter(
            shares.iter().map(|&(corner, share)| (self.old.faces().point(corner), share)),
        );
        let point = self.add_point(
            &on_points,
            on_points.iter().map(|&(point, share)| share * self.position(point)).sum(),
        );
        self.blend_corners(shares, point)
    }

    /// An old corner moved to `point`, with attributes that go on over its face as they do beside it.
    pub fn slid(&mut self, corner: u32, point: u32) -> Corner {
        if self.corner_origins.is_none() {
            return self.corner(corner).at(point);
        }
        let faces = self.old.faces();
        let (all, next) = (faces.corners_of(faces.face_at(corner)), faces.next(corner));
        let opposite = all.start + (corner - all.start + all.len() as u32 / 2) % all.len() as u32;
        // The neighbours may lie in a line with it.
        let shares = [faces.previous(corner), opposite].into_iter().find_map(|third| {
            let triangle = [corner, next, third];
            let shares =
                barycentric(triangle.map(|corner| self.position(faces.point(corner))), self.position(point))?;
            Some([0, 1, 2].map(|at| (triangle[at], shares[at])))
        });
        shares
            .map_or(self.corner(corner).at(point), |shares| self.blend_corners(&shares, point).along(corner))
    }
}

/// Faces.
impl Rebuild<'_> {
    /// Changes one corner of an old face that stays. The face loses its stored normals.
    #[inline]
    pub fn set(&mut self, old: u32, corner: Corner) {
        self.corners[old as usize] = corner.point;
        self.corner_origins
            .iter_mut()
            .for_each(|origins| origins[old as usize] = [corner.source, corner.edge]);
    }

    /// The same where only the point changes: the corners in each row of `fans` go to one, from `first` on.
    pub fn move_corners(&mut self, fans: &Ragged<u32>, first: u32) {
        let corners = &mut self.corners[..];
        for (fan, point) in fans.rows().zip(first..) {
            fan.iter().for_each(|&corner| corners[corner as usize] = point);
        }
    }

    /// Leaves an old face out.
    pub fn remove(&mut self, face: u32) {
        self.places[face as usize] = NONE;
    }

    /// Replaces an old face by a piece of its surface. The first piece takes its index; the rest go last.
    ///
    /// Of neighbouring corners at one point only the last counts, and fewer than three make no face.
    pub fn put(&mut self, face: u32, corners: impl IntoIterator<Item = Corner>) {
        let is_first = [face, NONE].contains(&self.places[face as usize]);
        let new = self.push(face, corners, if is_first { Role::Heir } else { Role::Piece });
        if is_first {
            self.places[face as usize] = new.unwrap_or(NONE);
        }
    }

    /// Adds a face of new surface, with the attributes of an old `parent`. Gives its number for a selection.
    pub fn add(&mut self, parent: u32, corners: impl IntoIterator<Item = Corner>) -> Option<u32> {
        self.push(parent, corners, Role::Added)
    }

    /// Adds `count` quads in parallel, each with its parent, and gives their numbers.
    pub fn add_quads(
        &mut self,
        count: usize,
        quad: impl Fn(OldCorners, usize) -> (u32, [Corner; 4]) + Sync,
    ) -> std::ops::Range<u32> {
        let (first, corner_count, face_count) = (self.face_count(), self.corners.len(), self.parents.len());
        rayon::join(
            || self.corners.resize(corner_count + 4 * count, 0),
            || {
                self.parents.resize(face_count + count, 0);
                self.sizes.resize(face_count + count, 4);
                self.roles.resize(face_count + count, Role::Added);
            },
        );
        let (points, new) = self.corners.split_at_mut(corner_count);
        let old = OldCorners { points, origins: self.corner_origins.as_deref() };
        let quads = new.as_chunks_mut().0.par_iter_mut().zip(&mut self.parents[face_count..]);
        quads.enumerate().with_min_len(4096).for_each(|(place, (points, parent))| {
            let (own, [a, b, c, d]) = quad(old, place);
            (*parent, *points) = (own, [a.point, b.point, c.point, d.point]);
        });
        let tracked = if self.corner_origins.is_some() { count } else { 0 };
        let origins = parallel::tabulate(tracked, |place| {
            quad(old, place).1.map(|corner| [corner.source, corner.edge])
        });
        self.corner_origins.iter_mut().for_each(|all| all.extend(origins.as_flattened()));
        first..self.face_count()
    }

    /// Cuts a flat region into simple polygons on its own corners. Its `loops` are an outline and holes that
    /// are wound the other way. There are none if the loops cross, or do not bound one region.
    pub fn pieces(&self, loops: Vec<Vec<Corner>>) -> Option<Vec<Vec<Corner>>> {
        let mut seen = FxHashSet::default();
        if loops.len() == 1 && loops[0].iter().all(|corner| seen.insert(corner.point)) {
            return Some(loops);
        }
        let places =
            |ring: &Vec<Corner>| Vec::from_iter(ring.iter().map(|corner| self.position(corner.point)));
        let (polygons, all) =
            (without_holes(&Vec::from_iter(loops.iter().map(places))).ok()?, loops.concat());
        let mut sides = FxHashMap::from_iter(loops.iter().flat_map(|ring| sides_of(ring)));
        let mut pieces = Vec::from_iter(
            polygons.iter().map(|polygon| Vec::from_iter(polygon.iter().map(|&at| all[at as usize]))),
        );
        for piece in &mut pieces {
            let own = sides_of(piece).map(|(side, corner)| sides.remove(&side).unwrap_or(corner.across()));
            *piece = own.collect();
        }
        (sides.is_empty() && !pieces.is_empty()).then_some(pieces)
    }

    fn face_count(&self) -> u32 {
        (self.places.len() + self.sizes.len()) as u32
    }

    fn push(&mut self, parent: u32, corners: impl IntoIterator<Item = Corner>, role: Role) -> Option<u32> {
        let all = SmallVec::<[_; 8]>::from_iter(corners);
        let kept = SmallVec::<[_; 8]>::from_iter(
            sides_of(&all).filter(|([from, to], _)| from != to).map(|(_, corner)| corner),
        );
        (kept.len() >= 3).then(|| {
            self.corners.extend(kept.iter().map(|corner| corner.point));
            self.corner_origins
                .iter_mut()
                .for_each(|origins| origins.extend(kept.iter().map(|corner| [corner.source, corner.edge])));
            self.sizes.push(kept.len() as u32);
            self.parents.push(parent);
            self.roles.push(role);
            self.face_count() - 1
        })
    }
}

fn sides_of(ring: &[Corner]) -> impl Iterator<Item = ([u32; 2], Corner)> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| ([from.point, to.point], *from))
}

/// The result.
impl Rebuild<'_> {
    /// Makes these points or faces the result's selection. A mesh that has none stays without.
    pub fn select(&mut self, domain: Domain, chosen: impl IntoIterator<Item = u32>) {
        if self.old.has_selection() {
            self.selection.push((domain, chosen.into_iter().collect()));
        }
    }

    /// The new mesh, without the points that faces no longer use.
    pub fn finish(self) -> Mesh {
        let old = self.old;
        self.finish_keeping_points().without_points_freed_from(old)
    }

    /// The new mesh, with every point at its index.
    pub fn finish_keeping_points(mut self) -> Mesh {
        let (old, old_faces) = (self.old, self.old.faces());
        let sizes = old_faces
            .offsets()
            .ranges()
            .map(|face| face.len())
            .chain(self.sizes.iter().map(|&size| size as usize));
        let common = old_faces.offsets().uniform_size();
        let offsets = match common
            .filter(|&common| parallel::position(&self.sizes, |&size| size != common as u32).is_none())
        {
            Some(size) => Offsets::uniform(self.face_count() as usize, size),
            None => Offsets::from_sizes(sizes),
        };
        let faces = Faces::from(Ragged::new(offsets, std::mem::take(&mut self.corners)));
        let points = std::mem::take(&mut self.points).into();
        let mut mesh = old.rebuilt(points, faces.clone(), &self).without_creases_from(old.points().len());
        mesh = mesh.with_normals_mapped(|face, normal| match face.checked_sub(old_faces.len()) {
            Some(new) => (self.roles[new] != Role::Added).then_some(normal),
            None => (faces[face] == old_faces[face]).then_some(normal),
        });

        if !self.selection.is_empty() {
            mesh = mesh.without_attribute(names::SELECTION);
        }
        for (domain, chosen) in &self.selection {
            let mut rows = vec![NONE; mesh.count(*domain)];
            chosen.iter().for_each(|&element| rows[element as usize] = 0);
            mesh = mesh.with_attribute(*domain, names::SELECTION, Attribute::indexed([1.0], rows));
        }
        if self.places.iter().copied().eq(0..old_faces.len() as u32) {
            return mesh;
        }
        let last = self.roles.iter().zip(old_faces.len() as u32..).filter(|&(&role, _)| role != Role::Heir);
        self.places.retain(|&face| face != NONE);
        self.places.extend(last.map(|(_, face)| face));
        mesh.with_only(super::Kind::Face, &self.places)
    }

    fn corner_origins(&self, part: usize) -> Origins {
        Origins::Copied(self.corner_origins.iter().flatten().map(|origins| origins[part]).collect())
    }
}

impl Lineage for Rebuild<'_> {
    fn points(&self) -> Origins {
        self.point_blends
            .as_ref()
            .expect("they are kept if points have attributes")
            .after(self.old.points().len())
    }

    fn faces(&self) -> Origins {
        Origins::Copied((0..self.old.faces().len() as u32).chain(self.parents.iter().copied()).collect())
    }

    fn corners(&self) -> Origins {
        if self.corner_blends.sizes.is_empty() {
            return self.corner_origins(0);
        }
        self.corner_blends.after(self.old.faces().corners().len()).then(self.corner_origins(0))
    }

    fn edges(&self) -> Origins {
        self.corner_origins(1)
    }
}
