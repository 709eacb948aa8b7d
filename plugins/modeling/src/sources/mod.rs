//! Nodes that make a mesh from numbers.

mod cube;
mod gear;
mod grid;
mod lattice;
mod particles;
mod sphere;
mod torus;

pub use cube::PolyCube;
pub use gear::Gear;
pub use grid::{Orientation, PolyGrid};
pub use particles::{Particles, Region};
pub use sphere::{PolySphere, SphereType};
pub use torus::PolyTorus;
