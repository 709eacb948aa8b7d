//! The types of primitive, and the order in which each takes its points.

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

    /// Visits the references of each primitive.
    pub fn for_each(self, references: &[u32], mut visit: impl FnMut(&[u32])) {
        let used = &references[..references.len() - self.left_over(references.len())];
        match self {
            _ if used.is_empty() => {}
            Self::Points => used.chunks(1).for_each(visit),
            Self::Segments => used.chunks(2).for_each(visit),
            Self::Triangles => used.chunks(3).for_each(visit),
            Self::Polyline | Self::Polygon => visit(used),
            Self::Loop => visit(&[used, &used[..1]].concat()),
            Self::Fan => used[1..].array_windows().for_each(|&[b, c]| visit(&[used[0], b, c])),
            Self::Strip => {
                for (place, &[a, b, c]) in used.array_windows().enumerate() {
                    visit(&if place % 2 == 0 { [a, b, c] } else { [b, a, c] });
                }
            }
        }
    }
}
