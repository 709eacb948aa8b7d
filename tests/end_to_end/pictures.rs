//! What the built-in painters and the renderer put on screen.

use fastrand::Rng;
use k3d_core::data::NONE;
use k3d_core::glam::uvec2;
use k3d_core::paint::{Image, LiveSelection};
use k3d_core::prelude::*;
use k3d_core::{Camera, Document, Value, props};
use k3d_gl::Gpu;

use crate::support::*;

fn look(doc: &mut Document, types: &[&str]) -> Result<k3d_core::NodeId> {
    let painters = types.iter().map(|name| doc.add(name, props! {})).collect::<Result<Vec<_>>>()?;
    doc.add("MultiPainter", props! { painters: Value::list(painters) })
}

/// Which of red, green and blue is strongest.
fn hue(image: &Image, x: u32, y: u32) -> char {
    ['r', 'g', 'b'][(0..3).max_by_key(|&channel| image.pixel(x, y)[channel]).unwrap()]
}

#[test]
fn culling_skips_much_and_never_changes_a_pixel() -> Result<()> {
    let mut doc = document();
    let torus = doc.add("PolyTorus", props! { u_segments: 300, v_segments: 120 })?;
    let sheet = doc.add("PolyGrid", props! { rows: 120, columns: 120, width: 12, height: 12 })?;
    let bent = doc.add("TwistPoints", props! { input_mesh: sheet, axis: "x", angle: 2.5 })?;
    // Closed, but with a patch pushed out through its far side, which shows that patch's back.
    let push = DAffine3::from_translation(6.0 * DVec3::Z);
    let pierced = doc.add("TransformPoints", props! { input_mesh: torus, selection: Selection::Points((27_000..27_040).collect()), input_matrix: push })?;
    let one_sided = doc.add("FacePainter", props! { two_sided: false })?;
    let painters = [
        look(&mut doc, &["FacePainter"])?,
        look(&mut doc, &["FacePainter", "EdgePainter", "PointPainter"])?,
        one_sided,
    ];
    let instance = doc.add("MeshInstance", props! {})?;
    let (gpu, mut random, mut triangles) = (Gpu::headless()?, Rng::with_seed(5), [0, 0]);
    let mut view = view_on(&gpu, Camera::default());
    view.settings.size = uvec2(203, 157);

    for case in 0..27 {
        doc.set(instance, "input_mesh", [torus, bent, pierced][case % 3])?;
        doc.set(instance, "painter", painters[case / 3 % 3])?;
        doc.set(instance, "scale", [if random.bool() { -1.0 } else { 1.0 }, 1.3, 0.8])?;
        // From afar, from close by, and from inside the tube.
        let eye = [
            vector(&mut random, 1.0).normalize() * 22.0,
            vector(&mut random, 1.0).normalize() * 11.0,
            dvec3(5.0, 0.1, 0.2),
        ][case / 9];
        view.settings.camera = Camera {
            eye,
            target: vector(&mut random, 2.0),
            orthographic: random.bool(),
            ..Camera::default()
        };
        view.settings.samples = if case % 4 == 0 { 4 } else { 1 };
        let mut draw = |culling| {
            view.culling = culling;
            let image = picture(&mut view, &mut doc);
            triangles[usize::from(culling)] += view.stats().triangles;
            image
        };
        assert_eq!(differing(&draw(false)?, &draw(true)?, 0), 0, "case {case}");
    }
    // A GPU's clusters are so large that these meshes have only a few dozen.
    let percent_kept = if gpu.reads_in_place() { 60 } else { 100 };
    assert!(100 * triangles[1] < percent_kept * triangles[0], "{triangles:?}");
    Ok(())
}

#[test]
fn faded_edges_show_near_by_and_are_culled_only_where_they_are_gone() -> Result<()> {
    let mut doc = document();
    let floor = doc.add("PolyGrid", props! { rows: 200, columns: 200, width: 100, height: 100 })?;
    let instance =
        doc.add("MeshInstance", props! { input_mesh: floor, scale: [2, 1, 1], rotation: [0.0, 0.0, 0.5] })?;
    let mut view = view(Camera { eye: dvec3(0.0, -12.0, 4.0), ..Camera::default() })?;
    let culled = picture(&mut view, &mut doc)?;
    view.culling = false;
    assert_eq!(differing(&culled, &picture(&mut view, &mut doc)?, 0), 0);

    let faces = doc.add("FacePainter", props! {})?;
    doc.set(instance, "painter", faces)?;
    let bare = picture(&mut view, &mut doc)?;
    let has_edges = |y| (0..200).any(|x| bare.pixel(x, y) != culled.pixel(x, y));
    // A face is about 0.71 wide, so 4 pixels at a depth of 49, which is row 32.
    assert!(has_edges(190) && !has_edges(29) && bare.pixel(100, 29) != BLACK);
    Ok(())
}

#[test]
fn many_solids_drop_their_backs_only_where_none_can_show() -> Result<()> {
    let mut doc = document();
    let sphere = doc.add("PolySphere", props! { u_segments: 8, v_segments: 5, radius: 1 })?;
    let pole =
        doc.add("TransformPoints", props! { input_mesh: sphere, selection: Selection::Points(vec![0]) })?;
    let mut random = Rng::with_seed(6);
    let mut place = |_| {
        DAffine3::from_scale_rotation_translation(
            vector(&mut random, 1.0).signum(),
            DQuat::from_scaled_axis(vector(&mut random, 3.0)),
            vector(&mut random, 6.0),
        )
    };
    let copies = Vec::from_iter((0..59).map(&mut place).chain([DAffine3::IDENTITY]));
    // The same copies as one batch, and as batches too small for the proof.
    let (together, apart) = (copies.chunks(60), copies.chunks(20));
    let mut add = |part: &[DAffine3]| {
        let faces = doc.add("FacePainter", props! {})?;
        doc.add("MeshInstance", props! { input_mesh: pole, matrices: part.to_vec(), painter: faces })
    };
    let instances = together.chain(apart).map(&mut add).collect::<Result<Vec<_>>>()?;
    let mut view = view(Camera::default())?;

    // Whole, then dented, then with its north pole out through the south; from outside and from inside.
    for (drop, is_solid) in [(0.0, true), (0.9, true), (3.0, false)] {
        doc.set(pole, "input_matrix", DAffine3::from_translation(drop * DVec3::NEG_Z))?;
        let mesh = doc.mesh(pole)?;
        assert_eq!(k3d_core::geometry::is_solid(mesh.points(), &doc.cache().triangles(&mesh)), is_solid);
        for eye in [Camera::default().eye, dvec3(0.5, 0.0, -0.3)] {
            view.settings.camera.eye = eye;
            let mut draw = |is_together| {
                instances
                    .iter()
                    .enumerate()
                    .try_for_each(|(at, &node)| doc.set(node, "visible", (at == 0) == is_together))?;
                picture(&mut view, &mut doc)
            };
            // On an outline a back and a front are equally deep, and a back that is drawn may win the tie.
            assert!(differing(&draw(true)?, &draw(false)?, 0) < 5, "dropped by {drop}, from {eye}");
        }
    }
    Ok(())
}

#[test]
fn a_mirrored_instance_looks_like_the_mirrored_mesh() -> Result<()> {
    let mut view = view(Camera::default())?;
    // A small mesh is instanced and a large one is not.
    for (two_sided, u_segments) in [(true, 24), (false, 24), (false, 600)] {
        let mut doc = document();
        let torus = doc.add("PolyTorus", props! { u_segments: u_segments })?;
        let faces = doc.add("FacePainter", props! { two_sided: two_sided, smooth: true })?;
        let instance = show(&mut doc, torus, faces)?;
        let plain = picture(&mut view, &mut doc)?;
        // A torus is its own mirror image.
        doc.set(instance, "scale", [1, -1, 1])?;
        assert!(covered(&plain) > 5000 && differing(&plain, &picture(&mut view, &mut doc)?, 12) < 20);
    }
    Ok(())
}

#[test]
fn a_scene_looks_the_same_far_from_the_origin_and_at_any_scale() -> Result<()> {
    let mut doc = document();
    let torus = doc.add("PolyTorus", props! {})?;
    let moved = doc.add("TransformPoints", props! { input_mesh: torus })?;
    let instance = doc.add("MeshInstance", props! { input_mesh: moved })?;
    // A far-off twin must not cost the near one its precision.
    doc.add("MeshInstance", props! { input_mesh: moved, position: [0.0, 0.0, 9e9] })?;
    let mut view = view(Camera::default())?;
    let home = picture(&mut view, &mut doc)?;

    let far = dvec3(612_345.678, 4_500_000.123, 251.5);
    for (scale, in_mesh, in_instance) in [
        (0.01, far, DVec3::ZERO),
        (0.01, DVec3::ZERO, far),
        (1e-7, DVec3::ZERO, DVec3::ZERO),
        (1e5, far, far),
    ] {
        doc.set(
            moved,
            "input_matrix",
            DAffine3::from_translation(in_mesh) * DAffine3::from_scale(DVec3::splat(scale)),
        )?;
        doc.set(instance, "position", in_instance)?;
        (view.settings.camera.target, view.settings.camera.eye) =
            (in_mesh + in_instance, in_mesh + in_instance + scale * Camera::default().eye);
        let differences = differing(&home, &picture(&mut view, &mut doc)?, 8);
        assert!(differences < 20, "{differences} pixels at scale {scale}");
    }
    Ok(())
}

#[test]
fn smoothing_is_flat_full_or_by_angle() -> Result<()> {
    let mut doc = document();
    let faces = doc.add("FacePainter", props! {})?;
    let (cube, sphere) =
        (doc.add("PolyCube", props! { width: 9, height: 9, depth: 9 })?, doc.add("PolySphere", props! {})?);
    let (instance, mut view) = (show(&mut doc, cube, faces)?, view(Camera::default())?);
    let mut draw = |mesh, smooth: Value| {
        doc.set(instance, "input_mesh", mesh)?;
        doc.set(faces, "smooth", smooth)?;
        picture(&mut view, &mut doc)
    };
    let shades = |image: &Image| std::collections::BTreeSet::from_iter(image.pixels.iter()).len();

    // Three sides and the background.
    assert_eq!(shades(&draw(cube, false.into())?), 4);
    assert_eq!(draw(cube, "angle".into())?, draw(cube, false.into())?);
    assert!(shades(&draw(cube, true.into())?) > 50);
    assert_eq!(draw(sphere, "angle".into())?, draw(sphere, true.into())?);
    assert!(differing(&draw(sphere, false.into())?, &draw(sphere, true.into())?, 2) > 1000);
    Ok(())
}

#[test]
fn a_back_is_lit_like_a_front_unless_the_painter_is_one_sided() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let faces = doc.add("FacePainter", props! {})?;
    let instance = show(&mut doc, square(5.0), faces)?;
    let front = picture(&mut view, &mut doc)?;
    doc.set(instance, "rotation", [std::f64::consts::PI, 0.0, 0.0])?;
    assert_eq!((covered(&front), differing(&front, &picture(&mut view, &mut doc)?, 1)), (100 * 100, 0));
    doc.set(faces, "two_sided", false)?;
    assert_eq!(covered(&picture(&mut view, &mut doc)?), 0);
    Ok(())
}

#[test]
fn the_attribute_colours_a_face_then_the_instance_then_the_painter() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let grid = doc.add("PolyGrid", props! { rows: 1, columns: 2, width: 16 })?;
    let red = Attribute::indexed([Color::rgb(1.0, 0.0, 0.0)], [0, NONE]);
    let mesh = doc.mesh(grid)?.with_attribute(Domain::FACE, names::COLOR, red);
    let faces = doc.add("FacePainter", props! { color: [0, 0, 1] })?;
    let instance = show(&mut doc, mesh, faces)?;
    let mut halves = |doc: &mut Document| {
        picture(&mut view, doc).map(|image| [hue(&image, 101, 100), hue(&image, 98, 100)])
    };

    assert_eq!(halves(&mut doc)?, ['r', 'b']);
    doc.set(instance, "color", "#00ff00")?;
    assert_eq!(halves(&mut doc)?, ['r', 'g']);
    doc.set(faces, "mesh_colors", false)?;
    assert_eq!(halves(&mut doc)?, ['g', 'g']);
    Ok(())
}

#[test]
fn one_translucent_face_leaves_the_others_opaque() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let points = [2.0, 1.0, 0.0]
        .map(|z| Vec::from_iter(square(5.0).points().iter().map(|point| point.with_z(z))))
        .concat();
    let colors =
        [Color::rgb(1.0, 0.0, 0.0).with_alpha(0.5), Color::rgb(0.0, 1.0, 0.0), Color::rgb(0.0, 0.0, 1.0)];
    let panes = Mesh::new(points).with_faces(Faces::from_iter([0..4, 4..8, 8..12]));
    let faces = doc.add("FacePainter", props! {})?;
    show(&mut doc, panes.with_attribute(Domain::FACE, names::COLOR, Attribute::new(colors)), faces)?;
    let [r, g, b, _] = picture(&mut view, &mut doc)?.pixel(100, 100);
    assert!(r > 100 && r.abs_diff(g) <= 1 && b < 10, "{r} {g} {b}");
    Ok(())
}

#[test]
fn edges_are_whole_show_no_diagonal_and_do_not_bleed_through() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let painters = [doc.add("FacePainter", props! {})?, doc.add("EdgePainter", props! { color: [1, 0, 0] })?];
    let both = doc.add("MultiPainter", props! { painters: Value::list(painters) })?;
    let grid = doc.add("PolyGrid", props! { rows: 2, columns: 2 })?;
    let instance = show(&mut doc, grid, both)?;
    let red = |image: &Image| image.pixels.iter().filter(|&&pixel| pixel == [255, 0, 0, 255]).count();

    for (tilt, width) in [(0.0, 1), (1.0, 1), (1.35, 1), (0.0, 3), (1.0, 3)] {
        doc.set(instance, "rotation", [tilt, 0.0, 0.3])?;
        doc.set(painters[1], "width", width)?;
        doc.set(instance, "painter", painters[1])?;
        let alone = red(&picture(&mut view, &mut doc)?);
        doc.set(instance, "painter", both)?;
        assert_eq!(red(&picture(&mut view, &mut doc)?), alone, "tilt {tilt}, width {width}");
        if tilt == 0.0 {
            // Six lines of 100 pixels, less where they cross. A diagonal would add a tenth.
            assert_close!(alone as f64 / f64::from(width), 580.0, 20.0);
        }
    }
    doc.set(instance, "rotation", DVec3::ZERO)?;
    doc.add(
        "MeshInstance",
        props! { input_mesh: square(8.0), painter: painters[0], position: [0.0, 0.0, 0.3] },
    )?;
    assert_eq!(red(&picture(&mut view, &mut doc)?), 0);
    Ok(())
}

#[test]
fn selected_faces_and_nodes_are_highlighted_and_nothing_else() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let grid = doc.add("PolyGrid", props! { rows: 2, columns: 2, width: 8, height: 8 })?;
    let marked =
        doc.add("TwistPoints", props! { input_mesh: grid, selection: Selection::Faces(vec![1, 2]) })?;
    let faces = doc.add("FacePainter", props! {})?;
    let left =
        doc.add("MeshInstance", props! { input_mesh: marked, painter: faces, position: [-5, 0, 0] })?;
    doc.add("MeshInstance", props! { input_mesh: marked, painter: faces, position: [5, 0, 0] })?;
    let plain = picture(&mut view, &mut doc)?;

    for (mode, components, area) in [(Component::Face, vec![0], 40 * 40), (Component::Node, vec![], 80 * 80)]
    {
        view.selection = LiveSelection { mode, picked: [(left, components.into())].into() };
        let image = picture(&mut view, &mut doc)?;
        assert_eq!((differing(&plain, &image, 0), hue(&image, 70, 80)), (area, 'r'));
    }
    view.selection = LiveSelection::default();
    doc.set(faces, "show_selection", true)?;
    assert_eq!(differing(&plain, &picture(&mut view, &mut doc)?, 0), 4 * 40 * 40);
    Ok(())
}

#[test]
fn framing_fills_the_picture_and_cuts_nothing_off() -> Result<()> {
    let (mut doc, mut view, mut random) = (document(), view(Camera::default())?, Rng::with_seed(8));
    let torus = doc.add("PolyTorus", props! {})?;
    let instance = doc.add("MeshInstance", props! { input_mesh: torus })?;
    for _ in 0..8 {
        ["position", "rotation", "scale"]
            .iter()
            .try_for_each(|name| doc.set(instance, name, vector(&mut random, 3.0)))?;
        view.settings.camera.orthographic = random.bool();
        view.settings.frame_all(doc.scene()?);
        let image = picture(&mut view, &mut doc)?;
        let drawn = (0..200 * 200).filter(|at| image.pixel(at % 200, at / 200) != BLACK);
        let bounds: Bounds = drawn.map(|at| dvec3(f64::from(at % 200), f64::from(at / 200), 0.0)).collect();
        assert_close!(bounds.size().max_element(), 200.0 / 1.1, 4.0);
        assert!(bounds.min.truncate().min_element() > 5.0 && bounds.max.max_element() < 195.0, "{bounds:?}");
    }
    Ok(())
}
