//! The boundary with Lua's C API, for the two things that mlua's safe one cannot do.

#![allow(unsafe_code)]

mod stop;
mod table;

pub use stop::{StopFlag, Stopper, coroutine_watcher};
pub use table::{Raw, RawTable, inspect};
