//! Painters, and the draws they record.
//!
//! A painter makes no GL call. It records [`Draw`]s, which are plain data, so it cannot corrupt a context,
//! it can be tested without one, and the same draw serves the picture and the pick.
//!
//! ```
//! use k3d_core::prelude::*;
//!
//! /// Draws each face's normal as a line from its centre.
//! #[derive(Painter)]
//! struct NormalPainter {
//!     /// The length of a line, in mesh units.
//!     #[prop(default = 1.0, min = 0.0)]
//!     length: f64,
//! }
//!
//! impl NormalPainter {
//!     fn lines(&self, mesh: &Mesh, cache: &Cache) -> Draw {
//!         Draw::lines(cache.get(normal_lines, (mesh.points(), mesh.faces(), self.length))).overhang(self.length)
//!     }
//! }
//!
//! impl ImeshPainter for NormalPainter {
//!     fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
//!         state.draw(self.lines(mesh, state.cache()).color(Color::BLACK))
//!     }
//!
//!     fn select_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState, selection: &PainterSelectionState) -> Result<()> {
//!         // Line i stands for face i.
//!         state.select(self.lines(mesh, state.cache()), Component::Face, selection)
//!     }
//! }
//!
//! fn normal_lines(points: &[DVec3], faces: &Faces, length: f64) -> Array<DVec3> {
//!     let line = |centre, normal: DVec3| [centre, centre + normal * length];
//!     faces.iter().flat_map(|face| line(face.centre(points), face.normal(points))).collect()
//! }
//! ```

mod draw;
mod draw_list;
mod painter;
mod selection;
mod shader;
mod state;
mod surface;

pub use draw::{Backs, Body, Draw, Phase, Shape, Sources, Thickness};
pub use draw_list::{DrawList, Frame, PaintError, Recorded, Run, RunStyle};
pub use painter::{ImeshPainter, MAX_PAINTER_FAMILY, Painter};
pub use selection::{Component, LiveSelection, PainterSelectionState};
pub use shader::{Image, Input, Shader, glsl_variables};
pub use state::PainterRenderState;
pub use surface::{Smoothing, Surface};
