use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::Value;
use k3d_core::node::{AnyValue, suggestion};
use k3d_core::prelude::*;
use mlua::Table;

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
        let has_return = Script::new("", &self.expression).mentions("return");
        let script = Script::new(
            "expression",
            &format!("{}{}", if has_return { "" } else { "return " }, self.expression),
        );
        let inputs = self.inputs.clone();
        let value = sandbox::run(cx, 0, move |lua, cx| {
            let globals = lua.globals();
            globals.get::<Table>("math")?.for_each(|name: mlua::LuaString, value: mlua::Value| {
                if name == "type" { Ok(()) } else { globals.raw_set(name, value) }
            })?;
            for (name, input) in &inputs {
                globals.raw_set(name.as_str(), to_lua(lua, input, None, cx.cache())?)?;
            }
            sandbox::offer_time(lua, cx, move |name| {
                let known = inputs.keys().map(String::as_str).chain(["time"]);
                raise(format!("there is no input or function `{name}`{}", suggestion(name, known)))
            })?;
            from_lua(script.call(lua, ())?, None)
        })?;
        Ok(AnyValue(value))
    }
}
