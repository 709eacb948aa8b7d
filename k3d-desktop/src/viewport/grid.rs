//! The ground grid. It is drawn with the scene, so that objects hide it.

use k3d_core::Scene;
use k3d_core::paint::Phase;
use k3d_core::prelude::*;

use super::lens::Lens;
use crate::theme;

/// Lines on each side of the middle.
const LINES: i32 = 30;

#[derive(Clone, Copy, PartialEq)]
struct Plan {
    /// The axis that it lies across.
    across: usize,
    step: f64,
    /// In steps.
    middle: DVec3,
    ink: Color,
}

#[derive(Default)]
pub struct Grid(Option<(Plan, Mesh, Painter)>);

impl Grid {
    /// `scene` with a grid that suits the view: on the ground, or behind an axis view.
    pub fn under(&mut self, scene: &Scene, lens: &Lens, up: Axis, background: Color) -> Scene {
        let (camera, back) = (lens.viewpoint.camera(), lens.back().abs());
        let across =
            if camera.orthographic && back.max_element() > 0.9999 { back } else { up.unit() }.max_position();
        let step = 10f64.powf((14.0 * lens.unit_at(camera.target)).log10().ceil());
        let mut middle = (camera.target / step / 5.0).round() * 5.0;
        middle[across] = 0.0;
        let plan = Plan { across, step, middle, ink: background.contrasting() };
        if !(middle * step).is_finite() {
            return scene.clone();
        }
        let (_, mesh, painter) =
            self.0.take().filter(|(old, ..)| *old == plan).unwrap_or_else(|| plan.lines());
        let (_, mesh, painter) = self.0.insert((plan, mesh, painter));
        scene.clone().with_scenery(mesh, painter.clone())
    }
}

impl Plan {
    /// Each line is two halves that fade outwards.
    fn lines(self) -> (Self, Mesh, Painter) {
        let (mut ends, mut colors, [u, v]) =
            (Vec::new(), Vec::new(), [1, 2].map(|next| (self.across + next) % 3));
        for (along, beside) in [(u, v), (v, u)] {
            for line in 1 - LINES..LINES {
                let (centre, aside) =
                    (self.middle + DVec3::AXES[beside] * f64::from(line), f64::from(line) / f64::from(LINES));
                let (color, strength) = match centre[beside] {
                    0.0 => (theme::to_core(theme::AXES[along]), 0.8),
                    number if number % 10.0 == 0.0 => (self.ink, 0.3),
                    _ => (self.ink, 0.13),
                };
                let half = DVec3::AXES[along] * f64::from(LINES) * (1.0 - aside * aside).sqrt();
                ends.extend([centre - half, centre, centre, centre + half].map(|end| end * self.step));
                colors.extend(
                    [0.0, 1.0, 1.0, 0.0]
                        .map(|part| color.with_alpha(part * strength * (1.0 - aside.abs() as f32))),
                );
            }
        }
        (self, Mesh::new(ends), Painter::new(GridPainter(colors.into())))
    }
}

struct GridPainter(Array<Color>);

impl ImeshPainter for GridPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        state.draw(Draw::lines(mesh.points().clone()).colors(Some(self.0.clone())).phase(Phase::Transparent))
    }
}
