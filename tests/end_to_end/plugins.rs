//! What crosses the plugin boundary, with real libraries.

use std::sync::Arc;

use k3d_core::geometry::{self, Knots};
use k3d_core::glam::DVec4;
use k3d_core::mesh::{CurveForm, NurbsPatch, PatchForm, Spline, Texture, TrimCurve};
use k3d_core::paint::{DrawList, Frame, Image, LiveSelection};
use k3d_core::prelude::*;
use k3d_core::scene::Viewpoint;
use k3d_core::{Document, Value, props};

use crate::every_painter::specimen;
use crate::support::*;

fn record(doc: &mut Document, selection: LiveSelection) -> Result<DrawList> {
    Ok(DrawList::paint(
        doc.scene()?,
        &Frame { selection, ..Frame::new(Viewpoint::new(plan(), [200, 200].into())?) },
    ))
}

fn splines() -> Result<Mesh> {
    let spline = |count| {
        Ok::<_, k3d_core::Error>(Spline { knots: Knots::clamped(2, count)?, weights: vec![2.0; count] })
    };
    let trim = TrimCurve { points: vec![DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ZERO], spline: spline(4)? };
    let knots = [Knots::clamped(2, 2)?.limited([0.25, 0.75])?, Knots::clamped(2, 2)?];
    let patch = NurbsPatch { knots, weights: Vec::new(), trims: vec![vec![trim]] };
    let patches = [PatchForm::Nurbs(Arc::new(patch)), PatchForm::BezierTriangle([1.0, 2.0, 3.0].into())];
    Ok(square(1.0)
        .with_primitives(Kind::Curve, Ragged::from_iter([[0, 1, 2]]))
        .with_attribute(
            Domain::Primitive(Kind::Curve),
            names::FORM,
            Attribute::new([CurveForm::Nurbs(Arc::new(spline(3)?))]),
        )
        .with_primitives(Kind::Patch, Ragged::from_iter([0..4, 0..3]))
        .with_attribute(Domain::Primitive(Kind::Patch), names::FORM, Attribute::new(patches)))
}

#[test]
fn every_kind_of_value_and_attribute_comes_back_whole_and_numbers_are_not_copied() -> Result<()> {
    let image = Image { size: [2, 1].into(), pixels: [[1, 2, 3, 4], [5, 6, 7, 8]].into() };
    let details = [
        Attribute::new([true]),
        Attribute::new([-7i64]),
        Attribute::indexed([0.5, 1.5], [1]),
        Attribute::new([DVec2::X]),
        Attribute::new([DVec3::Y]),
        Attribute::new([DVec4::W]),
        Attribute::new([Color::HIGHLIGHT]),
        Attribute::new([String::from("größe\0")]),
        Attribute::new([vec![3i64, -1]]),
        Attribute::new([image.clone()]),
        Attribute::new([Texture { bytes: [9, 8].into(), ..Texture::default() }]),
    ];
    let whole = Selection::Faces(vec![3]).apply(&Mesh::concat(&[specimen(DVec3::ZERO)?, splines()?])?)?;
    let mesh = details
        .into_iter()
        .fold(whole, |mesh, detail| mesh.with_attribute(Domain::Detail, detail.values().type_name(), detail));
    let table = Value::table([("nil", Value::Nil), ("list", Value::list([1.5, 2.0])), ("text", "é".into())]);
    let matrices = Array::from([DAffine3::from_translation(DVec3::X)]);
    let value = Value::list([
        true.into(),
        i64::MIN.into(),
        table,
        image.into(),
        matrices.into(),
        Value::from(mesh.clone()),
    ]);

    let mut doc = document_with_plugins();
    let echo = doc.add("Echo", props! { value: value.clone() })?;
    assert_eq!(doc.output(echo, None)?, value);

    let plain =
        mesh.without_attributes(|_, _| true).with_attribute(Domain::Detail, "heat", Attribute::new([1.0]));
    let plain = plain.with_only(Kind::Patch, &[]);
    doc.set(echo, "value", plain.clone())?;
    assert_eq!(Hint::between(&plain, &doc.mesh(echo)?), Hint::empty());
    Ok(())
}

#[test]
fn a_painter_reads_in_place_and_hears_of_changes_through_a_plugins_collection() -> Result<()> {
    let (mut doc, mesh) = (document_with_plugins(), square(3.0));
    let child = doc.add("TellingPainter", props! {})?;
    let parent = doc.add("PluginMultiPainter", props! { painters: Value::list([child]) })?;
    let source = doc.add("Echo", props! { value: mesh.clone() })?;
    let instance = show(&mut doc, source, parent)?;
    doc.set_time(2.5);
    let selection = LiveSelection { mode: Component::Point, picked: [(instance, [2, 3].into())].into() };
    let told = format!(
        "node `TellingPainter`: points at {:?}, time 2.5, picked [[2, 3]], hints Ok([])",
        mesh.points().as_ptr()
    );
    assert_eq!(record(&mut doc, selection)?.errors[0].cause, told);

    for edited in [mesh.clone().with_points(square(1.0).points().clone()), Mesh::new([DVec3::X])] {
        doc.set(source, "value", edited)?;
        doc.scene()?;
    }
    let hints = format!("{:?}", [(4, Hint::GEOMETRY), (4, Hint::GEOMETRY | Hint::TOPOLOGY)]);
    assert_mentions!(&record(&mut doc, LiveSelection::default())?.errors[0].cause, &hints);
    Ok(())
}

#[test]
fn plugins_and_built_in_painters_build_shared_entries_once() -> Result<()> {
    let mut doc = document_with_plugins();
    let torus = doc.add("PolyTorus", props! {})?;
    let painters = ["HatchPainter", "WhiskerPainter", "PluginEdgePainter", "PluginFacePainter"];
    for painter in painters.into_iter().chain(["EdgePainter", "FacePainter"]) {
        let painter = doc.add(painter, props! {})?;
        show(&mut doc, torus, painter)?;
        assert_eq!(record(&mut doc, LiveSelection::default())?.errors, []);
        let cache = doc.cache();
        let builds = [
            cache.builds_of(geometry::triangles),
            cache.builds_of(geometry::face_normals),
            cache.builds_of(geometry::Edges::of),
        ];
        assert_eq!(builds, [1; 3]);
    }
    Ok(())
}

#[test]
fn what_a_plugin_keeps_for_a_mesh_goes_with_the_mesh() -> Result<()> {
    for painter in ["HatchPainter", "WhiskerPainter", "PluginSdsPainter", "PluginLodPainter"] {
        let (mut doc, mesh, watch) = (document_with_plugins(), square(2.0), Cache::default());
        let painter = doc.add(painter, props! {})?;
        let instance = show(&mut doc, mesh.clone(), painter)?;
        // These entries last as long as the arrays do.
        watch.bounds(&mesh);
        for recorded in record(&mut doc, LiveSelection::default())?.draws {
            watch.get(Bounds::of, (&recorded.draw.positions,));
        }
        drop(mesh);
        doc.set(instance, "input_mesh", Mesh::default())?;
        doc.clear_history();
        doc.scene()?;
        assert_eq!(watch.stats().entries, 0);
    }
    Ok(())
}

#[test]
fn a_faulty_painter_fails_alone() -> Result<()> {
    let faults = [
        ("panic", "panicked: the ink ran out"),
        ("vertex", "a draw uses vertex 4000, and has only 4"),
        ("component", "a draw stands for edge 4000, and the mesh has only 4"),
    ];
    for (fault, cause) in faults {
        let (mut doc, mut view) = (document_with_plugins(), view(plan())?);
        let faulty = doc.add("FaultyPainter", props! { name: "Pen", fault: fault })?;
        let sound = doc.add("PluginFacePainter", props! {})?;
        show(&mut doc, square(1.0), faulty)?;
        show(&mut doc, square(5.0), sound)?;
        view.render(doc.scene()?)?;
        assert_eq!(covered(&view.image()?), 100 * 100);
        assert_eq!(view.pick(doc.scene()?, [90, 110].into(), Component::Edge)?, None);
        assert_eq!(view.errors()[0].describe(&doc), format!("node `Pen`: {cause}"));
    }
    Ok(())
}

#[test]
fn a_plugins_node_depends_on_what_it_reads_and_its_mesh_is_checked() -> Result<()> {
    let (mut doc, file) = (document_with_plugins(), tempfile::NamedTempFile::new()?);
    let probe = doc.add("Probe", props! {})?;
    doc.mesh(probe)?;
    assert!(!doc.is_animated());

    doc.set(probe, "file", file.path().to_path_buf())?;
    doc.mesh(probe)?;
    doc.set_time(3.0);
    assert_eq!(doc.mesh(probe)?.points()[0], dvec3(3.0, 0.0, 0.0));
    std::fs::write(&file, "four")?;
    assert!(doc.check_files());
    assert_eq!(doc.mesh(probe)?.points()[0], dvec3(3.0, 4.0, 0.0));
    assert_eq!(doc.take_warnings(), ["node `Probe`: it read a file"]);

    doc.set(probe, "faces", [[0, 0, 9]])?;
    assert_mentions!(message(doc.mesh(probe)), "invalid mesh", "face 0: point 9 does not exist");
    Ok(())
}

#[test]
fn a_plugins_modifier_has_checked_properties_and_undo() -> Result<()> {
    let mut doc = document_with_plugins();
    let selection = Selection::Points(vec![1]);
    let inflate = doc.add("InflatePoints", props! { input_mesh: square(1.0), selection: selection })?;
    doc.set(inflate, "distance", 2)?;
    assert_eq!(doc.mesh(inflate)?.points()[..2], [dvec3(-1.0, -1.0, 0.0), dvec3(1.0, -1.0, 2.0)]);
    doc.undo();
    assert_eq!(doc.mesh(inflate)?.points()[1].z, 0.5);

    assert_mentions!(message(doc.set(inflate, "distance", "far")), "expected a finite number");
    assert_mentions!(message(doc.add("WhiskerPainter", props! { length: -1 })), "less than the minimum");
    assert_mentions!(message(doc.add("FaultyPainter", props! { fault: "none" })), "one of panic, vertex");
    Ok(())
}

#[test]
fn a_plugin_draws_a_texture_that_the_host_decodes() -> Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&[255, 0, 0])?;
    let texture = Texture { bytes: bytes.into(), is_opaque: true, decoder: k3d_formats::decode_texture };
    let mesh = square(5.0)
        .with_attribute(Domain::Detail, names::IMAGE, Attribute::new([texture]))
        .with_attribute(Domain::Detail, names::UV, Attribute::new([DVec2::ZERO]));

    let mut doc = document_with_plugins();
    let painter = doc.add("PluginTexturePainter", props! {})?;
    show(&mut doc, mesh, painter)?;
    let [red, green, ..] = picture(&mut view(plan())?, &mut doc)?.pixel(100, 100);
    assert!(red > 200 && green < 20, "{red}, {green}");
    Ok(())
}
