//! Putting a primitive's attributes and textures in the scope of its `frag`.

use std::fmt::Write;

use k3d_core::glam::{DVec4, Vec4};
use k3d_core::mesh::{Numbers, Resolved, Site};
use k3d_core::paint::{Image, glsl_variables};
use k3d_core::prelude::*;

use super::strokes::{Looks, at_sites};

/// Seven attributes of four numbers, which any draw has room for.
const MOST_VARYING_NUMBERS: usize = 28;

/// What one stroke's pixels are coloured by, beyond the `color` attribute.
pub struct Shading<'a> {
    /// With none, the first texture is sampled at `uv`.
    frag: Option<&'a str>,
    textures: Vec<(&'a str, &'a Image)>,
    /// Each with the number of parts that the shader sees.
    variables: Vec<(&'a str, usize, Resolved<'a, Numbers>)>,
}

impl<'a> Shading<'a> {
    /// The shading of the primitive whose first corner is at `site`.
    pub fn new(mesh: &'a Mesh, looks: &Looks<'a>, site: Site) -> Self {
        let frag = looks.frag.get(site).map(String::as_str);
        let mut textures = Vec::from_iter(
            looks.textures.iter().filter_map(|&(name, images)| Some((name, images.get(site)?))),
        );
        let wanted = frag.map_or_else(|| textures.iter().map(|_| names::UV).collect(), glsl_variables);
        textures.retain(|(name, _)| frag.is_none() || wanted.contains(name));

        let declared =
            Vec::from_iter(looks.frag_inputs.get(site).into_iter().flat_map(|text| text.split(' ')));
        let variable = |name: &'a str| {
            let values = mesh.resolve_numbers(looks.kind, name).stored()?;
            let width =
                declared.chunks_exact(2).find(|pair| pair[0] == name).and_then(|pair| pair[1].parse().ok());
            Some((name, width.unwrap_or(values.width()).clamp(1, 4), values))
        };
        Self { frag, textures, variables: wanted.into_iter().filter_map(variable).collect() }
    }

    pub fn attributes(&self) -> impl Iterator<Item = Resolved<'a, Numbers>> {
        self.variables.iter().map(|&(.., values)| values)
    }

    /// `draw` has a vertex at each of `sites`.
    pub fn apply(&self, mut draw: Draw, sites: &[Site]) -> Result<Draw> {
        let Some(frag) = self.frag else { return Ok(self.sample(draw, sites)) };
        let (mut globals, mut copies, mut varying) = (String::new(), String::new(), Vec::new());
        for &(name, width, values) in &self.variables {
            // An attribute that only other primitives have must not take the name.
            let Some(first) = sites.iter().find_map(|&site| values.numbers(site)) else { continue };
            let r#type = ["float", "vec2", "vec3", "vec4"][width - 1];
            let parts = if sites.iter().all(|&site| values.numbers(site) == Some(first)) {
                let uniform = format!("k3d_constant{}", draw.inputs.len());
                draw = draw.input(&uniform, first.as_vec4());
                format!("{uniform}.{}", &"xyzw"[..width])
            } else {
                // Attributes are few, so their numbers are packed in fours.
                let slot = |place: usize| format!("k3d_varying{}[{}]", place / 4, place % 4);
                let slots = Vec::from_iter((varying.len()..varying.len() + width).map(slot));
                varying.extend((0..width).map(|part| (values, part)));
                slots.join(", ")
            };
            write!(globals, "{type} {name}; ")?;
            write!(copies, "{name} = {type}({parts}); ")?;
        }
        ensure!(
            varying.len() <= MOST_VARYING_NUMBERS,
            "a `frag` reads {} numbers that vary from point to point; the limit is {MOST_VARYING_NUMBERS}",
            varying.len()
        );
        for (place, parts) in varying.chunks(4).enumerate() {
            let number = |site, &(values, part): &(Resolved<Numbers>, usize)| {
                values.numbers(site).unwrap_or(DVec4::ZERO)[part]
            };
            let packed = |site| {
                Vec4::from_array(std::array::from_fn(|at| {
                    parts.get(at).map_or(0.0, |part| number(site, part) as f32)
                }))
            };
            draw = draw.input(&format!("k3d_varying{place}"), at_sites(sites, packed));
        }
        let draw = self.textures.iter().fold(draw, |draw, &(name, image)| draw.input(name, image.clone()));
        Ok(draw.fragment(&format!(
            "{globals}void k3d_frag();\nvoid main() {{ {copies}k3d_frag(); }}\n#undef main\n#define main k3d_frag\n#line 1\n{frag}"
        )))
    }

    fn sample(&self, draw: Draw, sites: &[Site]) -> Draw {
        let Some(&(_, image)) = self.textures.first() else { return draw };
        let uv = |site| self.attributes().next().and_then(|uvs| uvs.numbers(site)).unwrap_or(DVec4::ZERO);
        let uvs = at_sites(sites, |site| uv(site).truncate().truncate().as_vec2());
        // Unless it is meant to repeat, the image's far side must not bleed in at its edge.
        let is_once = uvs.iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0);
        let glsl = if is_once {
            "color = texture(image, clamp(uv, rim, 1.0 - rim));"
        } else {
            "color = texture(image, uv);"
        };
        draw.input("uv", uvs)
            .input("rim", 0.5 / image.size.as_vec2())
            .input("image", image.clone())
            .shade(glsl)
    }
}
