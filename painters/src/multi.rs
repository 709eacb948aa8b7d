use k3d_core::prelude::*;

/// Draws with each of several painters in turn.
#[derive(Painter)]
pub struct MultiPainter {
    /// The painters.
    pub painters: Vec<Painter>,
    /// A switch for each painter, in the same order. Those past the end of the list are on.
    pub enabled: Vec<bool>,
}

impl ImeshPainter for MultiPainter {
    fn paint_mesh(&self, _: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let switched = self.painters.iter().zip(self.enabled.iter().chain(std::iter::repeat(&true)));
        // One child's failure does not keep the others from drawing.
        switched
            .filter(|&(_, &is_on)| is_on)
            .map(|(painter, _)| state.delegate(&**painter))
            .fold(Ok(()), Result::and)
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        self.painters.iter().for_each(|painter| painter.mesh_changed(mesh, hint));
    }
}
