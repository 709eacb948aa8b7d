//! Running a painter in a test, with no GL and no host.

use k3d_core::paint::{DrawList, Frame};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use k3d_core::view::ViewSettings;
use k3d_core::{Document, Scene, props};

/// A cube of six quads, from -1 to 1.
pub fn cube() -> Mesh {
    let corners = Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE }.corners();
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Mesh::new(corners).with_faces(Faces::from_iter(faces))
}

/// What `painter` draws of `mesh`, in a view that frames it. Each draw has passed the renderer's checks.
pub fn paint(painter: impl ImeshPainter + 'static, mesh: &Mesh) -> Result<Vec<Draw>> {
    record(Painter::new(painter), mesh, DrawList::paint)
}

/// What it offers to a pick of one kind of component.
pub fn select(painter: impl ImeshPainter + 'static, mesh: &Mesh, mode: Component) -> Result<Vec<Draw>> {
    let pick = PainterSelectionState { mode, through: true };
    record(Painter::new(painter), mesh, |scene, frame| DrawList::select(scene, frame, &pick))
}

fn record(
    painter: Painter,
    mesh: &Mesh,
    record: impl FnOnce(&Scene, &Frame) -> DrawList,
) -> Result<Vec<Draw>> {
    let (mut doc, mut view) = (Document::default(), ViewSettings::default());
    doc.add("MeshInstance", props! { input_mesh: mesh.clone(), painter: painter })?;
    view.frame_all(doc.scene()?);
    let list = record(doc.scene()?, &Frame::new(Viewpoint::new(view.camera, view.size)?));
    match list.errors.first() {
        Some(error) => bail!("{}", error.cause),
        None => Ok(list.draws.into_iter().map(|recorded| recorded.draw).collect()),
    }
}
