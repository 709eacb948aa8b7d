use k3d_core::prelude::*;

use crate::anchors;

/// Draws one dot in the middle of a mesh, as the cheapest stand-in. It is picked as the whole instance.
#[derive(Painter)]
pub struct PointProxyPainter {
    /// The colour, unless the instance has its own. With none it stands out against the background.
    pub color: Option<Color>,
    /// The width of the dot.
    #[prop(default = 4.0, min = 1.0, max = 64.0, unit = Pixels)]
    pub size: f64,
}

impl ImeshPainter for PointProxyPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let dot = Draw::points(anchors::of_domain(mesh, Domain::Detail, state.cache())?);
        state.draw(dot.size(self.size).round(true).color(crate::ink(self.color, state)).instance_color())
    }
}
