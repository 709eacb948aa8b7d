use std::f64::consts::PI;

use k3d_core::geometry::is_solid;
use k3d_core::paint::{Backs, Smoothing};
use k3d_core::prelude::*;

use crate::layer::{Layer, Layers};
use crate::texture;

/// Draws faces as lit surfaces.
///
/// A `color` attribute on the mesh wins over an instance's colour, and that over the painter's.
#[derive(Painter)]
pub struct FacePainter {
    /// `false` shades each face flat, and `true` smooths across every edge. `"angle"` keeps edges sharp
    /// that bend by more than `crease_angle`, and uses the mesh's own normals where it has them.
    pub smooth: Smooth,
    /// The most that an edge may bend and still look smooth.
    #[prop(default = crate::CREASE, min = 0.0, max = PI, unit = Angle)]
    pub crease_angle: f64,
    /// The colour of faces that have no other.
    #[prop(default = crate::CLAY)]
    pub color: Color,
    /// Uses the mesh's `color` attribute.
    #[prop(default = true)]
    pub mesh_colors: bool,
    /// Uses the images that came with the mesh.
    #[prop(default = true)]
    pub textures: bool,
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
    fn surface(&self, mesh: &Mesh, state: &PainterRenderState) -> Layer {
        let smoothing = match self.smooth {
            Smooth::Never => Smoothing::Flat,
            Smooth::Always => Smoothing::Smooth,
            Smooth::Angle => Smoothing::ByAngle(self.crease_angle),
        };
        let seams = if self.textures { texture::seams(mesh) } else { &[] };
        let layers = Layers { smoothing, mesh_colors: self.mesh_colors, seams, ..Layers::default() };
        layers.faces(mesh, state.cache()).map(|draw| draw.color(self.color).backs(self.backs(mesh, state)))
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
        if self.textures { texture::show(&surface, state) } else { surface.show(state) }?;
        if self.show_selection {
            state.mark(&surface.draw, &mesh.selected_faces(state.cache()))
        } else {
            Ok(())
        }
    }
}
