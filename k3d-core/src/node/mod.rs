//! Node types. Each is declared once, and saving, scripting and its manual all follow from that.
//!
//! ```
//! use k3d_core::prelude::*;
//!
//! /// Lifts points.
//! #[derive(Node)]
//! struct LiftPoints {
//!     input_mesh: Mesh,
//!     selection: Selection,
//!     /// How far up.
//!     #[prop(default = 1.0, min = 0.0)]
//!     height: f64,
//! }
//!
//! impl Evaluate for LiftPoints {
//!     type Output = Mesh;
//!
//!     fn evaluate(&self, cx: &Context) -> Result<Mesh> {
//!         k3d_core::mesh::deform(cx, &self.input_mesh, &self.selection, |p| p + self.height * DVec3::Z)
//!     }
//! }
//!
//! let lift = LiftPoints { input_mesh: Mesh::new([DVec3::X]), ..Default::default() };
//! assert_eq!(lift.evaluate(&Context::default())?.points()[0], dvec3(1.0, 0.0, 1.0));
//! # Ok::<(), k3d_core::Error>(())
//! ```

mod category;
mod context;
mod declaration;
mod format;
mod progress;
mod property;
mod registry;
mod value;
mod value_serde;

pub use category::Category;
pub use context::{Cancelled, Canceller, Context, Usage};
pub(crate) use context::{Parameters, Trace};
pub use declaration::{Evaluate, Node, NodeType, Port, PropertyInfo, Unit};
pub use format::{Encoding, Export, ExportedNode, MeshFormat, Placed};
pub use progress::{Progress, ProgressDisplay};
pub use property::{AnyValue, Property, Type};
pub use registry::{Registry, ScriptLimits};
pub use value::{Link, Value};
pub(crate) use value_serde::Literal;

/// The end of a message about an unknown `name`: the nearest of the `known` ones, if any is near.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    let scored = known.into_iter().map(|other| (strsim::jaro_winkler(&name, &other.to_lowercase()), other));
    let nearest = scored
        .filter(|&(score, _)| score > 0.8)
        .max_by(|one, other| one.0.total_cmp(&other.0).then(other.1.cmp(one.1)));
    nearest.map_or_else(String::new, |(_, other)| format!("; did you mean `{other}`?"))
}
