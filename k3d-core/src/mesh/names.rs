//! The attributes that k3d itself gives a meaning to.

/// A [`Color`](crate::Color).
pub const COLOR: &str = "color";
/// A shading normal, as a `DVec3`.
pub const NORMAL: &str = "normal";
/// Every name whose vectors are kept true to the surface. The second is K-3D's.
pub const NORMALS: [&str; 2] = [NORMAL, "N"];
/// Texture coordinates, as a `DVec2`.
pub const UV: &str = "uv";
/// A selection weight from 0 to 1. On a corner it stands for the edge that leaves the corner.
pub const SELECTION: &str = "selection";
/// How many levels of subdivision a point stays sharp for, or on a corner, the edge that leaves it.
pub const CREASE: &str = "crease";
/// The name of a material.
pub const MATERIAL: &str = "material";
/// The path of a colour texture.
pub const TEXTURE: &str = "texture";
/// A colour [`Texture`](super::Texture), sampled at `uv`, where (0, 0) is its bottom left.
pub const IMAGE: &str = "image";
/// A [`CurveForm`](super::CurveForm) or a [`PatchForm`](super::PatchForm).
pub const FORM: &str = "form";
/// The name of the object in a file that a primitive belongs to.
pub const OBJECT: &str = "object";
/// The name of the group in a file that a primitive belongs to.
pub const GROUP: &str = "group";
/// The GLSL of a fragment shader.
pub const FRAG: &str = "frag";

/// A real. Of primitives at the same depth, the one with the highest shows.
pub const DRAW_ORDER: &str = "draw_order";
/// A real: the width of a curve or particle, in mesh units.
pub const DRAW_WIDTH: &str = "draw_width";
/// `"flat"` or `"solid"`, for a curve or particle that does not just face the eye.
pub const DRAW_STYLE: &str = "draw_style";
/// The normal of a flat curve or particle, as a `DVec3`, where that is not z.
pub const DRAW_PLANE: &str = "draw_plane";
/// True where a primitive is drawn as if its z were 0.
pub const DRAW_2D: &str = "draw_2d";
/// The numbers in each attribute as a `frag` sees it, as in `"color 3 uv 2"`.
pub const FRAG_INPUTS: &str = "frag_inputs";
/// On the whole mesh: the [`Color`](crate::Color) behind it on a canvas.
pub const CANVAS_BACKGROUND: &str = "canvas_background";
/// On the whole mesh: true if its canvas is seen in perspective.
pub const CANVAS_PERSPECTIVE: &str = "canvas_perspective";

/// Whether an attribute of face corners is about the edges that leave them.
pub fn is_on_edges(name: &str) -> bool {
    name == SELECTION || name == CREASE
}

/// Whether an attribute only steers k3d's own tools, so that a file without it has lost nothing.
pub fn is_internal(name: &str) -> bool {
    [
        SELECTION,
        CREASE,
        DRAW_ORDER,
        DRAW_STYLE,
        DRAW_PLANE,
        DRAW_2D,
        FRAG_INPUTS,
        CANVAS_BACKGROUND,
        CANVAS_PERSPECTIVE,
    ]
    .contains(&name)
}
