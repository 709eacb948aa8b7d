//! Joining meshes, and taking parts of one.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Attribute, Domain, Kind, Mesh, Origins, check_size};
use crate::data::{NONE, Offsets, Ragged, parallel};

impl Mesh {
    /// The points and primitives of all `parts`, in order. Nothing is welded.
    ///
    /// An attribute covers the parts that have it in the first one's type. Details that differ go to primitives.
    pub fn concat(parts: &[Self]) -> Result<Self> {
        let parts = Vec::from_iter(parts.iter().filter(|part| !part.is_empty()));
        if let [only] = parts[..] {
            return Ok(only.clone());
        }
        let total = |domain| parts.iter().map(|part| part.count(domain) as f64).sum::<f64>();
        check_size(total(Domain::Point), "points")?;
        Kind::ALL
            .into_iter()
            .try_for_each(|kind| check_size(total(Domain::Corner(kind)) / 4.0, "primitives"))?;

        let starts = Offsets::from_sizes(parts.iter().map(|part| part.points().len()));
        let mut whole = Self::new(Vec::from_iter(parts.iter().map(|part| &part.points()[..])).concat());
        for kind in Kind::ALL {
            let mut corners = Vec::with_capacity(total(Domain::Corner(kind)) as usize);
            for (part, points) in parts.iter().zip(starts.ranges()) {
                corners
                    .extend(part.primitives(kind).values().iter().map(|point| point + points.start as u32));
            }
            let sizes =
                parts.iter().flat_map(|part| part.primitives(kind).offsets().ranges().map(|row| row.len()));
            whole = whole.with_primitives(kind, Ragged::new(Offsets::from_sizes(sizes), corners));
        }

        let is_common = |name: &str| {
            parts
                .iter()
                .all(|part| part.attribute(Domain::Detail, name) == parts[0].attribute(Domain::Detail, name))
        };
        let details =
            parts.iter().flat_map(|part| part.attributes()).filter(|&(domain, ..)| domain == Domain::Detail);
        let differing = Vec::from_iter(
            BTreeSet::from_iter(details.map(|(_, name, _)| name)).into_iter().filter(|name| !is_common(name)),
        );
        let parts =
            Vec::from_iter(parts.iter().map(|&part| {
                differing.iter().fold(part.clone(), |part, name| part.with_detail_lowered(name))
            }));
        for (domain, name) in BTreeSet::from_iter(
            parts.iter().flat_map(Self::attributes).map(|(domain, name, _)| (domain, name)),
        ) {
            let parts = if domain == Domain::Detail { &parts[..1] } else { &parts };
            let joined = Attribute::concat(&Vec::from_iter(
                parts.iter().map(|part| (part.attribute(domain, name), part.count(domain))),
            ));
            whole =
                joined.into_iter().fold(whole, |whole, joined| whole.with_attribute(domain, name, joined));
        }
        Ok(whole)
    }

    /// This mesh with one detail given to each primitive that has no value of its own, or else to each point.
    pub fn with_detail_lowered(self, name: &str) -> Self {
        let Some(detail) = self.attribute(Domain::Detail, name).cloned() else { return self };
        let mut domains = Vec::from_iter(
            Kind::ALL.map(Domain::Primitive).into_iter().filter(|&domain| self.count(domain) > 0),
        );
        domains.extend(domains.is_empty().then_some(Domain::Point));
        domains.into_iter().fold(self.without_attributes(|domain, other| (domain, other) == (Domain::Detail, name)), |mesh, domain| {
            let (own, count) = (mesh.attribute(domain, name), mesh.count(domain));
            let source = |element: usize| if own.is_some_and(|own| own.row(element).is_some()) { element } else { count } as u32;
            let both = Attribute::concat(&[(own, count), (Some(&detail), 1)]).expect("there is the detail");
            mesh.clone().with_attribute(domain, name, both.carried(&Origins::Copied((0..count).map(source).collect())))
        })
    }

    /// This mesh with only the `kept` primitives of one kind, in that order. Its points stay.
    pub fn with_only(&self, kind: Kind, kept: &[u32]) -> Self {
        let block = self.primitives(kind);
        if kept.iter().copied().eq(0..block.len() as u32) {
            return self.clone();
        }
        let ranges = kept.iter().map(|&primitive| block.offsets().range(primitive as usize));
        let corners = Vec::from_iter(ranges.clone().flatten().map(|corner| corner as u32));
        let rows = Ragged::new(
            Offsets::from_sizes(ranges.map(|range| range.len())),
            parallel::gather(block.values(), &corners),
        );
        let mut mesh = self.clone().with_primitives(kind, rows);
        if kind == Kind::Patch {
            mesh = mesh.with_carried(Domain::PatchParameter, || {
                Origins::Copied(kept.iter().flat_map(|patch| 4 * patch..4 * patch + 4).collect())
            });
        }
        mesh.with_carried(Domain::Primitive(kind), || Origins::Copied(kept.into()))
            .with_carried(Domain::Corner(kind), || Origins::Copied(corners))
    }

    /// This mesh with only the corners of one kind that `is_kept` accepts. A face that is left with fewer than
    /// three goes, and a curve with fewer than two. Its points stay.
    pub fn with_only_corners(&self, kind: Kind, is_kept: impl Fn(u32) -> bool + Sync) -> Self {
        let block = self.primitives(kind);
        let kept = parallel::tabulate(block.values().len(), |corner| is_kept(corner as u32));
        if kept.iter().all(|&is_kept| is_kept) {
            return self.clone();
        }
        let sizes = parallel::tabulate(block.len(), |row| {
            kept[block.offsets().range(row)].iter().filter(|&&kept| kept).count()
        });
        let corners = parallel::filter(kept.len(), |corner| kept[corner]);
        let rows = Ragged::new(
            Offsets::from_sizes(sizes.iter().copied()),
            parallel::gather(block.values(), &corners),
        );
        let thinned = self
            .clone()
            .with_primitives(kind, rows)
            .with_carried(Domain::Corner(kind), || Origins::Copied(corners));
        thinned.with_only(kind, &parallel::filter(sizes.len(), |row| sizes[row] >= kind.fewest_points()))
    }

    /// This mesh with the primitives of only the kinds that `is_kept` accepts, and without the others' points.
    pub fn with_only_kinds(&self, is_kept: impl Fn(Kind) -> bool) -> Self {
        let others =
            Kind::ALL.into_iter().filter(|&kind| !is_kept(kind) && !self.primitives(kind).is_empty());
        others.fold(self.clone(), |mesh, kind| mesh.with_only(kind, &[]).without_points_freed_from(&mesh))
    }

    /// This mesh with only the `kept` points, in that order. They must include all that primitives use.
    pub fn with_only_points(&self, kept: &[u32]) -> Self {
        let mut places = vec![NONE; self.points().len()];
        kept.iter().zip(0..).for_each(|(&point, place)| places[point as usize] = place);
        self.with_points_renumbered(&places, kept)
    }

    /// This mesh with each point replaced by the one at its place among `kept`.
    pub fn with_points_renumbered(&self, places: &[u32], kept: &[u32]) -> Self {
        let moved = self.clone().with_points(parallel::gather(self.points(), kept));
        let renumbered = Kind::ALL.into_iter().fold(moved, |mesh, kind| {
            let block = self.primitives(kind);
            mesh.with_primitives(
                kind,
                Ragged::new(block.offsets().clone(), parallel::gather(places, block.values())),
            )
        });
        renumbered.with_carried(Domain::Point, || Origins::Copied(kept.into()))
    }

    /// Whether some primitive uses each point.
    pub fn used_points(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.points().len()];
        Kind::ALL
            .iter()
            .flat_map(|&kind| self.primitives(kind).values())
            .for_each(|&point| is_used[point as usize] = true);
        is_used
    }

    /// This mesh without the points that no primitive uses.
    pub fn without_loose_points(self) -> Self {
        let is_used = self.used_points();
        self.keeping_points(|point| is_used[point])
    }

    /// This mesh without the points that `earlier` used and it no longer does. Both number them alike.
    pub fn without_points_freed_from(self, earlier: &Self) -> Self {
        let (is_used, was_used) = (self.used_points(), earlier.used_points());
        self.keeping_points(|point| is_used[point] || was_used.get(point) == Some(&false))
    }

    fn keeping_points(self, is_kept: impl Fn(usize) -> bool + Sync) -> Self {
        let kept = parallel::filter(self.points().len(), is_kept);
        if kept.len() == self.points().len() { self } else { self.with_only_points(&kept) }
    }
}
