//! Finds, loads and runs the plugins of k3d.
//!
//! A plugin is native code with the user's rights. It is loaded only from the command line and the user's own
//! folders, never from a path in a document, and is never unloaded.

#![allow(unsafe_code)]

mod call;
mod functions;
mod handle;
mod library;
mod node;
mod painter;
mod plugins;

pub use plugins::{Loading, Plugin, Plugins, folders};
