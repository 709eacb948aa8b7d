use std::ffi::{c_char, c_void};

use super::*;

/// What `k3d_abi_version` must return.
pub const K3D_ABI_VERSION: u32 = 1;

/// One call of the host into a plugin. All that comes with it lasts until the call returns.
pub struct K3dCall;

/// What a plugin's cache entry is filed under. The entry goes when any of the handles' data does.
#[repr(C)]
pub struct K3dKey {
    /// The address of something of the plugin's, which keeps unrelated entries apart.
    pub family: *const c_void,
    /// Arrays, meshes and identities. Null stands for an array that is empty or missing.
    pub handles: *const *const K3dHandle,
    pub handle_count: usize,
    /// Parameters.
    pub words: *const u64,
    pub word_count: usize,
}

/// What a plugin can ask of the host. It lasts for ever.
///
/// A function that fails returns false, null or no array, and the call then fails with its message. Until
/// the call returns, those down to `fail` serve any thread, and the rest only the call's own.
#[repr(C)]
pub struct K3dHost {
    pub retain: unsafe extern "C" fn(handle: *const K3dHandle),
    pub release: unsafe extern "C" fn(handle: *const K3dHandle),
    pub new_identity: unsafe extern "C" fn(call: *const K3dCall) -> *const K3dHandle,
    /// Gives `elements` a handle, so that they are not copied. `owner` is destroyed when they are no longer
    /// needed. Arrays with one `identity` count as one, and are uploaded once; null stands for a new one.
    pub wrap_array: unsafe extern "C" fn(
        call: *const K3dCall,
        elements: K3dArray,
        owner: K3dOwned,
        identity: *const K3dHandle,
    ) -> K3dArray,
    /// An entry that all painters and nodes share. Indices: "triangles" (three points each, face by face),
    /// "triangle_faces", "edges" (two points each), "corner_edges". Three floats: "face_normals",
    /// "point_normals".
    pub shared_array:
        unsafe extern "C" fn(call: *const K3dCall, mesh: *const K3dHandle, name: *const c_char) -> K3dArray,
    /// The plugin's own entry, or null if there is none.
    pub find_entry: unsafe extern "C" fn(call: *const K3dCall, key: *const K3dKey) -> *mut c_void,
    /// Files an entry, which must not retain what is in its key. Use the one that comes back.
    pub keep_entry: unsafe extern "C" fn(
        call: *const K3dCall,
        key: *const K3dKey,
        entry: K3dOwned,
        bytes: usize,
    ) -> *mut c_void,
    /// The pixels of the image file in `bytes`.
    pub decode_image: unsafe extern "C" fn(call: *const K3dCall, bytes: K3dArray) -> K3dImage,
    /// Makes the call fail. The first message is the one shown.
    pub fail: unsafe extern "C" fn(call: *const K3dCall, message: *const c_char),

    /// In `k3d_register`: adds a node type. Its texts and defaults are copied.
    pub declare: unsafe extern "C" fn(call: *const K3dCall, node_type: *const K3dNodeType) -> bool,

    /// In `evaluate`. `reads` has a `K3D_READS_` bit for each part that the result depends on.
    pub setting: unsafe extern "C" fn(call: *const K3dCall, reads: u32) -> K3dSetting,
    pub note: unsafe extern "C" fn(call: *const K3dCall, note: K3dNote, text: *const c_char),
    pub wrap_painter: unsafe extern "C" fn(call: *const K3dCall, painter: K3dPainter) -> *const K3dHandle,
    /// Sets the node's output. A mesh is validated.
    pub give: unsafe extern "C" fn(call: *const K3dCall, output: *const K3dValue) -> bool,

    /// In `paint_mesh` and `select_mesh`: a white, opaque, unlit draw, one pixel wide.
    pub new_draw: unsafe extern "C" fn(shape: K3dShape, positions: K3dArray) -> K3dDraw,
    /// Repeats a draw at each placement of `part`, or with null at all that are being drawn.
    pub record: unsafe extern "C" fn(
        call: *const K3dCall,
        draw: *const K3dDraw,
        role: K3dRole,
        kind: K3dComponent,
        part: *const K3dPart,
    ) -> bool,
    /// Has another painter paint or select the same mesh.
    pub delegate:
        unsafe extern "C" fn(call: *const K3dCall, child: *const K3dHandle, part: *const K3dPart) -> bool,
    /// Lays an image, such as a legend, over the picture.
    pub panel: unsafe extern "C" fn(call: *const K3dCall, image: *const K3dImage) -> bool,

    /// In `mesh_changed`: passes it on to another painter.
    pub tell_child: unsafe extern "C" fn(call: *const K3dCall, child: *const K3dHandle, hint: u32),
}
