//! Running a painter in one library while its draws are recorded in another.

use std::any::Any;

use anyhow::Result;

use super::{Component, Draw, Frame, Image, ImeshPainter, PainterRenderState, PainterSelectionState, Part};
use crate::data::Shared;
use crate::scene::Scene;

/// Which method of [`PainterRenderState`] a draw is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// [`PainterRenderState::show`].
    Show,
    /// [`PainterRenderState::draw`].
    Draw,
    /// [`PainterRenderState::highlight`].
    Highlight,
}

/// Passes on what a painter records.
pub trait Relay: Any {
    /// Takes a draw for a part of the batch, or for all of it.
    fn record(&self, draw: &Draw, role: Role, kind: Component, part: Option<&Part>) -> Result<()>;

    /// Takes an image for [`PainterRenderState::panel`].
    fn panel(&self, image: &Image);
}

impl<'a> PainterRenderState<'a> {
    /// Has `painter` draw the first batch of `scene` into `relay`. A panic becomes an error.
    pub fn run_relayed(
        painter: &dyn ImeshPainter,
        (scene, part): (&Scene, Option<&Part>),
        (frame, pick): (&Frame, Option<PainterSelectionState>),
        relay: &dyn Relay,
    ) -> Result<()> {
        let Some(batch) = scene.batches().next() else { return Ok(()) };
        let (recording, mut unused) = (Shared::default(), Vec::new());
        let mut state = PainterRenderState::new(scene, batch, frame, &recording, pick, &mut unused);
        (state.part, state.relay) = (part, Some(relay));
        crate::guarded(|| state.delegate(painter))
    }

    /// What the draws go to, if that is a `T`.
    pub fn relay<T: Relay>(&self) -> Option<&'a T> {
        (self.relay? as &dyn Any).downcast_ref()
    }

    /// The instances that are being drawn, unless that is the whole batch.
    pub fn current_part(&self) -> Option<&'a Part> {
        self.part
    }
}
