//! Nodes whose values change with time.

mod keyframes;
mod time;

pub use keyframes::{Interpolation, Key, Keyframes, Repeat};
pub use time::Time;
