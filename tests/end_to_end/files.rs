//! Saving and opening documents.

use std::fs;
use std::path::Path;

use k3d_core::prelude::*;
use k3d_core::{Document, props};

use crate::support::*;

fn read(text: &str) -> Result<Document> {
    Document::from_text(k3d_app::registry(), text, Path::new("/"))
}

#[test]
fn only_what_was_set_is_saved_and_numbers_keep_every_digit() -> Result<()> {
    let mut doc = document();
    let cube = doc.add("PolyCube", props! { width: 0.1 + 0.2 })?;
    doc.add(
        "MeshInstance",
        props! { name: "A \"cube\"", input_mesh: cube, position: [4500000.123, 0.0, 1e-300] },
    )?;
    let text = doc.to_text(Path::new("/"))?;
    assert_eq!(
        text,
        r#"(
    version: 1,
    up: "z",
    nodes: [
        (
            name: "PolyCube",
            type: "PolyCube",
            properties: {
                "width": 0.30000000000000004,
            },
        ),
        (
            name: "A \"cube\"",
            type: "MeshInstance",
            properties: {
                "input_mesh": (node: "PolyCube"),
                "position": [4500000.123, 0.0, 1e-300],
            },
        ),
    ],
)
"#
    );
    assert_eq!(read(&text)?.to_text(Path::new("/"))?, text);
    Ok(())
}

#[test]
fn what_this_version_does_not_know_is_kept_and_fails_only_its_node() -> Result<()> {
    let mut doc = read(
        r#"(version: 1, nodes: [
            (name: "Hatch", type: "HatchPainter", properties: (pens: [(width: 0.5, source: (node: "Cube", output: "x"))])),
            (name: "Cube", type: "PolyCube", properties: (widht: 2)),
            (name: "Grid", type: "PolyGrid", properties: (rows: "many")),
            (name: "Torus", type: "PolyTorus"),
        ])"#,
    )?;
    assert_mentions!(message(doc.mesh(doc.find("Cube")?)), "did you mean `width`?");
    assert_mentions!(message(doc.mesh(doc.find("Grid")?)), "rows: expected a whole number");
    assert_eq!(doc.mesh(doc.find("Torus")?)?.faces().len(), 32 * 16);
    let saved = doc.to_text(Path::new("/"))?;
    assert_mentions!(
        &saved,
        "HatchPainter",
        r#"[{"source": (node: "Cube", output: "x"), "width": 0.5}]"#,
        r#""widht": 2"#,
        "many"
    );
    Ok(())
}

#[test]
fn a_damaged_document_is_refused_with_its_line_and_cause() {
    let twist = |name, input| {
        format!("\n(name: \"{name}\", type: \"TwistPoints\", properties: (input_mesh: (node: \"{input}\"))),")
    };
    let nodes = |nodes: &[String]| format!("(version: 1, nodes: [{}])", nodes.concat());
    assert_mentions!(message(read("(version: 1,\nnodes: [\n(name: \"A\"")), "line 3");
    assert_mentions!(message(read("(version: 3, layers: [])")), "format 3, from a newer k3d");
    assert_mentions!(
        message(read(&nodes(&[twist("A", "A"), twist("A", "A")]))),
        "line 3",
        "already a node called `A`"
    );
    assert_mentions!(
        message(read(&nodes(&[twist("A", "Gone")]))),
        "line 2",
        "input_mesh: there is no node `Gone`"
    );
    assert_mentions!(message(read(&nodes(&[twist("A", "B"), twist("B", "A")]))), "cycle: A -> B -> A");
    let deep = format!("(name: \"A\", type: \"X\", properties: (a: {}", "[".repeat(100_000));
    assert_mentions!(message(read(&nodes(&[deep]))), "line 1", "values nest too deeply");
}

#[test]
fn a_document_moves_with_its_files_and_hears_when_they_change() -> Result<()> {
    let root = tempfile::tempdir()?;
    let (first, moved) = (root.path().join("first"), root.path().join("mövéd"));
    ["scenes", "meshes"].iter().try_for_each(|folder| fs::create_dir_all(first.join(folder)))?;
    fs::write(first.join("meshes/dot.obj"), "v 1 2 3")?;
    k3d_app::open(&[first.join("meshes/dot.obj")])?.save(&first.join("scenes/dot.ron"))?;
    fs::rename(&first, &moved)?;

    // As Notepad would save it.
    let text = fs::read_to_string(moved.join("scenes/dot.ron"))?;
    assert_mentions!(&text, r#""file": "../meshes/dot.obj""#);
    fs::write(moved.join("scenes/dot.ron"), format!("\u{feff}{}", text.replace('\n', "\r\n")))?;
    let mut doc = k3d_app::open(&[moved.join("scenes/dot.ron")])?;
    assert_eq!(doc.scene()?.bounds().centre(), dvec3(1.0, 2.0, 3.0));

    fs::write(moved.join("meshes/dot.obj"), "v 4 5 6")?;
    doc.file_changed(&moved.join("meshes/dot.obj"));
    assert_eq!(doc.scene()?.bounds().centre(), dvec3(4.0, 5.0, 6.0));

    doc.save(&moved.join("top.ron"))?;
    assert_mentions!(fs::read_to_string(moved.join("top.ron"))?, r#""file": "meshes/dot.obj""#);
    Ok(())
}

#[test]
fn every_example_is_as_k3d_would_save_it_and_draws() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").canonicalize()?;
    let list =
        |folder: &Path| fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>();
    let examples = ["", "poly", "gears", "painters"]
        .iter()
        .map(|name| list(&folder.join(name)))
        .collect::<Result<Vec<_>>>()?
        .concat();
    assert!(examples.len() > 4);
    let opens =
        |path: &Path| path.extension() == Some("ron".as_ref()) || path.parent() == Some(&folder.join("poly"));
    for path in examples.into_iter().filter(|path| opens(path)) {
        let mut doc = k3d_app::open(std::slice::from_ref(&path))?;
        if path.extension() == Some("ron".as_ref()) {
            assert_eq!(doc.to_text(&k3d_core::files::folder_of(&path)?)?, fs::read_to_string(&path)?);
        }
        doc.set_picture_size([200, 200].into());
        let mut view = view(doc.camera_or_framing()?)?;
        assert!(covered(&picture(&mut view, &mut doc)?) > 1000, "{}", path.display());
        assert_eq!(doc.take_warnings(), [""; 0]);
    }
    Ok(())
}
