use k3d_core::prelude::*;

use crate::anchors;

/// Draws each face's normal as a line from its middle.
#[derive(Painter)]
pub struct FaceNormalPainter {
    /// The length of a line, in mesh units. With none, each is about as long as its face is wide.
    #[prop(min = 0.0)]
    pub length: Option<f64>,
    /// The colour of the lines.
    #[prop(default = Color::rgb(0.0, 0.55, 0.75))]
    pub color: Color,
    /// The width of a line.
    #[prop(default = 1.0, min = 0.1, max = 64.0, unit = Pixels)]
    pub width: f64,
}

impl ImeshPainter for FaceNormalPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let cache = state.cache();
        let ends = cache
            .get(normal_lines, (mesh.points(), mesh.faces(), &anchors::of_faces(mesh, cache), self.length));
        state.show(
            Draw::lines(ends).overhanging(mesh, cache).color(self.color).size(self.width),
            Component::Face,
        )
    }
}

fn normal_lines(points: &[DVec3], faces: &Faces, middles: &[DVec3], length: Option<f64>) -> Array<DVec3> {
    let line = |face: usize| {
        let (normal, area) = faces.face(face).area_vector(points).normalize_and_length();
        let length = if area > 0.0 { length.unwrap_or(0.75 * area.sqrt()) } else { 0.0 };
        [middles[face], middles[face] + normal * length]
    };
    parallel::tabulate(faces.len(), line).into_flattened().into()
}
