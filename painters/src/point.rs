use k3d_core::paint::Sources;
use k3d_core::prelude::*;

use crate::layer::Layers;

/// Draws points as dots.
#[derive(Painter)]
pub struct PointPainter {
    /// `"all"` points, or `"auto"`: particles and points that nothing uses, and all while points are
    /// being selected.
    pub show: Show,
    /// The colour. With none it is dark or light, to stand out.
    pub color: Option<Color>,
    /// Uses the mesh's `color` attribute.
    #[prop(default = true)]
    pub mesh_colors: bool,
    /// The width of a dot.
    #[prop(default = 5.0, min = 1.0, max = 64.0, unit = Pixels)]
    pub size: f64,
    /// Draws discs rather than squares.
    #[prop(default = true)]
    pub round: bool,
    /// Highlights the points that the mesh marks as selected. Those picked in a window always are.
    pub show_selection: bool,
}

/// Which points a [`PointPainter`] draws.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    /// Every point.
    #[default]
    All,
    /// Those that no other painter would show.
    Auto,
}

impl ImeshPainter for PointPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, is_selecting) = (state.cache(), state.mode() == Component::Point);
        // Dots on a surface of their own colour would vanish.
        let is_bare = self.show == Show::All || !is_selecting || mesh.faces().is_empty();
        let layers = Layers {
            mesh_colors: self.mesh_colors && is_bare && state.pick().is_none(),
            ..Layers::default()
        };
        let dots = if self.show == Show::All || is_selecting {
            layers.points(mesh, cache)
        } else {
            layers.loose_points(mesh, cache)
        };
        let dots = dots.draw.size(self.size).round(self.round).color(crate::ink(self.color, state));
        // Where they would run together, they would only hide the faces.
        let is_crowded =
            || crate::spacing(mesh, mesh.points().len(), cache) < self.size * state.finest_pixel();
        if !is_bare && state.pick().is_none() && is_crowded() {
            state.highlight(&dots, Component::Point)?;
        } else {
            state.show(dots.clone(), Component::Point)?;
        }
        if self.show_selection {
            state.mark(
                &Draw { indices: None, sources: Sources::Same, ..dots },
                &mesh.selected_points(cache),
            )?;
        }
        Ok(())
    }
}
