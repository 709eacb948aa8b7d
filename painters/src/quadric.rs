use k3d_core::prelude::*;

use crate::PatchPainter;
use crate::layer::Patches;

/// Draws spheres, cylinders, cones, disks, tori, paraboloids and hyperboloids, as finely as the view needs.
///
/// They are picked as patches.
#[derive(Painter)]
pub struct QuadricPainter {
    /// The colour of quadrics that have no other.
    #[prop(default = crate::CLAY)]
    pub color: Color,
    /// How far the picture may stray from the true surface.
    #[prop(default = crate::detail::TOLERANCE, min = 0.01, unit = Pixels)]
    pub tolerance: f64,
}

impl ImeshPainter for QuadricPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        PatchPainter { color: self.color, tolerance: self.tolerance, control_nets: false }.show(
            mesh,
            Patches::Quadrics,
            state,
        )
    }
}
