//! k3d's entrant in the peer benchmark. `../peers/README.md` defines the rows.
//!
//! Usage: `k3d-bench ROW VARIANT INPUT OUT_FOLDER`, `k3d-bench scaling [NAME...]`, `k3d-bench wide [NAME...]` or
//! `k3d-bench interfaces`. It does what users do: it sets properties of nodes in a document, and asks for the result.

mod frames;
mod harness;
mod interfaces;
mod meshes;
mod scaling;
mod wide;

use k3d_core::{Result, bail, props};

use harness::Job;

/// The same as the `k3d` program's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["scaling", ..] => return scaling::report(&arguments[1..]),
        ["interfaces"] => return interfaces::report(),
        ["job", node, output] => return interfaces::job(node, output.as_ref()),
        ["wide", ..] => return wide::report(&arguments[1..]),
        ["wide-case", name, shape] => return wide::case(name, shape),
        _ => {}
    }
    let [row, variant, input, out] = &arguments[..] else {
        bail!(
            "usage: k3d-bench ROW VARIANT INPUT OUT_FOLDER | scaling [NAME...] | wide [NAME...] | interfaces"
        )
    };
    let mut job =
        Job { variant: variant.clone(), input: input.into(), out: out.into(), times_ms: Vec::new() };
    let check = match row.as_str() {
        "load-obj" | "load-ply" | "load-stl" => meshes::load(&mut job),
        "save-obj" => meshes::save(&mut job),
        "subdivide" => meshes::subdivide(&mut job),
        "subdivide-edit" => meshes::subdivide_edit(&mut job),
        "deform" => meshes::deform(&mut job),
        "normals" => meshes::normals(&mut job),
        "triangulate" => meshes::triangulate(&mut job),
        "extrude" => meshes::modify(&mut job, "ExtrudeFaces", props! { group_faces: false, distance: 0.01 }),
        "weld" => meshes::modify(&mut job, "WeldPoints", props! { distance: 1e-4 }),
        "boolean" => meshes::boolean(&mut job),
        "decimate" => meshes::decimate(&mut job),
        "frame-dense" | "frame-wire" | "frame-objects" | "frame-edit" | "frame-points" => {
            frames::frame(&mut job, row)
        }
        "pick-face" => frames::pick_face(&mut job),
        "pick-box" => frames::pick_box(&mut job),
        _ => bail!("k3d has no entry for the row `{row}`"),
    };
    job.report(check?)
}
