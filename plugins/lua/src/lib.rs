//! Lua in k3d: nodes that run a script in a sandbox, and the API of scripts that have the user's rights.

mod automation;
mod columns;
mod convert;
mod error;
mod ledger;
mod mesh;
mod nodes;
mod painting;
mod poly;
mod raw;
mod sandbox;

pub use automation::{Console, Host, run_script};
pub use nodes::*;

/// Adds the nodes that run Lua.
pub fn register(registry: &mut k3d_core::Registry) {
    registry
        .add::<LuaPoly>()
        .add::<PolyCanvas>()
        .add::<LuaModifier>()
        .add::<LuaPainter>()
        .add::<Expression>();
    registry.add::<SetAttribute>().add::<SelectByExpression>();
}
