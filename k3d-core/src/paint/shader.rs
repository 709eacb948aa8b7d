//! A draw's own GLSL, and the data it reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec4};

use crate::Array;

/// GLSL 330 statements that run inside the renderer's shaders, so instancing and picking still work.
///
/// Each of the draw's [`Input`]s is in scope by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shader {
    /// Per vertex: reads `vec3 position` and sets `vec3 displacement`, both in the mesh's coordinates.
    pub displace: Option<Arc<str>>,
    /// Per vertex: changes `vec4 color`. `float pixel` is the size of a pixel there, in mesh units.
    pub tint: Option<Arc<str>>,
    /// A whole vertex shader without its header, whose `main` runs last and may set `gl_Position` anew.
    ///
    /// It can read `k3d_Vertex`, `k3d_Color`, `k3d_ModelViewMatrix`, `k3d_ProjectionMatrix`,
    /// `k3d_ModelViewProjectionMatrix` and `k3d_NormalMatrix`, which mean what they do in old OpenGL. It hands
    /// on to `fragment` what that needs of the draw's arrays.
    pub vertex: Option<Arc<str>>,
    /// Per pixel, before lighting: changes `vec4 color`, or discards.
    pub shade: Option<Arc<str>>,
    /// A whole fragment shader without its header, which runs after `shade`. Its `main` sets `vec4 outColor`,
    /// which starts as the colour so far.
    pub fragment: Option<Arc<str>>,
}

impl Shader {
    /// Whether it has a say in which pixels are drawn.
    pub fn runs_per_pixel(&self) -> bool {
        self.shade.is_some() || self.fragment.is_some()
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The words and signs of some GLSL, without its comments, each with the offset that it starts at.
pub fn glsl_tokens(glsl: &str) -> Vec<(usize, &str)> {
    let (mut tokens, mut rest) = (Vec::new(), glsl.trim_start());
    while let Some(first) = rest.chars().next() {
        let past = |end: &str| rest[2..].find(end).map(|at| 2 + at + end.len());
        let (length, is_comment) = match rest.as_bytes() {
            [b'/', b'/', ..] => (past("\n"), true),
            [b'/', b'*', ..] => (past("*/"), true),
            _ if is_in_word(first) => (rest.find(|letter| !is_in_word(letter)), false),
            _ => (Some(first.len_utf8()), false),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        tokens.extend((!is_comment).then_some((glsl.len() - rest.len(), token)));
        rest = after.trim_start();
    }
    tokens
}

/// The names in some GLSL that could be variables: not in a comment, after a dot or before a bracket.
pub fn glsl_variables(glsl: &str) -> BTreeSet<&str> {
    let tokens = glsl_tokens(glsl).into_iter().map(|(_, token)| token);
    let tokens = Vec::from_iter([""].into_iter().chain(tokens).chain([""]));
    let is_name = |token: &str| token.starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit());
    let variables = tokens
        .array_windows()
        .filter(|&&[before, token, after]| is_name(token) && before != "." && after != "(");
    variables.map(|&[_, name, _]| name).collect()
}

/// Pixels as red, green, blue and alpha, row by row from the top.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// The width and height.
    pub size: UVec2,
    /// The pixels.
    pub pixels: Array<[u8; 4]>,
}

impl Image {
    /// The pixel `x` from the left and `y` from the top.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y as usize * self.size.x as usize + x as usize]
    }
}

/// A value that each instance may have its own of, among its `uniforms`, and still share a draw call.
#[derive(Clone, Debug)]
pub struct PerInstance {
    /// What instances call it.
    pub name: Arc<str>,
    /// The value for those that have none.
    pub default: Vec4,
}

macro_rules! inputs {
    ($($variant:ident($type:ty) $glsl:literal $what:literal,)+) => {
        /// Data for a [`Shader`]. An array has one value per vertex.
        #[derive(Clone, Debug)]
        pub enum Input {
            $(#[doc = concat!("A `", $glsl, "` ", $what, ".")] $variant($type),)+
        }

        impl Input {
            /// Its type in GLSL.
            pub fn glsl_type(&self) -> &'static str {
                match self { $(Self::$variant(_) => $glsl,)+ }
            }
        }

        $(impl From<$type> for Input {
            fn from(data: $type) -> Self {
                Self::$variant(data)
            }
        })+
    };
}

inputs! {
    Float(f32) "float" "uniform",
    Vec2(Vec2) "vec2" "uniform",
    Vec3(Vec3) "vec3" "uniform",
    Vec4(Vec4) "vec4" "uniform",
    Image(Image) "sampler2D" "whose (0, 0) is the top left",
    PerInstance(PerInstance) "vec4" "for each instance",
    Floats(Array<f32>) "float" "attribute",
    Vec2s(Array<Vec2>) "vec2" "attribute",
    Vec3s(Array<Vec3>) "vec3" "attribute",
    Vec4s(Array<Vec4>) "vec4" "attribute",
}

impl Input {
    /// The number of values, if there is one per vertex.
    pub fn vertex_count(&self) -> Option<usize> {
        match self {
            Self::Floats(values) => Some(values.len()),
            Self::Vec2s(values) => Some(values.len()),
            Self::Vec3s(values) => Some(values.len()),
            Self::Vec4s(values) => Some(values.len()),
            _ => None,
        }
    }
}
