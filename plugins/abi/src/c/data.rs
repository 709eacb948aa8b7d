use std::ffi::{c_char, c_void};

/// An array, mesh, painter or identity that the host holds. It lasts through the call that gave it, and
/// longer if it is retained.
pub struct K3dHandle;

/// Something of the plugin's that the host keeps. `destroy` may be null, and may run on any thread.
#[repr(C)]
pub struct K3dOwned {
    pub pointer: *mut c_void,
    pub destroy: Option<unsafe extern "C" fn(pointer: *mut c_void)>,
}

/// What an array holds. A float has 32 bits and a real has 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum K3dElement {
    /// There is no array.
    #[default]
    None,
    Byte,
    Boolean,
    /// `uint32_t`. Its highest value stands for no element.
    Index,
    /// `int64_t`.
    Integer,
    Float,
    Float2,
    Float3,
    /// Aligned to 16 bytes.
    Float4,
    Real,
    Real2,
    Real3,
    Real4,
    /// Four floats from 0 to 1: sRGB and straight alpha. An alpha of -1 stands for no colour.
    Color,
    /// The same as four bytes.
    Pixel,
    /// Twelve reals: the x, y and z axes, and then the origin.
    Matrix,
    /// `K3dPlacement`.
    Placement,
}

/// Elements that never change. The host copies an array that has no handle, and no other.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dArray {
    pub data: *const c_void,
    pub count: usize,
    pub element: K3dElement,
    /// The same for as long as the elements are, and never used again. The host sets it.
    pub identity: u64,
    pub handle: *const K3dHandle,
}

/// Where each of `count` rows is: at `starts[i]` up to `starts[i + 1]`, or with no starts, at `i * size`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dOffsets {
    pub count: usize,
    pub size: usize,
    pub starts: K3dArray,
}

/// Rows of values, end to end.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dRows {
    pub offsets: K3dOffsets,
    pub values: K3dArray,
}

/// Pixels, row by row from the top.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dImage {
    pub width: u32,
    pub height: u32,
    pub pixels: K3dArray,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dKind {
    Face,
    Curve,
    Particle,
    Patch,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dDomain {
    Detail,
    Primitive,
    Point,
    Corner,
    PatchParameter,
}

/// How an attribute's values are stored. Unless they are plain, each is a row of words.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dPacking {
    /// One element each: a boolean, an integer, one to four reals, or a colour.
    Plain,
    /// Bytes of UTF-8.
    Text,
    /// Integers.
    Indices,
    /// Bytes: the width and height as `uint32_t`, and then the pixels.
    Image,
    /// Bytes: 1 if alpha is to be ignored and otherwise 0, and then an image file.
    Texture,
    /// Reals, in which a list is its length and then its items. 0 is a polyline and 1 is cubic spans. 2 is
    /// followed by a spline: its knots (the order, a list of values, and the two ends of the range) and a
    /// list of weights.
    CurveForm,
    /// Reals. 0 is bilinear and 1 bicubic. 2 is a Bezier triangle, with a list of weights. 3 is NURBS, with two
    /// sets of knots, a list of weights, and a list of loops, each a list of curves, each a list of (u, v) and
    /// a spline. 4 is a quadric, with its sweep, its matrix, the number of its shape, and that shape's fields.
    PatchForm,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct K3dAttribute {
    pub name: *const c_char,
    pub domain: K3dDomain,
    /// For primitives and corners.
    pub kind: K3dKind,
    pub packing: K3dPacking,
    pub values: K3dArray,
    /// Unless the values are plain, where each one is.
    pub offsets: K3dOffsets,
    /// If there is one, element `i` has value `rows[i]`, or none.
    pub rows: K3dArray,
}

/// Its selection is the attribute "selection": weights on points or faces, or for edges on face corners.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dMesh {
    /// Three reals each.
    pub points: K3dArray,
    /// The indices of each primitive's points, by `K3dKind`.
    pub primitives: [K3dRows; 4],
    pub attributes: *const K3dAttribute,
    pub attribute_count: usize,
    /// The host sets it, and never reads it.
    pub handle: *const K3dHandle,
}
