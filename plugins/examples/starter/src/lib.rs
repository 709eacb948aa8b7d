//! A painter for k3d.

use k3d_core::prelude::*;

/// Draws a dot in the middle of each face.
#[derive(Painter)]
pub struct StarterPainter {
    /// The width of a dot.
    #[prop(default = 8.0, min = 1.0, max = 64.0, unit = Pixels)]
    size: f64,
    /// The colour of the dots.
    #[prop(default = Color::rgb(0.9, 0.2, 0.4))]
    color: Color,
}

impl ImeshPainter for StarterPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        // The cache runs `centres` again only when the points or faces change.
        let centres = state.cache().get(centres, (mesh.points(), mesh.faces()));
        let dots = Draw::points(centres).round(true).size(self.size).color(self.color);
        // Dot i stands for face i, so a click on it picks that face.
        state.show(dots, Component::Face)
    }
}

fn centres(points: &[DVec3], faces: &Faces) -> Array<DVec3> {
    faces.par_map(|face| face.centre(points))
}

k3d_sdk::export!(StarterPainter);

#[cfg(test)]
mod tests {
    use k3d_sdk::testing::{cube, paint};

    use super::*;

    #[test]
    fn a_cube_gets_a_dot_on_each_side() -> Result<()> {
        let draws = paint(StarterPainter::default(), &cube())?;
        assert_eq!(draws[0].primitive_count(), 6);
        assert!(draws[0].positions.iter().all(|dot| dot.length() == 1.0));
        Ok(())
    }
}
