//! Draws, and the parts of a batch that they are for.

use std::ops::Range;
use std::sync::Arc;

use k3d_core::glam::{Vec4, Vec4Swizzles};
use k3d_core::paint::{Body, Input, Part, PerInstance, Shader, Sources, Thickness};
use k3d_core::prelude::*;
use k3d_core::scene::Batch;

use super::{Arena, Cross, Side, list, optional_text, text};
use crate::c::*;

impl Cross for Draw {
    type Raw = K3dDraw;

    fn lend(&self, side: &impl Side) -> Result<K3dDraw> {
        let glsl = |glsl: &Option<Arc<str>>| {
            glsl.as_ref().map_or(Ok(std::ptr::null()), |glsl| side.arena().text(glsl))
        };
        let inputs = self
            .inputs
            .iter()
            .map(|(name, input)| Ok(K3dInput { name: side.arena().text(name)?, ..input.lend(side)? }));
        let (inputs, input_count) = side.arena().list(inputs.collect::<Result<_>>()?);
        let (sources, source_rows) = match &self.sources {
            Sources::Same => Default::default(),
            Sources::Listed(components) => (components.lend(side)?, K3dOffsets::default()),
            Sources::Grouped(rows) => (K3dArray::default(), rows.lend(side)?),
        };
        Ok(K3dDraw {
            shape: self.shape.into(),
            positions: self.positions.lend(side)?,
            indices: self.indices.lend(side)?,
            sources,
            source_rows,
            normals: self.normals.lend(side)?,
            colors: self.colors.lend(side)?,
            color: self.color.to_array(),
            takes_instance_color: self.takes_instance_color,
            size: self.size,
            widths: self.thickness.as_ref().map(|thickness| thickness.widths.clone()).lend(side)?,
            body: self.thickness.as_ref().map_or(Body::Facing, |thickness| thickness.body).into(),
            round: self.round,
            backs: self.backs.into(),
            phase: self.phase.into(),
            has_depth: self.has_depth,
            is_sorted: self.is_sorted,
            overhang: self.overhang,
            coarsest_pixel: self.coarsest_pixel,
            displace: glsl(&self.shader.displace)?,
            tint: glsl(&self.shader.tint)?,
            vertex: glsl(&self.shader.vertex)?,
            shade: glsl(&self.shader.shade)?,
            fragment: glsl(&self.shader.fragment)?,
            inputs,
            input_count,
        })
    }

    unsafe fn take(raw: &K3dDraw, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let glsl = |glsl| optional_text(glsl).map(|glsl| glsl.map(Arc::from));
            let input = |input: &K3dInput| {
                Ok((text(input.name)?.into(), Input::take(input, side).context("inputs")?))
            };
            let widths: Option<_> = Cross::take(&raw.widths, side).context("widths")?;
            Ok(Self {
                shape: raw.shape.into(),
                positions: Cross::take(&raw.positions, side).context("positions")?,
                indices: Cross::take(&raw.indices, side).context("indices")?,
                sources: match Cross::take(&raw.sources, side).context("sources")? {
                    Some(components) => Sources::Listed(components),
                    None if raw.source_rows.count == 0 => Sources::Same,
                    None => Sources::Grouped(Cross::take(&raw.source_rows, side).context("source_rows")?),
                },
                normals: Cross::take(&raw.normals, side).context("normals")?,
                colors: Cross::take(&raw.colors, side).context("colors")?,
                color: Vec4::from(raw.color).into(),
                takes_instance_color: raw.takes_instance_color,
                size: raw.size,
                thickness: widths.map(|widths| Thickness { widths, body: raw.body.into() }),
                round: raw.round,
                backs: raw.backs.into(),
                phase: raw.phase.into(),
                has_depth: raw.has_depth,
                is_sorted: raw.is_sorted,
                overhang: raw.overhang,
                coarsest_pixel: raw.coarsest_pixel,
                shader: Shader {
                    displace: glsl(raw.displace)?,
                    tint: glsl(raw.tint)?,
                    vertex: glsl(raw.vertex)?,
                    shade: glsl(raw.shade)?,
                    fragment: glsl(raw.fragment)?,
                },
                inputs: list(raw.inputs, raw.input_count)?.iter().map(input).collect::<Result<_>>()?,
            })
        }
    }
}

impl Cross for Input {
    type Raw = K3dInput;

    fn lend(&self, side: &impl Side) -> Result<K3dInput> {
        let uniform = |kind, value: Vec4| K3dInput { kind, value: value.into(), ..K3dInput::default() };
        let per_vertex = |array| K3dInput { kind: K3dInputKind::Array, array, ..K3dInput::default() };
        Ok(match self {
            &Self::Float(value) => uniform(K3dInputKind::Float, Vec4::splat(value)),
            Self::Vec2(value) => uniform(K3dInputKind::Vec2, value.extend(0.0).extend(0.0)),
            Self::Vec3(value) => uniform(K3dInputKind::Vec3, value.extend(0.0)),
            &Self::Vec4(value) => uniform(K3dInputKind::Vec4, value),
            Self::Image(image) => {
                K3dInput { kind: K3dInputKind::Image, image: image.lend(side)?, ..K3dInput::default() }
            }
            Self::PerInstance(PerInstance { name, default }) => K3dInput {
                instance_name: side.arena().text(name)?,
                ..uniform(K3dInputKind::PerInstance, *default)
            },
            Self::Floats(values) => per_vertex(values.lend(side)?),
            Self::Vec2s(values) => per_vertex(values.lend(side)?),
            Self::Vec3s(values) => per_vertex(values.lend(side)?),
            Self::Vec4s(values) => per_vertex(values.lend(side)?),
        })
    }

    unsafe fn take(raw: &K3dInput, side: &impl Side) -> Result<Self> {
        let (value, array) = (Vec4::from(raw.value), &raw.array);
        // SAFETY: the caller's promise.
        unsafe {
            Ok(match (raw.kind, array.element) {
                (K3dInputKind::Float, _) => Self::Float(value.x),
                (K3dInputKind::Vec2, _) => Self::Vec2(value.xy()),
                (K3dInputKind::Vec3, _) => Self::Vec3(value.xyz()),
                (K3dInputKind::Vec4, _) => Self::Vec4(value),
                (K3dInputKind::Image, _) => Self::Image(Cross::take(&raw.image, side)?),
                (K3dInputKind::PerInstance, _) => {
                    PerInstance { name: text(raw.instance_name)?.into(), default: value }.into()
                }
                (K3dInputKind::Array, K3dElement::Float2) => Self::Vec2s(Cross::take(array, side)?),
                (K3dInputKind::Array, K3dElement::Float3) => Self::Vec3s(Cross::take(array, side)?),
                (K3dInputKind::Array, K3dElement::Float4) => Self::Vec4s(Cross::take(array, side)?),
                (K3dInputKind::Array, _) => Self::Floats(Cross::take(array, side)?),
            })
        }
    }
}

impl K3dPart {
    /// `part` in C, or null for a whole batch.
    pub fn lend(part: Option<&Part>, arena: &Arena) -> *const Self {
        part.map_or(std::ptr::null(), |part| {
            let (ranges, count) =
                arena.list(part.slots().iter().map(|&Range { start, end }| [start, end]).collect());
            arena.one(Self { ranges, count })
        })
    }

    /// The other way round.
    ///
    /// # Safety
    /// `raw` is as the header describes it.
    pub unsafe fn take(raw: *const Self, batch: &Batch) -> Result<Option<Part>> {
        // SAFETY: the caller's promise.
        let Some(ranges) = unsafe { raw.as_ref().map(|raw| list(raw.ranges, raw.count)) }.transpose()? else {
            return Ok(None);
        };
        let part = Part::of_slots(ranges.iter().map(|&[start, end]| start..end).collect(), batch);
        part.map(Some)
            .with_context(|| format!("a part's ranges must rise within {} placements", batch.count()))
    }
}
