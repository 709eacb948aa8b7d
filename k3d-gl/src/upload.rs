//! A draw's arrays, in the form the GPU takes them.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use k3d_core::cache::Key;
use k3d_core::paint::{Image, Input, Recorded};
use k3d_core::prelude::*;
use k3d_core::scene::Placement;

use crate::Gpu;
use crate::device::{Buffer, Stream, Texture, Uniforms};
use crate::program::FIRST_INPUT_LOCATION;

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
    /// Binds the vertices of a draw, with its primitives in `order`. Says whether they are indexed.
    pub(crate) fn bind_vertices(
        &self,
        recorded: &Recorded,
        order: Option<&Array<u32>>,
        uniforms: &Uniforms,
        is_pick: bool,
    ) -> Result<bool> {
        let draw = &recorded.draw;
        let indices = self.indices(draw, order)?;
        self.device().reset_streams(indices.as_ref());
        self.stream::<Vec3>(0, &self.positions(recorded)?);
        if let Some(normals) = draw.normals.as_ref().filter(|_| !is_pick) {
            self.attribute(1, normals)?;
        }
        if let Some(colors) = &draw.colors {
            self.attribute(2, colors)?;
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
                Input::Floats(values) => self.attribute(location(), values)?,
                Input::Vec2s(values) => self.attribute(location(), values)?,
                Input::Vec3s(values) => self.attribute(location(), values)?,
                Input::Vec4s(values) => self.attribute(location(), values)?,
            }
        }
        Ok(indices.is_some())
    }

    /// Makes the placement at `first` in `chunk` the first instance. GL 3.3 has no base instance.
    pub(crate) fn bind_instances(
        &self,
        recorded: &Recorded,
        chunk: &Array<Placement>,
        first: usize,
    ) -> Result<()> {
        let key = Key::new::<InstanceRecord>().with(chunk).with(recorded.mesh.points());
        let record = |placement| InstanceRecord::new(placement, recorded.origin);
        let buffer =
            &self.resident(&key, |device| device.buffer(&Vec::from_iter(chunk.iter().map(record))))?;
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

    fn positions(&self, Recorded { draw, mesh, origin, .. }: &Recorded) -> Result<Buffer> {
        // The origin follows from the mesh's points, so they stand for it in the key.
        let key = Key::new::<DVec3>().with(&draw.positions).with(mesh.points());
        self.resident(&key, |device| {
            device.buffer(&parallel::map(&draw.positions, |position| (position - origin).as_vec3()))
        })
    }

    fn indices(&self, draw: &Draw, order: Option<&Array<u32>>) -> Result<Option<Buffer>> {
        let (key, size) = (Key::new::<u32>().with(draw.indices.as_ref()).with(order), draw.shape as usize);
        let reordered = |order: &[u32]| {
            parallel::fill_rows(&Offsets::uniform(order.len(), size), |place, row| {
                row.iter_mut()
                    .zip(draw.vertices(order[place] as usize))
                    .for_each(|(entry, vertex)| *entry = vertex);
            })
        };
        match (order, &draw.indices) {
            (Some(order), _) => self.resident(&key, |device| device.buffer(&reordered(order))).map(Some),
            (None, Some(indices)) => self.resident(&key, |device| device.buffer(indices)).map(Some),
            (None, None) => Ok(None),
        }
    }

    fn attribute<T: Pod>(&self, location: u32, values: &Array<T>) -> Result<()> {
        self.stream::<T>(
            location,
            &self.resident(&Key::new::<Buffer>().with(values), |device| device.buffer(values))?,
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
