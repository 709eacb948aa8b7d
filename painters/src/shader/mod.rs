//! A user's own vertex and fragment shaders.

mod program;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use k3d_core::glam::{Vec4, vec3};
use k3d_core::node::{AnyValue, PropertyInfo, suggestion};
use k3d_core::paint::{Image, Input, PerInstance};
use k3d_core::prelude::*;
use k3d_core::scene::Placement;
use k3d_core::{Value, files};

use crate::Blend;
use crate::layer::{Layer, Layers};
use program::Program;
use stage::{SAMPLER, Stage, Variable};

/// Draws with your own vertex and fragment shader, in GLSL 330 or in old GLSL.
///
/// Attributes are the mesh's, by name in any letter case. Each uniform becomes a property of the node, and an
/// instance's `uniforms` replace them.
#[derive(Node)]
pub struct ShaderPainter {
    /// The vertex shader. With none, vertices stay where they are.
    pub vertex: Arc<str>,
    /// Its file, in place of `vertex`.
    pub vertex_file: PathBuf,
    /// The fragment shader. With none, surfaces are lit as usual.
    pub fragment: Arc<str>,
    /// Its file, in place of `fragment`.
    pub fragment_file: PathBuf,
    /// Values by name: numbers, lists of them, images, or one of `"time"`, `"width"` and `"height"`.
    pub uniforms: BTreeMap<String, Value>,
    /// What is drawn. `"auto"` is points for shaders that use `gl_PointSize` or `gl_PointCoord`, and otherwise all.
    pub draw: Drawn,
    /// How it meets the picture. `"auto"` is as in a `SpritePainter` for those shaders, and otherwise opaque.
    pub blend: Blend,
    /// How far the vertex shader may move a vertex, in mesh units. With none, nothing is culled.
    #[prop(min = 0.0)]
    pub overhang: Option<f64>,
}

/// What a [`ShaderPainter`] draws.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Drawn {
    /// What the shaders are written for.
    #[default]
    Auto,
    /// Faces and patches.
    Faces,
    /// The edges of faces, and curves.
    Edges,
    /// Every point.
    Points,
}

impl Evaluate for ShaderPainter {
    type Output = Painter;
    const HAS_PARAMETERS: bool = true;

    fn evaluate(&self, cx: &Context) -> Result<Painter> {
        let vertex = Stage::read(&source("vertex", &self.vertex, &self.vertex_file, cx)?, true);
        let fragment = Stage::read(&source("fragment", &self.fragment, &self.fragment_file, cx)?, false);
        let declared = vertex.iter().chain(&fragment).flat_map(|stage| &stage.uniforms);
        let declared = BTreeMap::from_iter(declared.map(|uniform| (uniform.name.as_str(), uniform)));
        for name in self.uniforms.keys().filter(|name| !declared.contains_key(name.as_str())) {
            cx.warn(format!(
                "the shaders have no uniform `{name}` that can be set{}",
                suggestion(name, declared.keys().copied())
            ));
        }
        let (mut values, own_type) = (self.uniforms.clone(), Self::node_type());
        for uniform in declared.values().filter(|uniform| !own_type.has_field(&uniform.name)) {
            let value = cx.parameter(property(uniform))?;
            values.extend((value != Value::Nil).then(|| (uniform.name.clone(), value)));
        }

        // A fault in the text is the painter's and not the node's, so a window can go on with the last good one.
        let program =
            Program::new(vertex.as_ref(), fragment.as_ref(), &values).map_err(|error| format!("{error:#}"));
        let time = if program.as_ref().is_ok_and(|program| program.reads_time) { cx.time() } else { 0.0 };
        Ok(Painter::new(Shading {
            program,
            time,
            drawn: self.draw,
            blend: self.blend,
            overhang: self.overhang,
        }))
    }
}

fn source(name: &str, text: &str, file: &Path, cx: &Context) -> Result<String> {
    if file.as_os_str().is_empty() {
        return Ok(text.into());
    }
    ensure!(text.is_empty(), "both `{name}` and `{name}_file` are set");
    Ok(files::decode(&cx.read_file(file)?).into())
}

fn property(Variable { name, type_name, .. }: &Variable) -> PropertyInfo {
    let doc = format!("The shaders' `uniform {type_name} {name}`.");
    if type_name == SAMPLER {
        PropertyInfo::new(name, &doc, None::<Image>)
    } else {
        PropertyInfo::new(name, &doc, AnyValue::default())
    }
}

struct Shading {
    program: Result<Program, String>,
    time: f64,
    drawn: Drawn,
    blend: Blend,
    overhang: Option<f64>,
}

impl Shading {
    fn shaded(
        &self,
        program: &Program,
        layer: &Layer,
        attributes: &[&str],
        state: &PainterRenderState,
    ) -> Draw {
        let (cache, size) = (state.cache(), state.frame().viewpoint.size().as_vec2());
        let mut draw =
            layer.draw.clone().instance_color().input("k3d_view", vec3(size.x, size.y, self.time as f32));
        if !layer.is_surface() {
            draw = draw.color(crate::ink(None, state));
        }
        if let Some(glsl) = &program.vertex {
            // No overhang at all would promise that it moves nothing.
            draw = draw
                .vertex(glsl)
                .overhang(self.overhang.map_or(f64::INFINITY, |overhang| overhang.max(f64::MIN_POSITIVE)));
        }
        if let Some(glsl) = &program.fragment {
            draw = Draw { normals: None, ..draw.fragment(glsl) };
        }
        for (place, &name) in attributes.iter().enumerate() {
            draw = draw.input(&format!("k3d_a{place}"), attribute(layer, name, cache));
        }
        let varied =
            state.batch().chunks().iter().map(|chunk| cache.get(uniform_names, (&chunk.placements,)));
        let varied = BTreeSet::from_iter(varied.flat_map(|names| names.to_vec()));
        for (place, (name, value)) in program.numbers.iter().enumerate() {
            let own = name
                .as_deref()
                .filter(|&name| varied.contains(name))
                .map(|name| PerInstance { name: name.into(), default: *value });
            draw = draw.input(&format!("k3d_u{place}"), own.map_or(Input::Vec4(*value), Input::PerInstance));
        }
        let draw = program.images.iter().fold(draw, |draw, (name, image)| draw.input(name, image.clone()));
        if self.blend == Blend::Auto && !program.is_for_sprites {
            draw
        } else {
            self.blend.apply(draw, state)
        }
    }
}

impl ImeshPainter for Shading {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, program) = (state.cache(), self.program.as_ref().map_err(|error| anyhow!("{error}"))?);
        let attributes =
            program.attributes.iter().map(|name| stored_name(mesh, name)).collect::<Result<Vec<_>>>()?;
        let seams = Vec::from_iter(attributes.iter().copied().filter(|&name| name != names::NORMAL));
        let layers = Layers { seams: &seams, ..Layers::default() };
        let show = |layer: Layer, state: &mut PainterRenderState| {
            state.show(self.shaded(program, &layer, &attributes, state), layer.component)
        };
        match self.drawn {
            Drawn::Auto if !program.is_for_sprites => layers.all(mesh, state, show),
            Drawn::Auto | Drawn::Points => show(layers.points(mesh, cache), state),
            Drawn::Faces => layers.surfaces(mesh, state, show),
            Drawn::Edges => {
                show(layers.edges(mesh, cache), state).and_then(|()| layers.curves(mesh, state, show))
            }
        }
    }
}

/// How the mesh spells an attribute. Normals, and the UVs of patches, are there without being stored.
fn stored_name<'a>(mesh: &'a Mesh, name: &str) -> Result<&'a str> {
    let stored =
        mesh.attributes().filter(|(.., values)| values.values().width().is_some()).map(|(_, name, _)| name);
    let has_patches = !mesh.primitives(Kind::Patch).is_empty();
    let alike = [names::NORMAL]
        .into_iter()
        .chain(stored)
        .chain(has_patches.then_some(names::UV))
        .filter(|other| other.eq_ignore_ascii_case(name));
    let best = alike.min_by_key(|&other| (other != names::NORMAL, other != name));
    best.ok_or_else(|| crate::no_attribute(mesh, name, "numbers, which the vertex shader reads"))
}

fn attribute(layer: &Layer, name: &str, cache: &Cache) -> Input {
    let numbers = layer.mesh.resolve_numbers(layer.kind, name);
    match &layer.draw.normals {
        _ if name != names::NORMAL => {
            let padded = layer.values(
                numbers,
                |numbers, site| {
                    numbers.numbers(site).map_or(Vec4::W, |parts| {
                        if numbers.width() < 4 { parts.with_w(1.0) } else { parts }.as_vec4()
                    })
                },
                cache,
            );
            padded.into()
        }
        Some(normals) => normals.clone().into(),
        None if numbers.stored().is_none() && layer.kind != Kind::Curve => {
            cache.point_normals(&layer.mesh).into()
        }
        None => layer
            .values(
                numbers,
                |numbers, site| numbers.numbers(site).unwrap_or_default().truncate().as_vec3(),
                cache,
            )
            .into(),
    }
}

fn uniform_names(placements: &[Placement]) -> Array<String> {
    BTreeSet::from_iter(placements.iter().flat_map(|placement| placement.uniforms.names()))
        .into_iter()
        .map(String::from)
        .collect()
}
