//! Points and edges to select, on meshes whose own painters draw none.

use k3d_core::prelude::*;
use k3d_painters::{EdgePainter, PointPainter, Show};

pub struct Handles;

impl ImeshPainter for Handles {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        match state.mode() {
            // Scenery, such as the grid, is no instance's.
            _ if state.batch().placements().next().is_some_and(|first| first.node == Default::default()) => {
                Ok(())
            }
            Component::Point => state.delegate(&PointPainter { show: Show::Auto, ..Default::default() }),
            _ if mesh.faces().is_empty() => Ok(()),
            _ => state.delegate(&EdgePainter { fade: true, ..Default::default() }),
        }
    }
}
