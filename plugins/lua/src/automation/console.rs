//! Commands typed one at a time, on a document that someone else holds.

use k3d_core::node::{Cancelled, Canceller};
use k3d_core::{Document, NodeId, Result, anyhow};
use mlua::{HookTriggers, Lua, MultiValue, VmState};

use super::{Host, LuaDocument, LuaNode, host, start};
use crate::error::{OrRaise, describe};
use crate::sandbox::Script;

/// A Lua state with the API of `k3d run` and the user's rights. Its variables last from command to command.
pub struct Console {
    lua: Lua,
    /// Holds the real document only while a command runs.
    doc: LuaDocument,
    canceller: Canceller,
}

impl Console {
    /// `print` goes to the host's log, and `canceller` stops a command.
    pub fn new(its_host: impl Host, canceller: Canceller) -> Result<Self> {
        let open = || {
            let lua = start(its_host)?;
            let doc = LuaDocument::new(&lua, Document::default())?;
            lua.globals().set("doc", doc.clone())?;
            lua.globals().set("print", lua.create_function(print)?)?;
            Ok(Self { lua, doc, canceller })
        };
        open().map_err(|error| anyhow!("{}", describe(&error)))
    }

    /// Runs statements, or prints the values of an expression. In scope are `doc` and the list `selected`.
    pub fn run(&self, command: &str, doc: &mut Document, selected: &[NodeId]) -> Result<()> {
        let Self { lua, doc: shared, canceller } = self;
        let run = || {
            watch(lua, canceller.clone())?;
            lua.globals()
                .set("selected", Vec::from_iter(selected.iter().map(|&id| LuaNode::new(shared, id))))?;
            let compile = |text: &str| Script::new("console", text).compile(lua);
            let values: MultiValue =
                compile(&format!("return {command}")).or_else(|_| compile(command))?.call(())?;
            if values.is_empty() { Ok(()) } else { print(lua, values) }
        };
        std::mem::swap(doc, &mut shared.borrow_mut());
        let outcome = k3d_core::guarded(|| run().map_err(|error| anyhow!("{}", describe(&error))));
        std::mem::swap(doc, &mut shared.borrow_mut());
        lua.remove_global_hook();
        outcome
    }
}

/// After a cancellation every instruction fails, so that `pcall` cannot swallow it.
fn watch(lua: &Lua, canceller: Canceller) -> mlua::Result<()> {
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(10_000), move |lua, _| {
        if canceller.take().is_ok() {
            return Ok(VmState::Continue);
        }
        lua.set_global_hook(HookTriggers::new().every_nth_instruction(1), |_, _| Err(Cancelled).or_raise())?;
        Err(Cancelled).or_raise()
    })
}

fn print(lua: &Lua, values: MultiValue) -> mlua::Result<()> {
    let word = |value: &mlua::Value| match value {
        mlua::Value::Table(_) => super::json(value).or_else(|_| value.to_string()),
        _ => value.to_string(),
    };
    host(lua).log(&values.iter().map(word).collect::<mlua::Result<Vec<_>>>()?.join("\t"));
    Ok(())
}
