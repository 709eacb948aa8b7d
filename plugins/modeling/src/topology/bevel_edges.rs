//! Bevels are made point by point. Round a point, the bevelled edges part the faces into sectors. Each sector
//! shrinks back to a new point, an arc runs across each edge from one sector to the next, and a patch fills
//! what the arcs leave open.

use std::f64::consts::PI;

use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Corner, Rebuild, check_size};
use k3d_core::prelude::*;

use super::{
    corner_patch::{CornerPatch, Sample},
    cuts::Corners,
    inwards, mitre, polygons,
};

/// Where more bevels than this meet, the corner is one polygon.
const MOST_SIDES: usize = 64;

/// Replaces edges by flat or rounded strips.
///
/// Open edges stay. The new faces end up selected.
#[derive(Node)]
pub struct BevelEdges {
    pub input_mesh: Mesh,
    pub selection: Selection,
    /// How far each face shrinks back. If the faces have no room for that, it is less, with a warning.
    #[prop(default = 0.25, min = 0.0)]
    pub width: f64,
    /// The number of faces across a strip. More than one make it round.
    #[prop(default = 1, min = 1, max = 64)]
    pub segments: u32,
    /// Edges that bend by less than this stay.
    #[prop(min = 0.0, max = PI, unit = Angle)]
    pub min_angle: f64,
}

impl Evaluate for BevelEdges {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let mesh = polygons(&self.input_mesh, &self.selection, cx)?;
        let (around, normals) =
            (Adjacency::of(&mesh, cx.cache()), mesh.faces().par_map(|face| face.normal(mesh.points())));
        let is_bevelled = self.choose(&mesh, &around, &normals, cx)?;
        let (mut is_touched, mut count) = (vec![false; mesh.points().len()], 0.0);
        for edge in parallel::filter(is_bevelled.len(), |edge| is_bevelled[edge]) {
            around.ends(edge).iter().for_each(|&point| is_touched[point as usize] = true);
            count += 1.0;
        }
        if count == 0.0 || self.width == 0.0 {
            return Ok(mesh.clone());
        }
        check_size(count * f64::from(self.segments) * (1.0 + f64::from(self.segments / 2)), "faces")?;

        let layout = Layout { mesh: &mesh, around, normals, is_bevelled };
        let fans = layout.around.fans(|corner| is_touched[layout.around.point(corner) as usize]);
        let hubs = Vec::from_iter(
            parallel::tabulate(fans.len(), |fan| layout.hub(&fans[fan])).into_iter().flatten(),
        );
        let width = self.width.min(layout.room(&hubs));
        if width < self.width {
            cx.warn(format!("the faces have room for a width of only {width:.6}"));
        }
        let mut bevel = Bevel {
            layout: &layout,
            width,
            segments: self.segments as usize,
            rebuild: Rebuild::new(&mesh),
            replacements: Lists::new(mesh.faces().corners().len()),
            arcs: Lists::new(mesh.faces().corners().len()),
            added: Vec::new(),
        };
        for hub in &hubs {
            cx.check_cancelled()?;
            bevel.add_hub(hub);
        }
        Ok(bevel.finish())
    }
}

impl BevelEdges {
    fn choose(&self, mesh: &Mesh, around: &Adjacency, normals: &[DVec3], cx: &Context) -> Result<Vec<bool>> {
        let selected = mesh.edge_weights(cx.cache());
        let is_bevelled = |edge: u32| match *around.on_edge(edge) {
            [one, other] if selected.has(edge) && around.twin(one).is_some() => {
                let [one, other] = [one, other].map(|corner| normals[around.face_at(corner) as usize]);
                Ok(self.min_angle == 0.0 || one.dot(other) <= self.min_angle.cos() + 1e-12)
            }
            [_, _, ..] if selected.has(edge) => {
                let [from, to] = around.ends(edge);
                bail!(
                    "the edge from point {from} to point {to} is not between two faces that agree on which side is out"
                )
            }
            _ => Ok(false),
        };
        (0..around.edges.len() as u32).map(is_bevelled).collect()
    }
}

/// One fan of corners at the end of some bevelled edges.
struct Hub {
    /// Each sector's corners, and how far it moves for each unit of width. A bevelled edge leaves the first
    /// corner of each, except at the start of a fan that is open.
    sectors: Vec<(Vec<u32>, DVec3)>,
    is_closed: bool,
    /// Where a lone bevel ends: the corners between its two faces, which keep the old point.
    rest: Option<Vec<u32>>,
}

struct Layout<'a> {
    mesh: &'a Mesh,
    around: Adjacency<'a>,
    normals: Array<DVec3>,
    is_bevelled: Vec<bool>,
}

impl Layout<'_> {
    fn is_bevelled(&self, corner: u32) -> bool {
        self.is_bevelled[self.around.edge(corner) as usize]
    }

    fn normal(&self, corner: u32) -> DVec3 {
        self.normals[self.around.face_at(corner) as usize]
    }

    fn side(&self, corner: u32) -> DVec3 {
        let [from, to] = self.around.side(corner).map(|point| self.mesh.points()[point as usize]);
        to - from
    }

    fn inwards(&self, corner: u32) -> DVec3 {
        inwards(self.mesh, corner, self.normal(corner))
    }

    fn hub(&self, fan: &[u32]) -> Option<Hub> {
        let (first, is_closed) =
            (fan.iter().position(|&corner| self.is_bevelled(corner))?, self.around.is_closed(fan));
        let mut fan = fan.to_vec();
        fan.rotate_left(if is_closed { first } else { 0 });
        let (mut sectors, mut rest) =
            (Vec::from_iter(fan.chunk_by(|_, &next| !self.is_bevelled(next))), None);
        if let ([[first, between @ .., last]], true) = (&sectors[..], is_closed) {
            rest = Some(between.to_vec());
            sectors = vec![std::slice::from_ref(first), std::slice::from_ref(last)];
        }
        let step = |sector: &[u32]| {
            if rest.as_ref().is_some_and(Vec::is_empty) { DVec3::ZERO } else { self.step(sector) }
        };
        Some(Hub {
            sectors: sectors.into_iter().map(|sector| (sector.to_vec(), step(sector))).collect(),
            is_closed,
            rest,
        })
    }

    fn step(&self, sector: &[u32]) -> DVec3 {
        let (leaving, arriving) = (sector[0], self.around.previous(sector[sector.len() - 1]));
        let [after, before] = [leaving, arriving].map(|corner| self.inwards(corner));
        // Along a spoke that stays, the faces beside it stay flat.
        let slide = |spoke: DVec3, inwards: DVec3| {
            let spoke = spoke.normalize_or_zero();
            if spoke.dot(inwards) > 0.1 { spoke / spoke.dot(inwards) } else { inwards }
        };
        match (self.is_bevelled(leaving), self.is_bevelled(arriving), sector) {
            (true, true, &[one, other]) if self.normal(one).dot(self.normal(other)) < 1.0 - 1e-9 => {
                slide(self.side(other), after.midpoint(before))
            }
            (true, true, _) => mitre(after, before),
            (true, false, _) => slide(-self.side(arriving), after),
            (false, ..) => slide(self.side(leaving), before),
        }
    }

    /// The width at which the first side of a face shrinks to nothing.
    fn room(&self, hubs: &[Hub]) -> f64 {
        let mut shrinking = vec![[0.0f64; 2]; self.around.edges.len()];
        for (corners, step) in hubs.iter().flat_map(|hub| &hub.sectors) {
            for &corner in corners {
                for (side, sign) in [(corner, 1.0), (self.around.previous(corner), -1.0)] {
                    let (edge, along) = (self.around.edge(side), self.side(side));
                    let end = &mut shrinking[edge as usize]
                        [usize::from(self.around.ends(edge)[0] != self.around.point(corner))];
                    *end = end.max(sign * step.dot(along / along.length_squared()));
                }
            }
        }
        shrinking.iter().map(|[one, other]| 0.999 / (one + other)).fold(f64::INFINITY, f64::min)
    }
}

/// Some points for each of some corners.
struct Lists {
    ranges: Vec<[u32; 2]>,
    points: Vec<u32>,
}

impl Lists {
    fn new(corners: usize) -> Self {
        Self { ranges: vec![[0; 2]; corners], points: Vec::new() }
    }

    fn set(&mut self, corner: u32, points: &[u32]) {
        self.ranges[corner as usize] =
            [self.points.len(), self.points.len() + points.len()].map(|end| end as u32);
        self.points.extend(points);
    }

    fn of(&self, corner: u32) -> &[u32] {
        let [start, end] = self.ranges[corner as usize];
        &self.points[start as usize..end as usize]
    }
}

struct Bevel<'a> {
    layout: &'a Layout<'a>,
    width: f64,
    segments: usize,
    rebuild: Rebuild<'a>,
    /// The points that stand for an old corner.
    replacements: Lists,
    /// At the start of each bevelled side: the points from the other face to its own.
    arcs: Lists,
    added: Vec<u32>,
}

impl Bevel<'_> {
    fn add_hub(&mut self, hub: &Hub) {
        let (layout, corner) = (self.layout, hub.sectors[0].0[0]);
        let (old, count) = (layout.around.point(corner), hub.sectors.len());
        let tapers = hub.rest.as_ref().is_some_and(Vec::is_empty);
        let points = Vec::from_iter(hub.sectors.iter().map(|(corners, step)| {
            let point = if tapers {
                old
            } else {
                self.rebuild.copy_point(old, self.rebuild.position(old) + self.width * step)
            };
            corners.iter().for_each(|&corner| self.replacements.set(corner, &[point]));
            point
        }));

        let starts =
            Vec::from_iter((0..count).filter(|&sector| layout.is_bevelled(hub.sectors[sector].0[0])));
        let (mut rim, mut samples) = (Vec::new(), Vec::new());
        for &sector in &starts {
            let side = hub.sectors[sector].0[0];
            if hub.is_closed && starts.len() == 2 && sector == 1 {
                // One bevel runs on into the other.
                self.arcs.set(side, &Vec::from_iter(self.arcs.of(corner).iter().rev().copied()));
                return;
            }
            let [from, to] = [sector + count - 1, sector].map(|sector| points[sector % count]);
            let places = self.arc(side, [from, to], starts.len() > 2);
            let between = places[1..]
                .iter()
                .map(|&[place, _]| if tapers { old } else { self.rebuild.copy_point(old, place) });
            let arc = Vec::from_iter([from].into_iter().chain(between).chain([to]));
            rim.extend(&arc);
            samples.extend(places);
            self.arcs.set(side, &arc);
        }
        rim.dedup();

        match hub.rest.as_deref() {
            Some([]) => {}
            Some(&[only]) => self.replacements.set(only, &rim),
            Some(&[first, .., last]) => {
                self.replacements.set(first, &[old, points[0]]);
                self.replacements.set(last, &[points[1], old]);
                self.add(corner, rim.into_iter().chain([old]));
            }
            None if hub.is_closed && (3..=MOST_SIDES).contains(&count) => {
                let CornerPatch { faces, inner } = CornerPatch::new(&samples, count);
                rim.truncate(samples.len());
                rim.extend(inner.into_iter().map(|place| self.rebuild.copy_point(old, place)));
                faces.iter().for_each(|face| self.add(corner, face.iter().map(|&at| rim[at])));
            }
            None if starts.len() > 1 => self.add(corner, rim),
            None => {}
        }
    }

    /// The arc across a bevelled `side`, but for its last point. Seen along the side, it is part of a circle.
    fn arc(&self, side: u32, ends: [u32; 2], is_square: bool) -> Vec<Sample> {
        let (layout, [from, to]) = (self.layout, ends.map(|point| self.rebuild.position(point)));
        let normals = [layout.around.twin(side).unwrap_or(side), side].map(|corner| layout.normal(corner));
        let (old, along) =
            (self.rebuild.position(layout.around.point(side)), layout.side(side).normalize_or_zero());
        let control = if is_square { old + along * along.dot(from.midpoint(to) - old) } else { old };
        let angle = normals[0].dot(normals[1]).clamp(-1.0, 1.0).acos().clamp(1e-4, 0.99 * PI);
        let weight = (0.5 * angle).cos();
        let sample = |step: usize| {
            // A rational Bezier curve, at even angles.
            let part = 0.5
                + 0.5 * ((step as f64 / self.segments as f64 - 0.5) * 0.5 * angle).tan()
                    / (0.25 * angle).tan();
            let shares = dvec3((1.0 - part).powi(2), 2.0 * weight * part * (1.0 - part), part * part);
            let place =
                control + (shares.x * (from - control) + shares.z * (to - control)) / shares.element_sum();
            let middle = normals[0].midpoint(normals[1]) / (weight * weight);
            [place, (shares.x * normals[0] + shares.y * middle + shares.z * normals[1]).normalize_or_zero()]
        };
        (0..self.segments).map(sample).collect()
    }

    /// Adds a face that takes after the face of an old `corner`.
    fn add(&mut self, corner: u32, points: impl IntoIterator<Item = u32>) {
        let corners =
            Corners::from_iter(points.into_iter().map(|point| self.rebuild.slid(corner, point).across()));
        self.added.extend(self.rebuild.add(self.layout.around.face_at(corner), corners));
    }

    fn finish(mut self) -> Mesh {
        let (layout, around) = (self.layout, &self.layout.around);
        for face in (0..around.len() as u32)
            .filter(|&face| around.corners_of(face).any(|corner| !self.replacements.of(corner).is_empty()))
        {
            let mut outline = Corners::new();
            for corner in around.corners_of(face) {
                let points @ [_, ..] = self.replacements.of(corner) else {
                    outline.push(Corner::of(around, corner));
                    continue;
                };
                outline.extend(points.iter().map(|&point| self.rebuild.slid(corner, point).across()));
                outline
                    .last_mut()
                    .into_iter()
                    .filter(|_| !layout.is_bevelled(corner))
                    .for_each(|last| *last = last.along(corner));
            }
            self.rebuild.put(face, outline);
        }

        let (last, arcs) = (self.segments, std::mem::replace(&mut self.arcs, Lists::new(0)));
        for edge in (0..around.edges.len() as u32).filter(|&edge| layout.is_bevelled[edge as usize]) {
            let [side, twin] = [0, 1].map(|place| around.on_edge(edge)[place]);
            let (near, far) = (arcs.of(side), arcs.of(twin));
            for step in 0..last {
                let quad = [far[step], near[last - step], near[last - step - 1], far[step + 1]];
                self.add(if 2 * step < last { side } else { twin }, quad);
            }
        }
        self.rebuild.select(Domain::FACE, self.added);
        self.rebuild.finish()
    }
}
