//! Nodes that make a mesh from numbers.

mod cone;
mod cube;
mod curves;
mod cushion;
mod cylinder;
mod gear;
mod grid;
mod icosahedron;
mod lattice;
mod nurbs;
mod particles;
mod quadrics;
mod revolved;
mod sphere;
mod text;
mod torus;

pub use cone::*;
pub use cube::*;
pub use curves::*;
pub use cushion::*;
pub use cylinder::*;
pub use gear::*;
pub use grid::*;
pub use icosahedron::*;
pub use nurbs::*;
pub use particles::*;
pub use quadrics::*;
pub use revolved::*;
pub use sphere::*;
pub use text::*;
pub use torus::*;

pub(crate) use lattice::circle;
