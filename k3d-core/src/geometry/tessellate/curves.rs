//! From curves to polylines.

use anyhow::Result;
use glam::DVec3;
use rayon::prelude::*;

use super::{Carry, Tolerance, Tolerances, bend, segments};
use crate::data::{Offsets, Ragged};
use crate::geometry::{Knots, MAX_ORDER, Span};
use crate::mesh::{CurveForm, Kind, Mesh, check_size};

/// A spline with its points.
pub struct Curve<'a> {
    pub points: Vec<DVec3>,
    pub knots: std::borrow::Cow<'a, Knots>,
    pub weights: &'a [f64],
}

impl<'a> Curve<'a> {
    fn of(mesh: &'a Mesh, curve: usize) -> Result<Self> {
        use std::borrow::Cow;
        let points = Vec::from_iter(
            mesh.primitives(Kind::Curve)[curve].iter().map(|&point| mesh.points()[point as usize]),
        );
        let chain = |order: usize| {
            Knots::bezier(
                order,
                &Vec::from_iter((0..=(points.len() - 1) / (order - 1)).map(|end| end as f64)),
            )
        };
        let (knots, weights) = match mesh.curve_form(curve) {
            CurveForm::Linear => (Cow::Owned(chain(2)?), &[][..]),
            CurveForm::Cubic => (Cow::Owned(chain(4)?), &[][..]),
            CurveForm::Nurbs(spline) => (Cow::Borrowed(&spline.knots), &spline.weights[..]),
        };
        Ok(Self { points, knots, weights })
    }

    /// The control points that act `along` a span, each with its share.
    fn shares(&self, span: &Span, along: f64) -> impl Iterator<Item = (usize, f64)> + use<> {
        let mut room = [[0.0; 2]; MAX_ORDER];
        let terms = self.knots.basis(span, span.at(along), &mut room).iter().zip(span.first..);
        let terms = smallvec::SmallVec::<[_; 8]>::from_iter(
            terms.map(|([value, _], point)| (point, value * self.weights.get(point).unwrap_or(&1.0))),
        );
        let total: f64 = terms.iter().map(|(_, share)| share).sum();
        terms.into_iter().map(move |(point, share)| (point, share / total))
    }

    fn at(&self, span: &Span, along: f64) -> DVec3 {
        self.shares(span, along).map(|(point, share)| share * self.points[point]).sum()
    }

    /// Each span, with the segments that keep it within `tolerance`.
    pub fn plan(&self, tolerance: f64) -> Vec<(Span, usize)> {
        let probes = 2 * self.knots.order() + 1;
        let count = |span: Span| match self.knots.order() {
            2 => 1,
            _ => segments(
                bend((0..probes).map(|probe| self.at(&span, probe as f64 / (probes - 1) as f64))),
                tolerance,
            ),
        };
        self.knots.spans().map(|span| (span, count(span))).collect()
    }

    pub fn polyline(&self, plan: &[(Span, usize)]) -> impl Iterator<Item = DVec3> {
        places(plan).map(|(span, along)| self.at(span, along))
    }
}

fn places(plan: &[(Span, usize)]) -> impl Iterator<Item = (&Span, f64)> {
    let steps = plan
        .iter()
        .flat_map(|(span, count)| (0..*count).map(move |step| (span, step as f64 / *count as f64)));
    steps.chain(plan.last().map(|(span, _)| (span, 1.0)))
}

/// A mesh with one polyline for each of `chosen` among the curves of `mesh`, and their attributes.
pub fn tessellate_curves(mesh: &Mesh, chosen: &[u32], tolerance: impl Tolerances) -> Result<Mesh> {
    let plan = |&curve: &u32| {
        let (tolerance, curve) = (tolerance.of(curve), Curve::of(mesh, curve as usize)?);
        Ok((curve.plan(tolerance.within(curve.points.iter().copied().collect())), curve))
    };
    let plans: Vec<_> = chosen.par_iter().map(plan).collect::<Result<_>>()?;
    let sizes =
        Vec::from_iter(plans.iter().map(|(plan, _)| 1 + plan.iter().map(|(_, count)| count).sum::<usize>()));
    check_size(sizes.iter().sum::<usize>() as f64, "points")?;
    let all: Vec<DVec3> = plans.par_iter().flat_map_iter(|(plan, curve)| curve.polyline(plan)).collect();
    anyhow::ensure!(
        all.iter().all(|point| point.is_finite()),
        "a curve's numbers are too large to work with"
    );

    // A closed curve ends on its first point.
    let (offsets, mut firsts, mut corners) =
        (Offsets::from_sizes(sizes), Vec::new(), Vec::with_capacity(all.len()));
    for (range, (_, curve)) in offsets.ranges().zip(&plans) {
        let gap = Tolerance::Relative(0.0).within(curve.points.iter().copied().collect());
        let is_closed = range.len() > 3 && all[range.start].distance(all[range.end - 1]) <= 1e-3 * gap;
        let start = firsts.len() as u32;
        firsts.extend(range.start as u32..range.end as u32 - u32::from(is_closed));
        corners.extend((start..firsts.len() as u32).chain(is_closed.then_some(start)));
    }
    let polylines = Mesh::new(crate::data::parallel::gather(&all, &firsts))
        .with_primitives(Kind::Curve, Ragged::new(offsets, corners));

    let weights = || {
        let of_curve = plans.iter().zip(chosen).flat_map(|((plan, curve), &index)| {
            let first = mesh.primitives(Kind::Curve).offsets().start(index as usize);
            places(plan).map(move |(span, along)| {
                curve.shares(span, along).map(move |(point, share)| ((first + point) as u32, share))
            })
        });
        of_curve.collect()
    };
    let vertices = Vec::from_iter(0..all.len() as u32);
    Ok(Carry { old: mesh, kinds: [Kind::Curve; 2], sources: chosen, vertices: &vertices, firsts: &firsts }
        .onto(polylines, weights))
}
