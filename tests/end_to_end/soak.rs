//! Random edits, undos, frames and picks. `K3D_SOAK_STEPS` makes it longer.

use std::path::Path;

use fastrand::Rng;
use k3d_core::glam::ivec2;
use k3d_core::prelude::*;
use k3d_core::{Camera, Document, props};
use k3d_gl::Gpu;

use crate::support::{covered, differing, document, view_on};
use crate::twins::random_edit;

fn resident_megabytes() -> f64 {
    let figures = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
    figures.split(' ').nth(1).and_then(|pages| pages.parse::<f64>().ok()).unwrap_or(0.0) / 256.0
}

#[test]
fn a_long_session_leaks_nothing_and_ends_with_the_picture_of_a_fresh_start() -> Result<()> {
    let steps = std::env::var("K3D_SOAK_STEPS").map_or(Ok(3000), |steps| steps.parse::<u32>())?;
    let (gpu, mut random, mut doc) = (Gpu::headless()?, Rng::with_seed(11), document());
    let (mut view, mut most_covered) = (view_on(&gpu, Camera::default()), 0);
    for step in 1..=steps {
        match random.u8(..16) {
            0 => _ = doc.undo(),
            1 => _ = doc.redo(),
            2 | 3 => {
                view.settings.interactive = random.bool();
                view.render(doc.scene()?)?;
                most_covered = most_covered.max(covered(&view.image()?));
            }
            4 => {
                let mode =
                    [Component::Node, Component::Point, Component::Edge, Component::Face][random.usize(..4)];
                let hit = view.pick(doc.scene()?, ivec2(random.i32(50..150), random.i32(50..150)), mode)?;
                assert!(hit.is_none_or(|hit| doc.node(hit.node).is_ok()));
            }
            _ => _ = random_edit(&mut doc, &mut random),
        }
        if step % (steps / 5) == 0 {
            let (memory, objects, entries) =
                (resident_megabytes(), gpu.stats().objects, doc.cache().stats().entries);
            println!("step {step}: {memory:.0} MB, {objects} GL objects, {entries} cache entries");
            assert!(objects < 300 && entries < 1500, "for at most 24 nodes");
        }
    }
    assert!(most_covered > 1000);

    let torus = doc.add("PolyTorus", props! {})?;
    doc.add("MeshInstance", props! { input_mesh: torus })?;
    let mut fresh =
        Document::from_text(doc.registry().clone(), &doc.to_text(Path::new("/"))?, Path::new("/"))?;
    let mut fresh_view = view_on(&gpu, Camera::default());
    view.settings.interactive = false;
    view.render(doc.scene()?)?;
    fresh_view.render(fresh.scene()?)?;
    assert_eq!(differing(&view.image()?, &fresh_view.image()?, 0), 0);

    drop((fresh, fresh_view));
    doc.node_ids().into_iter().try_for_each(|id| doc.remove(id))?;
    view.render(doc.scene()?)?;
    // What is derived from empty arrays stays, as those have no identity.
    assert!(gpu.stats().objects == 0 && doc.cache().stats().entries < 10, "{:?}", doc.cache().stats());
    Ok(())
}
