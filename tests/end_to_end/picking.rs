//! Picks, against geometry worked out apart from the product.

use std::collections::BTreeSet;

use fastrand::Rng;
use k3d_core::glam::{IVec2, ivec2, uvec2};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::{Camera, Document, Value, props};
use k3d_gl::View;

use crate::ray_cast::{crossings, ray};
use crate::support::*;

/// Meshes with flat faces of many sizes, one of them large enough to be clustered, placed at random.
fn random_scene(random: &mut Rng, offset: DVec3) -> Result<Document> {
    let mut doc = document();
    let star = Vec::from_iter(
        (0..14).map(|at| (DVec2::from_angle(f64::from(at) * 0.448) * [6.0, 2.0][at as usize % 2]).to_array()),
    );
    let meshes: [Value; 5] = [
        doc.add("PolyCube", props! { rows: 2, columns: 3 })?.into(),
        doc.add("PolySphere", props! { u_segments: 7, v_segments: 5 })?.into(),
        doc.add("PolyGrid", props! {})?.into(),
        polygon(&star).into(),
        doc.add("PolyTorus", props! { u_segments: 128, v_segments: 70 })?.into(),
    ];
    let root = doc.add("MeshInstance", props! { position: offset })?;
    for mesh in meshes.iter().chain(&meshes[..4]) {
        let scale = vector(random, 1.0).map(|part| part + 0.4f64.copysign(part));
        let (position, rotation) = (vector(random, 6.0), vector(random, 3.0));
        let instance = doc.add("MeshInstance", props! { input_mesh: mesh.clone(), parent: root, position: position, rotation: rotation, scale: scale })?;
        if random.u32(0..4) == 0 {
            let copies = [1.0, -1.0].map(|x| {
                DAffine3::from_translation(vector(random, 4.0)) * DAffine3::from_scale(dvec3(x, 1.0, 1.0))
            });
            doc.set(instance, "matrices", Value::list(copies))?;
        }
    }
    Ok(doc)
}

#[test]
fn clicks_agree_with_a_ray_cast_on_random_scenes() -> Result<()> {
    let (mut view, mut hits, mut misses, mut mirrored) = (view(Camera::default())?, 0, 0, 0);
    view.settings.size = uvec2(321, 200);
    for seed in 0..16 {
        let (mut random, offset) =
            (Rng::with_seed(seed), DVec3::splat(if seed % 4 == 3 { 4.5e6 } else { 0.0 }));
        let mut doc = random_scene(&mut random, offset)?;
        let (meshes, distance) = (doc.placed_meshes()?, if seed % 8 < 2 { 7.0 } else { 26.0 });
        let eye = offset + vector(&mut random, 1.0).normalize() * distance;
        view.settings.camera =
            Camera { eye, target: offset, orthographic: seed % 2 == 1, ..Camera::default() };
        for _ in 0..40 {
            let pixel = ivec2(random.i32(0..321), random.i32(0..200));
            let cast = |aside: DVec2| {
                crossings(
                    &meshes,
                    ray(&view.settings.camera, view.settings.size.as_dvec2(), pixel.as_dvec2() + 0.5 + aside),
                )
            };
            let (all, name) = (cast(DVec2::ZERO), |found: Option<&crate::ray_cast::Crossing>| {
                found.map(|one| (one.placed, one.face))
            });
            // GL may decide either way within its snapping of a border, or its rounding of depth.
            let is_at_border = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y]
                .iter()
                .any(|&aside| name(cast(0.02 * aside).first()) != name(all.first()));
            if is_at_border || all.get(1).is_some_and(|second| second.distance - all[0].distance < 0.01) {
                continue;
            }

            let (face, node) = (
                view.pick(doc.scene()?, pixel, Component::Face)?,
                view.pick(doc.scene()?, pixel, Component::Node)?,
            );
            let (Some(expected), Some(face), Some(node)) = (all.first(), &face, &node) else {
                assert!(
                    all.is_empty() && face.is_none() && node.is_none(),
                    "seed {seed} at {pixel}: {all:?} {face:?}"
                );
                misses += 1;
                continue;
            };
            let placed = &meshes[expected.placed];
            let copy =
                meshes[..expected.placed].iter().filter(|other| other.name == placed.name).count() as u32;
            assert_eq!(
                (doc[face.node].name(), face.instance, face.index),
                (&*placed.name, copy, Some(expected.face)),
                "seed {seed} at {pixel}"
            );
            assert_eq!((node.node, node.instance, node.index), (face.node, copy, None));
            assert_close!(face.position, expected.position, 1e-5);
            hits += 1;
            mirrored += usize::from(placed.matrix.matrix3.determinant() < 0.0);
        }
    }
    assert!(hits > 200 && misses > 50 && mirrored > 50, "{hits} hits, {misses} misses, {mirrored} mirrored");
    Ok(())
}

fn boxed(
    view: &mut View,
    doc: &mut Document,
    rect: [i32; 4],
    mode: Component,
    through: bool,
) -> Result<Vec<u32>> {
    let rect = PixelRect::spanning(ivec2(rect[0], rect[1]), ivec2(rect[2], rect[3]));
    let hits = view.pick_box(doc.scene()?, rect, PainterSelectionState { mode, through })?;
    Ok(hits.into_iter().flat_map(|hit| hit.indices).collect())
}

#[test]
fn a_box_holds_every_face_that_rays_through_it_meet() -> Result<()> {
    let mut view = view(Camera::default())?;
    for seed in 0..4 {
        let mut doc = random_scene(&mut Rng::with_seed(seed), DVec3::ZERO)?;
        view.settings.camera.orthographic = seed % 2 == 1;
        let (meshes, rect) = (doc.placed_meshes()?, PixelRect::spanning(ivec2(70, 80), ivec2(129, 119)));
        let mut pick = |through| {
            let hits =
                view.pick_box(doc.scene()?, rect, PainterSelectionState { mode: Component::Face, through })?;
            let faces = hits
                .iter()
                .flat_map(|hit| hit.indices.iter().map(|&face| (doc[hit.node].name().to_owned(), face)));
            Ok::<_, k3d_core::Error>(BTreeSet::from_iter(faces))
        };
        let (seen, through) = (pick(false)?, pick(true)?);
        assert!(seen.is_subset(&through) && seen.len() < through.len());
        for pixel in (0..150).map(|at| rect.min + ivec2(at % 15, at / 15) * 4) {
            for (depth, one) in
                crossings(&meshes, ray(&view.settings.camera, DVec2::splat(200.0), pixel.as_dvec2() + 0.5))
                    .iter()
                    .enumerate()
            {
                let face = (meshes[one.placed].name.to_string(), one.face);
                assert!(
                    if depth == 0 { &seen } else { &through }.contains(&face),
                    "seed {seed} at {pixel}: {face:?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_box_round_a_cube_finds_what_shows_or_with_through_everything() -> Result<()> {
    let (mut doc, mut view) = (document(), view(Camera::default())?);
    let cube = doc.add("PolyCube", props! { width: 9, height: 9, depth: 9 })?;
    let instance = doc.add("MeshInstance", props! { input_mesh: cube })?;
    for (orthographic, x_scale) in [(false, 1), (true, 1), (false, -1)] {
        view.settings.camera.orthographic = orthographic;
        doc.set(instance, "scale", [x_scale, 1, 1])?;
        for (mode, shown, all) in
            [(Component::Face, 3, 6), (Component::Edge, 9, 12), (Component::Point, 7, 8)]
        {
            assert_eq!(boxed(&mut view, &mut doc, [-5, -5, 500, 500], mode, false)?.len(), shown, "{mode:?}");
            assert_eq!(boxed(&mut view, &mut doc, [0, 0, 199, 199], mode, true)?.len(), all, "{mode:?}");
            assert!(boxed(&mut view, &mut doc, [0, 0, 9, 9], mode, true)?.is_empty());
        }
    }
    Ok(())
}

#[test]
fn a_box_finds_components_smaller_than_a_pixel_but_not_hidden_ones() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    // 160 by 160 faces on 40 by 40 pixels, and a screen in front of the half where x is negative.
    let grid = doc.add("PolyGrid", props! { rows: 160, columns: 160, width: 4, height: 4 })?;
    doc.add("MeshInstance", props! { input_mesh: grid })?;
    assert_eq!(
        boxed(&mut view, &mut doc, [80, 80, 119, 99], Component::Face, false)?,
        Vec::from_iter(0..80 * 160)
    );
    assert_eq!(boxed(&mut view, &mut doc, [0, 0, 199, 199], Component::Point, false)?.len(), 161 * 161);
    assert_eq!(boxed(&mut view, &mut doc, [0, 0, 199, 199], Component::Edge, false)?.len(), 2 * 160 * 161);

    doc.add("MeshInstance", props! { input_mesh: square(3.0), position: [-3, 0, 1] })?;
    let columns = BTreeSet::from_iter(
        boxed(&mut view, &mut doc, [0, 0, 199, 199], Component::Face, false)?.iter().map(|face| face % 160),
    );
    // Columns count from +x. The outline may let a pixel's worth, four, go either way.
    assert!((80..=84).contains(&columns.len()) && columns.iter().all(|&column| column < 84), "{columns:?}");
    Ok(())
}

#[test]
fn a_box_finds_an_instance_smaller_than_a_pixel() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let speck = doc.add("MeshInstance", props! { input_mesh: square(0.001), position: [0.02, 0.02, 0.0] })?;
    let hits = view.pick_box(
        doc.scene()?,
        PixelRect::spanning(ivec2(90, 90), ivec2(110, 110)),
        PainterSelectionState::default(),
    )?;
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| (hit.node, hit.indices.len()))), [(speck, 0)]);
    Ok(())
}

#[test]
fn clicks_near_points_edges_and_curves_find_them_unless_a_face_hides_them() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let points =
        [square(5.0).points(), &[dvec3(-9.0, 7.0, 0.0), dvec3(9.0, 7.0, 0.0), dvec3(9.0, -7.0, 0.0)][..]]
            .concat();
    let mesh = square(5.0)
        .with_points(points)
        .with_primitives(Kind::Curve, Ragged::from_iter([vec![3, 4], vec![4, 5, 6]]));
    doc.add("MeshInstance", props! { input_mesh: mesh, scale: [-1, 1, 1] })?;
    let mut pick = |doc: &mut Document, x, y, mode| view.pick(doc.scene()?, IVec2::new(x, y), mode);

    let point = pick(&mut doc, 153, 47, Component::Point)?.context("a point")?;
    assert_eq!((point.index, point.position), (Some(3), dvec3(5.0, 5.0, 0.0)));
    let edge = pick(&mut doc, 120, 152, Component::Edge)?.context("an edge")?;
    assert_eq!(edge.points, Some([0, 1]));
    assert_close!(edge.position, dvec3(2.05, -5.0, 0.0));
    assert_eq!(pick(&mut doc, 12, 100, Component::Curve)?.and_then(|hit| hit.index), Some(1));
    for mode in [Component::Point, Component::Edge, Component::Curve, Component::Patch] {
        assert_eq!(pick(&mut doc, 100, 100, mode)?, None, "the diagonal is no {mode:?}");
    }

    doc.add("MeshInstance", props! { input_mesh: square(2.0), position: [5, 5, 2] })?;
    assert_eq!(pick(&mut doc, 153, 47, Component::Point)?, None);
    assert_eq!(pick(&mut doc, -1, 5000, Component::Face)?, None);
    Ok(())
}
