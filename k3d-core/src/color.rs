//! Colours.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

/// An sRGB colour with straight alpha, each part from 0 to 1. Unlit, it reaches the picture as given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// The colour of whatever is selected.
    pub const HIGHLIGHT: Self = Self::rgb(1.0, 0.55, 0.1);
    /// Stands in an array of colours for an element that has none.
    pub const UNSET: Self = Self::BLACK.with_alpha(-1.0);

    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// This colour with another opacity.
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// Whether what lies behind it shows through.
    pub fn is_translucent(self) -> bool {
        (0.0..1.0).contains(&self.a)
    }

    /// A near-black or near-white that stands out against this colour.
    pub fn contrasting(self) -> Self {
        if self.is_light() { Self::rgb(0.1, 0.12, 0.16) } else { Self::rgb(0.9, 0.92, 0.95) }
    }

    /// Whether dark things stand out against it better than light ones.
    pub fn is_light(self) -> bool {
        0.2126 * self.r + 0.7152 * self.g + 0.0722 * self.b > 0.4
    }

    /// The colour that is a `part` of the way to `other`.
    pub fn towards(self, other: Self, part: f32) -> Self {
        Vec4::from(self).lerp(other.into(), part).into()
    }

    /// Its parts from 0 to 255.
    pub fn to_bytes(self) -> [u8; 4] {
        self.to_array().map(|part| (255.0 * part).round() as u8)
    }

    /// Its parts in linear light.
    pub fn to_linear(self) -> Vec4 {
        let linear =
            |part: f32| if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) };
        Vec4::new(linear(self.r), linear(self.g), linear(self.b), self.a)
    }

    /// From parts in linear light.
    pub fn from_linear(parts: Vec4) -> Self {
        // Through doubles, so that 1 stays 1.
        let encoded = |part: f64| {
            (if part <= 0.0031308 { part * 12.92 } else { 1.055 * part.powf(2.4f64.recip()) - 0.055 }) as f32
        };
        Self {
            r: encoded(parts.x.into()),
            g: encoded(parts.y.into()),
            b: encoded(parts.z.into()),
            a: parts.w,
        }
    }

    /// Red, green, blue and alpha.
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }
}

impl From<Vec4> for Color {
    fn from(parts: Vec4) -> Self {
        Self { r: parts.x, g: parts.y, b: parts.z, a: parts.w }
    }
}

impl From<Color> for Vec4 {
    fn from(color: Color) -> Self {
        color.to_array().into()
    }
}
