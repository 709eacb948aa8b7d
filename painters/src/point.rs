use k3d_core::mesh::{Resolved, Site};
use k3d_core::paint::Sources;
use k3d_core::prelude::*;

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

impl PointPainter {
    fn dots(&self, mesh: &Mesh, state: &PainterRenderState) -> Draw {
        let dots = Draw::points(mesh.points().clone()).size(self.size).round(self.round);
        let [faces, curves, particles, patches] = Kind::ALL.map(|kind| mesh.primitives(kind));
        if self.show == Show::All
            || state.mode() == Component::Point
            || (faces.is_empty() && curves.is_empty() && patches.is_empty())
        {
            return dots;
        }
        let loose = state.cache().get(loose_points, (faces, curves, patches, particles, mesh.points().len()));
        dots.indexed(loose.clone()).sources(Sources::Listed(loose))
    }
}

impl ImeshPainter for PointPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (dots, cache) = (self.dots(mesh, state).color(crate::ink(self.color, state)), state.cache());
        // Dots on a surface of their own colour would vanish.
        let is_bare = self.show == Show::All || state.mode() != Component::Point || mesh.faces().is_empty();
        let colors = mesh.resolve(Kind::Particle, names::COLOR).stored();
        let colors = colors.filter(|_| self.mesh_colors && is_bare && dots.primitive_count() > 0);
        let arguments = |colors| (colors, mesh.primitives(Kind::Particle), mesh.points().len());
        state.draw(dots.clone().colors(colors.map(|colors| cache.get(point_colors, arguments(colors)))))?;
        if self.show_selection {
            state.mark(
                &Draw { indices: None, sources: Sources::Same, ..dots.clone() },
                &mesh.selected_points(cache),
            )?;
        }
        state.highlight(&dots, Component::Point)
    }

    fn select_mesh(
        &self,
        mesh: &Mesh,
        state: &mut PainterRenderState,
        selection: &PainterSelectionState,
    ) -> Result<()> {
        state.select(self.dots(mesh, state), Component::Point, selection)
    }
}

/// The particles' points and those of no primitive.
fn loose_points(
    faces: &Ragged<u32>,
    curves: &Ragged<u32>,
    patches: &Ragged<u32>,
    particles: &Ragged<u32>,
    count: usize,
) -> Array<u32> {
    let mut is_loose = vec![true; count];
    for (block, loose) in [(faces, false), (curves, false), (patches, false), (particles, true)] {
        block.values().iter().for_each(|&point| is_loose[point as usize] = loose);
    }
    parallel::filter(count, |point| is_loose[point]).into()
}

fn point_colors(colors: Resolved<Color>, particles: &Ragged<u32>, count: usize) -> Array<Color> {
    let color = |site| colors.get(site).copied().unwrap_or(Color::UNSET);
    let mut all = parallel::tabulate(count, |point| color(Site::point(point)));
    for (corner, &point) in particles.values().iter().enumerate() {
        all[point as usize] = color(Site::corner(particles, corner));
    }
    all.into()
}
