//! Nodes that move points and nothing else, as far as their selection weights say.

#![expect(missing_docs, reason = "`input_mesh` and `selection` take their manual from their types")]

mod bend;
mod bulge;
mod morph;
mod noise;
mod smooth;
mod taper;
mod transform;
mod twist;
mod waves;

pub use bend::*;
pub use bulge::*;
pub use morph::*;
pub use noise::*;
pub use smooth::*;
pub use taper::*;
pub use transform::*;
pub use twist::*;
pub use waves::*;
