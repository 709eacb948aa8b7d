//! From loose segments to long strokes, in an order that keeps the pen down.

use k3d_core::data::NONE;
use k3d_core::geometry::weld;
use k3d_core::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Points that the pen goes through. A loop ends on its first.
pub type Stroke = Vec<DVec3>;

/// Draws each of `segments` once. Ends within `hair` of each other count as one.
pub fn strokes(segments: &[[DVec3; 2]], hair: f64) -> Vec<Stroke> {
    let welded = weld(segments.as_flattened(), hair);
    let points = parallel::gather(segments.as_flattened(), &welded.firsts);
    let pairs = welded.groups.as_chunks().0.iter().filter(|[a, b]| a != b);
    let mut pairs = Vec::from_iter(pairs.map(|&[a, b]| [a.min(b), a.max(b)]));
    pairs.sort_unstable();
    pairs.dedup();
    ordered(joined(&points, pairs.as_flattened()))
}

/// The way from the end of each stroke to the start of the next.
pub fn travel(strokes: &[Stroke]) -> f64 {
    strokes.array_windows().filter_map(|[one, next]| Some(one.last()?.distance(*next.first()?))).sum()
}

/// Ends `2 i` and `2 i + 1` are a segment. A stroke stops only where an odd number of them meet.
fn joined(points: &[DVec3], ends: &[u32]) -> Vec<Stroke> {
    // Bounds the search at a pole.
    const CANDIDATES: usize = 8;

    let place = |end: u32| points[ends[end as usize] as usize];
    let (mut partners, mut rest) = (vec![NONE; ends.len()], Vec::new());
    for meeting in Ragged::group(points.len(), ends.iter().copied().zip(0u32..)).rows() {
        rest.clear();
        rest.extend(meeting.iter().map(|&end| (end, (place(end ^ 1) - place(end)).normalize())));
        // The straightest way on is the best for a pen.
        while rest.len() >= 2 {
            let few = rest.len().min(CANDIDATES);
            let pairs = (0..few).flat_map(|one| (0..one).map(move |other| (one, other)));
            let bend = |&(one, other): &(usize, usize)| rest[one].1.dot(rest[other].1);
            let (one, other) = pairs.min_by(|a, b| bend(a).total_cmp(&bend(b))).expect("there are two");
            let ((one, _), (other, _)) = (rest.swap_remove(one), rest.swap_remove(other));
            (partners[one as usize], partners[other as usize]) = (other, one);
        }
    }

    let (mut is_drawn, mut strokes) = (vec![false; ends.len() / 2], Vec::new());
    let loose = (0..ends.len() as u32).filter(|&end| partners[end as usize] == NONE);
    for mut end in loose.chain(0..ends.len() as u32) {
        let mut stroke = Stroke::new();
        while end != NONE && !std::mem::replace(&mut is_drawn[end as usize / 2], true) {
            stroke.extend(stroke.is_empty().then(|| place(end)));
            stroke.push(place(end ^ 1));
            end = partners[end as usize ^ 1];
        }
        strokes.extend((!stroke.is_empty()).then_some(stroke));
    }
    strokes
}

/// Always takes the nearest place to go on from: either end of a stroke, or any point of a loop.
fn ordered(mut strokes: Vec<Stroke>) -> Vec<Stroke> {
    let entries = |number: usize, stroke: &Stroke| {
        let last = stroke.len() - 1;
        let places = if stroke[0] == stroke[last] { (0..last).collect() } else { vec![0, last] };
        Vec::from_iter(
            places.into_iter().map(|place| GeomWithData::new(stroke[place].to_array(), (number, place))),
        )
    };
    let mut waiting = RTree::bulk_load(
        strokes.iter().enumerate().flat_map(|(number, stroke)| entries(number, stroke)).collect(),
    );
    let (mut pen, mut ordered) = (DVec3::ZERO, Vec::with_capacity(strokes.len()));
    while let Some(&GeomWithData { data: (number, place), .. }) = waiting.nearest_neighbor(pen.to_array()) {
        let mut stroke = std::mem::take(&mut strokes[number]);
        entries(number, &stroke).iter().for_each(|entry| _ = waiting.remove(entry));
        if place == stroke.len() - 1 {
            stroke.reverse();
        } else if place > 0 {
            stroke.pop();
            stroke.rotate_left(place);
            stroke.push(stroke[0]);
        }
        pen = stroke[stroke.len() - 1];
        ordered.push(stroke);
    }
    ordered
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_segment_is_drawn_once_and_strokes_stop_only_at_odd_points() {
        let mut random = fastrand::Rng::with_seed(3);
        let key = |ends: [DVec3; 2]| BTreeSet::from(ends.map(|end| end.as_ivec3().to_array()));
        for _ in 0..200 {
            let mut point = || dvec3(random.u8(0..4).into(), random.u8(0..4).into(), 0.0);
            let segments = Vec::from_iter((0..40).map(|_| [point(), point()]));
            let wanted =
                BTreeSet::from_iter(segments.iter().copied().map(key).filter(|ends| ends.len() == 2));

            let strokes = strokes(&segments, 1e-6);

            let mut drawn =
                Vec::from_iter(strokes.iter().flat_map(|stroke| stroke.array_windows().copied().map(key)));
            drawn.sort();
            assert!(drawn.iter().eq(&wanted));
            let points = BTreeSet::from_iter(wanted.iter().flatten());
            let odd = points
                .iter()
                .filter(|point| wanted.iter().filter(|ends| ends.contains(**point)).count() % 2 == 1);
            assert_eq!(
                2 * strokes.iter().filter(|stroke| stroke.first() != stroke.last()).count(),
                odd.count()
            );
        }
    }
}
