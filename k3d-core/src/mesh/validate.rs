//! The checks a mesh passes where it enters. Inside, its invariants are trusted.

use anyhow::{Context, Result, bail, ensure};

use super::{Attribute, Domain, Kind, Mesh, Values, names};
use crate::data::{NONE, parallel};

/// The most points, faces or copies that one node may make.
pub const MAX_ELEMENTS: usize = 100_000_000;

/// Refuses a request for too many `things`, before any is made. A real cannot overflow on the way here.
pub fn check_size(count: f64, things: &str) -> Result<()> {
    if count > MAX_ELEMENTS as f64 {
        let count = if count < 1e15 { format!("{count:.0}") } else { format!("{count:.1e}") };
        bail!("this would make {count} {things}; the limit is {MAX_ELEMENTS}");
    }
    Ok(())
}

impl Mesh {
    /// Checks that points are finite, indices in range and attributes as long as their domains.
    pub fn validate(&self) -> Result<()> {
        if let Some(point) = parallel::position(self.points(), |point| !point.is_finite()) {
            bail!("point {point} is not finite: {}", self.points()[point]);
        }
        Kind::ALL.into_iter().try_for_each(|kind| self.validate_block(kind))?;
        self.attributes().try_for_each(|(domain, name, attribute)| {
            self.validate_attribute(domain, name, attribute)
                .with_context(|| format!("{domain} attribute `{name}`"))
        })?;
        let rows = |kind| self.primitives(kind).offsets().ranges().map(|row| row.len()).enumerate();
        if self.attribute(Domain::Primitive(Kind::Curve), names::FORM).is_some() {
            rows(Kind::Curve).try_for_each(|(curve, size)| {
                self.curve_form(curve).check(size).with_context(|| format!("curve {curve}"))
            })?;
        }
        rows(Kind::Patch).try_for_each(|(patch, size)| {
            self.patch_form(patch).check(size).with_context(|| format!("patch {patch}"))
        })
    }

    fn validate_block(&self, kind: Kind) -> Result<()> {
        let (block, name, points) = (self.primitives(kind), kind.name(), self.points().len());
        let sizes = kind.fewest_points()..=if kind == Kind::Particle { 1 } else { usize::MAX };
        let needed =
            format!("{} {}", if kind == Kind::Particle { "exactly" } else { "at least" }, sizes.start());
        // Rows of one size are all as good as the first.
        let different = block.offsets().uniform_size().map_or(block.len(), |_| 1);
        if let Some(row) = block.rows().take(different).position(|row| !sizes.contains(&row.len())) {
            bail!("{name} {row} has {} points; it needs {needed}", block[row].len());
        }
        if let Some(corner) = parallel::position(block.values(), |&point| point as usize >= points) {
            let (row, point) = (block.offsets().row_of(corner), block.values()[corner]);
            bail!("{name} {row}: point {point} does not exist ({points} points)");
        }
        Ok(())
    }

    fn validate_attribute(&self, domain: Domain, name: &str, attribute: &Attribute) -> Result<()> {
        let (elements, values) = (self.count(domain), attribute.values());
        ensure!(
            attribute.len() == elements,
            "it has {} elements, and its domain has {elements}",
            attribute.len()
        );
        let mut rows = attribute.rows().into_iter().flatten();
        if let Some(row) = rows.find(|&&row| row != NONE && row as usize >= values.len()) {
            bail!("value {row} does not exist ({} values)", values.len());
        }
        if name == names::SELECTION {
            let are_weights =
                matches!(values, Values::Real(all) if all.iter().all(|w| (0.0..=1.0).contains(w)));
            ensure!(are_weights, "weights must be reals from 0 to 1");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    #[test]
    fn each_broken_invariant_is_named() {
        let sound = Mesh::new([DVec3::ZERO; 3]).with_faces(Faces::from_iter([[0, 1, 2]]));
        let with = |name, attribute| sound.clone().with_attribute(Domain::FACE, name, attribute);
        assert!(sound.validate().is_ok());
        for (mesh, message) in [
            (Mesh::new([DVec3::ZERO, DVec3::NAN]), "point 1 is not finite"),
            (
                sound.clone().with_faces(Faces::from_iter([[0, 1]])),
                "face 0 has 2 points; it needs at least 3",
            ),
            (
                sound.clone().with_faces(Faces::from_iter([[0, 1, 2], [0, 1, 3]])),
                "face 1: point 3 does not exist",
            ),
            (with("a", Attribute::new([1.0, 2.0])), "face attribute `a`: it has 2 elements"),
            (with("a", Attribute::indexed([1.0], [1])), "value 1 does not exist"),
            (with(names::SELECTION, Attribute::new([2.0])), "from 0 to 1"),
        ] {
            let error = format!("{:#}", mesh.validate().unwrap_err());
            assert!(error.contains(message), "{error}");
        }
    }
}
