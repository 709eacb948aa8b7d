//! Enums that have the same variants on both sides. The core may reorder its own.

use k3d_core::paint::{Backs, Body, Occasion, Phase, Role, Shape};
use k3d_core::prelude::*;

use crate::c::*;

macro_rules! codes {
    ($($ours:ident = $theirs:ident { $($variant:ident),+ })+) => {$(
        impl From<$ours> for $theirs {
            fn from(code: $ours) -> Self {
                match code { $($ours::$variant => Self::$variant),+ }
            }
        }

        impl From<$theirs> for $ours {
            fn from(code: $theirs) -> Self {
                match code { $($theirs::$variant => Self::$variant),+ }
            }
        }
    )+};
}

codes! {
    Kind = K3dKind { Face, Curve, Particle, Patch }
    Component = K3dComponent { Node, Point, Edge, Face, Curve, Patch }
    Shape = K3dShape { Points, Lines, Triangles }
    Phase = K3dPhase { Opaque, Ordered, Transparent, Additive, Labels, Overlay }
    Backs = K3dBacks { Shown, Hidden, Enclosed }
    Body = K3dBody { Facing, Flat, Solid, Sprite }
    Role = K3dRole { Show, Draw, Highlight }
    Occasion = K3dOccasion { Still, Moving, Film, Plot }
}

const _: () = assert!(
    Hint::SELECTION.bits() == K3D_HINT_SELECTION
        && Hint::ATTRIBUTES.bits() == K3D_HINT_ATTRIBUTES
        && Hint::GEOMETRY.bits() == K3D_HINT_GEOMETRY
        && Hint::TOPOLOGY.bits() == K3D_HINT_TOPOLOGY
        && Hint::DELETED.bits() == K3D_HINT_DELETED
);
