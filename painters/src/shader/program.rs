//! A user's two shaders and their values, as the hooks and inputs of a draw.

use std::collections::BTreeMap;
use std::fmt::Write;

use k3d_core::Value;
use k3d_core::glam::{UVec2, Vec4};
use k3d_core::paint::Image;
use k3d_core::prelude::*;
use k3d_core::scene::numbers_in;

use super::stage::{SAMPLER, Stage, USERS_MAIN, Variable, check_attribute};

/// Old GLSL's names for what a vertex shader is given.
const VERTEX_PRELUDE: &str = "\
#define attribute in
#define varying out
#define gl_Vertex k3d_Vertex
#define gl_Normal k3d_Normal
#define gl_Color k3d_Color
#define gl_MultiTexCoord0 k3d_MultiTexCoord0
#define gl_ModelViewMatrix k3d_ModelViewMatrix
#define gl_ProjectionMatrix k3d_ProjectionMatrix
#define gl_ModelViewProjectionMatrix k3d_ModelViewProjectionMatrix
#define gl_NormalMatrix k3d_NormalMatrix
#define ftransform() (k3d_ModelViewProjectionMatrix * k3d_Vertex)
vec3 k3d_Normal;
vec4 k3d_MultiTexCoord0;
";

const FRAGMENT_PRELUDE: &str = "\
#define varying in
#define gl_FragColor outColor
vec4 k3d_texture2D(sampler2D image, vec2 place, float bias) { return texture(image, place, bias); }
";

/// A function and not a macro, as old shaders like to call an image `texture`.
const COMMON_PRELUDE: &str = "\
vec4 k3d_texture2D(sampler2D image, vec2 place) { return texture(image, place); }
#define texture2D k3d_texture2D
#define texture2DLod textureLod
#define texture2DProj textureProj
#define gl_TexCoord k3d_TexCoord
#define gl_FrontColor k3d_FrontColor
";

/// What a uniform gets that is given one of these names as its value, or that has the name and no value.
const SUPPLIED: [(&str, &str); 9] = [
    ("time", "k3d_view.z"),
    ("width", "k3d_view.x"),
    ("height", "k3d_view.y"),
    ("resolution", "k3d_view"),
    ("modelviewmatrix", "k3d_ModelViewMatrix"),
    ("projectionmatrix", "k3d_ProjectionMatrix"),
    ("modelviewprojectionmatrix", "k3d_ModelViewProjectionMatrix"),
    ("mvp", "k3d_ModelViewProjectionMatrix"),
    ("normalmatrix", "k3d_NormalMatrix"),
];

/// Stands for a value that the shader's own declaration gives.
const UNSET: Vec4 = Vec4::MAX;

#[derive(Default)]
pub struct Program {
    pub vertex: Option<String>,
    pub fragment: Option<String>,
    /// The value of `k3d_u0` and so on, each with its name if an instance may have its own.
    pub numbers: Vec<(Option<String>, Vec4)>,
    pub images: Vec<(String, Image)>,
    /// The mesh's attribute for `k3d_a0` and so on.
    pub attributes: Vec<String>,
    pub is_for_sprites: bool,
    pub reads_time: bool,
}

impl Program {
    pub fn new(
        vertex: Option<&Stage>,
        fragment: Option<&Stage>,
        values: &BTreeMap<String, Value>,
    ) -> Result<Self> {
        let mentions = |stage: Option<&Stage>, word| stage.is_some_and(|stage| stage.mentions(word));
        let is_for_sprites = mentions(vertex, "gl_PointSize") || mentions(fragment, "gl_PointCoord");
        let (mut program, mut setters) = (Self { is_for_sprites, ..Self::default() }, BTreeMap::new());
        for uniform in vertex.iter().chain(&fragment).flat_map(|stage| &stage.uniforms) {
            if !setters.contains_key(&uniform.name) {
                let setter = program.bind(uniform, values.get(&uniform.name));
                setters.insert(&uniform.name, setter.with_context(|| format!("uniform `{}`", uniform.name))?);
            }
        }
        let handed_on = [("gl_TexCoord", "vec4 k3d_TexCoord[2]"), ("gl_FrontColor", "vec4 k3d_FrontColor")];
        let mut common = String::from(COMMON_PRELUDE);
        common.extend(
            handed_on
                .iter()
                .filter(|(word, _)| mentions(vertex, word))
                .map(|(_, variable)| format!("varying {variable};\n")),
        );
        common += if program.images.iter().any(|(name, _)| name == "k3d_texture") {
            "#define texture k3d_texture\n"
        } else {
            ""
        };
        let wrap = |name: &str, stage: &Stage, prelude: String, before: String, after: String| {
            ensure!(stage.mentions("main"), "its {name} shader has no `main`");
            let uniforms: String =
                stage.uniforms.iter().map(|uniform| setters[&uniform.name].as_str()).collect();
            Ok(format!(
                "{prelude}{common}#line 1\n{}\nvoid main() {{ {uniforms}{before}{USERS_MAIN}(); {after}}}",
                stage.text
            ))
        };

        if let Some(stage) = vertex {
            let before = program.bind_attributes(stage)?;
            program.vertex = Some(wrap("vertex", stage, VERTEX_PRELUDE.into(), before, String::new())?);
        }
        if let Some(stage) = fragment {
            let color = if mentions(vertex, "gl_FrontColor") { "k3d_FrontColor" } else { "k3d_Color" };
            let prelude = format!("{FRAGMENT_PRELUDE}#define gl_Color {color}\nvec4 k3d_Color;\n");
            let after =
                stage.outputs.first().map_or_else(String::new, |Variable { name, type_name, .. }| {
                    format!("outColor = vec4({name}{}); ", if type_name == "vec3" { ", 1.0" } else { "" })
                });
            program.fragment =
                Some(wrap("fragment", stage, prelude, "k3d_Color = outColor; ".into(), after)?);
        }
        Ok(program)
    }

    /// Takes in the value of a uniform, and gives the GLSL that sets it.
    fn bind(&mut self, uniform: &Variable, value: Option<&Value>) -> Result<String> {
        let Variable { name, type_name, is_array, has_value } = uniform;
        if type_name == SAMPLER {
            let usual = || {
                if self.is_for_sprites {
                    crate::sprite::GLOW.clone()
                } else {
                    Image { size: UVec2::ONE, pixels: [[255; 4]].into() }
                }
            };
            let image = value
                .map(|value| value.read_as("its value"))
                .transpose()?
                .map_or_else(usual, |image| upturned(&image));
            self.images.push((if name == "texture" { "k3d_texture" } else { name }.into(), image));
            return Ok(String::new());
        }
        let supplied = match value {
            Some(value @ Value::Text(text)) if !text.starts_with('#') => {
                Some(SUPPLIED[value.choose(&SUPPLIED.map(|(name, _)| name))?])
            }
            None if !has_value => SUPPLIED.into_iter().find(|(other, _)| {
                name.trim_start_matches("u_").replace('_', "").eq_ignore_ascii_case(other)
            }),
            _ => None,
        };
        if let Some((what, glsl)) = supplied {
            self.reads_time |= what == "time";
            return Ok(format!("{name} = {type_name}({glsl}); "));
        }

        let width = uniform.width().unwrap_or(1);
        let Some(mut numbers) = value.map(numbers_in).transpose()? else {
            return Ok(self.bind_unset(uniform, width));
        };
        // A colour may leave out its alpha.
        numbers.extend((type_name == "vec4" && numbers.len() == 3).then_some(1.0));
        let fits = if *is_array { numbers.len() % width == 0 } else { numbers.len() == width };
        ensure!(fits, "a {type_name} has {width} numbers, and it is given {}", numbers.len());
        let mut glsl = String::new();
        for (place, numbers) in numbers.chunks(width).enumerate() {
            let own_name = (!is_array && width <= 4).then_some(name);
            let fours = Vec::from_iter(numbers.chunks(4).map(|four| {
                self.add(
                    own_name,
                    Vec4::from_array(std::array::from_fn(|part| {
                        four.get(part).map_or(0.0, |&number| number as f32)
                    })),
                )
            }));
            let index = if *is_array { format!("[{place}]") } else { String::new() };
            write!(glsl, "{name}{index} = {}; ", converted(type_name, &fours.join(", ")))?;
        }
        Ok(glsl)
    }

    fn bind_unset(
        &mut self,
        Variable { name, type_name, is_array, has_value }: &Variable,
        width: usize,
    ) -> String {
        match (*is_array || width > 4, has_value) {
            (false, _) => {
                let input = self.add(Some(name), if *has_value { UNSET } else { Vec4::ZERO });
                format!("if ({input}.x < 3e38) {name} = {}; ", converted(type_name, &input))
            }
            (true, true) => String::new(),
            (true, false) if *is_array => format!(
                "for (int k3d_i = 0; k3d_i < {name}.length(); k3d_i++) {name}[k3d_i] = {type_name}(0); "
            ),
            (true, false) => format!("{name} = {type_name}(1.0); "),
        }
    }

    fn add(&mut self, name: Option<&String>, value: Vec4) -> String {
        self.numbers.push((name.cloned(), value));
        format!("k3d_u{}", self.numbers.len() - 1)
    }

    /// Notes what the vertex shader needs of the mesh, and gives the GLSL that hands it over.
    fn bind_attributes(&mut self, stage: &Stage) -> Result<String> {
        stage.attributes.iter().try_for_each(check_attribute)?;
        let declared =
            stage.attributes.iter().map(|Variable { name, type_name, .. }| (&**name, &**type_name, &**name));
        let built_in = [("k3d_Normal", "vec3", names::NORMAL), ("k3d_MultiTexCoord0", "vec4", names::UV)];
        let built_in = built_in
            .into_iter()
            .filter(|(name, ..)| stage.mentions(name) || stage.mentions(&name.replace("k3d", "gl")));
        let mut glsl = String::new();
        for (name, type_name, attribute) in declared.chain(built_in) {
            let input = match &*attribute.to_lowercase() {
                "position" | "vertex" => "k3d_Vertex".into(),
                names::COLOR => "k3d_Color".into(),
                other => {
                    self.attributes.push(attribute.into());
                    let input = format!("k3d_a{}", self.attributes.len() - 1);
                    if other == names::NORMAL { format!("vec4({input}, 0.0)") } else { input }
                }
            };
            write!(glsl, "{name} = {}; ", converted(type_name, &input))?;
        }
        Ok(glsl)
    }
}

/// GLSL for a value of a type from some `vec4`s. A matrix is given row by row, as everywhere in k3d.
fn converted(type_name: &str, fours: &str) -> String {
    match type_name.as_bytes()[0] {
        b'm' => format!("transpose({type_name}({fours}))"),
        b'i' | b'u' | b'b' => format!("{type_name}(round({fours}))"),
        _ => format!("{type_name}({fours})"),
    }
}

/// In OpenGL, as for `uv`, (0, 0) is an image's bottom left.
fn upturned(image: &Image) -> Image {
    Image {
        size: image.size,
        pixels: image.pixels.chunks(image.size.x.max(1) as usize).rev().flatten().copied().collect(),
    }
}
