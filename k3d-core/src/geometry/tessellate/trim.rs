//! Cutting a piece's grid along trim curves, by constrained Delaunay triangulation.

use std::borrow::Cow;

use anyhow::Result;
use glam::{DVec2, dvec2};

use super::curves::Curve;
use super::patches::Layout;
use super::piece::Piece;
use crate::geometry::planar::{Plan, is_inside};
use crate::mesh::{Mesh, PatchForm, TrimCurve, check_size};

/// The trim loops of one patch, as segments in its parameters.
pub struct Trims(Vec<[DVec2; 2]>);

impl Trims {
    /// `pieces` are all those of one patch.
    pub fn of(mesh: &Mesh, pieces: &[Piece], tolerance: f64) -> Result<Option<Self>> {
        let PatchForm::Nurbs(patch) = mesh.patch_form(pieces[0].patch as usize) else { return Ok(None) };
        if patch.trims.is_empty() {
            return Ok(None);
        }
        // How far the surface moves for a unit of each parameter, at most.
        let places = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y, DVec2::splat(0.5)];
        let speeds = pieces
            .iter()
            .flat_map(|piece| places.map(|place| piece.at(place)))
            .map(|[_, du, dv]| dvec2(du.length(), dv.length()));
        let speed = speeds.fold(DVec2::splat(1e-100), DVec2::max);

        let mut segments = Vec::new();
        for chain in &patch.trims {
            let mut outline = Vec::<DVec2>::new();
            for TrimCurve { points, spline } in chain {
                let points = points.iter().map(|&point| (point * speed).extend(0.0)).collect();
                let curve = Curve { points, knots: Cow::Borrowed(&spline.knots), weights: &spline.weights };
                outline.extend(curve.polyline(&curve.plan(tolerance)).map(|point| point.truncate() / speed));
                check_size(
                    ((segments.len() + outline.len()) * pieces.len()) as f64,
                    "tests of a trim curve",
                )?;
            }
            segments
                .extend(outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]));
        }
        Ok(Some(Self(segments)))
    }

    /// What is left of `grid`, which has `counts` cells each way.
    pub fn cut(&self, piece: &Piece, counts: [usize; 2], grid: Layout) -> Result<Layout> {
        // In units of cells, triangles come out about as even as the grid is.
        let (low, cells) = (piece.parameters(DVec2::ZERO), dvec2(counts[0] as f64, counts[1] as f64));
        let scale = cells / (piece.parameters(DVec2::ONE) - low);
        let all = self.0.iter().map(|segment| segment.map(|end| (end - low) * scale));
        let beside =
            Vec::from_iter(all.filter(|[from, to]| from.y.max(to.y) >= 0.0 && from.y.min(to.y) <= cells.y));
        let within = Vec::from_iter(beside.iter().filter_map(|&segment| clip(segment, cells)));
        if within.is_empty() {
            return Ok(if is_inside(0.5 * cells, &beside) { grid } else { Layout::default() });
        }

        let mut plan = Plan::default();
        // A curve that passes within rounding of a grid point goes through it, and leaves no sliver.
        let snap = |point: DVec2| {
            DVec2::select((point - point.round()).abs().cmplt(DVec2::splat(1e-7)), point.round(), point)
        };
        grid.places.iter().try_for_each(|&place| plan.add_point(snap(place * cells)).map(drop))?;
        for [from, to] in within {
            // No longer than a cell, so that it follows the surface as closely as the grid does.
            let steps = (to - from).abs().max_element().ceil().max(1.0);
            let ends = (0..=steps as u32).map(|step| {
                plan.add_point(snap(from.lerp(to, f64::from(step) / steps)).clamp(DVec2::ZERO, cells))
            });
            ends.collect::<Result<Vec<_>>>()?
                .array_windows()
                .for_each(|&[from, to]| plan.add_crossing_side(from, to));
        }
        let faces = plan.triangles_inside(&beside).into_iter().map(|[a, b, c]| [a, b, c, c]).collect();
        Ok(Layout { places: plan.points().map(|point| point / cells).collect(), faces })
    }
}

/// The part of a segment in the box from zero to `size` (Liang and Barsky, 1984).
fn clip([from, to]: [DVec2; 2], size: DVec2) -> Option<[DVec2; 2]> {
    let (mut enters, mut leaves) = (0.0f64, 1.0f64);
    for axis in 0..2 {
        let step = to[axis] - from[axis];
        if step == 0.0 && !(0.0..=size[axis]).contains(&from[axis]) {
            return None;
        } else if step != 0.0 {
            let [one, other] = [0.0, size[axis]].map(|side| (side - from[axis]) / step);
            (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
        }
    }
    let part = [enters, leaves].map(|along| from.lerp(to, along).clamp(DVec2::ZERO, size));
    (enters < leaves && part[0].distance(part[1]) > 1e-7).then_some(part)
}
