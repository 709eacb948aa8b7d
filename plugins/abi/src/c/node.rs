use std::ffi::{c_char, c_void};

use super::{K3dArray, K3dCall, K3dHandle, K3dImage, K3dMesh};

/// Which field of a `K3dValue` counts.
#[derive(Clone, Copy, Default)]
#[repr(u32)]
pub enum K3dTag {
    #[default]
    Nil,
    Boolean,
    Integer,
    Real,
    Text,
    /// `items` and `count`. A vector is 3 reals, a colour 4, and a matrix 16, row by row.
    List,
    /// The same, with a `key` in each item.
    Table,
    Mesh,
    Matrices,
    Painter,
    Image,
}

/// What a property holds or a node gives.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dValue {
    pub tag: K3dTag,
    pub boolean: bool,
    pub integer: i64,
    pub real: f64,
    pub text: *const c_char,
    pub key: *const c_char,
    pub items: *const K3dValue,
    pub count: usize,
    pub mesh: *const K3dMesh,
    pub matrices: *const K3dArray,
    pub painter: *const K3dHandle,
    pub image: *const K3dImage,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dPlainType {
    Boolean,
    Integer,
    Real,
    Text,
    Path,
    /// Text that is one of some names.
    Choice,
    Vector,
    Color,
    Matrix,
    Selection,
    Mesh,
    Painter,
    Image,
    Table,
    Any,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct K3dType {
    pub plain: K3dPlainType,
    /// 1 for a list of those, 2 for a list of lists.
    pub depth: u32,
    pub choices: *const *const c_char,
    pub choice_count: usize,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dUnit {
    None,
    Angle,
    Pixels,
}

#[repr(C)]
pub struct K3dProperty {
    pub name: *const c_char,
    pub doc: *const c_char,
    pub holds: K3dType,
    /// If this is nil, the property may be nil too.
    pub default_value: K3dValue,
    /// Both 0 for no limits. Either may be infinite.
    pub min: f64,
    pub max: f64,
    pub unit: K3dUnit,
}

#[repr(C)]
pub struct K3dNodeType {
    pub name: *const c_char,
    pub doc: *const c_char,
    pub properties: *const K3dProperty,
    pub property_count: usize,
    pub output: K3dType,
    /// It is passed to `evaluate`, and must last for ever.
    pub data: *const c_void,
    /// Calls `give` or `fail`. There is one input for each property, of its type and within its limits.
    pub evaluate:
        Option<unsafe extern "C" fn(data: *const c_void, call: *const K3dCall, inputs: *const K3dValue)>,
}

/// For `setting`: the node is to run again when the time changes.
pub const K3D_READS_TIME: u32 = 1;
/// The same for the size of the picture.
pub const K3D_READS_PICTURE_SIZE: u32 = 2;

/// What a node is run in.
#[derive(Default)]
#[repr(C)]
pub struct K3dSetting {
    /// In seconds.
    pub time: f64,
    pub picture_size: [u32; 2],
    /// The result is no longer wanted.
    pub is_cancelled: bool,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dNote {
    Warning,
    Log,
    /// The path of a file that the node read. It runs again when that changes.
    File,
}
