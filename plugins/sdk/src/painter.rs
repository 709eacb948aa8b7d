//! Painters in both directions: the plugin's for the host, and the host's as children of the plugin's.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use k3d_abi::c::*;
use k3d_abi::cross::{Cross, Side, elements, list, one};
use k3d_core::glam::Vec4;
use k3d_core::paint::{Frame, Image, LiveSelection, Part, Relay, Role};
use k3d_core::prelude::*;
use k3d_core::scene::{Batch, PixelRect, Placement, Viewpoint};
use k3d_core::{Camera, NodeId, Scene};

use crate::call::{Call, Retained, host, owned};

/// The host has the real message.
const REFUSED: &str = "the host refused it";

pub fn lend(painter: &Painter) -> K3dPainter {
    K3dPainter {
        painter: owned(painter.clone()),
        paint_mesh: Some(paint_mesh),
        select_mesh: Some(select_mesh),
        mesh_changed: Some(mesh_changed),
    }
}

unsafe extern "C" fn paint_mesh(
    painter: *mut c_void,
    call: *const K3dCall,
    mesh: *const K3dMesh,
    frame: *const K3dFrame,
) {
    // SAFETY: the host keeps to the header.
    unsafe { select_mesh(painter, call, mesh, frame, std::ptr::null()) }
}

/// With no `pick`, it paints.
unsafe extern "C" fn select_mesh(
    painter: *mut c_void,
    call: *const K3dCall,
    mesh: *const K3dMesh,
    frame: *const K3dFrame,
    pick: *const K3dPick,
) {
    // SAFETY: the host keeps to the header, and `painter` is what `lend` gave it.
    unsafe {
        Call::answer(call, |call, cache| {
            let (painter, raw) = (&*painter.cast::<Painter>(), one(frame)?);
            let batch = take_batch(one(mesh)?, raw, call)?;
            let part = K3dPart::take(raw.part, &batch)?;
            let pick = pick
                .as_ref()
                .map(|pick| PainterSelectionState { mode: pick.mode.into(), through: pick.through });
            let (scene, frame) = (Scene::of(batch, cache, raw.time), take_frame(raw, call)?);
            PainterRenderState::run_relayed(&**painter, (&scene, part.as_ref()), (&frame, pick), call)
        })
    }
}

unsafe extern "C" fn mesh_changed(
    painter: *mut c_void,
    call: *const K3dCall,
    mesh: *const K3dMesh,
    hint: u32,
) {
    // SAFETY: as in `select_mesh`.
    unsafe {
        Call::answer(call, |call, _| {
            let painter = &*painter.cast::<Painter>();
            Mesh::take(one(mesh)?, call)
                .map(|mesh| painter.mesh_changed(&mesh, Hint::from_bits_truncate(hint)))
        })
    }
}

unsafe fn take_batch(mesh: &K3dMesh, frame: &K3dFrame, call: &Call) -> Result<Arc<Batch>> {
    // SAFETY: the host keeps to the header.
    let (taken, placements) =
        unsafe { (Mesh::take(mesh, call)?, elements::<K3dPlacement>(&frame.placements)?) };
    let placement = |raw: &K3dPlacement| Placement {
        matrix: DAffine3::from_cols_array(&raw.matrix),
        color: Vec4::from(raw.color).into(),
        uniforms: Default::default(),
        node: NodeId::from_number(raw.node),
        copy: raw.copy,
        mirrored: raw.mirrored,
    };
    let node = (frame.painter_node != 0).then(|| NodeId::from_number(frame.painter_node));
    call.twin(&[mesh.handle, frame.placements.handle], || {
        Ok(Arc::new(Batch::of(&taken, placements.iter().map(placement), node, call.cache())))
    })
}

unsafe fn take_frame(raw: &K3dFrame, call: &Call) -> Result<Frame> {
    let K3dCamera { eye, target, up, fov, orthographic } = raw.camera;
    let camera =
        Camera { eye: eye.into(), target: target.into(), up: up.into(), fov, orthographic, background: None };
    // SAFETY: the host keeps to the header.
    let picked = unsafe {
        let take = |picked: &K3dPicked| {
            Ok((NodeId::from_number(picked.node), Array::take(&picked.components, call)?))
        };
        list(raw.picked, raw.picked_count)?.iter().map(take).collect::<Result<_>>()?
    };
    Ok(Frame {
        region: PixelRect { min: raw.region[0].into(), max: raw.region[1].into() },
        background: Vec4::from(raw.background).into(),
        selection: LiveSelection { mode: raw.mode.into(), picked },
        last_duration: Duration::from_secs_f64(raw.last_duration),
        culling: raw.culling,
        occasion: raw.occasion.into(),
        view: call.identity(raw.view),
        number: raw.number,
        ..Frame::new(Viewpoint::new(camera, raw.size.into())?)
    })
}

impl Relay for Call {
    fn record(&self, draw: &Draw, role: Role, kind: Component, part: Option<&Part>) -> Result<()> {
        let (draw, part) = (draw.lend(self)?, K3dPart::lend(part, self.arena()));
        // SAFETY: a relay is only used while its call runs, and on that thread.
        ensure!(unsafe { (host().record)(self.raw, &draw, role.into(), kind.into(), part) }, REFUSED);
        Ok(())
    }

    fn panel(&self, image: &Image) {
        // SAFETY: as above.
        image.lend(self).iter().for_each(|image| _ = unsafe { (host().panel)(self.raw, image) });
    }
}

/// A painter that came in through a property.
pub struct HostPainter(pub Retained);

impl ImeshPainter for HostPainter {
    fn paint_mesh(&self, _: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let call = state.relay::<Call>().context("a painter of the host's can only draw for the host")?;
        let part = K3dPart::lend(state.current_part(), call.arena());
        // SAFETY: a relay is only used while its call runs, and on that thread.
        ensure!(unsafe { (host().delegate)(call.raw, self.0.0, part) }, REFUSED);
        Ok(())
    }

    fn mesh_changed(&self, _: &Mesh, hint: Hint) {
        // SAFETY: the call is running.
        Call::current()
            .iter()
            .for_each(|call| unsafe { (host().tell_child)(call.raw, self.0.0, hint.bits()) });
    }
}
