//! The types of the interface. Their doc comments are the header's. Any change needs a new version.

#![allow(missing_docs, reason = "a name with no comment means what it does in k3d-core")]

mod data;
mod host;
mod node;
mod paint;

pub use data::*;
pub use host::*;
pub use node::*;
pub use paint::*;
