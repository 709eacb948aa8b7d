//! The look of a poly script's canvas.

mod shading;
mod strokes;

use k3d_core::paint::Phase;
use k3d_core::prelude::*;

use strokes::{Stroke, strokes};

/// Draws a mesh as a poly script's canvas does: unlit, two-sided, and in the order it was drawn.
///
/// Lines and dots have widths in the mesh's units. A primitive's `frag` shader and `*_tex` images are used.
#[derive(Painter)]
pub struct PolyPainter {
    /// The colour of what has no other. With none it is dark or light, to stand out.
    pub color: Option<Color>,
}

impl ImeshPainter for PolyPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, color) = (state.cache(), crate::ink(self.color, state));
        let (strokes, depth) = (strokes(mesh, cache)?, cache.bounds(mesh).reach_along(DVec3::Z));
        // A backdrop or a caption must not meet the depth of a scene that is drawn with it.
        let is_mixed = strokes.iter().any(|stroke| !stroke.is_2d);
        for Stroke { draw, points, component, is_2d } in strokes.iter() {
            let draw = Draw {
                positions: cache.get(positions, (mesh.points(), points, *is_2d)),
                overhang: draw.overhang + if *is_2d { depth } else { 0.0 },
                has_depth: !(is_mixed && *is_2d),
                ..draw.clone()
            };
            state.show(draw.color(color).instance_color().phase(Phase::Ordered), *component)?;
        }
        Ok(())
    }
}

fn positions(all: &[DVec3], points: &[u32], is_2d: bool) -> Array<DVec3> {
    let scale = DVec3::ONE.with_z(if is_2d { 0.0 } else { 1.0 });
    parallel::tabulate(points.len(), |vertex| scale * all[points[vertex] as usize]).into()
}
