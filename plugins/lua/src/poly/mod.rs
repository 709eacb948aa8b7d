//! The poly format, in which one table of points, vertices, primitives and details says it all.
//!
//! `canvas` holds the functions that a script calls. Each `poly(obj)` reads its table into an `object`,
//! which is added to the `drawing` under the transform and style in force. That becomes the mesh.

mod canvas;
mod drawing;
mod object;
mod primitive;

pub use canvas::draw;
