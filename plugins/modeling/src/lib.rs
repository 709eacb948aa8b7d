//! The mesh sources and modifiers of k3d.

mod animation;
mod modifiers;
mod sources;

use k3d_core::Registry;

pub use animation::*;
pub use modifiers::*;
pub use sources::*;

/// Adds every source and modifier.
pub fn register(registry: &mut Registry) {
    registry.add::<PolyCube>().add::<PolyGrid>().add::<PolySphere>().add::<PolyTorus>();
    registry.add::<Gear>().add::<Particles>();
    registry
        .add::<TransformPoints>()
        .add::<TwistPoints>()
        .add::<CatmullClark>()
        .add::<Time>()
        .add::<Keyframes>();
}
