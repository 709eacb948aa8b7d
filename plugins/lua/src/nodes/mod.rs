//! The nodes that run Lua, each in a sandbox.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod canvas;
mod elements;
mod expression;
mod modifier;
mod painter;
mod poly;

pub use canvas::PolyCanvas;
pub use elements::{AttributeDomain, SelectByExpression, SetAttribute};
pub use expression::Expression;
pub use modifier::LuaModifier;
pub use painter::LuaPainter;
pub use poly::LuaPoly;
