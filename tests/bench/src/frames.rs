//! The rows that draw or pick. The adapter checks the saved frame.

use std::time::Instant;

use k3d_core::glam::ivec2;
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::{Camera, Document, NodeId, Value, props};
use k3d_gl::{Gpu, View};
use serde_json::json;

use crate::harness::{Check, Job, Twist, document, steps};

fn camera(row: &str, step: u32) -> Camera {
    let (distance, elevation) = if row == "frame-objects" { (68.0, 60f64) } else { (3.1, 40.0) };
    let [around, above] =
        [10.0 + 7.0 * f64::from(step), elevation].map(|degrees| DVec2::from_angle(degrees.to_radians()));
    Camera { eye: distance * (around * above.x).extend(above.y), ..Camera::default() }
}

fn view_on(gpu: &Gpu) -> View {
    let mut view = View::new(gpu, Default::default());
    (view.settings.samples, view.settings.background) = (1, Color::BLACK);
    view
}

fn painter(doc: &mut Document, job: &Job, row: &str) -> Result<NodeId> {
    if row == "frame-points" {
        return doc.add("PointPainter", props! { size: 3, round: false, color: Color::WHITE });
    }
    // The peers leave back faces out. The variant draws them, as a `FacePainter` does by default.
    let faces = doc.add(
        "FacePainter",
        props! { smooth: true, two_sided: job.variant == "two-sided", color: [0.8; 3] },
    )?;
    if row != "frame-wire" {
        return Ok(faces);
    }
    let edges = doc.add("EdgePainter", props! { color: [0, 0, 1] })?;
    doc.add("MultiPainter", props! { painters: Value::list([faces, edges]) })
}

/// A document that shows the input as `row` says, and the node that can twist it.
fn scene(job: &Job, row: &str) -> Result<(Document, Twist)> {
    let mut doc = document();
    let (twist, painter) = (Twist::add(&mut doc, job.mesh()?)?, painter(&mut doc, job, row)?);
    let grid =
        (0..10_000).map(|place| dvec3(f64::from(place / 100) - 49.5, f64::from(place % 100) - 49.5, 0.0));
    for position in if row == "frame-objects" { grid.collect() } else { vec![DVec3::ZERO] } {
        doc.add("MeshInstance", props! { input_mesh: twist.node, painter: painter, position: position })?;
    }
    Ok((doc, twist))
}

pub fn frame(job: &mut Job, row: &str) -> Result<Check> {
    let ((mut doc, twist), gpu) = (scene(job, row)?, Gpu::headless()?);
    let mut view = view_on(&gpu);
    let (started, is_interactive) = (Instant::now(), job.variant == "interactive");
    (view.settings.interactive, view.settings.camera) = (is_interactive, camera(row, 0));
    if is_interactive {
        view.settle(doc.scene()?)?;
    }
    let settling = started.elapsed().as_secs_f64() * 1e3;
    for step in steps() {
        job.time(|| {
            if row == "frame-edit" {
                twist.set(&mut doc, step)?;
            }
            view.settings.camera = camera(row, step);
            view.render(doc.scene()?)
        })?;
    }
    view.save(&job.out.join("frame.png"))?;
    let mut check = json!({
        "triangles": view.stats().triangles,
        "prepare_ms": (settling + job.times_ms[0]).round(),
        "renderer": gpu.renderer(),
    });
    if is_interactive {
        let quick = view.image()?;
        view.settings.interactive = false;
        view.render(doc.scene()?)?;
        let differs = |(one, other): &(&[u8; 4], &[u8; 4])| {
            one.iter().zip(*other).any(|(one, other)| one.abs_diff(*other) > 16)
        };
        let percent = 100.0 * quick.pixels.iter().zip(&view.image()?.pixels).filter(differs).count() as f64
            / quick.pixels.len() as f64;
        ensure!(percent <= 1.0, "{percent:.2}% of its pixels differ from the exact frame's");
        check["differing_percent"] = ((100.0 * percent).round() / 100.0).into();
    }
    Ok(check)
}

/// Draws a first frame, as a user would have seen, and then times `pick` from each step's camera.
fn picks<T>(job: &mut Job, pick: impl Fn(&mut View, &k3d_core::Scene) -> Result<T>) -> Result<T> {
    let ((mut doc, _), mut view) = (scene(job, "pick")?, view_on(&Gpu::headless()?));
    view.settings.camera = camera("pick", 0);
    view.render(doc.scene()?)?;
    let results = steps().map(|step| {
        view.settings.camera = camera("pick", step);
        job.time(|| pick(&mut view, doc.scene()?))
    });
    results.collect::<Result<Vec<_>>>()?.pop().context("there are steps")
}

pub fn pick_face(job: &mut Job) -> Result<Check> {
    // The peers count from the bottom.
    let hit = picks(job, |view, scene| view.pick(scene, ivec2(640, 719 - 240), Component::Face))?;
    Ok(json!({"face": hit.context("the click missed")?.index, "prepare_ms": job.times_ms[0].round()}))
}

pub fn pick_box(job: &mut Job) -> Result<Check> {
    let (rect, mode) = (PixelRect::spanning(ivec2(320, 180), ivec2(959, 539)), Component::Face);
    let hits =
        picks(job, |view, scene| view.pick_box(scene, rect, PainterSelectionState { mode, through: false }))?;
    Ok(json!({"faces": hits.iter().map(|hit| hit.indices.len()).sum::<usize>()}))
}
