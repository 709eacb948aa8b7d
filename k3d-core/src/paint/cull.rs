//! Finding the placements that a draw could show at.

use std::ops::Range;

use super::{Component, Frame, Part, Run, RunStyle};
use crate::geometry::{Bounds, Overlap};
use crate::scene::{Batch, Placement};

/// How far a draw goes beyond its mesh, and down to what detail it shows.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub overhang: f64,
    pub pixels: f64,
    pub coarsest_pixel: f64,
}

pub(super) fn runs(batch: &Batch, part: Option<&Part>, frame: &Frame, reach: Reach) -> Vec<Run> {
    let Frame { viewpoint, region, selection, culling, .. } = frame;
    let (frustum, margin) = (viewpoint.frustum(*region, reach.pixels), reach.overhang * batch.stretch());
    let (is_bounded, coarsest_pixel) = (reach.overhang.is_finite(), reach.coarsest_pixel * batch.stretch());
    let in_view =
        |bounds: Bounds| frustum.overlap(&bounds).min(viewpoint.within_detail(&bounds, coarsest_pixel));
    let overlap = |bounds: &Bounds| {
        if is_bounded && *culling { in_view(bounds.grown(margin)) } else { Overlap::Inside }
    };
    let depths = |bounds: Bounds| {
        if is_bounded {
            viewpoint.depths(&bounds.grown(margin))
        } else {
            [f64::NEG_INFINITY, viewpoint.depths(&bounds)[1]]
        }
    };
    let marks_nodes = selection.mode == Component::Node && !selection.picked.is_empty();
    let style_of = |placement: &Placement| RunStyle {
        selected: marks_nodes && selection.picked.contains_key(&placement.node),
        ..RunStyle::of(placement)
    };

    let (mut runs, leaves) = (Vec::<Run>::new(), batch.tree().leaves());
    let mut add = |index: usize, places: Range<usize>, verdict: Overlap| {
        let (chunk, first) = (&batch.chunks()[index], runs.len());
        let run = |range, style| Run {
            chunk: chunk.placements.clone(),
            range,
            style,
            depths: depths(leaves[index]),
        };
        if verdict == Overlap::Inside && chunk.is_uniform && !marks_nodes {
            return runs.push(run(places, style_of(&chunk.placements[0])));
        }
        for (place, placement) in places.clone().zip(&chunk.placements[places]) {
            if verdict == Overlap::Partial
                && overlap(&batch.mesh_bounds().transformed(&placement.matrix)) == Overlap::Outside
            {
                continue;
            }
            let style = style_of(placement);
            match runs[first..].last_mut() {
                Some(last) if last.range.end == place && last.style == style => last.range.end += 1,
                _ => runs.push(run(place..place + 1, style)),
            }
        }
    };
    match part {
        None => batch
            .tree()
            .visit(overlap, |index, verdict| add(index, 0..batch.chunks()[index].placements.len(), verdict)),
        Some(part) => part.spans().for_each(|(index, places)| match overlap(&leaves[index]) {
            Overlap::Outside => {}
            verdict => add(index, places, verdict),
        }),
    }
    runs
}
