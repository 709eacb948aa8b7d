//! What all calls of one script share.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{AppDataRef, Lua};

use crate::Host;

pub struct Session {
    host: Rc<dyn Host>,
    /// Memory handed to Lua since the last collection, which its collector cannot see.
    unseen_bytes: Cell<usize>,
}

impl Session {
    /// Stands for a document or a view, whose size is not known when it is made.
    pub const LARGE: usize = 16 << 20;

    pub fn new(host: impl Host) -> Self {
        Self { host: Rc::new(host), unseen_bytes: Cell::new(0) }
    }

    fn of(lua: &Lua) -> AppDataRef<'_, Self> {
        lua.app_data_ref().expect("a script starts with its session")
    }

    pub fn host(lua: &Lua) -> Rc<dyn Host> {
        Self::of(lua).host.clone()
    }

    /// To Lua a mesh is a few bytes. A loop over large ones would fill memory before it collected any.
    pub fn charge(lua: &Lua, bytes: usize) -> mlua::Result<()> {
        let unseen = Self::of(lua).unseen_bytes.get() + bytes;
        let is_due = unseen > lua.used_memory().max(64 << 20);
        Self::of(lua).unseen_bytes.set(if is_due { 0 } else { unseen });
        if is_due { lua.gc_collect() } else { Ok(()) }
    }
}

/// Turns k3d's errors into Lua's, with their whole chain of causes as the message.
pub trait OrRaise<T> {
    fn or_raise(self) -> mlua::Result<T>;
}

impl<T, E: Into<k3d_core::Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> mlua::Result<T> {
        self.map_err(|error| mlua::Error::runtime(format!("{:#}", error.into())))
    }
}
