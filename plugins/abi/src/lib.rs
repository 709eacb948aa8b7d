//! The C interface between k3d and its plugins. To write a plugin in Rust, use `k3d-sdk`.
//!
//! [`c`] holds the types that `include/k3d.h` is generated from. [`cross`] turns the core's types into those
//! and back, and serves both sides.

#![allow(unsafe_code)]

pub mod c;
pub mod cross;
