use k3d_core::paint::Occasion;
use k3d_core::prelude::*;

use crate::CurvePainter;

/// Draws the edges of faces, never the diagonals of their triangles, and curves.
#[derive(Painter)]
pub struct EdgePainter {
    /// The colour. With none it is dark or light, to stand out. A curve's `color` attribute wins.
    pub color: Option<Color>,
    /// The width of a line.
    #[prop(default = 1.0, min = 0.1, max = 64.0, unit = Pixels)]
    pub width: f64,
    /// Treats edges as a finish on the faces under them: softer, and gone where they crowd together.
    pub fade: bool,
    /// Highlights the edges that the mesh marks as selected. Those picked in a window always are.
    pub show_selection: bool,
}

/// Faded edges are gone where they are this many pixels apart.
const CROWDED: f64 = 4.0;
const FADE: &str = "color.a *= 0.6 * smoothstep(crowded, 3.0 * crowded, spacing / pixel);";
/// Darkens any face, whatever the background.
const FINISH: Color = Color::rgb(0.07, 0.09, 0.14);

impl EdgePainter {
    fn edges(&self, mesh: &Mesh, cache: &Cache) -> Draw {
        Draw::lines(mesh.points().clone()).indexed(cache.edges(mesh).ends().clone()).size(self.width)
    }

    /// `None` if none could show, which spares a dense mesh from finding its edges at all.
    fn faded_edges(&self, mesh: &Mesh, state: &PainterRenderState) -> Option<Draw> {
        let (cache, geometry) = (state.cache(), (mesh.points(), mesh.faces()));
        let coarsest_pixel = cache.get(widest_face, geometry) / CROWDED;
        (state.finest_pixel() < coarsest_pixel).then(|| {
            let faded = self.edges(mesh, cache).tint(FADE).coarsest_pixel(coarsest_pixel);
            faded.input("spacing", cache.get(edge_spacing, geometry)).input("crowded", CROWDED as f32)
        })
    }

    /// While edges are being selected, they must all be seen.
    fn fades(&self, state: &PainterRenderState) -> bool {
        self.fade && state.mode() != Component::Edge && state.frame().occasion != Occasion::Plot
    }

    fn show_curves(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        CurvePainter { color: self.color, width: self.width, ..CurvePainter::default() }
            .paint_mesh(mesh, state)
    }

    fn paint_edges(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let cache = state.cache();
        let color = if self.fade { self.color.unwrap_or(FINISH) } else { crate::ink(self.color, state) };
        let edges =
            if self.fades(state) { self.faded_edges(mesh, state) } else { Some(self.edges(mesh, cache)) };
        edges.map_or(Ok(()), |edges| state.draw(edges.color(color)))?;
        if self.show_selection {
            state.mark(&self.edges(mesh, cache), &mesh.selected_edges(cache))?;
        }
        if state.mode() == Component::Edge {
            state.highlight(&self.edges(mesh, cache), Component::Edge)
        } else {
            Ok(())
        }
    }
}

impl ImeshPainter for EdgePainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        if !mesh.faces().is_empty() {
            self.paint_edges(mesh, state)?;
        }
        self.show_curves(mesh, state)
    }

    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        selection: &PainterSelectionState,
    ) -> Result<()> {
        let wants_edges = matches!(selection.mode, Component::Node | Component::Edge);
        if wants_edges && !self.fades(state) && !mesh.faces().is_empty() {
            state.select(self.edges(mesh, state.cache()), Component::Edge, selection)?;
        }
        self.show_curves(mesh, state)
    }
}

/// The side of a square of the face's area: about how far apart its edges are.
fn width(face: k3d_core::mesh::Face, points: &[DVec3]) -> f64 {
    face.area_vector(points).length().sqrt()
}

fn widest_face(points: &[DVec3], faces: &Faces) -> f64 {
    let widest =
        |range: std::ops::Range<usize>| range.map(|face| width(faces.face(face), points)).fold(0.0, f64::max);
    parallel::stretches(faces.len(), widest).into_iter().fold(0.0, f64::max)
}

/// The width of the widest face at each point.
fn edge_spacing(points: &[DVec3], faces: &Faces) -> Array<f32> {
    let mut spacing = vec![0.0f32; points.len()];
    for (face, &width) in faces.iter().zip(&faces.par_map(|face| width(face, points) as f32)) {
        face.iter().for_each(|&point| spacing[point as usize] = spacing[point as usize].max(width));
    }
    spacing.into()
}
