//! Nodes that make a mesh from numbers.

mod cube;
mod grid;
mod lattice;
mod sphere;
mod torus;

pub use cube::PolyCube;
pub use grid::{Orientation, PolyGrid};
pub use sphere::{PolySphere, SphereType};
pub use torus::PolyTorus;
