use std::ffi::{c_char, c_void};

use super::{K3dArray, K3dCall, K3dHandle, K3dImage, K3dMesh, K3dOffsets, K3dOwned};

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dComponent {
    Node,
    Point,
    Edge,
    Face,
    Curve,
    Patch,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dShape {
    Points,
    Lines,
    Triangles,
}

/// When a draw is made, and how it meets what is there.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dPhase {
    Opaque,
    Ordered,
    Transparent,
    Additive,
    Labels,
    Overlay,
}

/// What happens to triangles seen from behind.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dBacks {
    Shown,
    Hidden,
    /// A promise that none can be seen from outside.
    Enclosed,
}

/// What a point or line is, once it has widths.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dBody {
    Facing,
    Flat,
    Solid,
    Sprite,
}

#[derive(Clone, Copy, Default)]
#[repr(u32)]
pub enum K3dInputKind {
    #[default]
    Float,
    Vec2,
    Vec3,
    Vec4,
    Image,
    /// A `vec4` that an instance can replace under `instance_name`.
    PerInstance,
    /// One to four floats for each vertex.
    Array,
}

/// Something that a draw's GLSL reads.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct K3dInput {
    pub name: *const c_char,
    pub kind: K3dInputKind,
    pub value: [f32; 4],
    pub image: K3dImage,
    pub instance_name: *const c_char,
    pub array: K3dArray,
}

/// Points, lines or triangles in a mesh's coordinates. Begin with `new_draw`.
#[repr(C)]
pub struct K3dDraw {
    pub shape: K3dShape,
    /// Three reals for each vertex.
    pub positions: K3dArray,
    /// The vertices of each primitive. With none, they are taken in order.
    pub indices: K3dArray,
    /// The component that each primitive stands for. With neither this nor the next, it is that of its number.
    pub sources: K3dArray,
    /// A row of primitives for each component.
    pub source_rows: K3dOffsets,
    /// Three floats for each vertex. A draw that has them is lit.
    pub normals: K3dArray,
    /// A colour for each vertex.
    pub colors: K3dArray,
    pub color: [f32; 4],
    pub takes_instance_color: bool,
    /// The width of points and lines, in pixels.
    pub size: f64,
    /// A float for each vertex, in mesh units, in place of `size`.
    pub widths: K3dArray,
    pub body: K3dBody,
    pub round: bool,
    pub backs: K3dBacks,
    pub phase: K3dPhase,
    pub has_depth: bool,
    /// Its primitives go from the farthest to the nearest.
    pub is_sorted: bool,
    /// How far it reaches outside the mesh's bounds. Make it infinite if a shader moves vertices.
    pub overhang: f64,
    /// It is culled where a pixel is larger than this, in mesh units.
    pub coarsest_pixel: f64,
    /// GLSL, or null. `Shader` in k3d-core says what each of these five does.
    pub displace: *const c_char,
    pub tint: *const c_char,
    pub vertex: *const c_char,
    pub shade: *const c_char,
    pub fragment: *const c_char,
    pub inputs: *const K3dInput,
    pub input_count: usize,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dRole {
    /// For a picture, with what the user has selected highlighted, or for a pick.
    Show,
    /// As standing for the whole instance.
    Draw,
    /// Only the highlight.
    Highlight,
}

/// Some of the placements: `count` pairs of a first one and one past the last, in rising order.
#[repr(C)]
pub struct K3dPart {
    pub ranges: *const [usize; 2],
    pub count: usize,
}

/// One copy of one instance.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct K3dPlacement {
    /// The x, y and z axes, and then the origin.
    pub matrix: [f64; 12],
    pub color: [f32; 4],
    pub node: u64,
    pub copy: u32,
    pub mirrored: bool,
}

/// An instance that the user has selected, with the indices of its selected components.
#[repr(C)]
pub struct K3dPicked {
    pub node: u64,
    pub components: K3dArray,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum K3dOccasion {
    Still,
    Moving,
    Film,
    Plot,
}

#[repr(C)]
pub struct K3dCamera {
    pub eye: [f64; 3],
    pub target: [f64; 3],
    pub up: [f64; 3],
    /// From the bottom of the picture to its top, in radians.
    pub fov: f64,
    pub orthographic: bool,
}

/// What a mesh is painted in.
#[repr(C)]
pub struct K3dFrame {
    pub camera: K3dCamera,
    pub size: [u32; 2],
    /// The pixels that matter: the top left one, and one past the bottom right.
    pub region: [[i32; 2]; 2],
    pub background: [f32; 4],
    pub time: f64,
    /// How long the last frame took, in seconds.
    pub last_duration: f64,
    pub culling: bool,
    pub occasion: K3dOccasion,
    /// An identity that all frames of one view share, and how many pictures that has begun.
    pub view: *const K3dHandle,
    pub number: u64,
    /// What the user is selecting, and has selected among these placements.
    pub mode: K3dComponent,
    pub picked: *const K3dPicked,
    pub picked_count: usize,
    /// Every instance of this mesh and painter, in view or not.
    pub placements: K3dArray,
    /// Those that are being drawn, or null for all.
    pub part: *const K3dPart,
    /// The node of the painter that the instances name, or 0.
    pub painter_node: u64,
}

/// What a pick asks for.
#[repr(C)]
pub struct K3dPick {
    pub mode: K3dComponent,
    pub through: bool,
}

/// The bits of a hint.
pub const K3D_HINT_SELECTION: u32 = 1;
pub const K3D_HINT_ATTRIBUTES: u32 = 2;
pub const K3D_HINT_GEOMETRY: u32 = 4;
pub const K3D_HINT_TOPOLOGY: u32 = 8;
pub const K3D_HINT_DELETED: u32 = 16;

/// Its functions get `painter.pointer` first. They may run on several threads at once.
#[repr(C)]
pub struct K3dPainter {
    pub painter: K3dOwned,
    pub paint_mesh: Option<
        unsafe extern "C" fn(
            painter: *mut c_void,
            call: *const K3dCall,
            mesh: *const K3dMesh,
            frame: *const K3dFrame,
        ),
    >,
    /// If it is null, what `paint_mesh` shows is picked.
    pub select_mesh: Option<
        unsafe extern "C" fn(
            painter: *mut c_void,
            call: *const K3dCall,
            mesh: *const K3dMesh,
            frame: *const K3dFrame,
            pick: *const K3dPick,
        ),
    >,
    /// Says that `mesh` is being replaced or withdrawn. It may be null.
    pub mesh_changed: Option<
        unsafe extern "C" fn(painter: *mut c_void, call: *const K3dCall, mesh: *const K3dMesh, hint: u32),
    >,
}
