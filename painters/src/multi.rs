use k3d_core::prelude::*;

/// Draws with each of several painters in turn.
#[derive(Painter)]
pub struct MultiPainter {
    /// The painters.
    pub painters: Vec<Painter>,
}

impl MultiPainter {
    /// One child's failure does not keep the others from drawing.
    fn each(&self, mut call: impl FnMut(&Painter) -> Result<()>) -> Result<()> {
        self.painters.iter().map(&mut call).fold(Ok(()), Result::and)
    }
}

impl ImeshPainter for MultiPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        self.each(|painter| painter.paint_mesh(mesh, state))
    }

    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        selection: &PainterSelectionState,
    ) -> Result<()> {
        self.each(|painter| painter.select_mesh(mesh, state, selection))
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        self.painters.iter().for_each(|painter| painter.mesh_changed(mesh, hint));
    }
}
