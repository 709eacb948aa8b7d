//! The simpler frames of a moving view, against exact ones.

use k3d_core::glam::{ivec2, uvec2};
use k3d_core::prelude::*;
use k3d_core::{Camera, Document, NodeId, Value, props};

use crate::support::{differing, document, picture, view};

/// 240,000 triangles with bumps and colours.
fn bumpy(doc: &mut Document, is_open: bool) -> Result<NodeId> {
    let torus = doc.add("PolyTorus", props! { u_segments: 480, v_segments: 250 })?;
    let torus = doc.mesh(torus)?;
    let points = Array::from_iter(
        torus.points().iter().map(|p| p + 0.1 * (2.0 * p.x).sin() * (3.0 * p.y).cos() * DVec3::Z),
    );
    let colors = Array::from_iter(
        points.iter().map(|p| if p.x > p.y { Color::rgb(0.9, 0.3, 0.2) } else { Color::WHITE }),
    );
    let kept = parallel::filter(torus.faces().len(), |face| {
        !is_open || torus.faces().face(face).centre(&points).z < 1.0
    });
    let mesh = torus.with_points(points).with_attribute(Domain::Point, names::COLOR, Attribute::new(colors));
    doc.add("MeshInstance", props! { input_mesh: mesh.with_only(Kind::Face, &kept) })
}

#[test]
fn a_moving_frame_is_within_a_percent_of_the_exact_one_on_open_mirrored_and_surrounding_meshes() -> Result<()>
{
    let outside = Camera { eye: dvec3(9.0, -13.0, 11.0), ..Camera::default() };
    let inside = Camera { eye: dvec3(5.0, 0.0, 0.0), target: dvec3(3.0, 4.0, 0.0), ..outside };
    for is_open in [false, true] {
        let (mut doc, mut view) = (document(), view(outside)?);
        let instance = bumpy(&mut doc, is_open)?;
        view.settings.size = uvec2(320, 240);
        view.settle(doc.scene()?)?;
        let flat = Camera { orthographic: true, ..outside };
        for (camera, scale) in
            [(outside, [1.0; 3]), (flat, [-1.0, 1.0, 2.0]), (inside, [1.0; 3]), (inside, [1.0, -1.0, 1.0])]
        {
            doc.set(instance, "scale", scale)?;
            view.settings.camera = camera;
            let [(exact, all), (quick, some)] = [false, true].map(|is_moving| {
                view.settings.interactive = is_moving;
                (picture(&mut view, &mut doc), view.stats().triangles)
            });
            let (wrong, case) =
                (differing(&exact?, &quick?, 16), format!("{is_open} {scale:?} {}", camera.eye));
            assert!(wrong <= 320 * 240 / 100, "{wrong} pixels differ: {case}");
            assert!(camera == inside || 2 * some < all, "{some} triangles of {all}: {case}");
        }
    }
    Ok(())
}

#[test]
fn once_settled_a_moving_view_uploads_nothing_and_picks_stay_exact() -> Result<()> {
    let (mut doc, mut view) = (document(), view(Camera::default())?);
    let (instance, plain) = (bumpy(&mut doc, false)?, doc.add("FacePainter", props! {})?);
    doc.set(instance, "painter", plain)?;
    let pixel = ivec2(45, 100);
    let before = view.pick(doc.scene()?, pixel, Component::Face)?;
    view.settle(doc.scene()?)?;
    view.settings.interactive = true;
    assert_eq!(
        (view.pick(doc.scene()?, pixel, Component::Face)?.as_ref(), before.is_some()),
        (before.as_ref(), true)
    );
    for nearness in [0.5, 1.0, 8.0] {
        view.settings.camera.eye = Camera::default().eye * nearness;
        let stats = view.render(doc.scene()?)?;
        assert_eq!((stats.bytes_uploaded, stats.cache_builds), (0, 0));
    }
    Ok(())
}

#[test]
fn far_instances_edges_and_points_are_thinned_too() -> Result<()> {
    let mut doc = document();
    let (ball, torus) =
        (props! { u_segments: 96, v_segments: 48, radius: 1.5 }, props! { u_segments: 400, v_segments: 200 });
    let (ball, torus) = (doc.add("PolySphere", ball)?, doc.add("PolyTorus", torus)?);
    let places = Array::from_iter((0..9).map(|copy| {
        DAffine3::from_translation(4.0 * dvec3((copy % 3 - 1).into(), (copy / 3 - 1).into(), 0.0))
    }));
    let (faces, edges, dots) = (
        doc.add("FacePainter", props! {})?,
        doc.add("EdgePainter", props! {})?,
        doc.add("PointPainter", props! {})?,
    );
    let wire = doc.add("MultiPainter", props! { painters: Value::list([faces, edges]) })?;
    for set in [
        props! { input_mesh: ball, matrices: places, painter: faces },
        props! { input_mesh: torus, painter: wire },
        props! { input_mesh: torus, painter: dots },
    ] {
        let (instance, mut view) = (
            doc.add("MeshInstance", set)?,
            view(Camera { eye: dvec3(30.0, -40.0, 30.0), ..Camera::default() })?,
        );
        let (exact, all) = (picture(&mut view, &mut doc)?, view.stats().triangles);
        view.settle(doc.scene()?)?;
        view.settings.interactive = true;
        assert!(differing(&exact, &picture(&mut view, &mut doc)?, 16) <= 200 * 200 / 100);
        assert!(2 * view.stats().triangles <= all);
        doc.remove(instance)?;
    }
    Ok(())
}
