//! What a pick asks for, and what the user has picked.

use std::collections::BTreeMap;

use crate::document::NodeId;
use crate::{Array, Choice};

/// A kind of thing that can be picked.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Component {
    /// A whole instance.
    #[default]
    Node,
    /// A point.
    Point,
    /// An edge of a face, as numbered by [`Cache::edges`](crate::Cache::edges).
    Edge,
    /// A face.
    Face,
    /// A curve.
    Curve,
    /// A patch.
    Patch,
}

/// The pick that [`select_mesh`](super::ImeshPainter::select_mesh) records for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PainterSelectionState {
    /// What is being picked.
    pub mode: Component,
    /// Whether hidden things count too.
    pub through: bool,
}

/// What the user has selected. It belongs to an editor, not to the document.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveSelection {
    /// What is being selected.
    pub mode: Component,
    /// The selected instances, each with its selected components unless the mode is [`Component::Node`].
    pub picked: BTreeMap<NodeId, Array<u32>>,
}
