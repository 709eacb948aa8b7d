//! What changed between two meshes.

use super::{Kind, Mesh, names};
use crate::data::Reuse;

bitflags::bitflags! {
    /// The parts of a mesh that changed. It comes from identities, so no node can misreport it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hint: u32 {
        /// Selection weights.
        const SELECTION = 1;
        /// Any other attribute.
        const ATTRIBUTES = 1 << 1;
        /// The positions of points, or the forms of curves and patches.
        const GEOMETRY = 1 << 2;
        /// The primitives, or the number of points.
        const TOPOLOGY = 1 << 3;
        /// The painter will not be given this mesh again.
        const DELETED = 1 << 4;
    }
}

impl Hint {
    /// How `new` differs from `old`. It reads no array.
    pub fn between(old: &Mesh, new: &Mesh) -> Self {
        let mut hint = Self::empty();
        let same_blocks = Kind::ALL.iter().all(|&kind| old.primitives(kind).is(new.primitives(kind)));
        hint.set(Self::TOPOLOGY, !same_blocks || old.points().len() != new.points().len());
        hint.set(Self::GEOMETRY, !old.points().is(new.points()));
        for (one, other) in [(old, new), (new, old)] {
            for (domain, name, attribute) in one.attributes() {
                if !other.attribute(domain, name).is_some_and(|other| other.is(attribute)) {
                    hint |= match name {
                        names::SELECTION => Self::SELECTION,
                        names::FORM => Self::GEOMETRY,
                        _ => Self::ATTRIBUTES,
                    };
                }
            }
        }
        hint
    }
}
