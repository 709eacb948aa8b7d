//! Running a script that came in a document: in a fresh, seeded state with no way out, within limits.
//!
//! The script gets a thread of its own, and the caller keeps the time. Lua code is stopped by a hook. The C
//! functions that could outlast the limit are replaced or guarded in `guards.lua`. Should one be missing,
//! the caller still gets its error on time, and leaves the thread behind.

mod patterns;
mod script;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use k3d_core::node::ScriptLimits;
use k3d_core::prelude::*;
use mlua::chunk::ChunkMode;
use mlua::{Lua, LuaOptions, LuaString, StdLib, Table};

pub use script::Script;

use crate::error::{OrRaise, describe, is_out_of_memory};
use crate::ledger::{Ledger, OUT_OF_MEMORY};
use crate::raw::{StopFlag, Stopper, coroutine_watcher};

/// How often the caller looks at the clock, and for cancellation.
const PULSE: Duration = Duration::from_millis(10);
/// How long it then waits to learn where the script was.
const GRACE: Duration = Duration::from_millis(250);
/// Holds Lua's 200 levels of nested calls, with Rust's frames between them.
const STACK_BYTES: usize = 16 << 20;
const MOST_LOG_LINES: usize = 1000;
const MOST_LINE_BYTES: usize = 10_000;

/// Runs `work` on a new state. `allowance` is memory that it may use on top of the limit.
pub fn run<T: Send + 'static>(
    cx: &Context,
    allowance: usize,
    work: impl FnOnce(&Lua, &Context) -> mlua::Result<T> + Send + 'static,
) -> Result<T> {
    let ScriptLimits { time, memory } = cx.registry().script_limits;
    let (stopper, (sender, receiver), started) =
        (Arc::new(Stopper::default()), mpsc::channel(), Instant::now());
    let (its_stopper, its_cx) = (stopper.clone(), cx.clone());
    std::thread::Builder::new().name("k3d script".into()).stack_size(STACK_BYTES).spawn(move || {
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        let lua = Lua::new_with(libraries, LuaOptions::new()).expect("these libraries are safe");
        let outcome = its_stopper.attached(&lua, || {
            Ledger::install(&lua, Some(memory.saturating_add(allowance)), its_stopper.flag.clone())?;
            guard(&lua, its_cx.clone(), its_stopper.flag.clone())?;
            work(&lua, &its_cx)
        });
        // The caller need not wait while the state is freed, and may have left.
        sender.send(outcome.map_err(|error| in_words(&error, memory))).ok();
    })?;

    while cx.check_cancelled().is_ok() && started.elapsed() < time {
        match receiver.recv_timeout(PULSE) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => bail!("the script's thread panicked"),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    let deadline = Instant::now() + GRACE;
    let place = loop {
        // Again each time, as the thread may not have started yet.
        stopper.stop();
        match receiver.recv_timeout(PULSE) {
            Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => {}
            last => break last.ok().and_then(Result::err),
        }
    };
    cx.check_cancelled()?;
    let place = place
        .and_then(|error| Some(format!(", and was stopped at {}", error.to_string().split_once(": ")?.0)));
    bail!(
        "the script ran for longer than the limit of {} seconds{}",
        time.as_secs_f64(),
        place.unwrap_or_default()
    )
}

fn in_words(error: &mlua::Error, memory: usize) -> k3d_core::Error {
    let too_much = format!("the script needs more memory than the limit of {} MiB", memory >> 20);
    match describe(error) {
        _ if is_out_of_memory(error) && !matches!(error, mlua::Error::CallbackError { .. }) => {
            anyhow!(too_much)
        }
        words => anyhow!(words.replace(OUT_OF_MEMORY, &too_much)),
    }
}

/// Puts `time` in scope, without depending on it until it is read. Other unknown names go to `unknown`.
pub fn offer_time(
    lua: &Lua,
    cx: &Context,
    unknown: impl Fn(&str) -> mlua::Result<()> + 'static,
) -> mlua::Result<()> {
    let cx = cx.clone();
    let look_up =
        lua.create_function(move |_, (globals, name): (Table, mlua::Value)| match &*name.to_string()? {
            "time" => globals.raw_set(name, cx.time()).map(|()| Some(cx.time())),
            other => unknown(other).map(|()| None),
        })?;
    lua.globals().set_metatable(Some(lua.create_table_from([("__index", look_up)])?))
}

/// Lua that every run starts with. It is compiled once, without lines, so that errors name the user's.
pub struct Prelude(LazyLock<Vec<u8>>);

macro_rules! prelude {
    ($file:literal) => {
        $crate::sandbox::Prelude::new(|| $crate::sandbox::Prelude::compile(include_str!($file)))
    };
}
pub(crate) use prelude;

impl Prelude {
    pub const fn new(compile: fn() -> Vec<u8>) -> Self {
        Self(LazyLock::new(compile))
    }

    pub fn compile(source: &str) -> Vec<u8> {
        let lua = Lua::new();
        lua.load(source).into_function().expect("a prelude is valid Lua").dump(true)
    }

    pub fn run(&self, lua: &Lua, arguments: impl mlua::IntoLuaMulti) -> mlua::Result<()> {
        lua.load(&self.0[..]).set_mode(ChunkMode::Binary).call(arguments)
    }
}

fn guard(lua: &Lua, cx: Context, stop: StopFlag) -> mlua::Result<()> {
    static GUARDS: Prelude = prelude!("guards.lua");

    let mut lines = 0;
    let log = lua.create_function_mut(move |_, line: LuaString| {
        lines += 1;
        let line = line.as_bytes();
        if lines <= MOST_LOG_LINES {
            cx.log(String::from_utf8_lossy(&line[..line.len().min(MOST_LINE_BYTES)]));
        } else if lines == MOST_LOG_LINES + 1 {
            cx.log(format!("(a script's log ends after {MOST_LOG_LINES} lines)"));
        }
        Ok(())
    })?;
    let search = patterns::searcher(lua, stop.clone())?;
    let is_running = lua.create_function(move |_, ()| Ok(stop.check().or_raise().is_ok()))?;
    GUARDS.run(lua, (log, is_running, coroutine_watcher(lua)?, search))
}
