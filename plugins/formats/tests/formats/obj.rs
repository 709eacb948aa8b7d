//! Reading and writing OBJ.

use std::fs;

use fastrand::Rng;
use k3d_core::geometry::Tolerance;
use k3d_core::node::{MeshFormat, Placed};
use k3d_core::prelude::*;
use k3d_formats::Obj;

use crate::{assert_fails, at_corners, placed};

/// The mesh of `m.obj` among `files`, and the warnings.
fn read_among(files: &[(&str, &[u8])]) -> Result<(Mesh, Vec<String>)> {
    let (folder, cx) = (tempfile::tempdir()?, Context::default());
    files.iter().try_for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes))?;
    let mesh = Obj.read(&folder.path().join("m.obj"), &cx)?;
    mesh.validate().expect("a reader gives only valid meshes");
    Ok((mesh, cx.warnings()))
}

fn read(text: impl AsRef<[u8]>) -> Result<Mesh> {
    Ok(read_among(&[("m.obj", text.as_ref())])?.0)
}

fn round_trip(meshes: &[Placed]) -> Result<Mesh> {
    let (folder, cx) = (tempfile::tempdir()?, Context::default());
    Obj.write(&folder.path().join("m.obj"), &meshes.iter().cloned().collect(), &cx)?;
    Obj.read(&folder.path().join("m.obj"), &cx)
}

const CLEAN: &str = "v 0 0 0\nv 2 0 0\nv 2 0.5 0\nv 0 0.5 0\ng top\nf 1 2 3 4\n";

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() -> Result<()> {
    let utf16 = Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read(utf16)?, read(CLEAN)?);
    for text in [
        format!("\u{feff}{}", CLEAN.trim_end().replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', " \t").replace('\n', "  \n\n\t"),
        CLEAN.replace('v', "V").replace('f', "F").replace('g', "G") + "\x1a",
        CLEAN.replace('\n', " # a note\n# from C:\\parts\\\n"),
        CLEAN.replace(" 0 ", " 0\\\r\n  ").replace(" 3", " \\ \n3"),
        CLEAN.replace("v 2", "v +2.").replace("0.5", "5E-1").replace("1 2 3 4", "-4 +2 -2 4"),
        CLEAN.replace("1 2 3 4", "1/1/1 2/2/2 3// 4/0/0").replace(" 0\n", " 0 1\n"),
    ] {
        assert_eq!(read(&text)?, read(CLEAN)?, "{text:?}");
    }
    Ok(())
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_cause() {
    for (text, expected) in [
        ("v 0 0 0\r\nv 1,5 0 0", "line 2: \"1,5\" is not a number; the format needs a decimal point"),
        ("v 0 0 0\rv 1 2", "line 2: expected 3 numbers, found 2"),
        ("v 0 nan 0", "line 1: \"nan\" is not a finite number"),
        ("v 0 0 1.#QNAN", "\"1.#QNAN\" is not a number"),
        ("v 0 0 0\n\nf 1 1 2", "line 3: vertex 2 does not exist; the file has 1"),
        ("v 0 0 0\nf 1 1 4294967297", "vertex 4294967297 does not exist"),
        ("v 0 0 0\nf 0 1 1", "line 2: there is no vertex 0"),
        ("v 0 0 0\nf 1 1 -2\nv 0 0 0", "line 2: vertex -2 counts back past the start"),
        ("v 0 0 0\nvt 0 0\nf 1/1 1/2 1/1", "texture coordinate 2 does not exist"),
        ("v 0 0 0\nf 1 1 1.5", "\"1.5\" is not a corner"),
        ("v 0 0 0\n1 2 3", "line 2: \"1\" is not an OBJ keyword"),
        ("v 0 0 0\nv1 2 3", "line 2: \"v1\" is not an OBJ keyword"),
        ("<html>", "not an OBJ keyword"),
        ("# Nothing", "it has no vertices"),
    ] {
        let error = format!("{:#}", read(text).expect_err(text));
        assert!(error.contains("m.obj: ") && error.contains(expected), "{error}");
    }
}

#[test]
fn materials_give_colours_and_what_is_skipped_is_named() -> Result<()> {
    let obj = "mtllib my paints.mtl\nmtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nusemtl Material #2\nf 1 2 3\nf 1 2\nlod 3\n";
    let mtl = "newmtl Material #2\n\td 0.5\n\tKd 1 0.5 0\n\tmap_Kd -s 2 2 1 maps\\old wood.png\n";
    let (mesh, warnings) = read_among(&[("m.obj", obj.as_bytes()), ("my paints.mtl", mtl.as_bytes())])?;

    let orange = Some(Color::rgb(1.0, 0.5, 0.0).with_alpha(0.5));
    assert_eq!(at_corners(&mesh, Kind::Face, names::COLOR), [None, None, None, orange, orange, orange]);
    assert_eq!(at_corners(&mesh, Kind::Curve, names::COLOR), [orange; 2]);
    assert!(
        at_corners::<String>(&mesh, Kind::Face, names::TEXTURE)[3]
            .as_ref()
            .is_some_and(|path| path.ends_with("/maps/old wood.png"))
    );
    for (warning, expected) in warnings.iter().zip(["`lod`", "too few vertices", "gone.mtl", "old wood.png"])
    {
        assert!(warning.contains(expected), "{warning}");
    }
    assert_eq!(warnings.len(), 4);
    Ok(())
}

#[test]
fn vertex_colours_may_be_fractions_or_bytes() -> Result<()> {
    for text in ["v 0 0 0 1 0.2 0\nv 0 0 0\np 1 2", "v 0 0 0 255 51 0\nv 0 0 0\np 1 2"] {
        assert_eq!(
            at_corners(&read(text)?, Kind::Particle, names::COLOR),
            [Some(Color::rgb(1.0, 0.2, 0.0)), None]
        );
    }
    Ok(())
}

#[test]
fn relative_indices_groups_and_joined_lines_cross_the_pieces_of_a_large_file() -> Result<()> {
    let row = |at: u32| {
        format!(
            "{}v {at} \\\r\n 0 0\r\nvt {at}\r\nl -1/-1 \\\n{}/1\n",
            if at.is_multiple_of(50_000) { format!("g {at}\n") } else { String::new() },
            -i64::from(at / 2) - 1
        )
    };
    let mesh = read((0..120_000).map(row).collect::<String>())?;

    let (uvs, groups) = (
        at_corners::<DVec2>(&mesh, Kind::Curve, names::UV),
        at_corners::<String>(&mesh, Kind::Curve, names::GROUP),
    );
    assert_eq!(mesh.primitives(Kind::Curve).len(), 120_000);
    for (line, at) in mesh.primitives(Kind::Curve).rows().zip(0u32..) {
        assert_eq!((line, mesh.points()[at as usize].x), (&[at, at - at / 2][..], f64::from(at)));
        assert_eq!(
            (uvs[2 * at as usize], &groups[2 * at as usize]),
            (Some(dvec2(at.into(), 0.0)), &Some((at / 50_000 * 50_000).to_string()))
        );
    }
    Ok(())
}

fn random_mesh(random: &mut Rng) -> Mesh {
    let mut real = || (random.f64() - 0.5) * 10f64.powi(random.i32(-20..20));
    let vectors = Array::from_iter((0..9).map(|_| dvec3(real(), real(), real())));
    let colors = Attribute::partial(
        (0..9).map(|_| random.bool().then(|| Color::rgb(random.f32(), 0.0, 1.0))).collect(),
    );
    let mut mesh = Mesh::new(vectors.clone()).with_attribute(Domain::Point, names::COLOR, colors);
    for (kind, sizes) in Kind::ALL.into_iter().zip([3..8, 2..5, 1..2]) {
        let block = Ragged::from_iter(
            (0..random.u32(0..6))
                .map(|_| Vec::from_iter((0..random.u32(sizes.clone())).map(|_| random.u32(0..9)))),
        );
        for name in [names::GROUP, names::OBJECT, names::MATERIAL] {
            let labels = (0..block.len())
                .map(|_| random.choice([None, Some("a b"), Some("蓋")]).flatten().map(String::from));
            mesh = mesh.with_attribute(Domain::Primitive(kind), name, Attribute::partial(labels.collect()));
        }
        mesh = mesh.with_primitives(kind, block);
    }
    let rows = Array::from_iter(mesh.faces().corners().iter().map(|_| random.u32(0..9)));
    let uvs = Attribute::indexed(Array::from_iter(vectors.iter().map(|vector| vector.truncate())), rows);
    mesh.with_attribute(Domain::FACE_CORNER, names::UV, uvs).with_attribute(
        Domain::Point,
        names::NORMAL,
        Attribute::new(vectors),
    )
}

#[test]
fn any_mesh_comes_back_exactly() -> Result<()> {
    for seed in 0..100 {
        let mesh = random_mesh(&mut Rng::with_seed(seed));
        let back = round_trip(&[placed(&mesh)])?;
        assert_eq!(back.points(), mesh.points());
        assert_eq!(
            at_corners::<DVec2>(&back, Kind::Face, names::UV),
            at_corners(&mesh, Kind::Face, names::UV)
        );
        assert_eq!(
            at_corners::<DVec3>(&back, Kind::Face, names::NORMAL),
            at_corners(&mesh, Kind::Face, names::NORMAL)
        );
        for kind in Kind::ALL {
            assert_eq!(back.primitives(kind), mesh.primitives(kind));
            assert_eq!(at_corners::<Color>(&back, kind, names::COLOR), at_corners(&mesh, kind, names::COLOR));
            for name in [names::GROUP, names::OBJECT, names::MATERIAL] {
                assert_eq!(
                    at_corners::<String>(&back, kind, name),
                    at_corners(&mesh, kind, name),
                    "{name}, seed {seed}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn damage_gives_a_valid_mesh_or_an_error() {
    let sound = b"mtllib a\nv 0 0 0 1 1 1\nv 1 0 0\nv 0 1 \\\n0\nvt 0 1\nvn 0 0 1\ng \xc3\xa9\nf 1/1/1 -1/-1/-1 2//1\nl 1 2\np 3 # x\n";
    let mut random = Rng::with_seed(7);
    let accepted = (0..3000).filter(|_| {
        let mut bytes = sound[..random.usize(1..=sound.len())].to_vec();
        for _ in 0..random.u32(0..4) {
            let place = random.usize(..bytes.len());
            bytes[place] = if random.bool() { sound[random.usize(..sound.len())] } else { random.u8(..) };
        }
        read(bytes).is_ok()
    });
    assert!((100..2900).contains(&accepted.count()));
}

#[test]
fn names_stay_text_and_instances_keep_their_colours_and_normals() -> Result<()> {
    let mesh = read("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1")?;
    let flipped = DAffine3::from_scale(dvec3(1.0, 1.0, -2.0));
    let hostile =
        Placed { name: "a\nv 9 9 9\\".into(), color: Some(Color::WHITE), matrix: flipped, ..placed(&mesh) };

    let back = round_trip(&[hostile, placed(&mesh)])?;

    assert_eq!((back.points().len(), back.faces().face(0).normal(back.points())), (6, DVec3::NEG_Z));
    assert_eq!(at_corners(&back, Kind::Face, names::NORMAL)[2..4], [Some(DVec3::NEG_Z), Some(DVec3::Z)]);
    assert_eq!(at_corners(&back, Kind::Face, names::COLOR)[2..4], [Some(Color::WHITE), None]);
    assert_eq!(at_corners(&back, Kind::Face, names::OBJECT)[0], Some("a_v 9 9 9_".to_owned()));
    Ok(())
}

#[test]
fn writing_spares_another_program_s_materials_and_names_what_it_leaves_out() -> Result<()> {
    let (folder, cx) = (tempfile::tempdir()?, Context::default());
    fs::write(folder.path().join("m.mtl"), "newmtl precious")?;
    let mesh = read(CLEAN)?.with_attribute(Domain::FACE, "heat", Attribute::new([1.0]));
    for _ in 0..2 {
        Obj.write(
            &folder.path().join("m.obj"),
            &FromIterator::from_iter([Placed { color: Some(Color::WHITE), ..placed(&mesh) }]),
            &cx,
        )?;
    }
    assert_eq!(fs::read_to_string(folder.path().join("m.mtl"))?, "newmtl precious");
    assert!(fs::read_to_string(folder.path().join("m.obj"))?.starts_with("mtllib m.2.mtl\n"));
    assert_eq!(fs::read_dir(folder.path())?.count(), 3);
    assert_eq!(cx.warnings()[0], "OBJ cannot hold these attributes, so they were left out: face `heat`");
    Ok(())
}

#[test]
fn free_form_curves_and_trimmed_surfaces_have_the_shapes_of_their_formulas() -> Result<()> {
    let corner = 0.5f64.sqrt();
    let text = format!(
        "v 1 0 0\nv 1 1 0 {corner}\nv 0 1 0\ncstype rat bspline\ndeg 2\ncurv 0 1 1 2 3\nparm u 0 0 0 1 1 1\nend
        vp 1 1\nvp 2 1\nvp 1 3\ncstype bezier\ndeg 1\ncurv2 -3 -2 -1 -3\nparm u 0 1 2 3\nend
        v 0 0 5\nv 4 0 5\nv 0 4 5\nv 4 4 5\ndeg 1 1\ng lid\nsurf 0 3 0 4 -4 -3 -2 -1\nparm u 0 4\nparm v 0 4\nhole 0 1 1 1 3 1\nend
        cstype taylor\nsurf 0 1 0 1 4 5 6 7\nend"
    );
    let (mesh, warnings) = read_among(&[("m.obj", text.as_bytes())])?;
    let straight = mesh.tessellated(Tolerance::EXPORT)?;
    assert_close!(straight.info(&Cache::default()).area, 3.0 * 4.0 - 1.0);
    assert_eq!(at_corners(&straight, Kind::Face, names::GROUP)[0], Some(String::from("lid")));
    straight.primitives(Kind::Curve)[0]
        .iter()
        .for_each(|&point| assert_close!(straight.points()[point as usize].length(), 1.0));
    assert!(mesh.points().len() == 7 && warnings[0].ends_with("`taylor`"));

    assert_fails(
        read(text.replace("0 0 0 1 1 1", "0 0 0 1 2 2 2")),
        "line 8: it has 3 points, and its form needs 4",
    );
    assert_fails(read(text.replace("1 3 1\n", "1 3 2\n")), "line 26: `curv2` 2 does not exist");
    assert_fails(read(text.trim_end_matches("end")), "line 29: it is truncated");
    Ok(())
}
