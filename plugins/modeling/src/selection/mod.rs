//! Nodes that only change what is selected. Where the input carries no selection, they start from nothing.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod find;
mod grow;
mod loops;
mod soft;

pub use find::*;
pub use grow::*;
pub use loops::*;
pub use soft::*;
