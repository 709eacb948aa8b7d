//! Checking a draw before a renderer sees it.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Body, Component, Draw, Input, Phase, Shape, Sources, Thickness};
use crate::{Cache, Kind, Mesh};

impl Draw {
    /// A renderer trusts what passes this, and would otherwise read outside its buffers.
    pub(super) fn validate(&self, cache: &Cache) -> Result<()> {
        let (count, primitives) = (self.positions.len(), self.primitive_count());
        let needed = self.indices.as_ref().map_or(0, |indices| cache.get(elements_needed, (indices,)));
        ensure!(needed <= count, "a draw uses vertex {}, and has only {count}", needed - 1);
        let own = [
            self.normals.as_ref().map(|all| all.len()),
            self.colors.as_ref().map(|all| all.len()),
            self.thickness.as_ref().map(|thickness| thickness.widths.len()),
        ];
        if let Some(Thickness { body, .. }) = self.thickness {
            ensure!(self.shape != Shape::Triangles, "triangles cannot have a thickness");
            ensure!(body != Body::Flat || self.normals.is_some(), "a flat body needs normals");
            ensure!(body != Body::Sprite || self.shape == Shape::Points, "only points can be sprites");
        }
        ensure!(self.phase != Phase::Labels || self.shape == Shape::Points, "only points can be labels");
        let is_widened = self.thickness.is_some() || (self.shape == Shape::Lines && self.size != 1.0);
        ensure!(
            !is_widened || self.shader.vertex.is_none(),
            "a draw with a vertex shader cannot have a width"
        );
        for length in
            own.into_iter().chain(self.inputs.iter().map(|(_, input)| input.vertex_count())).flatten()
        {
            ensure!(length == count, "a draw has {count} vertices, and an array of {length} values for them");
        }
        let sourced = match &self.sources {
            Sources::Same => primitives,
            Sources::Listed(components) => components.len(),
            Sources::Grouped(rows) => rows.total(),
        };
        ensure!(sourced == primitives, "a draw has {primitives} primitives, and sources for {sourced}");
        ensure!(
            self.size.is_finite() && self.size > 0.0 && self.overhang >= 0.0,
            "a draw's size or overhang is out of range"
        );
        for (name, input) in &self.inputs {
            let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            ensure!(is_word, "{name:?} is not a name that GLSL allows");
            if let Input::Image(image) = input {
                let fits = !image.pixels.is_empty()
                    && image.size.as_u64vec2().element_product() == image.pixels.len() as u64;
                ensure!(
                    fits,
                    "image `{name}` has {} pixels for a size of {}",
                    image.pixels.len(),
                    image.size
                );
            }
        }
        Ok(())
    }

    /// What a pick gives is looked up in the mesh.
    pub(super) fn validate_sources(&self, kind: Component, mesh: &Mesh, cache: &Cache) -> Result<()> {
        let count = match kind {
            Component::Node => return Ok(()),
            Component::Point => mesh.points().len(),
            Component::Edge => cache.edges(mesh).len(),
            Component::Face => mesh.faces().len(),
            Component::Curve => mesh.primitives(Kind::Curve).len(),
            Component::Patch => mesh.primitives(Kind::Patch).len(),
        };
        let needed = match &self.sources {
            Sources::Same => self.primitive_count(),
            Sources::Listed(components) => cache.get(elements_needed, (components,)),
            Sources::Grouped(rows) => rows.len(),
        };
        ensure!(
            needed <= count,
            "a draw stands for {} {}, and the mesh has only {count}",
            kind.name(),
            needed - 1
        );
        Ok(())
    }
}

fn elements_needed(indices: &[u32]) -> usize {
    indices
        .par_chunks(1 << 16)
        .filter_map(|chunk| chunk.iter().copied().max())
        .max()
        .map_or(0, |last| last as usize + 1)
}
