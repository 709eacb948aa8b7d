//! Memory that a script holds outside Lua, where neither Lua's collector nor its limit can see it.

use std::cell::Cell;
use std::rc::Rc;

use k3d_core::{Result, ensure};
use mlua::{AppDataRef, Lua};

use crate::error::raise;
use crate::raw::StopFlag;

pub struct Ledger {
    /// For Lua's memory and this together.
    limit: Option<usize>,
    held: Rc<Cell<usize>>,
    since_collection: Cell<usize>,
    stop: StopFlag,
}

/// Counts as held until it is dropped.
pub struct Charge {
    bytes: usize,
    held: Rc<Cell<usize>>,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.held.update(|held| held - self.bytes);
    }
}

impl Ledger {
    pub fn install(lua: &Lua, limit: Option<usize>, stop: StopFlag) -> mlua::Result<()> {
        lua.set_app_data(Self { limit, held: Rc::default(), since_collection: Cell::new(0), stop });
        limit.map_or(Ok(()), |limit| lua.set_memory_limit(limit).map(drop))
    }

    fn of(lua: &Lua) -> AppDataRef<'_, Self> {
        lua.app_data_ref().expect("every state starts with a ledger")
    }

    fn room(&self, lua: &Lua) -> usize {
        self.limit.unwrap_or(usize::MAX).saturating_sub(self.held.get() + lua.used_memory())
    }

    /// For what Lua's collector will free. To it a mesh is a few bytes, so a loop over large ones would fill
    /// memory before it collected any.
    pub fn charge(lua: &Lua, bytes: usize) -> mlua::Result<Charge> {
        let unseen = Self::of(lua).since_collection.get() + bytes;
        let is_due = unseen > lua.used_memory().max(64 << 20);
        Self::of(lua).since_collection.set(if is_due { 0 } else { unseen });
        if is_due {
            lua.gc_collect()?;
        }
        Self::hold(lua, bytes)
    }

    /// For what Rust code will free.
    pub fn hold(lua: &Lua, bytes: usize) -> mlua::Result<Charge> {
        let ledger = Self::of(lua);
        if bytes > ledger.room(lua) {
            lua.gc_collect()?;
        }
        if bytes > ledger.room(lua) {
            return raise(OUT_OF_MEMORY);
        }
        ledger.held.update(|held| held + bytes);
        if let Some(limit) = ledger.limit {
            lua.set_memory_limit(limit - ledger.held.get())?;
        }
        Ok(Charge { bytes, held: ledger.held.clone() })
    }

    /// For what stays until the script ends.
    pub fn charge_for_good(lua: &Lua, bytes: usize) -> mlua::Result<()> {
        Self::hold(lua, bytes).map(|mut charge| charge.bytes = 0)
    }

    pub fn budget(lua: &Lua) -> Budget {
        let ledger = Self::of(lua);
        Budget { room: ledger.room(lua), spent: 0, stop: ledger.stop.clone() }
    }
}

pub const OUT_OF_MEMORY: &str = "not enough memory";

/// Bounds the reading of a table. One that holds the same list many times stands for far more than its size.
pub struct Budget {
    room: usize,
    spent: usize,
    stop: StopFlag,
}

impl Budget {
    /// Accounts for `count` items that are about to be kept.
    #[inline]
    pub fn spend<T>(&mut self, count: usize) -> Result<()> {
        // A vector that grows, and then becomes part of a mesh, is in memory more than once.
        self.spent = self.spent.saturating_add(count.saturating_mul(2 * size_of::<T>()));
        ensure!(self.spent <= self.room, OUT_OF_MEMORY);
        self.stop.check()
    }

    pub fn spent(&self) -> usize {
        self.spent
    }
}
