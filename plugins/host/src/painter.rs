//! A plugin's painter, as the scene sees it.

use k3d_abi::c::*;
use k3d_abi::cross::{Cross, Side};
use k3d_core::prelude::*;
use k3d_core::scene::{Batch, Placement};

use crate::call::{Call, Task};
use crate::handle::Owned;

pub struct PluginPainter {
    /// Its `painter` is not destroyed from here, but by `_owner`.
    raw: K3dPainter,
    _owner: Owned,
}

// SAFETY: the header says that a painter's functions may run on any threads.
unsafe impl Send for PluginPainter {}
// SAFETY: as above.
unsafe impl Sync for PluginPainter {}

impl PluginPainter {
    pub fn new(raw: K3dPainter) -> Result<Self> {
        let painter = Self { _owner: Owned(K3dOwned { ..raw.painter }), raw };
        ensure!(painter.raw.paint_mesh.is_some(), "a painter has no `paint_mesh`");
        Ok(painter)
    }
}

impl ImeshPainter for PluginPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let pick = state.pick().map(|pick| K3dPick { mode: pick.mode.into(), through: pick.through });
        let paint = |call: &Call| {
            let frame = match &*call.task.lock() {
                Task::Paint(state) => lend_frame(state, call)?,
                _ => unreachable!("a call keeps its task"),
            };
            let (this, mesh) = (self.raw.painter.pointer, mesh.lend(call)?);
            // SAFETY: the arguments are what the header promises, and the library is never unloaded.
            unsafe {
                match (self.raw.select_mesh.zip(pick), self.raw.paint_mesh) {
                    (Some((select, pick)), _) => select(this, call.raw(), &mesh, &frame, &pick),
                    (None, paint) => {
                        paint.into_iter().for_each(|paint| paint(this, call.raw(), &mesh, &frame))
                    }
                }
            }
            Ok(())
        };
        Call::run(Task::Paint(state), paint).map(drop)
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        let Some(changed) = self.raw.mesh_changed else { return };
        // A painter that failed to tidy up can still draw.
        let _ = Call::run(Task::Change(mesh), |call| {
            // SAFETY: as in `paint_mesh`.
            mesh.lend(call)
                .map(|mesh| unsafe { changed(self.raw.painter.pointer, call.raw(), &mesh, hint.bits()) })
        });
    }
}

fn lend_frame(state: &PainterRenderState, call: &Call) -> Result<K3dFrame> {
    let (frame, batch, camera) = (state.frame(), state.batch(), state.frame().viewpoint.camera());
    let placements: Array<_> = state
        .cache()
        .get_or_build(&batch.key::<K3dPlacement>(), || batch.placements().map(lend_placement).collect());
    let (picked, picked_count) = call.arena().list(lend_picked(state, batch, call)?);
    Ok(K3dFrame {
        camera: K3dCamera {
            eye: camera.eye.into(),
            target: camera.target.into(),
            up: camera.up.into(),
            fov: camera.fov,
            orthographic: camera.orthographic,
        },
        size: frame.viewpoint.size().into(),
        region: [frame.region.min.into(), frame.region.max.into()],
        background: frame.background.to_array(),
        time: state.time(),
        last_duration: frame.last_duration.as_secs_f64(),
        culling: frame.culling,
        occasion: frame.occasion.into(),
        view: call.handle(frame.view.clone()),
        number: frame.number,
        mode: frame.selection.mode.into(),
        picked,
        picked_count,
        placements: placements.lend(call)?,
        part: K3dPart::lend(state.current_part(), call.arena()),
        painter_node: batch.painter_node().map_or(0, u64::from),
    })
}

fn lend_placement(&Placement { matrix, color, node, copy, mirrored, .. }: &Placement) -> K3dPlacement {
    K3dPlacement {
        matrix: matrix.to_cols_array(),
        color: color.to_array(),
        node: node.into(),
        copy,
        mirrored,
    }
}

/// Only this batch's, so that many batches and a large selection do not multiply.
fn lend_picked(state: &PainterRenderState, batch: &Batch, call: &Call) -> Result<Vec<K3dPicked>> {
    let picked = &state.frame().selection.picked;
    let firsts =
        batch.placements().take_while(|_| !picked.is_empty()).filter(|placement| placement.copy == 0);
    firsts
        .filter_map(|placement| picked.get_key_value(&placement.node))
        .map(|(&node, components)| Ok(K3dPicked { node: node.into(), components: components.lend(call)? }))
        .collect()
}
