//! What every writer and reader must keep.

use fastrand::Rng;
use k3d_core::glam::DVec4;
use k3d_core::mesh::{Site, Texture};
use k3d_core::node::{Encoding, Placed};
use k3d_core::prelude::*;

use crate::{Folder, PIXEL, at_corners, placed, tetrahedron};

const ALL: [(&str, Encoding); 8] = [
    ("m.obj", Encoding::Ascii),
    ("m.ply", Encoding::Ascii),
    ("m.ply", Encoding::Binary),
    ("m.ply", Encoding::BigEndian),
    ("m.stl", Encoding::Ascii),
    ("m.stl", Encoding::Binary),
    ("m.gltf", Encoding::Binary),
    ("m.glb", Encoding::Binary),
];

fn random_mesh(random: &mut Rng, most_corners: usize) -> Mesh {
    let count = random.usize(most_corners..20);
    let face = |_| {
        random.choose_multiple(
            0..count as u32,
            3 + (count + random.get_seed() as usize % 97) % (most_corners - 2),
        )
    };
    let faces = Faces::from_iter((0..count).map(face));
    let (corners, mut vector) =
        (faces.corners().len(), || DVec4::from_array([(); 4].map(|()| random.f64() * 2.0 - 1.0)));
    let mut some = |count| Vec::from_iter((0..count).map(|_| vector())).into_iter();
    let color = |value: DVec4| Color::from(((value.abs() * 255.0).round() / 255.0).as_vec4());
    Mesh::new(Array::from_iter(some(count).map(DVec4::truncate)))
        .with_faces(faces)
        .with_attribute(Domain::Point, names::COLOR, Attribute::new(Array::from_iter(some(count).map(color))))
        .with_attribute(
            Domain::Point,
            names::NORMAL,
            Attribute::new(Array::from_iter(some(count).map(|value| value.truncate().normalize()))),
        )
        .with_attribute(
            Domain::Point,
            "heat",
            Attribute::new(Array::from_iter(some(count).map(|value| value.x))),
        )
        .with_attribute(
            Domain::FACE,
            "flow",
            Attribute::new(Array::from_iter(some(count).map(DVec4::truncate))),
        )
        .with_attribute(
            Domain::FACE_CORNER,
            names::UV,
            Attribute::new(Array::from_iter(some(corners).map(|value| dvec2(value.x, value.y)))),
        )
}

#[test]
fn a_random_mesh_comes_back_from_ply_exactly_in_every_encoding() -> Result<()> {
    let mut random = Rng::with_seed(1);
    for encoding in [Encoding::Ascii, Encoding::Binary, Encoding::BigEndian].repeat(20) {
        let mesh = random_mesh(&mut random, 7);
        let lists =
            Array::from_iter(mesh.points().iter().map(|_| vec![random.i64(-9..9); random.usize(0..3)]));
        let mesh = mesh
            .with_primitives(Kind::Curve, Ragged::uniform(vec![[0, 1], [2, 1]]))
            .with_attribute(Domain::Primitive(Kind::Curve), "id", Attribute::new([-5i64, 70_000]))
            .with_attribute(Domain::Point, "bones", Attribute::new(lists))
            .with_attribute(Domain::Detail, "epoch", Attribute::new([dvec2(0.1, 1e300)]));
        let folder = Folder::new();
        folder.write("m.ply", &[placed(&mesh)], encoding)?;
        let back = folder.read("m.ply")?;
        assert_eq!(
            at_corners::<DVec2>(&back, Kind::Face, names::UV),
            at_corners(&mesh, Kind::Face, names::UV)
        );
        assert_eq!(
            (back.without_attribute(names::UV), folder.warnings()),
            (mesh.without_attribute(names::UV), String::new())
        );
    }
    Ok(())
}

#[test]
fn each_corner_of_random_triangles_comes_back_with_all_that_the_format_holds() -> Result<()> {
    let mut random = Rng::with_seed(2);
    for (name, encoding) in ALL.repeat(10) {
        let (mesh, folder) = (random_mesh(&mut random, 3), Folder::new());
        folder.write(name, &[placed(&mesh)], encoding)?;
        let back = folder.read(name)?;
        assert_eq!(back.faces().offsets(), mesh.faces().offsets());
        for corner in 0..mesh.faces().corners().len() {
            let [old, new] =
                [&mesh, &back].map(|mesh| mesh.points()[mesh.faces().corners()[corner] as usize]);
            assert_close!(new, old, 1e-7);
            for attribute in [names::COLOR, names::NORMAL, names::UV, "heat", "flow"] {
                let [old, new] = [&mesh, &back].map(|mesh| {
                    mesh.resolve_numbers(Kind::Face, attribute).numbers(Site::corner(mesh.faces(), corner))
                });
                let is_named = folder.warnings().contains(&format!("`{attribute}`"))
                    || (name, attribute) == ("m.stl", names::NORMAL);
                assert!(
                    new.map_or(is_named, |new| new.abs_diff_eq(old.unwrap(), 1e-6)),
                    "{name}: {attribute}: {new:?}, {old:?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_mirrored_and_sheared_solid_at_map_coordinates_keeps_its_place_and_faces_out() -> Result<()> {
    let far = dvec3(612_345.678, 4_500_000.123, 251.5);
    let shear = DAffine3::from_cols(-0.2 * DVec3::X, dvec3(0.05, 0.1, 0.0), 0.3 * DVec3::Z, DVec3::ZERO);
    let mirror = DAffine3::from_scale(dvec3(-0.2, 0.1, 0.3));
    for (name, encoding) in ALL {
        for (inside, outside) in [
            (DAffine3::from_translation(far) * mirror, DAffine3::IDENTITY),
            (DAffine3::IDENTITY, DAffine3::from_translation(far) * mirror),
            (DAffine3::IDENTITY, DAffine3::from_translation(far) * shear),
        ] {
            let folder = Folder::new();
            folder.write(
                name,
                &[Placed { matrix: outside, ..placed(&tetrahedron().transformed(&inside)) }],
                encoding,
            )?;
            let info = folder.read(name)?.info(&Cache::default());
            assert_close!(
                info.bounds.max,
                (outside * inside).transform_point3(DVec3::ZERO)
                    + dvec3(0.5 * (outside.matrix3.y_axis.x * 2.0), 0.1, 0.3),
                1e-7
            );
            assert_close!(info.volume.context("it is closed")?, 0.001, 1e-8);
            assert!(!folder.warnings().contains("watertight"));
        }
    }
    Ok(())
}

#[test]
fn a_texture_goes_through_glb_and_back_to_a_file_and_a_missing_one_is_a_warning() -> Result<()> {
    let obj =
        "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 3/1 2/1 1/1";
    let folder = Folder::new()
        .with("m.obj", obj)
        .with("m.mtl", "newmtl a\nmap_Kd red dot.tga\nnewmtl b\nmap_Kd m.obj")
        .with("red dot.tga", PIXEL);
    let mut mesh = folder.read("m.obj")?;
    crate::assert_says(&folder.warnings(), "a texture is missing");
    for name in ["a.glb", "b.obj", "c.ply", "d.gltf"] {
        let folder = Folder::new();
        folder.write(name, &[placed(&mesh.clone().without_attribute(names::TEXTURE))], Encoding::Binary)?;
        mesh = folder.read(name)?;
        let images = at_corners::<Texture>(&mesh, Kind::Face, names::IMAGE);
        assert_eq!(
            images[0].as_ref().context(name)?.image(&Cache::default())?.pixels[..],
            [[255, 0, 0, 255]]
        );
        assert!(images[3].is_none());
    }
    Ok(())
}

#[test]
fn a_file_cut_short_or_damaged_anywhere_never_panics_and_is_never_silently_less() -> Result<()> {
    let mut random = Rng::with_seed(3);
    for (name, encoding) in ALL.into_iter().skip(1) {
        let (mesh, folder) = (random_mesh(&mut random, 3), Folder::new());
        folder.write(name, &[placed(&mesh)], encoding)?;
        let whole = std::fs::read(folder.path(name))?;
        for _ in 0..100 {
            let short = Folder::new().with(name, &whole[..random.usize(..whole.len())]);
            assert!(short.read(name).map_or(true, |back| back.faces().len() == mesh.faces().len()
                || !short.warnings().is_empty()));
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] = random.u8(..);
            drop(crate::read(name, damaged));
        }
    }
    Ok(())
}
