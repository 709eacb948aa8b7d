//! A draw's arrays, in the form the GPU takes them.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use k3d_core::cache::Key;
use k3d_core::glam::Vec4;
use k3d_core::paint::{Image, Input, PerInstance, Recorded};
use k3d_core::prelude::*;
use k3d_core::scene::Placement;

use crate::Gpu;
use crate::cull::Item;
use crate::detail::Ladder;
use crate::device::{Buffer, Stream, Texture, Uniforms};
use crate::layout::{self, Order, arranged};
use crate::program::{FIRST_INPUT_LOCATION, Rate, WIDTH_LOCATION};

/// `value` as two `f32` parts, whose sum keeps nearly all of its digits.
pub fn high_and_low(value: DVec3) -> [Vec3; 2] {
    [value.as_vec3(), (value - value.as_vec3().as_dvec3()).as_vec3()]
}

/// One placement, as `draw.vert` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct InstanceRecord {
    rows: [[f32; 4]; 3],
    translation_low: Vec3,
    color: Color,
}

impl InstanceRecord {
    fn new(placement: &Placement, origin: DVec3) -> Self {
        let [high, translation_low] = high_and_low(placement.matrix.transform_point3(origin));
        let rows =
            [0, 1, 2].map(|row| placement.matrix.matrix3.row(row).as_vec3().extend(high[row]).to_array());
        Self { rows, translation_low, color: placement.color }
    }
}

impl Gpu {
    /// Binds the vertices of a draw, and gives their positions.
    pub(crate) fn bind_vertices(&self, item: &Item, uniforms: &Uniforms, is_pick: bool) -> Result<Buffer> {
        let (draw, order) = (&item.recorded.draw, item.vertex_order.as_ref());
        self.device().reset_streams();
        let positions = self.positions(item)?;
        self.stream::<Vec3>(0, &positions);
        if let Some(normals) = draw.normals.as_ref().filter(|_| !is_pick || draw.thickness.is_some()) {
            self.attribute(1, normals, order)?;
        }
        if let Some(colors) = &draw.colors {
            self.attribute(2, colors, order)?;
        }
        if let Some(thickness) = &draw.thickness {
            self.attribute(WIDTH_LOCATION, &thickness.widths, order)?;
        }
        let (mut locations, mut units) = (FIRST_INPUT_LOCATION.., 0..);
        let mut location = || locations.next().unwrap_or_default();
        for (name, input) in &draw.inputs {
            match input {
                Input::Float(value) => uniforms.floats(name, &[*value]),
                Input::Vec2(value) => uniforms.floats(name, value.as_ref()),
                Input::Vec3(value) => uniforms.floats(name, value.as_ref()),
                Input::Vec4(value) => uniforms.floats(name, value.as_ref()),
                Input::Image(image) => {
                    uniforms.texture(name, units.next().unwrap_or_default(), &self.texture(image)?)
                }
                Input::PerInstance(own) => {
                    uniforms.floats(&format!("k3d_default{}", location()), own.default.as_ref())
                }
                Input::Floats(values) => self.attribute(location(), values, order)?,
                Input::Vec2s(values) => self.attribute(location(), values, order)?,
                Input::Vec3s(values) => self.attribute(location(), values, order)?,
                Input::Vec4s(values) => self.attribute(location(), values, order)?,
            }
        }
        Ok(positions)
    }

    /// The indices of each ladder that is there. All go up at once, so that a later zoom uploads nothing.
    pub(crate) fn ladders(&self, item: &Item) -> Result<Vec<Option<Buffer>>> {
        let upload = |Ladder { identity, indices, .. }: &Ladder| {
            self.resident(&Key::new::<Ladder>().with(identity), |device| device.buffer(indices.clone()))
        };
        item.ladders()
            .map(|ladder| ladder.filter(|ladder| !ladder.indices.is_empty()).map(upload).transpose())
            .collect()
    }

    /// Makes the placement at `first` in `chunk` the first instance. GL 3.3 has no base instance.
    pub(crate) fn bind_instances(
        &self,
        recorded: &Recorded,
        chunk: &Array<Placement>,
        first: usize,
    ) -> Result<()> {
        let key = Key::new::<InstanceRecord>().with(chunk).with(recorded.mesh.points()).with(recorded.origin);
        let record = |placement| InstanceRecord::new(placement, recorded.origin);
        let buffer = &self.resident(&key, |device| device.buffer(chunk.iter().map(record).collect()))?;
        let (stride, rows) = (size_of::<InstanceRecord>(), offset_of!(InstanceRecord, rows));
        let (low, color) = (offset_of!(InstanceRecord, translation_low), offset_of!(InstanceRecord, color));
        for (location, (parts, offset)) in
            (3..).zip([(4, rows), (4, rows + 16), (4, rows + 32), (3, low), (4, color)])
        {
            self.device().set_stream(Stream {
                buffer,
                location,
                parts,
                offset: first * stride + offset,
                stride,
                per_instance: true,
            });
        }
        Ok(())
    }

    /// The same for the values that instances have of their own.
    pub(crate) fn bind_instance_inputs(
        &self,
        draw: &Draw,
        chunk: &Array<Placement>,
        first: usize,
    ) -> Result<()> {
        let attributes =
            draw.inputs.iter().map(|(_, input)| input).filter(|input| Rate::of(input) != Rate::Draw);
        for (input, location) in attributes.zip(FIRST_INPUT_LOCATION..) {
            let Input::PerInstance(PerInstance { name, default }) = input else { continue };
            // The default is left out, so that animating it makes no new buffers.
            let own = |placement: &Placement| placement.uniforms.get(name).unwrap_or(Vec4::splat(f32::MAX));
            let key = Key::new::<PerInstance>().with(chunk).hashed(name);
            let buffer = &self.resident(&key, |device| device.buffer(chunk.iter().map(own).collect()))?;
            let stride = size_of_val(default);
            self.device().set_stream(Stream {
                buffer,
                location,
                parts: 4,
                offset: first * stride,
                stride,
                per_instance: true,
            });
        }
        Ok(())
    }

    fn positions(&self, item: &Item) -> Result<Buffer> {
        let order = item.vertex_order.as_ref();
        self.resident(&layout::positions_key(item.recorded, order), |device| match &item.clusters {
            Some(clusters) => device.buffer(clusters.positions.clone()),
            None => device.buffer(layout::positions(item.recorded, order)),
        })
    }

    pub(crate) fn indices(&self, item: &Item) -> Result<Option<Buffer>> {
        let (draw, order) = (&item.recorded.draw, item.vertex_order.as_ref());
        let upload = |indices: &dyn Fn() -> Array<u32>| {
            self.resident(&layout::indices_key(draw, item.order(), order), |device| device.buffer(indices()))
        };
        match (&item.clusters, order) {
            (Some(clusters), _) => clusters.indices.as_ref().map(|indices| upload(&|| indices.clone())),
            (None, Some(order)) => Some(upload(&|| layout::indices(draw, None, order))),
            (None, None) => draw.indices.as_ref().map(|indices| upload(&|| indices.to_vec().into())),
        }
        .transpose()
    }

    fn attribute<T: Pod + Send + Sync>(&self, location: u32, values: &Array<T>, order: Order) -> Result<()> {
        let key = Key::new::<Buffer>().with(values).with(order);
        self.stream::<T>(
            location,
            &self.resident(&key, |device| device.buffer(arranged(values, order, |value| value)))?,
        );
        Ok(())
    }

    fn stream<T>(&self, location: u32, buffer: &Buffer) {
        let stride = size_of::<T>();
        self.device().set_stream(Stream {
            buffer,
            location,
            parts: stride / 4,
            offset: 0,
            stride,
            per_instance: false,
        });
    }

    fn texture(&self, image: &Image) -> Result<Texture> {
        self.resident(&Key::new::<Texture>().with(&image.pixels).with(image.size.x), |device| {
            device.texture(image)
        })
    }
}
