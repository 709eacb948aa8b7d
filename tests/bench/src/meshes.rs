//! The rows that need no GL.

use k3d_core::prelude::*;
use k3d_core::{Value, props};
use serde_json::json;

use crate::harness::{Check, Job, Twist, document, steps};

const LEVELS: u32 = 3;

fn checksum(vectors: impl ExactSizeIterator<Item = DVec3>) -> f64 {
    let count = vectors.len() as f64;
    (vectors.map(|vector| vector.dot(dvec3(1.0, 2.0, 3.0)).abs()).sum::<f64>() / count * 1e5).round() / 1e5
}

fn mesh_check(mesh: &Mesh) -> Check {
    json!({"points": mesh.points().len(), "faces": mesh.faces().len(), "sum": checksum(mesh.points().iter().copied())})
}

/// The check of the last step.
fn each_step(step: impl FnMut(u32) -> Result<Check>) -> Result<Check> {
    steps().map(step).try_fold(Check::Null, |_, check| check)
}

pub fn load(job: &mut Job) -> Result<Check> {
    each_step(|_| {
        let mut doc = document();
        let reader = doc.add("MeshReader", props! { file: job.input.clone() })?;
        Ok(mesh_check(&job.time(|| doc.mesh(reader))?))
    })
}

/// The adapter checks the file.
pub fn save(job: &mut Job) -> Result<Check> {
    let (mut doc, path) = (document(), job.out.join("saved.obj"));
    doc.add("MeshInstance", props! { input_mesh: job.mesh()? })?;
    each_step(|_| {
        if path.exists() {
            std::fs::remove_file(&path)?;
        }
        job.time(|| doc.export(&path)).map(|_| json!({}))
    })
}

pub fn subdivide(job: &mut Job) -> Result<Check> {
    modify(job, "CatmullClark", props! { level: LEVELS })
}

pub fn modify(job: &mut Job, modifier: &str, properties: Vec<(&str, Value)>) -> Result<Check> {
    modified(job, modifier, properties).map(|mesh| mesh_check(&mesh))
}

fn modified(job: &mut Job, modifier: &str, mut properties: Vec<(&str, Value)>) -> Result<Mesh> {
    properties.push(("input_mesh", job.mesh()?.into()));
    steps().try_fold(Mesh::default(), |last, _| {
        drop(last);
        // A new document has an empty cache.
        let mut doc = document();
        let node = doc.add(modifier, properties.clone())?;
        job.time(|| doc.mesh(node))
    })
}

/// The adapter measures the error.
pub fn decimate(job: &mut Job) -> Result<Check> {
    let mut doc = document();
    doc.add("MeshInstance", props! { input_mesh: modified(job, "Decimate", props! { ratio: 0.1 })? })?;
    doc.export(&job.out.join("decimated.stl")).map(|_| json!({}))
}

pub fn boolean(job: &mut Job) -> Result<Check> {
    let (mut doc, stock) = (document(), job.mesh()?);
    job.input.set_extension("second");
    let cutter = doc.add("TranslatePoints", props! { input_mesh: job.mesh()? })?;
    let cut = doc.add(
        "Boolean",
        props! { operation: "difference", inputs: Value::list([Value::from(stock), cutter.into()]) },
    )?;
    each_step(|step| {
        doc.set(cutter, "x", 0.01 * f64::from(step))?;
        let mesh = job.time(|| doc.mesh(cut))?;
        let volume = k3d_core::geometry::volume(mesh.points(), mesh.faces());
        Ok(json!({"faces": mesh.faces().len(), "volume": (volume * 1e4).round() / 1e4}))
    })
}

pub fn subdivide_edit(job: &mut Job) -> Result<Check> {
    let mut doc = document();
    let twist = Twist::add(&mut doc, job.mesh()?)?;
    let smooth = doc.add("CatmullClark", props! { input_mesh: twist.node, level: LEVELS })?;
    let mut check = each_step(|step| {
        twist.set(&mut doc, step)?;
        doc.mesh(twist.node)?;
        Ok(mesh_check(&job.time(|| doc.mesh(smooth))?))
    })?;
    check["prepare_ms"] = job.times_ms[0].round().into();
    Ok(check)
}

pub fn deform(job: &mut Job) -> Result<Check> {
    let mut doc = document();
    let twist = Twist::add(&mut doc, job.mesh()?)?;
    each_step(|step| {
        Ok(mesh_check(&job.time(|| twist.set(&mut doc, step).and_then(|()| doc.mesh(twist.node)))?))
    })
}

pub fn normals(job: &mut Job) -> Result<Check> {
    let mut doc = document();
    let twist = Twist::add(&mut doc, job.mesh()?)?;
    each_step(|step| {
        twist.set(&mut doc, step)?;
        let mesh = doc.mesh(twist.node)?;
        let normals = job.time(|| Ok(doc.cache().point_normals(&mesh)))?;
        Ok(
            json!({"points": normals.len(), "normal_sum": checksum(normals.iter().map(|normal| normal.as_dvec3()))}),
        )
    })
}

pub fn triangulate(job: &mut Job) -> Result<Check> {
    let mesh = job.mesh()?;
    each_step(|_| {
        let cache = Cache::default();
        Ok(json!({"faces": job.time(|| Ok(cache.triangles(&mesh)))?.len() / 3}))
    })
}
