use k3d_core::prelude::*;

use crate::layer::{Layer, Layers};

/// Draws linear, cubic and NURBS curves, as finely as the view needs.
#[derive(Painter)]
pub struct CurvePainter {
    /// The colour. With none it is dark or light, to stand out. A curve's `color` attribute wins.
    pub color: Option<Color>,
    /// The width of a line.
    #[prop(default = 2.0, min = 0.1, max = 64.0, unit = Pixels)]
    pub width: f64,
    /// How far a line may stray from the true curve.
    #[prop(default = crate::detail::TOLERANCE, min = 0.01, unit = Pixels)]
    pub tolerance: f64,
    /// Also draws the control points, and the lines between them.
    pub control_polygons: bool,
}

impl ImeshPainter for CurvePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (layers, color) =
            (Layers { tolerance: self.tolerance, ..Layers::default() }, crate::ink(self.color, state));
        if self.control_polygons {
            let polygons = Layers { mesh_colors: false, ..layers }.polylines(mesh, state.cache());
            crate::patch::show_controls(polygons.draw, mesh, Kind::Curve, state)?;
        }
        layers.curves(mesh, state, |curves: Layer, state: &mut PainterRenderState| {
            curves.map(|draw| draw.color(color).size(self.width)).show(state)
        })
    }
}
