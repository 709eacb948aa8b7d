use std::f64::consts::PI;

use k3d_core::geometry::is_solid;
use k3d_core::paint::{Backs, Smoothing, Surface};
use k3d_core::prelude::*;

/// Draws faces as lit surfaces.
///
/// A `color` attribute on the mesh wins over an instance's colour, and that over the painter's.
#[derive(Painter)]
pub struct FacePainter {
    /// `false` shades each face flat, and `true` smooths across every edge. `"angle"` keeps edges sharp
    /// that bend by more than `crease_angle`, and uses the mesh's own normals where it has them.
    pub smooth: Smooth,
    /// The most that an edge may bend and still look smooth.
    #[prop(default = 35f64.to_radians(), min = 0.0, max = PI, unit = Angle)]
    pub crease_angle: f64,
    /// The colour of faces that have no other.
    #[prop(default = Color::rgb(0.62, 0.72, 0.84))]
    pub color: Color,
    /// Uses the mesh's `color` attribute.
    #[prop(default = true)]
    pub mesh_colors: bool,
    /// Draws the backs of faces too.
    #[prop(default = true)]
    pub two_sided: bool,
    /// Highlights the faces that the mesh marks as selected. Those picked in a window always are.
    pub show_selection: bool,
}

/// Where a [`FacePainter`]'s shading is continuous.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smooth {
    /// Within each face.
    #[choice("false")]
    Never,
    /// Everywhere.
    #[choice("true")]
    Always,
    /// Across edges that bend little.
    #[default]
    Angle,
}

impl FacePainter {
    fn surface(&self, mesh: &Mesh, state: &PainterRenderState) -> Draw {
        let smoothing = match self.smooth {
            Smooth::Never => Smoothing::Flat,
            Smooth::Always => Smoothing::Smooth,
            Smooth::Angle => Smoothing::ByAngle(self.crease_angle),
        };
        let colors = mesh.resolve::<Color>(Kind::Face, names::COLOR).stored().filter(|_| self.mesh_colors);
        let surface = Surface::new(mesh, smoothing, state.cache()).split_by(colors);
        let colors =
            colors.map(|colors| surface.values(colors, |color| color.copied().unwrap_or(Color::UNSET)));
        surface
            .draw()
            .lit(surface.normals())
            .colors(colors)
            .color(self.color)
            .instance_color()
            .backs(self.backs(mesh, state))
    }

    fn backs(&self, mesh: &Mesh, state: &PainterRenderState) -> Backs {
        // The proof takes about as long as drawing this many copies. Larger meshes are culled by cluster.
        let is_worth_proving = state.batch().count() >= 32 && mesh.faces().corners().len() <= 1 << 16;
        if !self.two_sided {
            Backs::Hidden
        } else if is_worth_proving
            && state.cache().get(is_solid, (mesh.points(), &state.cache().triangles(mesh)))
        {
            Backs::Enclosed
        } else {
            Backs::Shown
        }
    }
}

impl ImeshPainter for FacePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        if mesh.faces().is_empty() {
            return Ok(());
        }
        let surface = self.surface(mesh, state);
        state.draw(surface.clone())?;
        if self.show_selection {
            state.mark(&surface, &mesh.selected_faces(state.cache()))?;
        }
        state.highlight(&surface, Component::Face)
    }

    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        selection: &PainterSelectionState,
    ) -> Result<()> {
        if mesh.faces().is_empty() {
            return Ok(());
        }
        state.select(self.surface(mesh, state), Component::Face, selection)
    }
}
