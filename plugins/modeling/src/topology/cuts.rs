//! New points on edges, which every face on such an edge takes in.

use k3d_core::data::NONE;
use k3d_core::geometry::Adjacency;
use k3d_core::mesh::{Corner, Rebuild};
use k3d_core::prelude::*;
use smallvec::SmallVec;

pub type Corners = SmallVec<[Corner; 8]>;

pub struct Cuts<'a> {
    around: &'a Adjacency<'a>,
    /// The place of each edge among those that are cut.
    places: Vec<u32>,
    count: usize,
    first_point: u32,
    /// How far each new point is from its edge's lower end.
    fractions: Vec<f64>,
}

impl<'a> Cuts<'a> {
    /// Adds `count` points to each of `edges`, at a `fraction(edge, step)` of the way from its lower end.
    pub fn new(
        rebuild: &mut Rebuild,
        around: &'a Adjacency,
        edges: &[u32],
        count: u32,
        fraction: impl Fn(u32, u32) -> f64,
    ) -> Result<Self> {
        k3d_core::mesh::check_size(edges.len() as f64 * f64::from(count), "points")?;
        let (mut places, mut fractions, first_point) =
            (vec![NONE; around.edges.len()], Vec::new(), rebuild.point_count());
        for (&edge, place) in edges.iter().zip(0..) {
            places[edge as usize] = place;
            let [from, to] = around.ends(edge);
            for along in (0..count).map(|step| fraction(edge, step)) {
                rebuild.add_point(
                    &[(from, 1.0 - along), (to, along)],
                    rebuild.position(from).lerp(rebuild.position(to), along),
                );
                fractions.push(along);
            }
        }
        Ok(Self { around, places, count: count as usize, first_point, fractions })
    }

    /// Each new point on a corner's side in turn, with how far along it is.
    pub fn along(&self, corner: u32) -> impl Iterator<Item = (u32, f64)> {
        let edge = self.around.edge(corner);
        let (place, is_rising) =
            (self.places[edge as usize], self.around.point(corner) == self.around.ends(edge)[0]);
        (0..if place == NONE { 0 } else { self.count }).map(move |step| {
            let at = place as usize * self.count + if is_rising { step } else { self.count - 1 - step };
            (
                self.first_point + at as u32,
                if is_rising { self.fractions[at] } else { 1.0 - self.fractions[at] },
            )
        })
    }

    /// An old corner, and the new ones on its side.
    pub fn side(&self, rebuild: &mut Rebuild, corner: u32) -> Corners {
        let (own, next) = (rebuild.corner(corner), self.around.next(corner));
        let new = |(point, along)| {
            rebuild.blend_corners(&[(corner, 1.0 - along), (next, along)], point).along(corner)
        };
        std::iter::once(own).chain(self.along(corner).map(new)).collect()
    }

    /// The old and new corners of a face.
    pub fn outline(&self, rebuild: &mut Rebuild, face: u32) -> Corners {
        self.around.corners_of(face).flat_map(|corner| self.side(rebuild, corner)).collect()
    }

    /// Gives a face that is not otherwise changed its new points, so that no crack opens.
    pub fn mend(&self, rebuild: &mut Rebuild, face: u32) {
        if self.around.corners_of(face).any(|corner| self.along(corner).next().is_some()) {
            let outline = self.outline(rebuild, face);
            rebuild.put(face, outline);
        }
    }
}

/// The piece of an `outline` from one corner round to another, closed by a new edge.
pub fn chord(outline: &[Corner], from: usize, to: usize) -> impl Iterator<Item = Corner> {
    let length = (to + outline.len() - from) % outline.len();
    outline.iter().cycle().skip(from).take(length).copied().chain([outline[to].across()])
}
