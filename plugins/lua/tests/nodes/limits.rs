//! The sandbox.

use std::time::Duration;

use k3d_core::node::{Cancelled, ScriptLimits};
use k3d_core::prelude::*;
use k3d_core::{Value, props};

use crate::{assert_fails, document, document_within, run, work_out};

fn run_within(time: Duration, script: &str) -> Result<Mesh> {
    let mut doc = document_within(ScriptLimits { time, memory: 32 << 20 });
    let node = doc.add("LuaPoly", props! { script: script })?;
    doc.mesh(node)
}

#[test]
fn a_runaway_is_stopped_and_its_line_is_named() {
    for script in [
        "while true do end",
        "::again:: goto again",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(function() while true do end end, function() while true do end end) end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "coroutine.wrap(function() coroutine.wrap(function() while true do pcall(pcall, next, {}) end end)() end)()",
        "coroutine.wrap(function() local x <close> = setmetatable({}, {__close = function() while true do end end}) while true do end end)()",
        "local x <close> = setmetatable({}, {__close = function() while true do end end}) error('x')",
        "string.find(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
        "string.gsub(('a'):rep(10000), '.-.-.-.-b', '')",
        "for _ in (('('):rep(1e6)):gmatch('%b()') do end",
        "table.sort({3, 2, 1}, function() while true do end end)",
        "while true do print('x') end",
        "load('while true do end', '@script')()",
    ] {
        // A script that had to be left running could not say where it was.
        assert_fails(
            run_within(Duration::from_millis(100), script),
            "limit of 0.1 seconds, and was stopped at script:1",
        );
    }
}

#[test]
fn a_loop_in_c_that_nothing_guards_still_ends_in_an_error() {
    let script = "table.insert(setmetatable({}, {__len = function() return 3e8 end}), 1, 1)";
    assert_fails(run_within(Duration::from_millis(50), script), "limit of 0.05 seconds");
}

#[test]
fn a_loop_that_no_hook_could_reach_is_refused_or_cut_short() -> Result<()> {
    assert_fails(
        run("setmetatable({}, {__gc = function() while true do end end})"),
        "script:1: a script in a document cannot use __gc",
    );
    assert_fails(run("table.move({}, 1, math.maxinteger - 1, 2)"), "script:1: too many items to move");
    assert_eq!(work_out("string.rep('', 1e15) .. ('ab'):rep(2, '-')")?, "ab-ab".into());
    assert_eq!(work_out("('a'):rep(1e7):find(('a'):rep(5e6) .. 'b', 1, true)")?, Value::Nil);
    assert_fails(run("local function f() return 1 + f() end f()"), "stack overflow");
    assert_fails(
        run("local function f() string.gsub('a', 'a', f) pcall(f) table.sort({1, 2}, f) end f()"),
        "overflow",
    );
    Ok(())
}

#[test]
fn memory_is_limited_inside_lua_and_in_what_a_script_makes() {
    let wide = "local pref = {} for i = 1, 1e5 do pref[i] = 1 end local t = {point = {{p = {0, 0}}}, prim = {{type = 'points', pref = pref}}}";
    for script in [
        "local t = {} for i = 1, math.huge do t[i] = i end".into(),
        "local s = 'x' while true do s = s .. s end".into(),
        "string.rep('x', 2e9)".into(),
        format!("{wide} setPoly(t) while true do poly() end"),
        format!("{wide} for i = 2, 1e5 do t.prim[i] = t.prim[1] end poly(t)"),
        format!("{wide} for i = 1, 1e5 do t.point[i] = {{p = {{0, 0}}, group = pref}} end poly(t)"),
    ] {
        assert_fails(run_within(Duration::from_secs(120), &script), "more memory than the limit of 32 MiB");
    }
    assert_fails(
        work_out("local t = {1} for i = 1, 15 do t = {t, t, t, t, t, t, t, t} end return t"),
        "too large",
    );
    assert_fails(run("while true do beginGroup() end"), "100000 groups are open");
    assert_fails(
        run("local d = {} for i = 1, 300 do d['a' .. i] = i end poly{point = {}, prim = {}, detail = d}"),
        "256 different attributes",
    );
}

#[test]
fn a_million_points_are_within_the_memory_limit() -> Result<()> {
    let mesh = run("local point, pref = {}, {}
        for i = 1, 1000000 do point[i], pref[i] = {p = {i, 0, 0}, color = {1, 0, 0}}, i end
        poly{point = point, prim = {{type = 'points', pref = pref}}}")?;
    assert_eq!(mesh.count(Domain::Primitive(Kind::Particle)), 1_000_000);
    Ok(())
}

#[test]
fn nothing_reaches_outside() -> Result<()> {
    for name in
        ["io", "os", "debug", "package", "require", "dofile", "loadfile", "string.dump", "k3d", "('').dump"]
    {
        run(&format!("assert({name} == nil)"))?;
    }
    assert_fails(run("assert(load('\\27Lua', 'x', 'b'))"), "attempt to load a binary chunk");
    assert_fails(run("\u{1b}Lua"), "attempt to load a binary chunk");
    Ok(())
}

#[test]
fn every_run_starts_afresh_with_the_same_numbers_and_the_same_order() -> Result<()> {
    let script = "local all = {rawget(_G, 'left') or 0} left = 1
        for key in pairs{b = 1, a = 1, 7, [5] = 1, c = 1} do all[#all + 1] = key end
        math.randomseed() return {all, math.random(1e9)}";
    let Value::List(first) = work_out(script)? else { bail!("it gives a list") };
    assert_eq!(first[0].to_string(), r#"[0, 1, 5, "a", "b", "c"]"#);
    assert_eq!(work_out(script)?, Value::List(first));
    Ok(())
}

#[test]
fn coroutines_and_handlers_work_as_in_any_lua() -> Result<()> {
    let script = "local count = coroutine.wrap(function(n) for i = 1, n do coroutine.yield(i) end return 'end' end)
        local failing = coroutine.create(function() error({code = 4}) end)
        return {count(2), count(), count(), select(2, coroutine.resume(failing)).code, select(2, xpcall(error, string.upper, 'no'))}";
    assert_eq!(work_out(script)?.to_string(), r#"[1, 2, "end", 4, "NO"]"#);
    Ok(())
}

#[test]
fn a_log_is_cut_off() -> Result<()> {
    let mut doc = document();
    let node = doc.add("LuaPoly", props! { script: "for i = 1, 5000 do println(('x'):rep(20000)) end" })?;
    doc.mesh(node)?;
    let log = doc.take_log();
    assert_eq!((log.len(), log[0].len()), (1001, 10_000));
    Ok(())
}

#[test]
fn cancelling_stops_a_script() -> Result<()> {
    let mut doc = document();
    let (node, canceller) = (doc.add("LuaPoly", props! { script: "while true do end" })?, doc.canceller());
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        canceller.cancel();
    });
    assert!(doc.mesh(node).is_err_and(|error| error.is::<Cancelled>()));
    Ok(())
}
