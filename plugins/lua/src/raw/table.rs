//! Reading tables where they lie on Lua's stack. The safe API takes a reference to each one it visits,
//! which is slower than Lua is at building them.
//!
//! No call here runs Lua code or can raise an error, so nothing changes a table while it is read, and no
//! `longjmp` crosses a Rust frame. Each value is lent to a closure and popped after it.

use std::ffi::{CStr, c_int};
use std::fmt;
use std::marker::PhantomData;

use mlua::{Lua, Table, ffi};

/// A value on the stack.
#[derive(Clone, Copy)]
pub enum Raw<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(&'a [u8]),
    Table(RawTable<'a>),
    /// The name of its type.
    Other(&'a CStr),
}

/// A table, without its metatable.
#[derive(Clone, Copy)]
pub struct RawTable<'a> {
    state: *mut ffi::lua_State,
    index: c_int,
    stack: PhantomData<&'a ()>,
}

/// Lends `table` to `read`, which must not use `lua`.
pub fn inspect<T>(lua: &Lua, table: &Table, read: impl FnOnce(RawTable) -> T) -> mlua::Result<T> {
    let mut result = None;
    // SAFETY: mlua puts the table on top of the stack, and the stack is empty again at the end.
    unsafe {
        lua.exec_raw::<()>(table, |state| {
            result = Some(read(RawTable { state, index: ffi::lua_gettop(state), stack: PhantomData }));
            ffi::lua_settop(state, 0);
        })?;
    }
    Ok(result.expect("`exec_raw` calls its closure or fails"))
}

impl RawTable<'_> {
    /// The number of items, as `#` gives it.
    #[inline]
    pub fn len(self) -> usize {
        // SAFETY: the table is on the stack for as long as `self` lives.
        unsafe { ffi::lua_rawlen(self.state, self.index) }
    }

    /// Visits `table[place]`.
    #[inline]
    pub fn item<T>(self, place: usize, visit: impl FnOnce(Raw) -> T) -> T {
        self.make_room(2);
        // SAFETY: there is room for the value, and `visit` leaves the stack as it finds it.
        unsafe {
            let r#type = ffi::lua_rawgeti(self.state, self.index, place as ffi::lua_Integer);
            let result = visit(self.value(-1, r#type));
            ffi::lua_pop(self.state, 1);
            result
        }
    }

    /// Visits each item, or `None` for one that is not a number. A failure comes with its place, from 1.
    #[inline]
    pub fn numbers<E>(self, mut visit: impl FnMut(Option<f64>) -> Result<(), E>) -> Result<(), (usize, E)> {
        // Popping costs as much as reading, so it is done for many at once.
        const BATCH: usize = 16;
        self.make_room(BATCH);
        let (length, mut numbers) = (self.len(), [None; BATCH]);
        (1..length + 1).step_by(BATCH).try_for_each(|first| {
            let numbers = &mut numbers[..BATCH.min(length + 1 - first)];
            // SAFETY: there is room for the values, which are popped before anything else runs.
            unsafe {
                for (number, place) in numbers.iter_mut().zip(first as ffi::lua_Integer..) {
                    let r#type = ffi::lua_rawgeti(self.state, self.index, place);
                    *number = (r#type == ffi::LUA_TNUMBER).then(|| ffi::lua_tonumber(self.state, -1));
                }
                ffi::lua_pop(self.state, numbers.len() as c_int);
            }
            numbers
                .iter()
                .zip(first..)
                .try_for_each(|(&number, place)| visit(number).map_err(|error| (place, error)))
        })
    }

    /// Visits each key and its value, in no order, up to the first failure.
    #[inline]
    pub fn entries<E>(self, mut visit: impl FnMut(Raw, Raw) -> Result<(), E>) -> Result<(), E> {
        self.make_room(2);
        // SAFETY: there is room for both, and each key comes from `lua_next` and is not changed.
        unsafe {
            ffi::lua_pushnil(self.state);
            while ffi::lua_next(self.state, self.index) != 0 {
                let key = self.value(-2, ffi::lua_type(self.state, -2));
                let value = self.value(-1, ffi::lua_type(self.state, -1));
                if let Err(error) = visit(key, value) {
                    ffi::lua_pop(self.state, 2);
                    return Err(error);
                }
                ffi::lua_pop(self.state, 1);
            }
        }
        Ok(())
    }

    /// Visits `table[name]`. It looks through the keys, as making a string could fail.
    pub fn field<T>(self, name: &str, visit: impl FnOnce(Raw) -> T) -> T {
        let mut visit = Some(visit);
        let mut once = |value: Raw| visit.take().expect("the search ends at the first match")(value);
        let found = self.entries(|key, value| match key {
            Raw::Text(key) if key == name.as_bytes() => Err(once(value)),
            _ => Ok(()),
        });
        found.err().unwrap_or_else(|| once(Raw::Nil))
    }

    #[inline]
    fn make_room(self, slots: usize) {
        // SAFETY: it takes no index. It raises no error, and tables are read only a few levels deep.
        assert!(unsafe { ffi::lua_checkstack(self.state, slots as c_int) } != 0, "Lua's stack is full");
    }

    /// # Safety
    /// The value at `index` is of that type, and stays there for as long as the result lives.
    #[inline(always)]
    unsafe fn value<'a>(self, index: c_int, r#type: c_int) -> Raw<'a> {
        let state = self.state;
        // SAFETY: as the caller promises. Only a string is read as one, so no value is converted.
        unsafe {
            match r#type {
                ffi::LUA_TNIL => Raw::Nil,
                ffi::LUA_TBOOLEAN => Raw::Boolean(ffi::lua_toboolean(state, index) != 0),
                ffi::LUA_TNUMBER => Raw::Number(ffi::lua_tonumber(state, index)),
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, index, &mut length);
                    Raw::Text(std::slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TTABLE => {
                    Raw::Table(RawTable { state, index: ffi::lua_absindex(state, index), stack: PhantomData })
                }
                other => Raw::Other(CStr::from_ptr(ffi::lua_typename(state, other))),
            }
        }
    }
}

/// Short enough for a message.
impl fmt::Display for Raw<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => formatter.write_str("nothing"),
            Self::Boolean(flag) => flag.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => {
                write!(formatter, "{:?}", String::from_utf8_lossy(&text[..text.len().min(40)]))
            }
            Self::Table(table) => write!(formatter, "a table of {} items", table.len()),
            Self::Other(name) => write!(formatter, "a {}", name.to_string_lossy()),
        }
    }
}
