use k3d_core::prelude::*;

use crate::layer::Layers;

/// Draws the box around a mesh, as a cheap stand-in. It is picked as the whole instance.
#[derive(Painter)]
pub struct BoundingBoxPainter {
    /// The colour, unless the instance has its own. With none it stands out against the background.
    pub color: Option<Color>,
    /// Draws the box's sides in place of its edges.
    pub solid: bool,
}

/// On [`Bounds::corners`].
const SIDES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

impl ImeshPainter for BoundingBoxPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, layers) = (state.cache(), Layers::default());
        let cuboid = cache.get(cuboid, (mesh, cache));
        state.draw(if self.solid {
            layers.faces(&cuboid, cache).draw.color(self.color.unwrap_or(crate::CLAY))
        } else {
            layers.edges(&cuboid, cache).draw.color(crate::ink(self.color, state)).instance_color()
        })
    }
}

fn cuboid(mesh: &Mesh, cache: &Cache) -> Mesh {
    Mesh::new(cache.bounds(mesh).corners()).with_faces(Faces::from_iter(SIDES))
}
