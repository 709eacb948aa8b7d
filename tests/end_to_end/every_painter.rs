//! What must hold for every registered painter, in a plugin or not, so that a new one is covered without asking.

use std::sync::Arc;

use k3d_core::mesh::{CurveForm, PatchForm, Quadric, QuadricShape};
use k3d_core::node::Type;
use k3d_core::paint::{DrawList, Frame, Image, LiveSelection};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use k3d_core::{Camera, Document, NodeId, Value, props};
use k3d_gl::{Gpu, View};

use crate::support::*;

/// One painter on one instance, in a document of its own.
struct Stand {
    doc: Document,
    instance: NodeId,
    view: View,
}

impl Stand {
    fn new(gpu: &Gpu, painter: &str, mesh: &Mesh) -> Result<Self> {
        let mut doc = document_with_plugins();
        let node = doc.add(painter, props! {})?;
        if doc.property(node, "painters").is_ok() {
            let children = [doc.add("EdgePainter", props! {})?, doc.add("FacePainter", props! {})?];
            doc.set(node, "painters", Value::list(children))?;
        }
        // A legend is no part of the mesh, and cannot be picked.
        if doc.property(node, "legend").is_ok() {
            doc.set(node, "legend", false)?;
        }
        let camera = Camera { eye: dvec3(5.3, -14.1, 8.2), ..Camera::default() };
        Ok(Self { instance: show(&mut doc, mesh.clone(), node)?, doc, view: view_on(gpu, camera) })
    }

    fn picture(&mut self) -> Result<Image> {
        picture(&mut self.view, &mut self.doc)
    }
}

/// Runs `check` on each painter, and names all that fail.
fn for_every_painter(check: impl Fn(&Gpu, &str) -> Result<()>) -> Result<()> {
    let (gpu, registry) = (Gpu::headless()?, document_with_plugins().registry().clone());
    let painters = registry.node_types().filter(|known| known.output_type() == Type::Painter);
    let painters = painters.filter(|painter| !["FaultyPainter", "TellingPainter"].contains(&&*painter.name));
    let failures = painters
        .filter_map(|painter| Some(format!("{}: {:#}", painter.name, check(&gpu, &painter.name).err()?)));
    assert_eq!(Vec::from_iter(failures), [""; 0]);
    Ok(())
}

/// Some of every kind of primitive, with no symmetry, and open so that backs show.
pub fn specimen(offset: DVec3) -> Result<Mesh> {
    let mut doc = document();
    let torus =
        doc.add("PolyTorus", props! { u_segments: 7, v_segments: 5, major_radius: 2.0, minor_radius: 0.9 })?;
    let faces = doc.mesh(torus)?.with_only(Kind::Face, &Vec::from_iter(2..35));
    let on_points = |kind, points: Vec<DVec3>| {
        let row = Ragged::from_iter(std::iter::once(0..points.len() as u32));
        Mesh::new(points).with_primitives(kind, row)
    };
    let curve = on_points(
        Kind::Curve,
        vec![dvec3(-4.0, -2.0, 0.0), dvec3(-2.0, -5.0, 2.0), dvec3(1.0, -3.0, -3.0), dvec3(3.0, -3.5, 0.3)],
    );
    let patch = on_points(
        Kind::Patch,
        vec![dvec3(-4.0, 0.0, 1.5), dvec3(-1.0, 0.2, 2.1), dvec3(-3.7, 1.0, 4.0), dvec3(-1.2, 3.0, 3.1)],
    );
    let shape = QuadricShape::Sphere { radius: 1.1, heights: [-1.0, 1.0] };
    let ball = Quadric {
        shape,
        sweep: std::f64::consts::TAU,
        matrix: DAffine3::from_translation(dvec3(2.4, 0.7, 2.7)),
    };
    let whole = Mesh::concat(&[
        faces,
        curve.with_attribute(Domain::Primitive(Kind::Curve), names::FORM, Attribute::new([CurveForm::Cubic])),
        patch,
        on_points(Kind::Patch, Vec::new()).with_attribute(
            Domain::Primitive(Kind::Patch),
            names::FORM,
            Attribute::new([PatchForm::Quadric(Arc::new(ball))]),
        ),
        on_points(Kind::Particle, vec![dvec3(4.2, -1.0, -1.3)]),
    ])?;
    let heat = Attribute::new(Array::from_iter(whole.points().iter().map(|point| point.y)));
    let whole =
        whole.with_attribute(Domain::Point, "heat", heat).transformed(&DAffine3::from_translation(offset));
    whole.validate().map(|()| whole)
}

/// Rounding moves a pixel here and there along an outline.
fn ensure_alike(one: &Image, other: &Image) -> Result<()> {
    let (wrong, drawn) = (differing(one, other, 24), covered(one));
    ensure!(drawn > 0 && wrong <= drawn / 50, "{wrong} of {drawn} pixels differ");
    Ok(())
}

#[test]
fn empty_bare_and_degenerate_meshes_draw_and_pick() -> Result<()> {
    let in_a_line = polygon(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0], [1.0, 1.0], [0.0, 0.0]]);
    let shrunk = specimen(DVec3::ZERO)?.transformed(&DAffine3::from_scale(DVec3::ZERO));
    let meshes = [
        Mesh::default(),
        Mesh::new([DVec3::ZERO]),
        in_a_line,
        square(1.0).with_faces(Faces::from_iter([[0, 0, 0], [0, 1, 0]])),
        shrunk,
    ];
    for_every_painter(|gpu, painter| {
        for (mesh, scale) in meshes.iter().flat_map(|mesh| [(mesh, 1), (mesh, 0)]) {
            let mut stand = Stand::new(gpu, painter, mesh)?;
            stand.doc.set(stand.instance, "scale", [scale; 3])?;
            ensure!(covered(&stand.picture()?) < 2000, "it draws much of nothing");
            stand.view.pick(stand.doc.scene()?, [100, 100].into(), Component::Node)?;
            ensure!(stand.view.errors().is_empty(), "{:?}", stand.view.errors());
        }
        Ok(())
    })
}

#[test]
fn a_mirrored_instance_looks_like_a_mirrored_mesh() -> Result<()> {
    let (mesh, mirror) = (specimen(DVec3::ZERO)?, dvec3(-1.0, 1.0, 1.0));
    for_every_painter(|gpu, painter| {
        let mut stand = Stand::new(gpu, painter, &mesh)?;
        stand.doc.set(stand.instance, "scale", mirror)?;
        ensure_alike(
            &stand.picture()?,
            &Stand::new(gpu, painter, &mesh.transformed(&DAffine3::from_scale(mirror)))?.picture()?,
        )
    })
}

#[test]
fn a_mesh_far_away_looks_as_it_does_at_zero() -> Result<()> {
    let offset = dvec3(4_500_000.0, -4_500_000.0, 4_500_000.0);
    for_every_painter(|gpu, painter| {
        let mut far = Stand::new(gpu, painter, &specimen(offset)?)?;
        let camera = &mut far.view.settings.camera;
        (camera.eye, camera.target) = (camera.eye + offset, offset);
        ensure_alike(&Stand::new(gpu, painter, &specimen(DVec3::ZERO)?)?.picture()?, &far.picture()?)
    })
}

#[test]
fn what_is_drawn_is_what_is_picked() -> Result<()> {
    let mesh = specimen(DVec3::ZERO)?;
    for_every_painter(|gpu, painter| {
        let mut stand = Stand::new(gpu, painter, &mesh)?;
        let image = stand.picture()?;
        let is_drawn = |x: i32, y: i32| image.pixel(x.clamp(0, 199) as u32, y.clamp(0, 199) as u32) != BLACK;
        let all = (0..200 * 200).map(|place| (place % 200, place / 200));
        let drawn = Vec::from_iter(all.clone().filter(|&(x, y)| is_drawn(x, y)));
        let clear = Vec::from_iter(
            all.filter(|&(x, y)| !(0..13 * 13).any(|near| is_drawn(x + near % 13 - 6, y + near / 13 - 6))),
        );
        for (pixels, is_hit) in [(drawn, true), (clear, false)] {
            for &(x, y) in pixels.iter().step_by(pixels.len() / 40 + 1) {
                // A faded edge is a finish on its face, and may stand half a pixel out from it.
                let mut hit = None;
                for [dx, dy] in [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]] {
                    hit = hit.or(stand.view.pick(
                        stand.doc.scene()?,
                        [x + dx, y + dy].into(),
                        Component::Node,
                    )?);
                    if hit.is_some() {
                        break;
                    }
                }
                ensure!(hit.is_some() == is_hit, "pixel {x}, {y} gives {hit:?}");
            }
        }
        Ok(())
    })
}

#[test]
fn a_pick_names_only_components_that_the_mesh_has() -> Result<()> {
    let mesh = specimen(DVec3::ZERO)?;
    let counts = [
        (Component::Point, mesh.points().len()),
        (Component::Edge, Cache::default().edges(&mesh).len()),
        (Component::Face, mesh.faces().len()),
        (Component::Curve, 1),
        (Component::Patch, 2),
    ];
    for_every_painter(|gpu, painter| {
        let mut stand = Stand::new(gpu, painter, &mesh)?;
        let frame = Frame::new(Viewpoint::new(stand.view.settings.camera, stand.view.settings.size)?);
        for (mode, count) in counts {
            let list =
                DrawList::select(stand.doc.scene()?, &frame, &PainterSelectionState { mode, through: true });
            let mut named = list
                .draws
                .iter()
                .flat_map(|one| (0..one.draw.primitive_count()).map(|place| one.draw.sources.of(place)));
            ensure!(named.all(|index| (index as usize) < count), "a {} is out of range", mode.name());
        }
        Ok(())
    })
}

#[test]
fn a_second_frame_builds_and_uploads_nothing() -> Result<()> {
    let mesh = specimen(DVec3::ZERO)?;
    for_every_painter(|gpu, painter| {
        let mut stand = Stand::new(gpu, painter, &mesh)?;
        ensure!(stand.picture()? == stand.picture()?, "the picture changed");
        let stats = stand.view.stats();
        ensure!((stats.cache_builds, stats.bytes_uploaded) == (0, 0), "{stats:?}");
        Ok(())
    })
}

#[test]
fn after_an_edit_the_picture_is_that_of_a_cold_cache_and_the_old_entries_go() -> Result<()> {
    let mesh = specimen(DVec3::ZERO)?;
    let bent =
        Array::from_iter(mesh.points().iter().map(|&point| point + 0.1 * point.x * point.y * DVec3::Z));
    let heat = Attribute::new(Array::from_iter(bent.iter().map(|point| point.x)));
    let edits = [
        mesh.clone().with_points(bent),
        mesh.clone().with_attribute(Domain::Point, "heat", heat),
        mesh.with_only(Kind::Face, &[3, 4, 9, 10]),
    ];
    for_every_painter(|gpu, painter| {
        let mut stand = Stand::new(gpu, painter, &mesh)?;
        for edited in &edits {
            stand.picture()?;
            stand.doc.set(stand.instance, "input_mesh", edited.clone())?;
            ensure!(stand.picture()? == Stand::new(gpu, painter, edited)?.picture()?, "it is stale");
        }
        let mut entries = Vec::new();
        for _ in 0..3 {
            stand.doc.set(stand.instance, "input_mesh", specimen(DVec3::X * entries.len() as f64 * 1e-3)?)?;
            stand.doc.clear_history();
            stand.picture()?;
            entries.push(stand.doc.cache().stats().entries);
        }
        ensure!(entries[2] <= entries[1], "the cache grows: {entries:?}");
        Ok(())
    })
}

#[test]
fn a_painter_built_as_a_plugin_gives_the_same_pixels_and_picks() -> Result<()> {
    let mesh = specimen(DVec3::ZERO)?;
    for_every_painter(|gpu, painter| {
        let Some(built_in) = painter.strip_prefix("Plugin") else { return Ok(()) };
        for mode in [Component::Node, Component::Point, Component::Edge, Component::Face, Component::Patch] {
            let [one, other] = [built_in, painter].map(|painter| {
                let mut stand = Stand::new(gpu, painter, &mesh)?;
                let copies = [-3.0, 0.0, 4.0].map(|z| DAffine3::from_translation(z * DVec3::Z));
                stand.doc.set(stand.instance, "matrices", Array::from(copies))?;
                stand.view.selection = LiveSelection { mode, picked: [(stand.instance, [1].into())].into() };
                let (picture, scene) = (stand.picture()?, stand.doc.scene()?);
                let hits =
                    (0..12).map(|step| stand.view.pick(scene, [45 + 10 * step, 70 + 5 * step].into(), mode));
                Ok::<_, k3d_core::Error>((picture, format!("{:?}", hits.collect::<Result<Vec<_>>>()?)))
            });
            ensure!(one? == other?, "they differ in {} mode", mode.name());
        }
        Ok(())
    })
}
