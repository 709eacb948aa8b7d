//! The interface that every painter implements.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{PainterRenderState, PainterSelectionState};
use crate::data::Shared;
use crate::{Hint, Mesh, Value, guarded};

/// The most painters that one painter may hand a mesh to, through all its children.
pub const MAX_PAINTER_FAMILY: usize = 1000;

/// One way of drawing meshes. Many instances share one painter, and one painter draws many meshes.
pub trait ImeshPainter: Send + Sync {
    /// Records the draws that show `mesh`. It is called once for all instances that share mesh and painter.
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()>;

    /// Records the same geometry for picking, with [`PainterRenderState::select`].
    ///
    /// Unless a painter can save work here, it need not be written: what `paint_mesh` shows is then picked.
    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        _selection: &PainterSelectionState,
    ) -> Result<()> {
        self.paint_mesh(mesh, state)
    }

    /// Says that `mesh` is being replaced or withdrawn, so that private data about it can go.
    ///
    /// Entries in the [`Cache`](crate::Cache) need no help. A collection passes this on to its children.
    fn mesh_changed(&self, _mesh: &Mesh, _hint: Hint) {}
}

/// A shared handle on a painter: what a painter node evaluates to.
#[derive(Clone)]
pub struct Painter {
    painter: Shared<Box<dyn ImeshPainter>>,
    /// Itself and all below it, each as often as it is reached.
    family: usize,
}

impl Painter {
    /// Shares `painter`.
    pub fn new(painter: impl ImeshPainter + 'static) -> Self {
        Self { painter: Shared::new(Box::new(painter)), family: 1 }
    }

    /// Collections of collections could otherwise overflow the stack, or double the work at every level.
    pub(crate) fn with_family(self, inputs: &[Value]) -> Result<Self> {
        let mut family = 1;
        for input in inputs {
            input.for_each_leaf(&mut |leaf| {
                family += if let Value::Painter(child) = leaf { child.family } else { 0 }
            });
        }
        ensure!(
            family <= MAX_PAINTER_FAMILY,
            "it would call {family} painters; the limit is {MAX_PAINTER_FAMILY}"
        );
        Ok(Self { family, ..self })
    }

    /// This painter as a child, whose failures and panics are its own and bear its node's `name`.
    pub(crate) fn as_child(&self, name: Arc<str>) -> Self {
        Self { family: self.family, ..Self::new(Child { painter: self.clone(), name }) }
    }

    pub(crate) fn number(&self) -> u64 {
        self.painter.identity().number()
    }
}

struct Child {
    painter: Painter,
    name: Arc<str>,
}

impl ImeshPainter for Child {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        guarded(|| self.painter.paint_mesh(mesh, state)).with_context(|| format!("node `{}`", self.name))
    }

    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        selection: &PainterSelectionState,
    ) -> Result<()> {
        guarded(|| self.painter.select_mesh(mesh, state, selection))
            .with_context(|| format!("node `{}`", self.name))
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        self.painter.mesh_changed(mesh, hint);
    }
}

impl Deref for Painter {
    type Target = dyn ImeshPainter;

    fn deref(&self) -> &Self::Target {
        &**self.painter
    }
}

impl PartialEq for Painter {
    fn eq(&self, other: &Self) -> bool {
        self.painter.is(&other.painter)
    }
}

impl fmt::Debug for Painter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Painter({})", self.number())
    }
}
