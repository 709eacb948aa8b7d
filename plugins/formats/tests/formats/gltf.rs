//! glTF.

use std::f64::consts::FRAC_1_SQRT_2;

use k3d_core::node::Type;
use k3d_core::prelude::*;
use k3d_core::{Document, props};
use serde_json::{Value, json};

use crate::{Folder, assert_fails, assert_says, at_corners, document, tetrahedron};

/// A file whose one mesh has the four corners of a unit square, in the order of a strip, as accessor 0.
/// `extra` is view 1, and `change` does the rest.
fn square(extra: &[u8], change: impl FnOnce(&mut Value)) -> Folder {
    let points = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0].map(f32::to_le_bytes);
    let mut root = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}, {}, {}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": extra.len()}],
        "buffers": [{"uri": "my%20data.bin", "byteLength": 48 + extra.len()}],
    });
    change(&mut root);
    Folder::new()
        .with("m.gltf", root.to_string())
        .with("my data.bin", [points.as_flattened(), extra].concat())
}

fn open(folder: &Folder, name: &str, up: Axis) -> Result<Document> {
    /// Draws nothing.
    #[derive(Painter)]
    struct Blank {}
    impl ImeshPainter for Blank {
        fn paint_mesh(&self, _: &Mesh, _: &mut PainterRenderState) -> Result<()> {
            Ok(())
        }
        fn select_mesh(&self, _: &Mesh, _: &mut PainterRenderState, _: &PainterSelectionState) -> Result<()> {
            Ok(())
        }
    }
    let mut registry = k3d_core::Registry::default();
    k3d_formats::register(registry.add::<Blank>());
    let mut doc = Document::new(registry.into());
    let painter = doc.add("Blank", props! {})?;
    doc.set_up(up)?;
    folder.cx.registry().format(name.as_ref())?.open(&folder.path(name), &mut doc, painter).map(|()| doc)
}

#[test]
fn each_mode_gives_the_primitives_of_the_specification() -> Result<()> {
    for (mode, kind, expected) in [
        (0, Kind::Particle, &[0, 1, 2, 3][..]),
        (1, Kind::Curve, &[0, 1, 2, 3]),
        (2, Kind::Curve, &[0, 1, 2, 3, 0]),
        (3, Kind::Curve, &[0, 1, 2, 3]),
        (5, Kind::Face, &[0, 1, 2, 1, 3, 2]),
        (6, Kind::Face, &[1, 2, 0, 2, 3, 0]),
    ] {
        let mesh =
            square(&[], |root| root["meshes"][0]["primitives"][0]["mode"] = mode.into()).read("m.gltf")?;
        assert_eq!(mesh.primitives(kind).values()[..], *expected);
    }
    Ok(())
}

#[test]
fn accessors_may_be_sparse_quantised_and_strided() -> Result<()> {
    let mesh = square(&[2, 0, 0, 0, 127, 0x80, 0, 9, 0, 0, 127, 9], |root| {
        root["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        root["accessors"][0] = json!({"componentType": 5120, "normalized": true, "count": 4, "type": "VEC3",
            "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 1, "byteOffset": 4}}});
    });
    assert_eq!(mesh.read("m.gltf")?.points()[1..3], [DVec3::ZERO, dvec3(1.0, -1.0, 0.0)]);
    let strided = square(&[1, 2, 3, 9, 4, 5, 6, 9, 7, 8, 9], |root| {
        root["bufferViews"][1]["byteStride"] = 4.into();
        root["accessors"][0] = json!({"bufferView": 1, "componentType": 5121, "count": 3, "type": "VEC3"});
    });
    assert_eq!(strided.read("m.gltf")?.points()[1], dvec3(4.0, 5.0, 6.0));
    Ok(())
}

#[test]
fn colours_become_srgb_and_primitives_on_one_accessor_share_their_points() -> Result<()> {
    let folder = square(&[], |root| {
        root["materials"] =
            json!([{"name": "Grey", "pbrMetallicRoughness": {"baseColorFactor": [0.214041, 1, 0, 0.5]}}]);
        root["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}, {"attributes": {"POSITION": 0}, "mode": 6}]);
        root["animations"] = json!([{}]);
    });
    let mesh = folder.read("m.gltf")?;
    let colors = at_corners::<Color>(&mesh, Kind::Face, names::COLOR);
    assert_eq!(
        (mesh.points().len(), colors[6], colors[0].map(|color| ((color.r * 1e4).round(), color.g, color.a))),
        (4, None, Some((5000.0, 1.0, 1.0)))
    );
    assert_says(&folder.warnings(), "`animations`");
    Ok(())
}

#[test]
fn nodes_become_parented_instances_of_one_mesh_and_only_a_z_up_document_turns_them() -> Result<()> {
    let copies = [0.0f32, 0.0, 0.0, 0.0, 0.0, 5.0].map(f32::to_le_bytes);
    let folder = square(copies.as_flattened(), |root| {
        root["accessors"][1] = json!({"bufferView": 1, "componentType": 5126, "count": 2, "type": "VEC3"});
        root["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 1}}]);
        root["nodes"] = json!([
            {"name": "Arm", "children": [1, 2, 3], "translation": [4500000.125, 0, 0], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]},
            {"name": "Hand", "mesh": 0, "scale": [-2, 1, 1]},
            {"name": "Hand", "mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}},
            {"camera": 0, "translation": [0, 0, 9]},
        ]);
    });
    let expected = Bounds { min: dvec3(4_499_999.125, -2.0, 0.0), max: dvec3(4_500_000.125, 1.0, 5.0) };
    let mut doc = open(&folder, "m.gltf", Axis::Y)?;
    for bounds in [doc.scene()?.bounds(), Bounds::of(folder.read("m.gltf")?.points())] {
        assert_close!(bounds.min, expected.min, 1e-8);
        assert_close!(bounds.max, expected.max, 1e-8);
    }
    assert_eq!(doc.get(doc.find("Hand2")?, "parent")?, &doc.find("Arm")?.into());
    assert_eq!((doc.nodes_giving(Type::Mesh).len(), doc.scene()?.batches().count()), (1, 1));
    assert_close!(doc.camera()?.context("it has one")?.axes().y_axis, DVec3::NEG_X);
    assert_close!(
        open(&folder, "m.gltf", Axis::Z)?.scene()?.bounds().max,
        dvec3(4_500_000.125, 0.0, 1.0),
        1e-8
    );
    Ok(())
}

#[test]
fn an_export_keeps_the_tree_and_stores_a_mesh_once() -> Result<()> {
    let (mut doc, folder, mesh) = (document(), Folder::new(), tetrahedron());
    let base = doc.add(
        "MeshInstance",
        props! { name: "Base \"1\"", input_mesh: mesh.clone(), visible: false, position: [0, 0, 3] },
    )?;
    let copies = Array::from([1.0, 2.0].map(|x| DAffine3::from_translation(x * DVec3::X)));
    doc.add(
        "MeshInstance",
        props! { name: "Row", input_mesh: mesh.clone(), parent: base, matrices: copies },
    )?;
    doc.add("MeshInstance", props! { input_mesh: mesh, color: "#ff0000" })?;
    doc.add("Camera", props! { eye: [0, -9, 0], orthographic: true })?;
    doc.export(&folder.path("m.gltf"))?;

    let root: Value = serde_json::from_slice(&std::fs::read(folder.path("m.gltf"))?)?;
    assert_eq!(
        [&root["accessors"], &root["meshes"]].map(|list| list.as_array().map(Vec::len)),
        [Some(2), Some(2)]
    );
    let mut back = open(&folder, "m.gltf", Axis::Z)?;
    assert_eq!(back.get(back.find("Row")?, "parent")?, &back.find("Base \"1\"")?.into());
    assert_close!(back.scene()?.bounds().max, dvec3(3.0, 1.0, 4.0));
    assert_close!(back.camera()?.context("it has one")?.eye, dvec3(0.0, -9.0, 0.0));
    assert_close!(Bounds::of(folder.read("m.gltf")?.points()).max, dvec3(3.0, 4.0, 0.0));
    Ok(())
}

#[test]
fn a_fault_is_named_and_a_false_count_allocates_nothing() {
    for (pointer, value, expected) in [
        (
            "/accessors/0/count",
            json!(5),
            "mesh 0: accessor 0: it declares 5 values, which need 60 bytes, and its view has 48",
        ),
        (
            "/accessors/0",
            json!({"componentType": 5126, "count": 4e9 as u64, "type": "VEC3"}),
            "far more values than a file of its size",
        ),
        ("/bufferViews/0/byteLength", json!(u64::MAX), "buffer view 0 reaches past"),
        ("/buffers/0/byteLength", json!(99), "truncated: buffer 0 has 48 bytes"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/buffers/0/uri", json!("../notes.txt"), "is not beside it"),
        ("/buffers/0/uri", json!("https://example.invalid/m.bin"), "k3d fetches nothing"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor 7 does not exist; the file has 3"),
        ("/meshes/0/primitives/0/mode", json!(4), "4 indices, and needs 3 for each"),
        ("/nodes/0", json!({"children": [0]}), "node 0 has two parents, or is its own ancestor"),
        ("/nodes/0/mesh", json!(1), "node 0: mesh 1 does not exist"),
        ("/nodes/0/mesh", json!("a"), "line 1 column"),
        ("/asset/version", json!("1.0"), "k3d reads glTF 2"),
    ] {
        assert_fails(
            square(&[], |root| *root.pointer_mut(pointer).unwrap() = value).read("m.gltf"),
            expected,
        );
    }
    let packed = square(&[], |root| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert_fails(packed.read("m.gltf"), "needs the extension `KHR_draco_mesh_compression`");
}
