//! Turning curves into polylines and patches into faces, for files and for painters alike.

mod curves;
mod patches;
mod piece;
mod teapot;
mod trim;

use anyhow::Result;
use glam::DVec3;

pub use curves::tessellate_curves;
pub use patches::{Tessellation, tessellate_patches};

use super::Bounds;
use crate::cache::argument;
use crate::data::{Ragged, parallel};
use crate::mesh::{CurveForm, Domain, Kind, Mesh, Origins, names};

/// How far straight pieces may stray from the true shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// In the mesh's units.
    Absolute(f64),
    /// As a part of the size of each curve or patch.
    Relative(f64),
}

impl Tolerance {
    /// For files: a sphere gets 76 segments round its equator.
    pub const EXPORT: Self = Self::Relative(5e-4);

    /// Coarse enough for the edges to be told apart in a line drawing.
    pub const WIRE: Self = Self::Relative(4e-3);

    /// For a primitive within `bounds`. Finer than a millionth of it would only be more work.
    fn within(self, bounds: Bounds) -> f64 {
        let size = bounds.size().length();
        match self {
            Self::Absolute(distance) => distance.max(1e-6 * size),
            Self::Relative(part) => part.max(1e-6) * size,
        }
    }
}

/// One [`Tolerance`] for all primitives, or a slice with an absolute one for each.
pub trait Tolerances: Sync {
    /// That of one primitive.
    fn of(&self, primitive: u32) -> Tolerance;
}

impl Tolerances for Tolerance {
    fn of(&self, _: u32) -> Tolerance {
        *self
    }
}

impl Tolerances for &[f64] {
    fn of(&self, primitive: u32) -> Tolerance {
        Tolerance::Absolute(self[primitive as usize])
    }
}

argument!(<'a> Tolerance, |tolerance, key| match tolerance {
    Tolerance::Absolute(distance) => distance.describe(key),
    Tolerance::Relative(part) => (-part).describe(key),
});

/// The most segments in one span.
const MOST_SEGMENTS: f64 = 512.0;

/// The segments that keep a span within `tolerance`, where `bend` bounds its second derivative.
fn segments(bend: f64, tolerance: f64) -> usize {
    // What has no size has no tolerance, and needs none.
    if tolerance > 0.0 {
        ((bend / (8.0 * tolerance)).sqrt().ceil().min(MOST_SEGMENTS) as usize).max(1)
    } else {
        1
    }
}

/// The largest second derivative seen along a line of evenly spaced points that spans 0 to 1.
fn bend(line: impl ExactSizeIterator<Item = DVec3>) -> f64 {
    let line = smallvec::SmallVec::<[DVec3; 16]>::from_iter(line);
    let largest = line.array_windows().map(|&[a, b, c]| ((a - b) + (c - b)).length()).fold(0.0, f64::max);
    // The ends can bend more than any probe shows.
    1.25 * largest * ((line.len() - 1) as f64).powi(2)
}

/// Takes attributes from curved primitives to straight ones. A vertex is a place that was evaluated.
struct Carry<'a> {
    old: &'a Mesh,
    /// The old primitives' and the new ones'.
    kinds: [Kind; 2],
    /// The old primitive of each new one.
    sources: &'a [u32],
    /// The vertex at each new corner.
    vertices: &'a [u32],
    /// One vertex for each new point.
    firsts: &'a [u32],
}

impl Carry<'_> {
    /// `weights` gives the old corners that each vertex is a blend of.
    fn onto(&self, mut new: Mesh, weights: impl FnOnce() -> Ragged<(u32, f64)>) -> Mesh {
        let ([from, to], weights) = (self.kinds, std::cell::LazyCell::new(weights));
        let on_points = || {
            let points = self.old.primitives(from).values();
            let row = |&vertex: &u32| {
                weights[vertex as usize].iter().map(|&(corner, weight)| (points[corner as usize], weight))
            };
            Origins::Weighted(self.firsts.iter().map(row).collect())
        };
        let on_corners = || Origins::Weighted(weights.clone()).then(Origins::Copied(self.vertices.into()));
        let (on_points, on_corners) =
            (std::cell::LazyCell::new(on_points), std::cell::LazyCell::new(on_corners));
        for (domain, name, attribute) in self.old.attributes() {
            let (domain, carried) = match domain {
                _ if name == names::FORM || (name == names::NORMAL && to == Kind::Face) => continue,
                Domain::Detail => (domain, attribute.clone()),
                Domain::Point => (domain, attribute.carried(&on_points)),
                Domain::Primitive(kind) if kind == from => {
                    (Domain::Primitive(to), attribute.carried(&Origins::Copied(self.sources.into())))
                }
                Domain::Corner(kind) if kind == from => (Domain::Corner(to), attribute.carried(&on_corners)),
                _ => continue,
            };
            new = new.with_attribute(domain, name, carried);
        }
        new
    }
}

impl Mesh {
    /// This mesh with faces for its patches and polylines for its other curves. Points that only steered
    /// those are dropped, and the rest keep their order.
    pub fn tessellated(&self, tolerance: Tolerance) -> Result<Self> {
        let count = |kind| self.primitives(kind).len();
        let [straight, curved] = [true, false].map(|is_linear| {
            parallel::filter(count(Kind::Curve), |curve| {
                (*self.curve_form(curve) == CurveForm::Linear) == is_linear
            })
        });
        if curved.is_empty() && count(Kind::Patch) == 0 {
            return Ok(self.clone());
        }
        let rest =
            self.with_only(Kind::Curve, &straight).with_only(Kind::Patch, &[]).without_attribute(names::FORM);
        let patches = tessellate_patches(self, &Vec::from_iter(0..count(Kind::Patch) as u32), tolerance)?;
        Self::concat(&[
            rest.without_points_freed_from(self),
            tessellate_curves(self, &curved, tolerance)?,
            patches.mesh,
        ])
    }
}
