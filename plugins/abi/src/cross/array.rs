//! Arrays, and what is plainly made of them.

use k3d_core::glam::{DVec4, Vec2, Vec4, uvec2};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use super::{Cross, Side, list};
use crate::c::*;

/// A type that C can read in place.
pub trait Element: Copy + Send + Sync + 'static {
    /// Its name in C.
    const CODE: K3dElement;
}

macro_rules! element {
    ($($type:ty: $code:ident $bytes:literal,)+) => {$(
        impl Element for $type {
            const CODE: K3dElement = K3dElement::$code;
        }

        const _: () = assert!(size_of::<$type>() == $bytes);
    )+};
}

element! {
    u8: Byte 1,
    bool: Boolean 1,
    u32: Index 4,
    i64: Integer 8,
    f32: Float 4,
    Vec2: Float2 8,
    Vec3: Float3 12,
    Vec4: Float4 16,
    f64: Real 8,
    DVec2: Real2 16,
    DVec3: Real3 24,
    DVec4: Real4 32,
    Color: Color 16,
    [u8; 4]: Pixel 4,
    DAffine3: Matrix 96,
    K3dPlacement: Placement 128,
}

impl K3dArray {
    /// `elements`, with no handle.
    pub fn of<T: Element>(elements: &[T]) -> Self {
        Self { data: elements.as_ptr().cast(), count: elements.len(), element: T::CODE, ..Self::default() }
    }
}

/// What `raw` holds, if that is `T`s or nothing.
///
/// # Safety
/// `raw` is as the header describes it.
pub unsafe fn elements<T: Element>(raw: &K3dArray) -> Result<&[T]> {
    let found = raw.element;
    ensure!(found == T::CODE || raw.count == 0, "expected an array of {:?}, found one of {found:?}", T::CODE);
    // SAFETY: the caller's promise, and the check of the type.
    unsafe { list(raw.data.cast(), raw.count) }
}

impl<T: Element> Cross for Array<T> {
    type Raw = K3dArray;

    fn lend(&self, side: &impl Side) -> Result<K3dArray> {
        Ok(if self.is_empty() { K3dArray::of(self) } else { side.lend_array(self) })
    }

    unsafe fn take(raw: &K3dArray, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Ok(if raw.count == 0 { Self::default() } else { side.take_array(raw, elements(raw)?) }) }
    }
}

impl<T: Element> Cross for Option<Array<T>> {
    type Raw = K3dArray;

    fn lend(&self, side: &impl Side) -> Result<K3dArray> {
        self.as_ref().map_or(Ok(K3dArray::default()), |array| array.lend(side))
    }

    unsafe fn take(raw: &K3dArray, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        (raw.element != K3dElement::None).then(|| unsafe { Array::take(raw, side) }).transpose()
    }
}

impl Cross for Offsets {
    type Raw = K3dOffsets;

    fn lend(&self, side: &impl Side) -> Result<K3dOffsets> {
        Ok(K3dOffsets {
            count: self.len(),
            size: self.uniform_size().unwrap_or(0),
            starts: self.starts().lend(side)?,
        })
    }

    unsafe fn take(&K3dOffsets { count, size, ref starts }: &K3dOffsets, side: &impl Side) -> Result<Self> {
        if starts.count == 0 {
            ensure!(
                count.saturating_mul(size.max(1)) <= u32::MAX as usize,
                "{count} rows of {size} are too many"
            );
            return Ok(Self::uniform(count, size));
        }
        ensure!(starts.count - 1 == count, "{count} rows have {} starts", starts.count);
        // SAFETY: the caller's promise.
        let starts = unsafe { Array::take(starts, side) }?;
        Self::with_starts(starts, side.cache()).context("the starts of rows must rise from 0")
    }
}

impl<T: Element> Cross for Ragged<T> {
    type Raw = K3dRows;

    fn lend(&self, side: &impl Side) -> Result<K3dRows> {
        Ok(K3dRows { offsets: self.offsets().lend(side)?, values: self.values().lend(side)? })
    }

    unsafe fn take(raw: &K3dRows, side: &impl Side) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (offsets, values) =
            unsafe { (Offsets::take(&raw.offsets, side)?, Array::take(&raw.values, side)?) };
        ensure!(offsets.total() == values.len(), "rows cover {} of {} values", offsets.total(), values.len());
        Ok(Self::new(offsets, values))
    }
}

impl Cross for Image {
    type Raw = K3dImage;

    fn lend(&self, side: &impl Side) -> Result<K3dImage> {
        Ok(K3dImage { width: self.size.x, height: self.size.y, pixels: self.pixels.lend(side)? })
    }

    unsafe fn take(raw: &K3dImage, side: &impl Side) -> Result<Self> {
        let (size, count) = (uvec2(raw.width, raw.height), raw.pixels.count);
        ensure!(size.as_u64vec2().element_product() == count as u64, "an image of {size} has {count} pixels");
        // SAFETY: the caller's promise.
        Ok(Self { size, pixels: unsafe { Array::take(&raw.pixels, side) }? })
    }
}
