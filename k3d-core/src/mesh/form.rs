//! What a curve or a patch makes of its points.
//!
//! A form is a primitive's attribute, so it follows its primitive through every edit like any other.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::DVec2;

use super::{Domain, Kind, Mesh, Quadric, names};
use crate::geometry::{Bounds, Knots, MAX_ORDER};

/// What a curve makes of its points.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum CurveForm {
    /// A polyline.
    #[default]
    Linear,
    /// Cubic Bezier spans that share their ends: 3n + 1 points.
    Cubic,
    /// A rational B-spline.
    Nurbs(Arc<Spline>),
}

/// A rational B-spline, without its points. Those are plain positions, not multiplied by their weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline {
    /// Its basis.
    pub knots: Knots,
    /// One for each point, or none if all are 1.
    pub weights: Vec<f64>,
}

/// What a patch makes of its points. A grid of them goes row by row, with u running fastest.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PatchForm {
    /// A grid of 2 by 2.
    #[default]
    Bilinear,
    /// A Bezier grid of 4 by 4.
    Bicubic,
    /// Rows of 1, 2, ... n points, with a weight for each or none.
    BezierTriangle(Arc<[f64]>),
    /// A rational B-spline surface.
    Nurbs(Arc<NurbsPatch>),
    /// An exact shape, which has no points.
    Quadric(Arc<Quadric>),
}

/// A rational B-spline surface, without its points.
#[derive(Clone, Debug, PartialEq)]
pub struct NurbsPatch {
    /// The bases in u and v.
    pub knots: [Knots; 2],
    /// One for each point, or none if all are 1.
    pub weights: Vec<f64>,
    /// Closed chains of curves. If there are any, what lies inside an odd number of them is kept.
    pub trims: Vec<Vec<TrimCurve>>,
}

/// A curve in a patch's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct TrimCurve {
    /// Its control points, as (u, v).
    pub points: Vec<DVec2>,
    /// What it makes of them.
    pub spline: Spline,
}

fn check_points(count: usize, needed: usize, weights: &[f64]) -> Result<()> {
    ensure!(count == needed, "it has {count} points, and its form needs {needed}");
    ensure!(
        weights.is_empty() || weights.len() == count,
        "it has {count} points and {} weights",
        weights.len()
    );
    ensure!(weights.iter().all(|weight| (1e-100..1e100).contains(weight)), "weights must be above 0");
    Ok(())
}

impl CurveForm {
    /// Checks that it can be made of `count` points.
    pub fn check(&self, count: usize) -> Result<()> {
        match self {
            Self::Linear => Ok(()),
            Self::Cubic => check_points(count, 3 * count.saturating_sub(1).div_ceil(3).max(1) + 1, &[]),
            Self::Nurbs(spline) => check_points(count, spline.knots.count(), &spline.weights),
        }
    }
}

impl PatchForm {
    /// Checks that it can be made of `count` points.
    pub fn check(&self, count: usize) -> Result<()> {
        match self {
            Self::Bilinear => check_points(count, 4, &[]),
            Self::Bicubic => check_points(count, 16, &[]),
            Self::BezierTriangle(weights) => {
                let order = Self::triangle_order(count).clamp(2, MAX_ORDER);
                check_points(count, order * (order + 1) / 2, weights)
            }
            Self::Nurbs(patch) => {
                check_points(count, patch.knots[0].count() * patch.knots[1].count(), &patch.weights)?;
                patch.trims.iter().flatten().try_for_each(|TrimCurve { points, spline }| {
                    ensure!(
                        points.iter().all(|point| point.is_finite()),
                        "a trim curve's point is not finite"
                    );
                    check_points(points.len(), spline.knots.count(), &spline.weights)
                })
            }
            Self::Quadric(quadric) => check_points(count, 0, &[]).and_then(|()| quadric.check()),
        }
    }

    /// The number of rows in a Bezier triangle of `count` points.
    pub fn triangle_order(count: usize) -> usize {
        (2 * count).isqrt()
    }

    /// The quadric, if it is one.
    pub fn quadric(&self) -> Option<&Quadric> {
        if let Self::Quadric(quadric) = self { Some(quadric) } else { None }
    }
}

impl Mesh {
    /// A box around one primitive.
    pub fn primitive_bounds(&self, kind: Kind, primitive: usize) -> Bounds {
        let quadric = (kind == Kind::Patch).then(|| self.patch_form(primitive).quadric()).flatten();
        let points = self.primitives(kind)[primitive].iter().map(|&point| self.points()[point as usize]);
        quadric.map_or_else(|| points.collect(), Quadric::bounds)
    }

    /// The form of one curve.
    pub fn curve_form(&self, curve: usize) -> &CurveForm {
        let forms = self.attribute(Domain::Primitive(Kind::Curve), names::FORM);
        forms.and_then(|forms| forms.get(curve)).unwrap_or(&CurveForm::Linear)
    }

    /// The form of one patch.
    pub fn patch_form(&self, patch: usize) -> &PatchForm {
        let forms = self.attribute(Domain::Primitive(Kind::Patch), names::FORM);
        forms.and_then(|forms| forms.get(patch)).unwrap_or(&PatchForm::Bilinear)
    }
}
