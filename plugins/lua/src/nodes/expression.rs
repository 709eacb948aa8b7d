use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::Value;
use k3d_core::node::{AnyValue, suggestion};
use k3d_core::prelude::*;
use mlua::{Lua, Table};

use crate::convert::{from_lua, to_lua};
use crate::error::raise;
use crate::sandbox::{self, Script};

/// Works out a Lua expression, such as `20 * time` or `{0, 0, sin(a)}`.
///
/// In scope are `time`, the inputs by name, and all of Lua's `math`.
#[derive(Node)]
pub struct Expression {
    /// The expression, or statements that end in `return`.
    #[prop(default = "0".into())]
    pub expression: Arc<str>,
    /// Values or connections, by name.
    pub inputs: BTreeMap<String, Value>,
}

impl Evaluate for Expression {
    type Output = AnyValue;

    fn evaluate(&self, cx: &Context) -> Result<AnyValue> {
        let (script, inputs) = (script_of("", &self.expression), self.inputs.clone());
        let value = sandbox::run(cx, 0, move |lua, cx| {
            fill_scope(lua, cx, inputs, Vec::new())?;
            from_lua(script.call(lua, ())?, None)
        })?;
        Ok(AnyValue(value))
    }
}

/// A script that returns `expression`. The `prelude` shares its first line, so that errors name the right one.
pub(super) fn script_of(prelude: &str, expression: &str) -> Script {
    let has_return = Script::new("", expression).mentions("return");
    Script::new("expression", &format!("{prelude}{}{expression}", if has_return { "" } else { "return " }))
}

/// Puts `math`, `inputs` and the time in scope. Any other name is an error, which may suggest one of `locals`.
pub(super) fn fill_scope(
    lua: &Lua,
    cx: &Context,
    inputs: BTreeMap<String, Value>,
    locals: Vec<String>,
) -> mlua::Result<()> {
    let globals = lua.globals();
    globals.get::<Table>("math")?.for_each(|name: mlua::LuaString, value: mlua::Value| {
        if name == "type" { Ok(()) } else { globals.raw_set(name, value) }
    })?;
    for (name, input) in &inputs {
        globals.raw_set(name.as_str(), to_lua(lua, input, None, cx.cache())?)?;
    }
    sandbox::offer_time(lua, cx, move |name| {
        let known = inputs.keys().chain(&locals).map(String::as_str).chain(["time"]);
        raise(format!("there is no input or function `{name}`{}", suggestion(name, known)))
    })
}
