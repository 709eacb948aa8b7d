//! PLY.

use k3d_core::node::Encoding;
use k3d_core::prelude::*;

use crate::{Folder, assert_fails, assert_says, at_corners, placed, read, tetrahedron};

const SQUARE: &str = "ply\nformat ascii 1.0\ncomment a square\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n612345.678 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n";

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one_with_every_digit() -> Result<()> {
    let clean = read("m.ply", SQUARE)?;
    assert_eq!(clean.points()[1].x, 612_345.678);
    for text in [
        format!("\u{feff}{}", SQUARE.trim_end().replace('\n', "\r\n")),
        SQUARE.replace('\n', "\r"),
        SQUARE.replace(' ', " \t").replace('\n', " \n\n"),
        SQUARE.to_uppercase(),
    ] {
        assert_eq!(read("m.PLY", text)?, clean);
    }
    Ok(())
}

#[test]
fn data_that_starts_with_a_line_feed_is_not_taken_for_the_end_of_a_line() -> Result<()> {
    for end in ["\n", "\r", "\r\n"] {
        let header = "ply|format binary_big_endian 1.0|element vertex 1|property uint8 id|property int16 x|property char y|end_header|";
        let mesh = read("m.ply", [header.replace('|', end).as_bytes(), &[10, 0xff, 0xfe, 3]].concat())?;
        assert_eq!(
            (mesh.points()[0], mesh.attribute(Domain::Point, "id").and_then(|id| id.get(0))),
            (dvec3(-2.0, 3.0, 0.0), Some(&10i64))
        );
    }
    Ok(())
}

#[test]
fn every_property_is_an_attribute_and_other_elements_are_named() -> Result<()> {
    let text = "ply\nformat ascii 1.0\nelement material 1\nproperty float shine\n\
        element face 3\nproperty short part\nproperty list uchar uint vertex_index\nproperty list uchar float texcoord\n\
        element vertex 3\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nproperty double x\nproperty double y\nproperty double z\nproperty float quality\n\
        end_header\n0.5\n7 2 0 1 0\n8 3 0 1 2 6 0 0 1 0 0.5 1\n9 3 2 1 0 0\n255 0 51 0 0 0 nan\n0 0 0 1 0 0 2\n0 0 0 0 1 0 3";
    let folder = Folder::new().with("m.ply", text);
    let mesh = folder.read("m.ply")?;
    assert_eq!(at_corners(&mesh, Kind::Face, "part")[2..4], [Some(8i64), Some(9)]);
    assert_eq!(at_corners(&mesh, Kind::Face, names::UV)[2..4], [Some(dvec2(0.5, 1.0)), None]);
    assert_eq!(at_corners(&mesh, Kind::Face, names::COLOR)[0], Some(Color::rgb(1.0, 0.0, 0.2)));
    assert!(at_corners::<f64>(&mesh, Kind::Face, "quality")[0].is_some_and(f64::is_nan));
    assert_eq!(mesh.primitives(Kind::Curve)[0], [0, 1]);
    assert_says(&folder.warnings(), "no part of a mesh: `material`");
    Ok(())
}

#[test]
fn strips_become_triangles_that_face_one_way() -> Result<()> {
    let mesh = read("m.ply", SQUARE.replace("face", "tristrips").replace("4 0 1 2 3", "8 0 1 3 2 -1 0 0 1"))?;
    assert_eq!(mesh.faces().corners()[..], [0, 1, 3, 3, 1, 2]);
    Ok(())
}

#[test]
fn a_fault_has_its_line_or_offset_and_a_false_count_allocates_nothing() -> Result<()> {
    for (from, to, expected) in [
        ("4 0 1 2 3", "4 0 1 2 4", "line 15: vertex 4 does not exist; the file has 4"),
        ("4 0 1 2 3", "4 0 1 -2 3", "line 15: vertex -2 does not exist"),
        ("face 1", "face 2", "declares 2 rows of `face`, and the file ends after 1"),
        ("vertex 4", "vertex 4000000000000", "declares 4000000000000 rows of `vertex`"),
        ("4 0 1 2 3", "4000000000 0 1 2 3", "line 15: it is truncated"),
        ("1 1 0\n", "1 1 0 1\n", "more numbers than the header declares"),
        ("1 1 0\n", "1 1,5 0\n", "line 13: \"1,5\" is not a number"),
        ("1 1 0\n", "1 inf 0\n", "line 13: vertex 2 is not finite"),
        ("float y", "real y", "line 6: \"real\" is not a PLY type"),
        ("end_header\n", "", "line 10: `0 0 0` is not a line of a PLY header"),
        ("ply\n", "<html>\n", "not a PLY file"),
    ] {
        assert_fails(read("m.ply", SQUARE.replace(from, to)), expected);
    }
    let folder = Folder::new();
    folder.write("m.ply", &[placed(&tetrahedron())], Encoding::Binary)?;
    let bytes = std::fs::read(folder.path("m.ply"))?;
    assert_fails(
        read("m.ply", &bytes[..bytes.len() - 1]),
        &format!("offset {}: it is truncated", bytes.len() - 13),
    );
    Ok(())
}

#[test]
fn a_name_stays_one_word() -> Result<()> {
    let named = |mesh: Mesh, name| mesh.with_attribute(Domain::Point, name, Attribute::new([1.0; 4]));
    let (mesh, folder) = (["a\nend_header", "x"].into_iter().fold(tetrahedron(), named), Folder::new());
    folder.write("m.ply", &[placed(&mesh)], Encoding::Ascii)?;
    assert_eq!(folder.read("m.ply")?, ["a_end_header", "x_"].into_iter().fold(tetrahedron(), named));
    Ok(())
}
