//! Stopping a script from another thread.
//!
//! A hook that is always on makes tight loops 2.5 times slower, so it is set only when it is needed, as
//! the `lua` program does on an interrupt.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use k3d_core::{Result, ensure};
use mlua::{Function, Lua, ffi};
use parking_lot::Mutex;

/// Tells Rust code that works for a script to give up.
#[derive(Clone, Default)]
pub struct StopFlag(Arc<AtomicBool>);

impl StopFlag {
    #[inline]
    pub fn check(&self) -> Result<()> {
        ensure!(!self.0.load(Ordering::Relaxed), "stopped here");
        Ok(())
    }
}

struct MainThread(*mut ffi::lua_State);

// SAFETY: the other thread only passes it to `lua_sethook`, which Lua allows while the state runs.
unsafe impl Send for MainThread {}

/// Shared by the thread that runs a state and the one that waits for it.
#[derive(Default)]
pub struct Stopper {
    running: Mutex<Option<MainThread>>,
    pub flag: StopFlag,
}

impl Stopper {
    /// Runs `work`, during which [`Stopper::stop`] reaches `lua`.
    pub fn attached<T>(&self, lua: &Lua, work: impl FnOnce() -> T) -> T {
        struct Detach<'a>(&'a Stopper);

        impl Drop for Detach<'_> {
            fn drop(&mut self) {
                *self.0.running.lock() = None;
            }
        }

        *self.running.lock() = Some(MainThread(lua.current_thread().state()));
        let _detach = Detach(self);
        work()
    }

    /// Makes every further instruction fail, so that a loop around `pcall` ends too.
    pub fn stop(&self) {
        self.flag.0.store(true, Ordering::Relaxed);
        if let Some(MainThread(state)) = *self.running.lock() {
            // SAFETY: the state is open for as long as the lock is held with a thread in it.
            unsafe { ffi::lua_sethook(state, Some(fail), ffi::LUA_MASKCOUNT, 1) }
        }
    }
}

unsafe extern "C-unwind" fn fail(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: a hook may raise an error and has room on the stack, and this frame holds nothing to drop.
    unsafe {
        ffi::lua_sethook(state, Some(fail), ffi::LUA_MASKCOUNT, 1);
        ffi::lua_pushstring(state, c"stopped here".as_ptr());
        ffi::lua_error(state)
    }
}

/// A function that takes a coroutine, or what `coroutine.wrap` made of one, and lets it be stopped too.
///
/// Each coroutine has its own hook, and may be freed at any time. So it looks at the main thread's.
pub fn coroutine_watcher(lua: &Lua) -> mlua::Result<Function> {
    unsafe extern "C-unwind" fn look(state: *mut ffi::lua_State, place: *mut ffi::lua_Debug) {
        // SAFETY: the registry always holds the main thread, and a hook has room on the stack.
        unsafe {
            ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_MAINTHREAD);
            let main = ffi::lua_tothread(state, -1);
            ffi::lua_pop(state, 1);
            if ffi::lua_gethookmask(main) != 0 {
                fail(state, place);
            }
        }
    }

    unsafe extern "C-unwind" fn watch(state: *mut ffi::lua_State) -> c_int {
        // SAFETY: a C function has room on the stack, and whatever is not a coroutine gives null.
        unsafe {
            ffi::lua_settop(state, 1);
            ffi::lua_getupvalue(state, 1, 1);
            let coroutine = ffi::lua_tothread(state, -1);
            if !coroutine.is_null() {
                ffi::lua_sethook(coroutine, Some(look), ffi::LUA_MASKCOUNT, 1000);
            }
            ffi::lua_settop(state, 1);
        }
        1
    }

    // SAFETY: `watch` keeps to the rules of a C function.
    unsafe { lua.create_c_function(watch) }
}
