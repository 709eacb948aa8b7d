//! The shader program for each kind of draw, put together from the templates in `shaders/`.

use std::rc::Rc;
use std::sync::Arc;

use k3d_core::paint::{Body, Input, Phase, Recorded, RunStyle, Shader, Shape};
use k3d_core::{Error, Result, ensure};
use rustc_hash::FxHashMap;

use crate::cull::is_instanced;
use crate::device::{Device, IMAGE_UNITS, Program, Sources};
use crate::occlusion::TILE;

/// The location of a draw's first own attribute. Those below are the template's.
pub const FIRST_INPUT_LOCATION: u32 = 8;

/// The last location, which a draw with a thickness gives up for it.
pub const WIDTH_LOCATION: u32 = 15;

/// Shader text that changes every frame must not grow memory. Beyond this many, programs go once they idle.
const PROGRAMS_KEPT: usize = 24;
/// For this many pictures and picks.
const IDLE_PASSES: u64 = 8;

/// All that tells one program from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Variant {
    Draw(Features),
    /// Reduces a depth buffer with this many samples to tiles.
    Farthest(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Features {
    shape: Shape,
    picking: bool,
    instanced: bool,
    lit: bool,
    selected: bool,
    vertex_color: bool,
    instance_color: bool,
    round: bool,
    wide: bool,
    body: Option<Body>,
    ordered: bool,
    opaque: bool,
    shader: Shader,
    /// Each input's name and type.
    inputs: Vec<(Arc<str>, &'static str, Rate)>,
}

/// What an input has one value for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rate {
    Draw,
    Instance,
    Vertex,
}

impl Rate {
    pub fn of(input: &Input) -> Self {
        match input {
            Input::PerInstance(_) => Self::Instance,
            _ if input.vertex_count().is_some() => Self::Vertex,
            _ => Self::Draw,
        }
    }
}

impl Features {
    pub fn of(recorded: &Recorded, style: RunStyle, picking: bool) -> Self {
        let draw = &recorded.draw;
        // A pick needs colours only if the shader may discard by them.
        let needs_color = !picking || draw.shader.runs_per_pixel();
        let body = draw.thickness.as_ref().map(|thickness| thickness.body);
        Self {
            shape: draw.shape,
            picking,
            instanced: is_instanced(recorded),
            lit: draw.normals.is_some() && !picking && body != Some(Body::Flat),
            selected: style.selected && !picking,
            vertex_color: draw.colors.is_some() && needs_color,
            instance_color: draw.takes_instance_color && style.colored && needs_color,
            round: draw.shape == Shape::Points && draw.round && draw.size > 2.0 && body.is_none(),
            wide: draw.shape == Shape::Lines && draw.size != 1.0,
            body,
            ordered: draw.phase == Phase::Ordered,
            opaque: draw.phase == Phase::Opaque && draw.shader.fragment.is_some(),
            shader: draw.shader.clone(),
            inputs: Vec::from_iter(
                draw.inputs.iter().map(|(name, input)| (name.clone(), input.glsl_type(), Rate::of(input))),
            ),
        }
    }

    fn sources(&self) -> Result<Sources> {
        let (attributes, uniforms): (Vec<_>, Vec<_>) =
            self.inputs.iter().partition(|(.., rate)| *rate != Rate::Draw);
        let room = 8 - usize::from(self.body.is_some());
        ensure!(
            attributes.len() <= room && uniforms.len() <= 64,
            "this draw may have {room} attributes and 64 uniforms of its own"
        );
        let images = uniforms.iter().filter(|(_, glsl, _)| *glsl == "sampler2D").count();
        ensure!(images <= IMAGE_UNITS, "a draw may have {IMAGE_UNITS} images");
        let varying_color = self.vertex_color
            || self.instance_color
            || self.shader.tint.is_some()
            || self.shader.vertex.is_some();
        let switches = [
            ("POINTS", self.shape == Shape::Points),
            ("TRIANGLES", self.shape == Shape::Triangles),
            ("PICKING", self.picking),
            ("INSTANCED", self.instanced),
            ("LIT", self.lit),
            ("SELECTED", self.selected),
            ("VARYING_COLOR", varying_color),
            ("VERTEX_COLOR", self.vertex_color),
            ("INSTANCE_COLOR", self.instance_color),
            ("ROUND", self.round),
            ("DISPLACED", self.shader.displace.is_some()),
            ("FRAGMENT", self.shader.fragment.is_some()),
            ("VERTEX", self.shader.vertex.is_some()),
            ("ORDERED", self.ordered),
            ("OPAQUE", self.opaque),
            ("SPRITE", self.body == Some(Body::Sprite)),
            ("THICK", self.body.is_some()),
            ("FLAT", self.body == Some(Body::Flat)),
            ("SOLID", self.body == Some(Body::Solid)),
        ];
        // Each varying costs per triangle, so there are only those that are read.
        let is_passed = |rate: Rate| {
            self.shader.runs_per_pixel() && (rate == Rate::Instance || self.shader.vertex.is_none())
        };
        let passed = Vec::from_iter(attributes.iter().filter(|(.., rate)| is_passed(*rate)));
        let built_in = [
            ("k3d_shade", "vec4", varying_color),
            ("k3d_facing", "vec3", self.lit),
            ("k3d_instance", "flat int", self.picking),
        ];
        let mut varyings = Vec::from_iter(
            built_in.into_iter().filter(|&(.., is_used)| is_used).map(|(name, glsl, _)| (name, glsl)),
        );
        varyings.extend(passed.iter().map(|(name, glsl, _)| (&**name, *glsl)));
        if varyings.is_empty() {
            // A block may not be empty.
            varyings.push(("k3d_nothing", "flat int"));
        }

        let mut header = String::from("#version 330 core\n");
        header.extend(
            switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("#define K3D_{name}\n")),
        );
        let mut define = |name: &str, body: String| header += &format!("#define K3D_{name} {body}\n");
        define("VARYINGS", varyings.iter().map(|(name, glsl)| format!("{glsl} {name}; ")).collect());
        define(
            "COPY_VARYINGS(end)",
            varyings.iter().map(|(name, _)| format!("k3d_out.{name} = k3d_in[end].{name}; ")).collect(),
        );
        define(
            "PASS_ATTRIBUTES",
            passed.iter().map(|(name, ..)| format!("k3d_out.{name} = {name}; ")).collect(),
        );
        define(
            "DECLARE_ATTRIBUTES",
            passed.iter().map(|(name, glsl, _)| format!("{glsl} {name}; ")).collect(),
        );
        define(
            "READ_ATTRIBUTES",
            passed.iter().map(|(name, ..)| format!("{name} = k3d_in.{name}; ")).collect(),
        );
        let located = attributes.iter().zip(FIRST_INPUT_LOCATION..);
        let own = located.clone().filter(|((.., rate), _)| *rate == Rate::Instance);
        define(
            "CHOOSE_INSTANCE_VALUES",
            own.map(|((name, ..), at)| {
                format!("{name} = k3d_own{at}.x > 3e38 ? k3d_default{at} : k3d_own{at}; ")
            })
            .collect(),
        );
        header.extend(uniforms.iter().map(|(name, glsl, _)| format!("uniform {glsl} {name};\n")));
        let declare = |((name, glsl, rate), at): (&&(Arc<str>, &str, Rate), u32)| match rate {
            Rate::Instance => format!(
                "layout(location = {at}) in vec4 k3d_own{at}; uniform vec4 k3d_default{at}; vec4 {name};\n"
            ),
            _ => format!("layout(location = {at}) in {glsl} {name};\n"),
        };
        let declarations: String = located.map(declare).collect();

        header += include_str!("shaders/camera.glsl");

        let Shader { displace, tint, vertex, shade, fragment } = &self.shader;
        let geometry = match self.body {
            Some(_) => Some(include_str!("shaders/thick.geom")),
            None => self.wide.then_some(include_str!("shaders/wide_line.geom")),
        };
        Ok(Sources {
            vertex: header.clone()
                + &declarations
                + &fill(
                    include_str!("shaders/draw.vert"),
                    &[("DISPLACE", displace), ("TINT", tint), ("VERTEX", vertex)],
                ),
            geometry: geometry.map(|body| header.clone() + body),
            fragment: header.clone()
                + &fill(include_str!("shaders/draw.frag"), &[("SHADE", shade), ("FRAGMENT", fragment)]),
        })
    }
}

/// Puts each hook in place of the line that names it. The driver then counts lines from the hook's first.
fn fill(template: &str, hooks: &[(&str, &Option<Arc<str>>)]) -> String {
    let line = |line: &str| match hooks.iter().find(|(marker, _)| *marker == line) {
        Some((_, hook)) => hook.as_ref().map_or_else(String::new, |glsl| format!("#line 1\n{glsl}\n")),
        None => format!("{line}\n"),
    };
    template.lines().map(line).collect()
}

/// Linked programs by variant. A failure is kept too, so a broken shader is not compiled every frame.
#[derive(Default)]
pub struct Programs {
    linked: FxHashMap<Variant, (Result<Rc<Program>, String>, u64)>,
    clock: u64,
}

impl Programs {
    pub fn begin_pass(&mut self) {
        self.clock += 1;
        let mut last_uses = Vec::from_iter(self.linked.values().map(|&(_, last_use)| last_use));
        if let Some(excess) = last_uses.len().checked_sub(PROGRAMS_KEPT) {
            let oldest_kept =
                self.clock.saturating_sub(IDLE_PASSES).min(*last_uses.select_nth_unstable(excess).1);
            self.linked.retain(|_, (_, last_use)| *last_use >= oldest_kept);
        }
    }

    pub fn get(&mut self, device: &Device, variant: Variant) -> Result<Rc<Program>> {
        let link = |variant: &Variant| device.program(&variant.sources()?).map(Rc::new);
        let entry = self
            .linked
            .entry(variant)
            .or_insert_with_key(|variant| (link(variant).map_err(|error| error.to_string()), 0));
        entry.1 = self.clock;
        entry.0.clone().map_err(Error::msg)
    }

    pub fn count(&self) -> usize {
        self.linked.len()
    }
}

impl Variant {
    fn sources(&self) -> Result<Sources> {
        match self {
            Self::Draw(features) => features.sources(),
            Self::Farthest(samples) => {
                let header = format!("#version 330 core\n#define SAMPLES {samples}\n#define TILE {TILE}\n");
                let [vertex, fragment] =
                    [include_str!("shaders/cover.vert"), include_str!("shaders/farthest.frag")]
                        .map(|body| header.clone() + body);
                Ok(Sources { vertex, geometry: None, fragment })
            }
        }
    }
}
