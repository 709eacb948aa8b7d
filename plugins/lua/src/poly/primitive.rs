//! The types of primitive, and the order in which each takes its points.

use std::borrow::Cow;

use k3d_core::node::suggestion;
use k3d_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Points,
    Polyline,
    Loop,
    Segments,
    Triangles,
    Strip,
    Fan,
    Polygon,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Usual,
    Flat,
    Solid,
}

const TYPES: [(&str, Order, Style); 18] = {
    use {Order::*, Style::*};
    [
        ("triangles", Triangles, Usual),
        ("triangle", Triangles, Usual),
        ("triangleb", Strip, Usual),
        ("triangler", Fan, Usual),
        ("polygon", Polygon, Usual),
        ("line", Polyline, Usual),
        ("linef", Polyline, Flat),
        ("linec", Polyline, Solid),
        ("linel", Loop, Usual),
        ("linelf", Loop, Flat),
        ("linelc", Loop, Solid),
        ("lines", Segments, Usual),
        ("linesf", Segments, Flat),
        ("linesc", Segments, Solid),
        ("points", Points, Usual),
        ("point", Points, Usual),
        ("pointd", Points, Flat),
        ("pointb", Points, Solid),
    ]
};

pub fn type_called(name: &[u8]) -> Result<(Order, Style)> {
    let found = TYPES.iter().find(|(known, ..)| known.as_bytes().eq_ignore_ascii_case(name));
    found.map(|&(_, order, style)| (order, style)).with_context(|| {
        let name = String::from_utf8_lossy(&name[..name.len().min(40)]);
        format!("there is no type `{name}`{}", suggestion(&name, TYPES.map(|(known, ..)| known)))
    })
}

impl Order {
    pub fn kind(self) -> Kind {
        match self {
            Self::Points => Kind::Particle,
            Self::Polyline | Self::Loop | Self::Segments => Kind::Curve,
            Self::Triangles | Self::Strip | Self::Fan | Self::Polygon => Kind::Face,
        }
    }

    /// How many of `count` references belong to no primitive.
    pub fn left_over(self, count: usize) -> usize {
        match self {
            Self::Segments => count % 2,
            Self::Triangles => count % 3,
            Self::Polyline | Self::Loop if count < 2 => count,
            Self::Strip | Self::Fan | Self::Polygon if count < 3 => count,
            _ => 0,
        }
    }

    /// The references of each primitive in turn, and how many each has.
    pub fn corners(self, references: &[u32]) -> (Cow<'_, [u32]>, usize) {
        let used = &references[..references.len() - self.left_over(references.len())];
        match self {
            _ if used.is_empty() => (used.into(), 1),
            Self::Points => (used.into(), 1),
            Self::Segments => (used.into(), 2),
            Self::Triangles => (used.into(), 3),
            Self::Polyline | Self::Polygon => (used.into(), used.len()),
            Self::Loop => ([used, &used[..1]].concat().into(), used.len() + 1),
            Self::Fan => (used[1..].array_windows().flat_map(|&[b, c]| [used[0], b, c]).collect(), 3),
            Self::Strip => {
                let turned = |(place, &[a, b, c]): (usize, &[u32; 3])| {
                    if place % 2 == 0 { [a, b, c] } else { [b, a, c] }
                };
                (used.array_windows().enumerate().flat_map(turned).collect(), 3)
            }
        }
    }
}
