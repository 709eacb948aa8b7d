//! What a plugin can ask of the host. Each function trusts it to keep to `k3d.h`, which is what makes the
//! `unsafe` in here sound.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::sync::Arc;

use k3d_abi::c::*;
use k3d_abi::cross::{Cross, Side, elements, list, one, text};
use k3d_core::Value;
use k3d_core::cache::{Footprint, Key};
use k3d_core::data::Shared;
use k3d_core::geometry::triangle_offsets;
use k3d_core::paint::{Image, Role};
use k3d_core::prelude::*;

use crate::call::{Call, ENTRIES, Task};
use crate::handle::{self, Owned, Wrapped, held, held_as};
use crate::painter::PluginPainter;

pub static HOST: K3dHost = K3dHost {
    retain: handle::retain,
    release: handle::release,
    new_identity,
    wrap_array,
    shared_array,
    find_entry,
    keep_entry,
    decode_image,
    fail,
    declare,
    setting,
    note,
    wrap_painter,
    give,
    new_draw,
    record,
    delegate,
    panel,
    tell_child,
};

/// Defines functions that take a call first, and whose failures become the call's.
macro_rules! served {
    ($(fn $name:ident($call:ident $(, $argument:ident: $type:ty)*) -> $output:ty $body:block)+) => {$(
        unsafe extern "C" fn $name($call: *const K3dCall $(, $argument: $type)*) -> $output {
            // SAFETY: the plugin keeps to the header.
            unsafe { Call::serve($call, |$call| $body) }
        }
    )+};
}

served! {
    fn new_identity(call) -> *const K3dHandle {
        Ok(call.handle(Shared::new(())))
    }

    fn wrap_array(call, elements: K3dArray, owner: K3dOwned, identity: *const K3dHandle) -> K3dArray {
        let owner = Arc::new(Owned(owner));
        let identity = held_as::<Shared<()>>(identity).cloned().unwrap_or_default();
        let number = identity.identity().number();
        Ok(K3dArray { identity: number, handle: call.handle(Wrapped { owner, identity }), ..elements })
    }

    fn shared_array(call, mesh: *const K3dHandle, name: *const c_char) -> K3dArray {
        let (mesh, cache) = (held_as::<Mesh>(mesh).context("a handle is not a mesh's")?, &call.shared);
        match text(name)? {
            "triangles" => cache.triangles(mesh).lend(call),
            "triangle_faces" => cache.get(triangle_faces, (mesh.faces(),)).lend(call),
            "edges" => cache.edges(mesh).ends().lend(call),
            "corner_edges" => cache.edges(mesh).of_corners().lend(call),
            "face_normals" => cache.face_normals(mesh).lend(call),
            "point_normals" => cache.point_normals(mesh).lend(call),
            other => bail!("there is no shared array `{other}`"),
        }
    }

    fn find_entry(call, key: *const K3dKey) -> *mut c_void {
        Ok(ENTRIES.find::<Entry>(&key_of(key)?).map_or(std::ptr::null_mut(), |entry| entry.lend(call)))
    }

    fn keep_entry(call, key: *const K3dKey, entry: K3dOwned, bytes: usize) -> *mut c_void {
        let entry = Entry { owned: Arc::new(Owned(entry)), bytes };
        Ok(ENTRIES.get_or_build(&key_of(key)?, || entry).lend(call))
    }

    fn decode_image(call, bytes: K3dArray) -> K3dImage {
        Call::decode(elements(&bytes)?)?.lend(call)
    }

    fn fail(_call, message: *const c_char) -> () {
        bail!("{}", text(message)?)
    }

    fn declare(call, node_type: *const K3dNodeType) -> bool {
        let node_type = crate::node::take_node_type(one(node_type)?, call)?;
        let Task::Register(declared) = &mut *call.task.lock() else { bail!("`declare` is for `k3d_register`") };
        declared.push(node_type);
        Ok(true)
    }

    fn setting(call, reads: u32) -> K3dSetting {
        let cx = context(call)?;
        // A context records what is asked of it.
        let asked = |bit: u32| if reads & bit == 0 { cx.afresh() } else { cx.clone() };
        Ok(K3dSetting {
            time: asked(K3D_READS_TIME).time(),
            picture_size: asked(K3D_READS_PICTURE_SIZE).picture_size().into(),
            is_cancelled: cx.check_cancelled().is_err(),
        })
    }

    fn note(call, note: K3dNote, words: *const c_char) -> () {
        let (cx, words) = (context(call)?, text(words)?);
        match note {
            K3dNote::Warning => cx.warn(words),
            K3dNote::Log => cx.log(words),
            // One that is missing is watched too.
            K3dNote::File => _ = cx.read_file(Path::new(words)),
        }
        Ok(())
    }

    fn wrap_painter(call, painter: K3dPainter) -> *const K3dHandle {
        Ok(call.handle(Painter::new(PluginPainter::new(painter)?)))
    }

    fn give(call, value: *const K3dValue) -> bool {
        let value = Value::take(one(value)?, call)?;
        let Task::Evaluate { output, .. } = &mut *call.task.lock() else { bail!("`give` is for `evaluate`") };
        *output = value;
        Ok(true)
    }

    fn record(call, draw: *const K3dDraw, role: K3dRole, kind: K3dComponent, part: *const K3dPart) -> bool {
        let draw = Draw::take(one(draw)?, call).context("a draw")?;
        paint(call, part, |state| match role.into() {
            Role::Show => state.show(draw, kind.into()),
            Role::Draw => state.draw(draw),
            Role::Highlight => state.highlight(&draw, kind.into()),
        })
    }

    fn delegate(call, child: *const K3dHandle, part: *const K3dPart) -> bool {
        let child = call.take_painter(child)?;
        paint(call, part, |state| state.delegate(&*child))
    }

    fn panel(call, image: *const K3dImage) -> bool {
        let image = Image::take(one(image)?, call)?;
        ensure!(!image.pixels.is_empty(), "a panel has no pixels");
        paint(call, std::ptr::null(), |state| {
            state.panel(&image);
            Ok(())
        })
    }

    fn tell_child(call, child: *const K3dHandle, hint: u32) -> () {
        let Task::Change(mesh) = *call.task.lock() else { bail!("`tell_child` is for `mesh_changed`") };
        call.take_painter(child).map(|child| child.mesh_changed(mesh, Hint::from_bits_truncate(hint)))
    }
}

extern "C" fn new_draw(shape: K3dShape, positions: K3dArray) -> K3dDraw {
    let mut lent = None;
    let _ = Call::run(Task::Register(Vec::new()), |call| {
        Draw::points(Array::default()).lend(call).map(|draw| lent = Some(draw))
    });
    K3dDraw { shape, positions, ..lent.expect("an empty draw has no text to refuse") }
}

fn triangle_faces(faces: &Faces) -> Array<u32> {
    triangle_offsets(faces).element_rows().collect()
}

#[derive(Clone)]
struct Entry {
    owned: Arc<Owned>,
    bytes: usize,
}

impl Entry {
    /// It outlasts the call even if the cache lets it go.
    fn lend(self, call: &Call) -> *mut c_void {
        let pointer = self.owned.0.pointer;
        call.arena().keep(self);
        pointer
    }
}

impl Footprint for Entry {
    fn bytes(&self) -> usize {
        self.bytes.min(Cache::DEFAULT_BUDGET)
    }
}

unsafe fn key_of<'a>(raw: *const K3dKey) -> Result<Key<'a>> {
    // SAFETY: the plugin keeps to the header.
    unsafe {
        let raw = one(raw)?;
        let mut key = Key::new::<Entry>().with(raw.family.addr()).with(raw.handle_count);
        for &handle in list(raw.handles, raw.handle_count)? {
            key.identity(
                held(handle)
                    .map(|held| held.identity().context("a painter cannot be in a key"))
                    .transpose()?,
            );
        }
        list(raw.words, raw.word_count)?.iter().for_each(|&word| key.word(word));
        Ok(key)
    }
}

fn context<'a>(call: &Call<'a, '_>) -> Result<&'a Context> {
    let Task::Evaluate { cx, .. } = *call.task.lock() else {
        bail!("only `evaluate` has a setting and notes")
    };
    Ok(cx)
}

unsafe fn paint(
    call: &Call,
    part: *const K3dPart,
    work: impl FnOnce(&mut PainterRenderState) -> Result<()>,
) -> Result<bool> {
    let Task::Paint(state) = &mut *call.task.lock() else {
        bail!("only `paint_mesh` and `select_mesh` can draw")
    };
    // SAFETY: the plugin keeps to the header.
    match unsafe { K3dPart::take(part, state.batch()) }? {
        Some(part) => state.within(&part, work),
        None => work(state),
    }
    .map(|()| true)
}
