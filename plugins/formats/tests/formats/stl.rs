//! STL.

use k3d_core::node::{Encoding, Placed};
use k3d_core::prelude::*;

use crate::{Folder, assert_fails, assert_says, at_corners, placed, read, tetrahedron};

const TEXT: &str = "solid left part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid left part\n\
    solid\nfacet normal -1.#IND nan 0\nouter loop\nvertex 1 0 -0\nvertex 1 1 0\nvertex 0 1e0 0\nendloop\nendfacet\nendsolid\n";

fn binary() -> Result<Vec<u8>> {
    let folder = Folder::new();
    folder.write("m.stl", &[placed(&tetrahedron())], Encoding::Binary)?;
    Ok(std::fs::read(folder.path("m.stl"))?)
}

#[test]
fn equal_corners_are_welded_and_solids_keep_their_names_however_the_text_was_saved() -> Result<()> {
    let mesh = read("m.stl", TEXT)?;
    assert_eq!(mesh.faces().corners()[..], [0, 1, 2, 1, 3, 2]);
    assert_eq!(
        at_corners::<String>(&mesh, Kind::Face, names::OBJECT)[2..4],
        [Some("left part".into()), Some("solid 2".into())]
    );
    let utf16 = Vec::from_iter(format!("\u{feff}{TEXT}").encode_utf16().flat_map(u16::to_le_bytes));
    for text in [
        format!("\u{feff}\r\n{}\x1a", TEXT.replace('\n', "\r\n")).into(),
        TEXT.replace('\n', "\r").into(),
        TEXT.to_uppercase().into(),
        utf16,
    ] {
        assert_eq!(read("m.STL", text)?.faces(), mesh.faces());
    }
    Ok(())
}

#[test]
fn a_large_text_file_reads_across_its_pieces() -> Result<()> {
    let mesh = read("m.stl", TEXT.repeat(9000))?;
    assert_eq!((mesh.points().len(), mesh.faces().len()), (4, 18_000));
    assert_fails(
        read("m.stl", TEXT.repeat(9000) + "facet\nvertex 0,5 0 0"),
        "line 162002: \"0,5\" is not a finite number; the format needs a decimal point",
    );
    Ok(())
}

#[test]
fn a_binary_file_is_known_by_its_size_whatever_its_header_says() -> Result<()> {
    let mut bytes = binary()?;
    bytes[..6].copy_from_slice(b"solid ");
    assert_eq!(read("m.stl", &bytes)?.info(&Cache::default()).volume, Some(1.0 / 6.0));
    assert_fails(
        read("m.stl", &bytes[..200]),
        "truncated: the header declares 4 facets, and the file ends after 2",
    );

    bytes[80..84].fill(0);
    bytes[132..134].copy_from_slice(&0xfc00u16.to_le_bytes());
    let folder = Folder::new().with("m.stl", &bytes);
    assert_eq!(
        at_corners(&folder.read("m.stl")?, Kind::Face, names::COLOR)[2..4],
        [Some(Color::rgb(1.0, 0.0, 0.0)), None]
    );
    assert_says(&folder.warnings(), "declares 0 facets, and all 4");
    bytes[80..84].fill(255);
    assert_fails(read("m.stl", &bytes), "declares 4294967295 facets");
    assert_fails(read("m.stl", ""), "m.stl: the file is empty");
    Ok(())
}

#[test]
fn a_file_that_is_not_watertight_says_how_many_edges_are_at_fault() -> Result<()> {
    let fin = tetrahedron()
        .with_points([DVec3::ZERO, DVec3::X, DVec3::NEG_Y, DVec3::NEG_Z])
        .with_only(Kind::Face, &[0]);
    let apart = Placed { matrix: DAffine3::from_translation(DVec3::splat(5.0)), ..placed(&tetrahedron()) };
    for (meshes, expected) in [
        (vec![placed(&tetrahedron()), apart], ""),
        (
            vec![placed(&tetrahedron()), placed(&fin)],
            "the STL file is not watertight: it has 2 open edges and 1 non-manifold edges",
        ),
    ] {
        let folder = Folder::new();
        folder.write("m.stl", &meshes, Encoding::Binary)?;
        assert_eq!(folder.warnings(), expected);
    }
    assert_fails(
        Folder::new().write("m.stl", &[placed(&Mesh::new([DVec3::X]))], Encoding::Binary),
        "there are none",
    );
    Ok(())
}
