//! The built-in painters of k3d, one per file, and the default look made of them.
//!
//! They need no GL. What they record is plain data:
//!
//! ```
//! use k3d_core::paint::{DrawList, Frame};
//! use k3d_core::scene::Viewpoint;
//! use k3d_core::{Camera, Document, Registry, prelude::*, props};
//!
//! let mut registry = Registry::default();
//! k3d_painters::register(&mut registry);
//! let mut doc = Document::new(registry.into());
//! let dots = doc.add("PointPainter", props! { size: 9 })?;
//! doc.add("MeshInstance", props! { input_mesh: Mesh::new([DVec3::ZERO, DVec3::X]), painter: dots })?;
//!
//! let frame = Frame::new(Viewpoint::new(Camera::default(), [640, 480].into())?);
//! assert_eq!(DrawList::paint(doc.scene()?, &frame).draws[0].draw.primitive_count(), 2);
//! # Ok::<(), k3d_core::Error>(())
//! ```

mod attribute;
mod bounding_box;
mod cluster;
mod curve;
mod diagnostic;
mod edge;
mod face;
mod face_normal;
mod feature_edge;
mod lod;
mod metal;
mod multi;
mod numbering;
mod patch;
mod point;
mod point_proxy;
mod poly;
mod quadric;
mod sds;
mod shader;
mod sprite;
mod texture;
mod vector;

// What painters share.
mod anchors;
mod detail;
mod layer;
mod legend;
mod lettering;

use std::sync::Arc;

use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, Registry, Value, props};

pub use attribute::{AttributePainter, ColorMap};
pub use bounding_box::BoundingBoxPainter;
pub use cluster::ClusterPainter;
pub use curve::CurvePainter;
pub use diagnostic::DiagnosticPainter;
pub use edge::EdgePainter;
pub use face::{FacePainter, Smooth};
pub use face_normal::FaceNormalPainter;
pub use feature_edge::FeatureEdgePainter;
pub use lod::LodPainter;
pub use metal::MetalPainter;
pub use multi::MultiPainter;
pub use numbering::NumberingPainter;
pub use patch::PatchPainter;
pub use point::{PointPainter, Show};
pub use point_proxy::PointProxyPainter;
pub use poly::PolyPainter;
pub use quadric::QuadricPainter;
pub use sds::SdsPainter;
pub use shader::{Drawn, ShaderPainter};
pub use sprite::{Blend, SpritePainter};
pub use texture::TexturePainter;
pub use vector::VectorPainter;

/// The colour of a surface that has no other.
const CLAY: Color = Color::rgb(0.62, 0.72, 0.84);
/// The colour of control points and of the lines between them.
const CONTROL: Color = Color::rgb(0.75, 0.3, 0.55);
/// An edge that bends by more than this looks sharp.
const CREASE: f64 = 35f64.to_radians();

/// Adds the painters, and makes the default look draw instances that name none.
pub fn register(registry: &mut Registry) {
    add_painters(registry);
    registry.default_painter = Some(default_look().expect("the default look uses only these painters"));
}

/// Adds the nodes of the default look to a document, where they can be edited, and gives the top one.
pub fn add_default_look(doc: &mut Document) -> Result<NodeId> {
    doc.transaction(|doc| {
        let painters = [
            doc.add("FacePainter", props! {})?,
            doc.add("EdgePainter", props! { fade: true })?,
            doc.add("PointPainter", props! { show: Show::Auto })?,
            doc.add("PatchPainter", props! {})?,
            doc.add("QuadricPainter", props! {})?,
        ];
        doc.add("MultiPainter", props! { painters: Value::list(painters) })
    })
}

fn add_painters(registry: &mut Registry) {
    registry.add::<FacePainter>().add::<EdgePainter>().add::<PointPainter>();
    registry.add::<PatchPainter>().add::<CurvePainter>().add::<QuadricPainter>().add::<SdsPainter>();
    registry.add::<FaceNormalPainter>().add::<VectorPainter>().add::<NumberingPainter>();
    registry.add::<AttributePainter>().add::<FeatureEdgePainter>().add::<DiagnosticPainter>();
    registry.add::<TexturePainter>().add::<MetalPainter>().add::<ShaderPainter>().add::<PolyPainter>();
    registry.add::<SpritePainter>().add::<ClusterPainter>();
    registry.add::<BoundingBoxPainter>().add::<PointProxyPainter>();
    registry.add::<MultiPainter>().add::<LodPainter>();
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

/// About how far apart `count` things are that spread over a mesh's surface.
fn spacing(mesh: &Mesh, count: usize, cache: &Cache) -> f64 {
    let size = cache.bounds(mesh).size().length();
    if size > 0.0 { size / (count as f64).sqrt().max(4.0) } else { 1.0 }
}

/// The error for a mesh that has no attribute `name` of the `sort` that is needed.
fn no_attribute(mesh: &Mesh, name: &str, sort: &str) -> k3d_core::Error {
    let others = mesh.attributes().map(|(_, other, _)| other).filter(|&other| other != name);
    anyhow!("the mesh has no attribute `{name}` of {sort}{}", k3d_core::node::suggestion(name, others))
}
