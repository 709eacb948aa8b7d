//! A software renderer is fed in its own way. Its pictures must be those that a GPU's way gives.

use std::process::Command;

use fastrand::Rng;
use k3d_core::glam::{ivec2, uvec2};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::{Camera, props};
use k3d_gl::Gpu;

use crate::support::*;

/// Loose triangles, so that none stands in for one that is missing. Some are slivers, and some lie on a grid.
fn confetti(random: &mut Rng, count: u32, centre: DVec3) -> Mesh {
    let mut triangle = |_| {
        let (at, size) = (vector(random, 8.0), 0.02 * 100f64.powf(random.f64().powi(3)));
        let [a, b, c] = [(); 3].map(|()| at + vector(random, size));
        match random.u8(..4) {
            0 => [a, b, a.lerp(b, 0.3).lerp(c, 0.002)],
            1 => [a, b, c].map(|corner| (corner * 20.0).round() / 20.0),
            _ => [a, b, c],
        }
    };
    let points = Array::from_iter((0..count).flat_map(&mut triangle).map(|point| point + centre));
    Mesh::new(points)
        .with_faces(Ragged::new(Offsets::uniform(count as usize, 3), Vec::from_iter(0..3 * count)).into())
}

#[test]
fn leaving_out_the_triangles_between_pixels_changes_none() -> Result<()> {
    let (mut view, mut random) = (view(plan())?, Rng::with_seed(11));
    for case in 0..60 {
        let (mut doc, centre) = (document(), vector(&mut random, if case % 5 == 4 { 1e7 } else { 0.0 }));
        // Instanced, whole, and in clusters.
        let (count, copies) = [(300, 30), (5000, 2), (20_000, 1)][case % 3];
        let copy = |copy| {
            let turn = DQuat::from_scaled_axis(vector(&mut random, f64::from(copy)));
            let about =
                DAffine3::from_scale_rotation_translation(vector(&mut random, 1.0).signum(), turn, centre);
            about * DAffine3::from_translation(-centre)
        };
        let matrices = Vec::from_iter((0..copies).map(copy));
        let painter = doc.add("FacePainter", props! { two_sided: random.bool() })?;
        let mesh = confetti(&mut random, count, centre);
        doc.add("MeshInstance", props! { input_mesh: mesh, painter: painter, matrices: matrices })?;
        // On the grid, from afar, from within, and through a long lens.
        let eye = vector(&mut random, 1.0).normalize();
        let camera = match case % 4 {
            0 => plan(),
            1 => Camera { eye: 25.0 * eye, ..Camera::default() },
            2 => Camera { eye, fov: 2.4, ..Camera::default() },
            _ => Camera { eye: 5e3 * eye, fov: 3e-3, ..Camera::default() },
        };
        view.settings.camera = Camera { eye: camera.eye + centre, target: camera.target + centre, ..camera };
        view.settings.size =
            if case % 8 == 0 { uvec2(200, 200) } else { uvec2(random.u32(90..200), random.u32(90..200)) };

        let [all, sifted] = [false, true].map(|culling| {
            view.culling = culling;
            let selection = PainterSelectionState { mode: Component::Face, through: false };
            let boxed =
                view.pick_box(doc.scene()?, PixelRect::spanning(ivec2(20, 30), ivec2(80, 70)), selection)?;
            picture(&mut view, &mut doc).map(|image| (image, boxed))
        });

        let ((all, all_boxed), (sifted, boxed)) = (all?, sifted?);
        assert!(covered(&all) > 500 && !all_boxed.is_empty(), "case {case}");
        assert_eq!(differing(&all, &sifted, 0), 0, "case {case}");
        assert!(boxed == all_boxed, "case {case}");
    }
    Ok(())
}

/// Mesa is told to give only core contexts, as GPUs get, and some of these tests run again.
#[test]
fn pictures_and_picks_are_right_from_uploaded_buffers_too() -> Result<()> {
    const OVERRIDE: &str = "MESA_GL_VERSION_OVERRIDE";
    if std::env::var_os(OVERRIDE).is_some() {
        assert!(!Gpu::headless()?.reads_in_place());
        return Ok(());
    }
    let mut again = Command::new(std::env::current_exe()?);
    let done = again
        .args(["pictures::", "picking::", "sharing::", "from_uploaded"])
        .env(OVERRIDE, "3.3FC")
        .output()?;
    let report = String::from_utf8(done.stdout)?;
    assert!(done.status.success() && report.contains("pictures::"), "{report}");
    Ok(())
}
