//! Work that no peer has a row for. Each case prints its figures.

use std::sync::Arc;
use std::time::{Duration, Instant};

use k3d_core::prelude::*;
use k3d_core::{Document, props};
use k3d_gl::{Gpu, View};
use k3d_host::{Loading, Plugins};

use crate::harness::{document, median, megabytes};

/// The cases with these names, or all.
pub fn report(names: &[String]) -> Result<()> {
    type Case = fn() -> Result<()>;
    let cases: [(&str, Case); 9] = [
        ("instance-memory", instance_memory),
        ("instances", || [100_000, 100].into_iter().try_for_each(instances)),
        ("deformers", deformers),
        ("poly-tables", || poly_table("a table each", TABLES)),
        ("poly-colors", || poly_table("with colours", COLORED)),
        ("poly-flat", || poly_table("flat", FLAT)),
        ("shaders", changing_shader),
        ("expressions", expressions),
        ("plugins", plugin_painters),
    ];
    let mut chosen =
        cases.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|other| other == name));
    chosen.try_for_each(|(_, case)| case())
}

/// The median of some runs of `work`, in milliseconds.
fn median_ms(runs: u32, mut work: impl FnMut(u32) -> Result<()>) -> Result<f64> {
    let time = |run| {
        let started = Instant::now();
        work(run).map(|()| started.elapsed().as_secs_f64() * 1e3)
    };
    (0..runs).map(time).collect::<Result<_>>().map(median)
}

fn instances(count: u32) -> Result<()> {
    let mut doc = document();
    let cube = doc.add("PolyCube", props! { width: 0.5, height: 0.5, depth: 0.5 })?;
    let position = |place: u32| dvec3((place % 316).into(), (place / 316).into(), 0.0);
    let mut nodes = Vec::new();
    let to_add = median_ms(1, |_| {
        for place in 0..count {
            nodes.push(doc.add("MeshInstance", props! { input_mesh: cube, position: position(place) })?);
        }
        Ok(doc.scene().map(drop)?)
    })?;
    let to_move = median_ms(99, |run| {
        let place = run * 7919 % count;
        doc.set(nodes[place as usize], "position", position(place) + DVec3::Z)?;
        Ok(doc.scene().map(drop)?)
    })?;
    let mut view = View::new(&Gpu::headless()?, Default::default());
    view.settings.samples = 1;
    view.settings.frame_all(doc.scene()?);
    let to_draw = median_ms(5, |_| view.render(doc.scene()?).map(drop))?;
    println!(
        "{count} instances: {to_add:.1} ms to add, {:.0} µs to move one, {to_draw:.1} ms a frame in {} calls",
        to_move * 1e3,
        view.stats().draw_calls
    );
    Ok(())
}

/// The first lot also pays for the allocator's half-used huge pages, and the second does not.
fn instance_memory() -> Result<()> {
    const COUNT: u32 = 100_000;
    let settled = || {
        // The allocator gives memory back a second after it was freed, when it is next used.
        std::thread::sleep(Duration::from_millis(1200));
        drop(std::hint::black_box(Vec::<u8>::with_capacity(64 << 20)));
        megabytes("VmRSS")
    };
    let mut doc = document();
    let (cube, mut before) = (doc.add("PolyCube", props! {})?, settled()?);
    for lot in ["first", "next"] {
        for place in 0..COUNT {
            doc.add("MeshInstance", props! { input_mesh: cube, position: [place, 0, 0] })?;
        }
        doc.scene()?;
        let now = settled()?;
        println!(
            "the {lot} {COUNT} instances: {:.0} bytes each",
            (now - before) * 1048576.0 / f64::from(COUNT)
        );
        before = now;
    }
    Ok(())
}

fn deformers() -> Result<()> {
    let mut doc = document();
    let mut last = doc.add("PolyGrid", props! { rows: 999, columns: 999 })?;
    for _ in 0..50 {
        last = doc.add("TwistPoints", props! { input_mesh: last, axis: "x", angle: 0.01 })?;
    }
    let all = median_ms(1, |_| doc.mesh(last).map(drop))?;
    let one = median_ms(9, |run| doc.set(last, "angle", run + 1).and_then(|()| doc.mesh(last)).map(drop))?;
    println!("50 deformers on 1,000,000 points: {all:.0} ms for all, {one:.1} ms after changing the last");
    Ok(())
}

const TABLES: &str = "for i = 1, 1000000 do point[i], pref[i] = {p = {i, i % 7, 0.5}}, i end";
const COLORED: &str =
    "for i = 1, 1000000 do point[i], pref[i] = {p = {i, i % 7, 0.5}, color = {1, i / 1e6, 0}}, i end";
const FLAT: &str = "local p = {} point.p = p for i = 1, 1000000 do p[3*i-2], p[3*i-1], p[3*i], pref[i] = i, i % 7, 0.5, i end";

fn poly_table(form: &str, build: &str) -> Result<()> {
    let time = |last_line: &str| {
        let times = (0..7).map(|_| {
            let mut doc = document();
            let script = format!("local point, pref = {{}}, {{}} {build} {last_line}");
            let node = doc.add("LuaPoly", props! { script: &*script })?;
            doc.mesh(node)?;
            // The state is freed on another thread.
            std::thread::sleep(doc[node].took());
            Ok(doc[node].took().as_secs_f64() * 1e3)
        });
        times.collect::<Result<_>>().map(median)
    };
    let (to_build, in_all) =
        (time("")?, time("poly{point = point, prim = {{type = 'points', pref = pref}}}")?);
    println!(
        "poly() with 1,000,000 points, {form}: Lua builds it in {to_build:.0} ms, k3d reads it in {:.0}",
        in_all - to_build
    );
    Ok(())
}

fn changing_shader() -> Result<()> {
    const SCRIPT: &str =
        "poly{point = {p = {0,0,0, 99,0,0, 0,99,0}}, prim = {{type = 'triangles', pref = {1, 2, 3},
        frag = 'void main() { outColor = vec4(fract(p.xy * ' .. time .. '), 0, 1); }'}}}";
    let mut doc = document();
    let (source, painter) =
        (doc.add("LuaPoly", props! { script: SCRIPT })?, doc.add("PolyPainter", props! {})?);
    doc.add("MeshInstance", props! { input_mesh: source, painter: painter })?;
    let mut view = View::new(&Gpu::headless()?, Default::default());
    (view.settings.camera, view.settings.samples) = (doc.camera_or_framing()?, 1);
    // Times that the driver has not kept shaders for.
    let start = std::time::UNIX_EPOCH.elapsed()?.as_secs_f64() % 1e6;
    let mut play = |frames: std::ops::Range<u32>| {
        let each = median_ms(frames.len() as u32, |frame| {
            doc.set_time(start + f64::from(frames.start + frame) / 30.0);
            view.render(doc.scene()?).map(drop)
        })?;
        megabytes("VmRSS").map(|memory| (each, memory))
    };
    let ((_, before), (each, after)) = (play(0..500)?, play(500..1500)?);
    println!(
        "1,000 frames of a new shader each: {each:.1} ms a frame, and {:+.1} MB of memory",
        after - before
    );
    Ok(())
}

fn expressions() -> Result<()> {
    let mut doc = document();
    let node = doc.add("Expression", props! { expression: "{0, 0, 20 * time}" })?;
    let each = median_ms(999, |frame| {
        doc.set_time(frame.into());
        doc.output(node, None).map(drop)
    })?;
    println!("an expression: {:.0} µs", each * 1e3);
    Ok(())
}

/// The same painters, built in and from a library, taking turns frame by frame.
fn plugin_painters() -> Result<()> {
    let file =
        format!("deps/{}k3d_test_plugin{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    let named = [std::env::current_exe()?.with_file_name(file)];
    let plugins = Plugins::load(&named, Vec::new(), &k3d_app::registry(), Loading::InPlace);
    let (registry, gpu) = (Arc::new(k3d_app::registry_with(&plugins)?), Gpu::headless()?);
    let scenes = [
        ("FacePainter", 1000, 1),
        ("EdgePainter", 500, 1),
        ("FacePainter", 4, 10_000),
        ("FacePainter", 16, 1),
    ];
    for (painter, segments, copies) in scenes {
        let mut stands = Vec::new();
        for painter in [painter.into(), format!("Plugin{painter}")] {
            let (mut doc, mut view) = (Document::new(registry.clone()), View::new(&gpu, Default::default()));
            let torus = doc.add("PolyTorus", props! { u_segments: segments, v_segments: segments })?;
            let painter = doc.add(&painter, props! {})?;
            for copy in 0..copies {
                let position = [copy % 100 * 15, copy / 100 * 15, 0];
                doc.add("MeshInstance", props! { input_mesh: torus, painter: painter, position: position })?;
            }
            view.settings.samples = 1;
            view.settings.frame_all(doc.scene()?);
            stands.push((doc, view, Vec::new()));
        }
        for _ in 0..41 {
            for (doc, view, times) in &mut stands {
                view.settings.camera.eye = DQuat::from_rotation_z(0.01) * view.settings.camera.eye;
                times.push(median_ms(1, |_| view.render(doc.scene()?).map(drop))?);
            }
        }
        let [own, loaded] = [0, 1].map(|stand| median(stands[stand].2.clone()));
        println!(
            "{painter} on {copies} of {} faces: {own:.2} ms built in, {loaded:.2} as a plugin ({:+.1}%)",
            segments * segments,
            100.0 * (loaded / own - 1.0)
        );
    }
    Ok(())
}
