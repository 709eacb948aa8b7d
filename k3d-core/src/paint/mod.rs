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
//! impl ImeshPainter for NormalPainter {
//!     fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
//!         let ends = state.cache().get(normal_lines, (mesh.points(), mesh.faces(), self.length));
//!         // Line i stands for face i, in a picture and in a pick.
//!         state.show(Draw::lines(ends).overhang(self.length).color(Color::BLACK), Component::Face)
//!     }
//! }
//!
//! fn normal_lines(points: &[DVec3], faces: &Faces, length: f64) -> Array<DVec3> {
//!     let line = |centre, normal: DVec3| [centre, centre + normal * length];
//!     faces.iter().flat_map(|face| line(face.centre(points), face.normal(points))).collect()
//! }
//! ```

mod cull;
mod draw;
mod draw_list;
mod painter;
mod panel;
mod part;
mod relay;
mod selection;
mod shader;
mod sites;
mod state;
mod surface;
mod validate;

pub use draw::{Backs, Body, Draw, Phase, Shape, Sources, Thickness};
pub use draw_list::{DrawList, Frame, Occasion, PaintError, Recorded, Run, RunStyle};
pub use painter::{ImeshPainter, MAX_PAINTER_FAMILY, Painter};
pub use part::Part;
pub use relay::{Relay, Role};
pub use selection::{Component, LiveSelection, PainterSelectionState};
pub use shader::{Image, Input, PerInstance, Shader, glsl_tokens, glsl_variables};
pub use sites::Sites;
pub use state::PainterRenderState;
pub use surface::{Smoothing, Surface};
