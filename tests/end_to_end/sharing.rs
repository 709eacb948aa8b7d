//! What is built and uploaded once, what survives an edit, and what is freed.

use std::sync::{Arc, Mutex};

use k3d_core::geometry::{self, Edges, Refinement};
use k3d_core::prelude::*;
use k3d_core::{Camera, Value, props};
use k3d_gl::Gpu;

use crate::support::*;

#[test]
fn two_painters_and_1000_instances_triangulate_and_upload_a_mesh_once() -> Result<()> {
    let mut doc = document();
    let torus = doc
        .add("PolyTorus", props! { u_segments: 30, v_segments: 20, major_radius: 0.2, minor_radius: 0.1 })?;
    let painters = [
        doc.add("FacePainter", props! { color: [1, 0, 0] })?,
        doc.add("FacePainter", props! { color: [0, 1, 0] })?,
    ];
    for place in 0..1000 {
        let position = dvec3(f64::from(place % 32), f64::from(place / 32), 0.0) * 0.6 - dvec3(9.3, 9.3, 0.0);
        doc.add(
            "MeshInstance",
            props! { input_mesh: torus, painter: painters[place as usize % 2], position: position },
        )?;
    }
    let gpu = Gpu::headless()?;
    let mut view = view_on(&gpu, plan());

    let first = view.render(doc.scene()?)?;

    assert_eq!(doc.cache().builds_of(geometry::triangles), 1);
    // 600 positions and normals, 1200 triangles, and for each instance a matrix, its low part and a colour.
    assert_eq!(first.bytes_uploaded, 600 * (12 + 12) + 1200 * 12 + 1000 * (48 + 12 + 16));
    assert_eq!((first.triangles, first.draw_calls), (1000 * 1200, 4));

    view.settings.camera = Camera::default();
    for view in [&mut view, &mut view_on(&gpu, plan())] {
        let again = view.render(doc.scene()?)?;
        assert_eq!((again.bytes_uploaded, again.cache_builds), (0, 0));
    }
    Ok(())
}

#[test]
fn moving_one_instance_among_many_uploads_only_its_chunk() -> Result<()> {
    let mut doc = document();
    let cube = doc.add("PolyCube", props! { width: 0.05, height: 0.05, depth: 0.05 })?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut add =
        |_| doc.add("MeshInstance", props! { input_mesh: cube, position: vector(&mut random, 9.0) });
    let instances = (0..5000).map(&mut add).collect::<Result<Vec<_>>>()?;
    let mut view = view(plan())?;
    view.render(doc.scene()?)?;

    doc.set(instances[1234], "scale", [2, 2, 2])?;
    let moved = view.render(doc.scene()?)?;

    assert!((76..=256 * 76).contains(&moved.bytes_uploaded), "{moved:?}");
    assert_eq!((doc[instances[1234]].runs(), doc[instances[0]].runs(), moved.cache_builds), (2, 1, 0));

    // A hundredth of the area, at a twentieth of the triangles or fewer.
    view.settings.camera.fov = 2.0 * 0.1f64.atan();
    assert!(view.render(doc.scene()?)?.triangles < 5000 * 12 / 20);
    Ok(())
}

#[test]
fn moving_points_rebuilds_nothing_that_depends_on_topology_alone() -> Result<()> {
    let mut doc = document();
    let torus = doc.add("PolyTorus", props! { u_segments: 64, v_segments: 40 })?;
    let twist = doc.add("TwistPoints", props! { input_mesh: torus, axis: "x", angle: 0.1 })?;
    let smooth = doc.add("CatmullClark", props! { input_mesh: twist })?;
    let painters = [doc.add("FacePainter", props! {})?, doc.add("EdgePainter", props! {})?];
    let look = doc.add("MultiPainter", props! { painters: Value::list(painters) })?;
    show(&mut doc, smooth, look)?;
    let mut view = view(Camera::default())?;
    view.render(doc.scene()?)?;

    for (node, property) in [(twist, "angle"), (torus, "minor_radius")] {
        doc.set(node, property, 0.9)?;
        let stats = view.render(doc.scene()?)?;
        // Positions and normals, and no indices.
        assert_eq!(stats.bytes_uploaded, 4 * 64 * 40 * (12 + 12));
    }
    let cache = doc.cache();
    let builds =
        [cache.builds_of(Refinement::new), cache.builds_of(geometry::triangles), cache.builds_of(Edges::of)];
    assert_eq!(builds, [1, 1, 1]);
    // Triangles and edges have clusters of their own.
    assert_eq!([cache.builds_of(geometry::faces_around), cache.builds_of(geometry::clusters)], [1, 2]);
    assert_eq!(cache.builds_of(geometry::face_normals), 3);
    Ok(())
}

#[test]
fn a_long_drag_that_makes_and_unmakes_creases_does_not_grow_the_caches() -> Result<()> {
    let mut doc = document();
    let grid = doc.add("PolyGrid", props! { rows: 100, columns: 100 })?;
    let dragged = doc.add(
        "TransformPoints",
        props! { input_mesh: grid, input_matrix: DAffine3::from_translation(DVec3::ONE) },
    )?;
    doc.add("MeshInstance", props! { input_mesh: dragged })?;
    let gpu = Gpu::headless()?;
    let (mut view, mut held) = (view_on(&gpu, plan()), Vec::new());
    for step in 1..12 {
        doc.set(dragged, "selection", Selection::Points((0..step).map(|spike| 505 + 7 * spike).collect()))?;
        view.render(doc.scene()?)?;
        held.push((doc.cache().stats().entries, gpu.stats().objects));
    }
    assert!(held.iter().all(|counts| counts.0 <= held[0].0 && counts.1 <= held[0].1), "{held:?}");
    Ok(())
}

#[test]
fn a_quad_that_turns_concave_is_drawn_right_at_any_corner() -> Result<()> {
    let mut view = view(plan())?;
    for corner in 0..4 {
        let mut doc = document();
        let selection = Selection::Points(vec![corner]);
        let pushed = doc.add("TransformPoints", props! { input_mesh: square(8.0), selection: selection })?;
        let faces = doc.add("FacePainter", props! {})?;
        show(&mut doc, pushed, faces)?;
        assert_eq!(covered(&picture(&mut view, &mut doc)?), 160 * 160);

        // With the corner at `scale` times its place, the area is that of the square times (1 + scale) / 2.
        for (scale, triangulations) in [(0.5, 1), (-0.5, 2), (-0.25, 2)] {
            doc.set(pushed, "input_matrix", DAffine3::from_scale(DVec3::splat(scale)))?;
            let image = picture(&mut view, &mut doc)?;
            assert_close!(covered(&image) as f64, 160.0 * 160.0 * (1.0 + scale) / 2.0, 80.0);
            // The fan from corner 0 is still right where corner 0 or 2 is the concave one.
            assert_eq!(
                doc.cache().builds_of(geometry::triangles),
                if corner % 2 == 0 { 1 } else { triangulations }
            );
        }
    }
    Ok(())
}

/// Notes each hint, with the number of points that the mesh had.
struct Listener(Arc<Mutex<Vec<(Hint, usize)>>>);

impl ImeshPainter for Listener {
    fn paint_mesh(&self, _: &Mesh, _: &mut PainterRenderState) -> Result<()> {
        Ok(())
    }

    fn select_mesh(&self, _: &Mesh, _: &mut PainterRenderState, _: &PainterSelectionState) -> Result<()> {
        Ok(())
    }

    fn mesh_changed(&self, mesh: &Mesh, hint: Hint) {
        self.0.lock().unwrap().push((hint, mesh.points().len()));
    }
}

#[test]
fn mesh_changed_brings_the_right_hint_and_the_old_mesh_through_collections() -> Result<()> {
    let (mut doc, heard) = (document(), Arc::<Mutex<Vec<_>>>::default());
    let inner = doc.add("MultiPainter", props! { painters: vec![Painter::new(Listener(heard.clone()))] })?;
    let outer = doc.add("MultiPainter", props! { painters: Value::list([inner]) })?;
    let cube = doc.add("PolyCube", props! {})?;
    let twist = doc.add("TwistPoints", props! { input_mesh: cube })?;
    let instances = [show(&mut doc, twist, outer)?, show(&mut doc, twist, outer)?];
    let plain = doc.mesh(cube)?;
    let colored = plain.clone().with_attribute(Domain::Detail, names::COLOR, Attribute::new([Color::WHITE]));
    doc.scene()?;

    let mut after = |node, property, value: Value| {
        doc.set(node, property, value)?;
        doc.scene()?;
        Ok::<_, k3d_core::Error>(std::mem::take(&mut *heard.lock().unwrap()))
    };
    assert_eq!(after(instances[0], "position", [1, 2, 3].into())?, []);
    assert_eq!(after(twist, "input_mesh", colored.into())?, [(Hint::ATTRIBUTES, 8)]);
    assert_eq!(after(twist, "input_mesh", cube.into())?, [(Hint::ATTRIBUTES, 8)]);
    assert_eq!(after(twist, "selection", Selection::Faces(vec![1]).into())?, [(Hint::SELECTION, 8)]);
    assert_eq!(after(cube, "width", 1.into())?, [(Hint::GEOMETRY, 8)]);
    assert_eq!(after(cube, "rows", 2.into())?, [(Hint::GEOMETRY | Hint::TOPOLOGY | Hint::SELECTION, 8)]);
    assert_eq!(after(instances[0], "visible", false.into())?, []);
    assert_eq!(after(instances[1], "visible", false.into())?, [(Hint::DELETED, 12)]);

    assert_eq!(after(instances[1], "visible", true.into())?, []);
    drop(doc);
    assert_eq!(*heard.lock().unwrap(), [(Hint::DELETED, 12)]);
    Ok(())
}

#[test]
fn deleting_a_mesh_frees_its_cpu_and_gpu_entries_though_it_can_be_undone() -> Result<()> {
    let mut doc = document();
    let cube = doc.add("PolyCube", props! { rows: 30, columns: 30, slices: 30 })?;
    let smooth = doc
        .add("CatmullClark", props! { input_mesh: cube, selection: Selection::Faces((0..3000).collect()) })?;
    doc.add("MeshInstance", props! { input_mesh: smooth })?;
    let gpu = Gpu::headless()?;
    let mut view = view_on(&gpu, Camera { eye: dvec3(4.0, -5.0, 4.0), ..Camera::default() });
    let before = picture(&mut view, &mut doc)?;
    for mode in [Component::Point, Component::Edge, Component::Face] {
        assert!(view.pick(doc.scene()?, [100, 100].into(), mode)?.is_some());
    }
    assert!(doc.cache().stats().bytes > 100_000 && gpu.stats().bytes > 100_000);

    doc.transaction(|doc| doc.remove(smooth).and_then(|()| doc.remove(cube)))?;

    assert_eq!(covered(&picture(&mut view, &mut doc)?), 0);
    assert_eq!((doc.cache().stats().entries, doc.cache().stats().bytes), (0, 0));
    assert_eq!((gpu.stats().objects, gpu.stats().bytes), (0, 0));
    doc.undo();
    assert_eq!(differing(&before, &picture(&mut view, &mut doc)?, 0), 0);
    Ok(())
}
