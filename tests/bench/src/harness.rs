//! Input, timing and output, as `../peers/harness.py` has them.

use std::path::PathBuf;
use std::time::Instant;

use k3d_core::prelude::*;
use k3d_core::{Document, NodeId, props};
use serde_json::json;

/// Step 0 is the warm-up. For a profile, `K3D_BENCH_ROUNDS` repeats the others.
pub fn steps() -> impl Iterator<Item = u32> {
    let rounds = std::env::var("K3D_BENCH_ROUNDS").ok().and_then(|rounds| rounds.parse().ok());
    std::iter::once(0).chain(std::iter::repeat_n(1..6, rounds.unwrap_or(1)).flatten())
}

/// The values that show that the work was done, and done alike by all peers.
pub type Check = serde_json::Value;

pub struct Job {
    pub variant: String,
    pub input: PathBuf,
    pub out: PathBuf,
    pub times_ms: Vec<f64>,
}

impl Job {
    /// The arrays that the adapter wrote: the counts of points and faces, `f32` points, sizes, corners.
    pub fn mesh(&self) -> Result<Mesh> {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(&k3d_core::files::read(&self.input)?);
        let (points, rest) = words[2..].split_at(3 * words[0] as usize);
        let (sizes, corners) = rest.split_at(words[1] as usize);
        let points =
            Array::from_iter(bytemuck::cast_slice(points).iter().map(|point: &Vec3| point.as_dvec3()));
        let faces =
            Ragged::new(Offsets::from_sizes(sizes.iter().map(|&size| size as usize)), corners.to_vec());
        Ok(Mesh::new(points).with_faces(faces.into()))
    }

    /// Runs the timed part of one step.
    pub fn time<T>(&mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let result = work();
        self.times_ms.push(started.elapsed().as_secs_f64() * 1e3);
        result
    }

    pub fn report(self, check: Check) -> Result<()> {
        println!("{}", json!({"times_ms": self.times_ms, "rss_mb": megabytes("VmHWM")?, "check": check}));
        Ok(())
    }
}

/// One of this process's memory figures.
pub fn megabytes(figure: &str) -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find(|line| line.starts_with(figure)).context("no such figure")?;
    Ok(line.split_whitespace().nth(1).context("no number")?.parse::<f64>()? / 1024.0)
}

pub fn document() -> Document {
    Document::new(k3d_app::registry())
}

/// The benchmark's twist about x, as a node.
pub struct Twist {
    pub node: NodeId,
    reach: f64,
}

impl Twist {
    pub fn add(doc: &mut Document, mesh: Mesh) -> Result<Self> {
        let reach = Bounds::of(mesh.points()).reach_along(DVec3::X);
        Ok(Self { node: doc.add("TwistPoints", props! { input_mesh: mesh, axis: "x" })?, reach })
    }

    pub fn set(&self, doc: &mut Document, step: u32) -> Result<()> {
        doc.set(self.node, "angle", (0.1 + 0.05 * f64::from(step)) * self.reach)
    }
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
