//! The built-in painters of k3d, one per file, and the default look made of them.

mod edge;
mod face;
mod multi;
mod point;
mod poly;

use std::sync::Arc;

use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Registry, props};

pub use edge::EdgePainter;
pub use face::{FacePainter, Smooth};
pub use multi::MultiPainter;
pub use point::{PointPainter, Show};
pub use poly::PolyPainter;

/// Adds the painters, and makes the default look draw instances that name none.
pub fn register(registry: &mut Registry) {
    add_painters(registry);
    registry.default_painter = Some(default_look().expect("the default look uses only these painters"));
}

/// Adds the nodes of the default look to a document, where they can be edited, and gives the top one.
pub fn add_default_look(doc: &mut Document) -> Result<NodeId> {
    doc.transaction(|doc| {
        let faces = doc.add("FacePainter", props! {})?;
        let edges = doc.add("EdgePainter", props! { fade: true })?;
        let points = doc.add("PointPainter", props! { show: Show::Auto })?;
        doc.add("MultiPainter", props! { painters: k3d_core::Value::list([faces, edges, points]) })
    })
}

fn add_painters(registry: &mut Registry) {
    registry
        .add::<FacePainter>()
        .add::<EdgePainter>()
        .add::<PointPainter>()
        .add::<MultiPainter>()
        .add::<PolyPainter>();
}

fn default_look() -> Result<Painter> {
    let mut registry = Registry::default();
    add_painters(&mut registry);
    let mut doc = Document::new(Arc::new(registry));
    let look = add_default_look(&mut doc)?;
    doc.evaluate(look)
}

/// The colour asked for, or else one that stands out against the background.
fn ink(color: Option<Color>, state: &PainterRenderState) -> Color {
    color.unwrap_or_else(|| state.frame().background.contrasting())
}
