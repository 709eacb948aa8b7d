//! The nodes that run Lua, without drawing.

mod elements;
mod limits;
mod modifier;
mod parameters;
mod patterns;
mod poly;

use std::sync::Arc;

use k3d_core::node::ScriptLimits;
use k3d_core::prelude::*;
use k3d_core::{Document, Registry, Value, props};

fn document_within(limits: ScriptLimits) -> Document {
    let mut registry = Registry::default();
    k3d_lua::register(&mut registry);
    registry.script_limits = limits;
    Document::new(Arc::new(registry))
}

/// With time enough for a busy machine.
fn document() -> Document {
    document_within(ScriptLimits { time: std::time::Duration::from_secs(120), ..Default::default() })
}

fn run(script: &str) -> Result<Mesh> {
    let mut doc = document();
    let node = doc.add("LuaPoly", props! { script: script })?;
    doc.mesh(node)
}

fn work_out(expression: &str) -> Result<Value> {
    let mut doc = document();
    let node = doc.add("Expression", props! { expression: expression })?;
    doc.output(node, None)
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, expected: &str) {
    let message = outcome.err().map(|error| format!("{error:#}")).unwrap_or_default();
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}
