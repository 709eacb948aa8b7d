//! Carrying attributes to triangles that lie on old faces.

use std::cell::OnceCell;

use k3d_core::data::NONE;
use k3d_core::geometry::{barycentric, triangle_offsets};
use k3d_core::mesh::{Lineage, Origins};
use k3d_core::prelude::*;

/// The shares of three old corners.
type Spot = [(u32, f64); 3];

pub struct Imprint<'a> {
    old: &'a Mesh,
    new: &'a Mesh,
    /// The old face that each triangle lies on.
    parents: &'a [u32],
    cache: &'a Cache,
    spots: OnceCell<Vec<Spot>>,
}

impl<'a> Imprint<'a> {
    /// The triangles of `new`, with the attributes of the faces of `old` that are their `parents`.
    pub fn apply(old: &'a Mesh, new: &'a Mesh, parents: &'a [u32], cache: &'a Cache) -> Mesh {
        old.rebuilt(
            new.points().clone(),
            new.faces().clone(),
            &Self { old, new, parents, cache, spots: OnceCell::new() },
        )
    }

    /// Where each new corner is.
    fn spots(&self) -> &[Spot] {
        let Self { old, new, parents, cache, .. } = *self;
        self.spots.get_or_init(|| {
            let (triangles, rows) = (cache.corner_triangles(old), triangle_offsets(old.faces()));
            parallel::tabulate(3 * parents.len(), |corner| {
                let position = new.points()[new.faces().point(corner as u32) as usize];
                let own = &triangles.as_chunks::<3>().0[rows.range(parents[corner / 3] as usize)];
                let found = own.iter().filter_map(|triangle| {
                    Some((
                        triangle,
                        barycentric(
                            triangle.map(|corner| old.points()[old.faces().point(corner) as usize]),
                            position,
                        )?,
                    ))
                });
                let best = found.max_by(|one, other| one.1.min_element().total_cmp(&other.1.min_element()));
                let (triangle, shares) = best.unwrap_or((&own[0], DVec3::X));
                [0, 1, 2].map(|at| (triangle[at], if shares[at] > 1e-9 { shares[at] } else { 0.0 }))
            })
        })
    }
}

fn used(spot: &Spot) -> impl Iterator<Item = (u32, f64)> + Clone {
    spot.iter().copied().filter(|&(_, share)| share > 0.0)
}

impl Lineage for Imprint<'_> {
    fn points(&self) -> Origins {
        let mut corners = vec![0; self.new.points().len()];
        self.new
            .faces()
            .corners()
            .iter()
            .enumerate()
            .for_each(|(corner, &point)| corners[point as usize] = corner);
        let on_points = |&corner: &usize| {
            used(&self.spots()[corner]).map(|(old, share)| (self.old.faces().point(old), share))
        };
        Origins::Weighted(corners.iter().map(on_points).collect())
    }

    fn faces(&self) -> Origins {
        Origins::Copied(self.parents.into())
    }

    fn corners(&self) -> Origins {
        Origins::Weighted(self.spots().iter().map(used).collect())
    }

    fn edges(&self) -> Origins {
        let old_side = |corner: u32| {
            let ends = [corner, self.new.faces().next(corner)]
                .into_iter()
                .flat_map(|end| used(&self.spots()[end as usize]))
                .map(|(old, _)| old);
            ends.clone()
                .find(|&side| ends.clone().all(|old| old == side || old == self.old.faces().next(side)))
                .unwrap_or(NONE)
        };
        Origins::Copied((0..3 * self.parents.len() as u32).map(old_side).collect())
    }
}
