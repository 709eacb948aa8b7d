//! Work that no peer has a row for. Each case prints its figures.

use std::time::Instant;

use k3d_core::prelude::*;
use k3d_core::props;
use k3d_gl::{Gpu, View};

use crate::harness::{document, megabytes};

pub fn report() -> Result<()> {
    [100_000, 100].into_iter().try_for_each(instances)?;
    deformers()
}

/// The median of some runs of `work`, in milliseconds.
fn median_ms(runs: u32, mut work: impl FnMut(u32) -> Result<()>) -> Result<f64> {
    let time = |run| {
        let started = Instant::now();
        work(run).map(|()| started.elapsed().as_secs_f64() * 1e3)
    };
    let mut times = (0..runs).map(time).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

fn instances(count: u32) -> Result<()> {
    let (mut doc, before) = (document(), megabytes("VmRSS")?);
    let cube = doc.add("PolyCube", props! { width: 0.5, height: 0.5, depth: 0.5 })?;
    let position = |place: u32| dvec3((place % 316).into(), (place / 316).into(), 0.0);
    let mut nodes = Vec::new();
    let to_add = median_ms(1, |_| {
        for place in 0..count {
            nodes.push(doc.add("MeshInstance", props! { input_mesh: cube, position: position(place) })?);
        }
        Ok(doc.scene().map(drop)?)
    })?;
    let bytes_each = (megabytes("VmRSS")? - before) * 1024.0 * 1024.0 / f64::from(count);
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
        "{count} instances: {to_add:.1} ms to add, {:.0} µs to move one, {to_draw:.1} ms a frame",
        to_move * 1e3
    );
    if count >= 10_000 {
        println!("  {bytes_each:.0} bytes each, in {} draw calls", view.stats().draw_calls);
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
