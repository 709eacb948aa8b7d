//! What each painter is for.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use k3d_core::glam::uvec2;
use k3d_core::mesh::{PatchForm, Quadric, QuadricShape};
use k3d_core::paint::{DrawList, Frame, Image};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use k3d_core::{Camera, Document, NodeId, Value, props};
use k3d_painters::ColorMap;

use crate::support::*;

fn drawn(doc: &mut Document, camera: Camera) -> Result<Vec<Draw>> {
    let list = DrawList::paint(doc.scene()?, &Frame::new(Viewpoint::new(camera, uvec2(200, 200))?));
    assert_eq!(list.errors, []);
    Ok(list.draws.into_iter().map(|recorded| recorded.draw).collect())
}

fn cube(doc: &mut Document) -> Result<NodeId> {
    doc.add("PolyCube", props! { rows: 1, columns: 1, slices: 1, width: 6, height: 6, depth: 6 })
}

fn multi(doc: &mut Document, names: &[&str]) -> Result<NodeId> {
    let children = names.iter().map(|name| doc.add(name, props! {})).collect::<Result<Vec<_>>>()?;
    doc.add("MultiPainter", props! { painters: Value::list(children) })
}

#[test]
fn a_sphere_is_round_to_a_pixel_at_any_zoom_and_cheap_when_small() -> Result<()> {
    let ball = Quadric {
        shape: QuadricShape::Sphere { radius: 8.0, heights: [-1.0, 1.0] },
        sweep: TAU,
        matrix: DAffine3::IDENTITY,
    };
    let mesh = Mesh::default().with_primitives(Kind::Patch, Ragged::from_iter([[]]));
    let mesh = mesh.with_attribute(
        Domain::Primitive(Kind::Patch),
        names::FORM,
        Attribute::new([PatchForm::Quadric(Arc::new(ball))]),
    );
    let (mut doc, mut view) = (document(), view(plan())?);
    let instance = doc.add("MeshInstance", props! { input_mesh: mesh })?;
    let mut triangles = Vec::new();
    for scale in [0.1, 1.0, 30.0] {
        let (radius, centre) = (8.0 * scale, dvec2(0.6, 0.8) * 8.0 * (1.0 - scale));
        doc.set(instance, "scale", [scale; 3])?;
        doc.set(instance, "position", centre.extend(-radius))?;
        let image = picture(&mut view, &mut doc)?;
        for (x, y) in (0..200 * 200).map(|place| (place % 200, place / 200)) {
            let outside = 10.0
                * (dvec2(f64::from(x) - 99.5, 99.5 - f64::from(y)).distance(10.0 * centre) / 10.0 - radius);
            assert!(
                outside.abs() < 0.5 || (image.pixel(x, y) == BLACK) == (outside > 0.0),
                "{x}, {y} at {scale}"
            );
        }
        triangles.push(drawn(&mut doc, plan())?[0].primitive_count());
    }
    assert!(4 * triangles[0] < triangles[1] && 4 * triangles[1] < triangles[2], "{triangles:?}");
    assert_eq!(
        view.pick(doc.scene()?, [100, 100].into(), Component::Patch)?.and_then(|hit| hit.index),
        Some(0)
    );
    Ok(())
}

#[test]
fn the_smooth_surface_gives_the_components_of_its_cage() -> Result<()> {
    let (mut doc, mut view) = (document(), view(Camera::default())?);
    let (cube, sds) = (cube(&mut doc)?, doc.add("SdsPainter", props! {})?);
    let (cage, _) = (doc.mesh(cube)?, show(&mut doc, cube, sds)?);
    let (points, edges) = (cage.points(), doc.cache().edges(&cage));
    let midpoints = edges.pairs().iter().map(|&[a, b]| points[a as usize] + points[b as usize]).collect();
    // By symmetry, each place on the surface belongs to the component whose direction is nearest.
    for (mode, directions) in [
        (Component::Face, cage.faces().iter().map(|face| face.centre(points)).collect()),
        (Component::Edge, midpoints),
        (Component::Point, points.to_vec()),
    ] {
        let mut hits = 0;
        for place in (0..200 * 200).step_by(97) {
            let Some(hit) = view.pick(doc.scene()?, [place % 200, place / 200].into(), mode)? else {
                continue;
            };
            let best = directions.iter().map(|direction| direction.dot(hit.position)).fold(0.0, f64::max);
            assert_close!(directions[hit.index.context("no index")? as usize].dot(hit.position), best, 1e-6);
            assert!(hit.position.length() < 3.0);
            hits += 1;
        }
        assert!(hits > 0, "{mode:?}");
    }
    Ok(())
}

#[test]
fn numbers_hide_with_their_components_and_never_overlap() -> Result<()> {
    let (mut doc, mut view) = (document(), view(Camera::default())?);
    let (cube, look) = (cube(&mut doc)?, doc.add("NumberingPainter", props! { faces: false })?);
    let (instance, mesh) = (show(&mut doc, cube, look)?, doc.mesh(cube)?);
    let solid = doc.add("FacePainter", props! { color: Color::BLACK })?;
    let both = doc.add("MultiPainter", props! { painters: Value::list([solid, look]) })?;
    doc.set(instance, "painter", both)?;
    doc.set(instance, "scale", [-1.5, 1.0, 1.2])?;
    let (viewpoint, image) =
        (Viewpoint::new(view.settings.camera, view.settings.size)?, picture(&mut view, &mut doc)?);
    for (point, index) in mesh.points().iter().map(|&point| point * dvec3(-1.5, 1.0, 1.2)).zip(0..) {
        let is_hidden = point.x < 0.0 && point.y > 0.0 && point.z < 0.0;
        let pixel = viewpoint.project(point).truncate().as_uvec2();
        let has_white =
            (0..49).any(|near| image.pixel(pixel.x + near % 7 - 3, pixel.y + near / 7 - 3)[0] > 200);
        let hit = view.pick(doc.scene()?, pixel.as_ivec2() + 3, Component::Point)?;
        assert_eq!((has_white, hit.and_then(|hit| hit.index)), (!is_hidden, (!is_hidden).then_some(index)));
    }

    let grid = doc.add("PolyGrid", props! { rows: 99, columns: 99 })?;
    doc.set(instance, "input_mesh", grid)?;
    let labels = drawn(&mut doc, plan())?.pop().context("no labels")?;
    let places = Vec::from_iter(labels.positions.iter().map(|point| dvec2(15.0 * point.x, 10.0 * point.y)));
    assert!(places.len() > 12);
    assert!(
        (0..places.len())
            .all(|one| (0..one)
                .all(|other| (places[one] - places[other]).abs().cmpge(dvec2(12.0, 14.0)).any()))
    );
    Ok(())
}

#[test]
fn values_take_the_colours_of_one_shared_range_and_nan_stands_apart() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let painter = doc.add("AttributePainter", props! { lit: false })?;
    for (x, value) in [(-9, 4_500_000.0), (-7, 4_500_000.25), (-5, 4_500_001.0), (-3, f64::NAN)] {
        let tile = square(0.9).with_attribute(Domain::FACE, "heat", Attribute::new([value]));
        doc.add("MeshInstance", props! { input_mesh: tile, painter: painter, position: [x, 0, 0] })?;
    }
    let mut check = |doc: &mut Document, expected: [f64; 3]| {
        let image = picture(&mut view, doc)?;
        for (x, along) in [10, 30, 50].into_iter().zip(expected) {
            assert!(
                image
                    .pixel(x, 100)
                    .iter()
                    .zip(ColorMap::Viridis.at(along).to_bytes())
                    .all(|(a, b)| a.abs_diff(b) <= 2)
            );
        }
        assert_eq!(image.pixel(70, 100), [255, 0, 255, 255]);
        Ok::<_, k3d_core::Error>(())
    };
    check(&mut doc, [0.0, 0.25, 1.0])?;
    doc.set(painter, "max", 4_500_000.5)?;
    check(&mut doc, [0.0, 0.5, 1.0])?;
    assert_eq!(drawn(&mut doc, plan())?.len(), 4 + 1, "one legend serves all");

    doc.set(painter, "attribute", "haet")?;
    view.render(doc.scene()?)?;
    assert_mentions!(&view.errors()[0].cause, "`haet`", "did you mean `heat`");
    Ok(())
}

#[test]
fn an_image_lies_upright_and_lets_through_what_its_alpha_says() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [255, 0, 0, 0], [255, 0, 0, 128]];
    let image = Image {
        size: uvec2(16, 16),
        pixels: (0..256).map(|place| quarters[place % 16 / 8 + place / 128 * 2]).collect(),
    };
    let painter = doc.add("TexturePainter", props! { image: image, lit: false })?;
    let uvs = Attribute::new([DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]);
    let pane = square(8.0).with_attribute(Domain::FACE_CORNER, names::UV, uvs);
    // The nearer of two panes comes first.
    let panes =
        Mesh::concat(&[pane.clone(), pane.transformed(&DAffine3::from_translation(dvec3(0.0, -8.0, -1.0)))])?;
    show(&mut doc, panes, painter)?;

    let image = picture(&mut view, &mut doc)?;

    assert_eq!(
        [image.pixel(60, 60), image.pixel(140, 60), image.pixel(60, 140)],
        [quarters[0], quarters[1], quarters[0]]
    );
    assert!(image.pixel(140, 140)[..2].iter().all(|part| part.abs_diff(128) <= 2));
    assert_eq!(
        view.pick(doc.scene()?, [60, 140].into(), Component::Face)?.and_then(|hit| hit.index),
        Some(1)
    );
    Ok(())
}

#[test]
fn the_silhouette_of_a_ball_is_where_rays_from_the_eye_graze_it() -> Result<()> {
    let mut doc = document();
    let (ball, painter) = (
        doc.add("PolySphere", props! { u_segments: 96, v_segments: 48 })?,
        doc.add("FeatureEdgePainter", props! {})?,
    );
    show(&mut doc, ball, painter)?;
    let camera = Camera::default();
    let [outline] = &drawn(&mut doc, camera)?[..] else { bail!("a ball has no creases") };
    let ends = (0..outline.primitive_count())
        .flat_map(|edge| outline.vertices(edge))
        .map(|point| outline.positions[point as usize]);
    assert!(outline.primitive_count() >= 96);
    assert!(
        ends.into_iter()
            .all(|end| end.normalize().dot((camera.eye - end).normalize()).abs() < 2.0 * PI / 48.0)
    );
    Ok(())
}

#[test]
fn faults_have_their_colours() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let points = [
        [-8.0, -4.0],
        [0.0, -4.0],
        [0.0, 4.0],
        [-8.0, 4.0],
        [8.0, -4.0],
        [8.0, 4.0],
        [-4.0, 8.0],
        [-3.0, 8.0],
        [-5.0, 8.0],
    ];
    let mesh =
        polygon(&points).with_faces(Faces::from_iter([vec![0, 1, 2, 3], vec![1, 2, 5, 4], vec![6, 7, 8]]));
    let painter = doc.add("DiagnosticPainter", props! {})?;
    show(&mut doc, mesh, painter)?;
    let image = picture(&mut view, &mut doc)?;
    let strong = |x, y| Vec::from_iter(image.pixel(x, y)[..3].iter().map(|&part| part > 128));
    let [front, back, open, flipped, degenerate] =
        [(60, 100), (140, 100), (20, 100), (100, 100), (60, 17)].map(|(x, y)| strong(x, y));
    assert_eq!([front, back, open], [[true, true, true], [true, false, false], [false, false, true]]);
    assert_eq!([flipped, degenerate], [[true, true, false], [false, true, false]]);
    Ok(())
}

#[test]
fn arrows_stand_on_their_elements_and_pick_them() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let wind = Attribute::partial(vec![None, None, Some(dvec3(0.0, 2.0, 0.0)), None]);
    let mesh = square(2.0).with_attribute(Domain::Point, "wind", wind).with_attribute(
        Domain::FACE,
        "wind",
        Attribute::new([dvec2(-3.0, 0.0)]),
    );
    let painter = doc.add("VectorPainter", props! { attribute: "wind", scale: 2 })?;
    show(&mut doc, mesh, painter)?;
    for (pixel, mode, index) in [
        ([120, 41], Component::Point, Some(2)),
        ([120, 30], Component::Point, None),
        ([41, 100], Component::Face, Some(0)),
    ] {
        assert_eq!(view.pick(doc.scene()?, pixel.into(), mode)?.and_then(|hit| hit.index), index);
    }
    Ok(())
}

#[test]
fn a_script_draws_through_its_matrix_stack_and_follows_the_time() -> Result<()> {
    let (mut doc, mut view) = (document(), view(plan())?);
    let script = r#"local size = parameter("size", 1)
        local flat = gl.shader(nil, "uniform vec3 tint; void main() { gl_FragColor = vec4(tint, 1); }")
        function paint_mesh(mesh)
            gl.use(flat)
            gl.push() gl.rotate(90 * time, 0, 0, 1) gl.translate(5, 0, 0) gl.uniform("tint", 1, 0, 0) gl.draw(mesh) gl.pop()
            gl.scale(-size, size, size) gl.uniform("tint", 0, 1, 0) gl.draw(mesh)
            gl.color(0, 0, 1) gl.line{{-1, -4, 0}, {1, -4, 0}}
        end"#;
    let painter = doc.add("LuaPainter", props! { script: script })?;
    doc.set(painter, "size", 2)?;
    show(&mut doc, square(1.0), painter)?;
    for (time, [x, y]) in [(0.0, [150, 100]), (1.0, [100, 50])] {
        doc.set_time(time);
        let image = picture(&mut view, &mut doc)?;
        assert_eq!([image.pixel(x, y), image.pixel(118, 118)], [[255, 0, 0, 255], [0, 255, 0, 255]]);
        assert_eq!(covered(&image), 400 + 1600 + 40);
        assert_eq!(
            view.pick(doc.scene()?, [x as i32, y as i32].into(), Component::Face)?.and_then(|hit| hit.index),
            Some(0)
        );
        assert_eq!(
            view.pick(doc.scene()?, [100, 180].into(), Component::Curve)?,
            None,
            "the mesh has no curve"
        );
    }
    for (call, cause) in [
        ("gl.pop()", "no matrix to pop"),
        ("gl.painter('ShaderPainter', {vertex_file = 'a'})", "cannot read files"),
        ("gl.painter('MeshReader')", "cannot make"),
    ] {
        doc.set(painter, "script", &*format!("function paint_mesh()\n{call} end"))?;
        view.render(doc.scene()?)?;
        assert_mentions!(&view.errors()[0].cause, "script:2", cause);
    }
    Ok(())
}

#[test]
fn wires_on_a_dense_bent_surface_stay_whole_at_any_zoom() -> Result<()> {
    for scale in [1e-4, 1.0, 1e5] {
        let camera = Camera { eye: scale * dvec3(3.0, -5.0, 20.0), ..Camera::default() };
        let (mut doc, mut view) = (document(), view(camera)?);
        let grid = doc.add("PolyGrid", props! { rows: 9, columns: 9 })?;
        let bent = doc.add("TwistPoints", props! { input_mesh: grid, axis: "x", angle: 0.4 })?;
        let [wire, both] =
            [multi(&mut doc, &["EdgePainter"])?, multi(&mut doc, &["FacePainter", "EdgePainter"])?];
        let instance =
            doc.add("MeshInstance", props! { input_mesh: bent, painter: wire, scale: [scale; 3] })?;
        let alone = picture(&mut view, &mut doc)?;
        doc.set(instance, "painter", both)?;
        let is_wire = |pixel: &[u8; 4]| *pixel == Color::BLACK.contrasting().to_bytes();
        assert!(covered(&alone) > 1000);
        assert!(
            alone
                .pixels
                .iter()
                .map(|&pixel| pixel != BLACK)
                .eq(picture(&mut view, &mut doc)?.pixels.iter().map(is_wire)),
            "at {scale}"
        );
    }
    Ok(())
}
