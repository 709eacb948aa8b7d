//! Writing OBJ files. Numbers get the fewest digits that read back exactly.

use std::io::Write;
use std::path::{Path, PathBuf};

use k3d_core::files::{self, Durability};
use k3d_core::geometry::normal_matrix;
use k3d_core::mesh::Site;
use k3d_core::node::{Export, Placed};
use k3d_core::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::material::{self, Material};
use crate::text::{Record, one_line, write_records};
use crate::{images, losses};

/// Starts each MTL file that k3d writes, which shows that it may be replaced.
const SIGNATURE: &str = "# Materials written by k3d for";

pub fn write(path: &Path, export: &Export, cx: &Context) -> Result<()> {
    let with_files =
        |placed: Placed| Ok(Placed { mesh: images::with_files(&placed.mesh, path, cx)?, ..placed });
    let meshes = &losses::tessellated(export)?.into_iter().map(with_files).collect::<Result<Vec<_>>>()?;
    let mut materials = Materials::default();
    let used = Vec::from_iter(meshes.iter().map(|placed| Kind::ALL.map(|kind| materials.of(placed, kind))));
    let signature =
        format!("{SIGNATURE} {}\n", one_line(&path.file_name().unwrap_or_default().to_string_lossy()));
    let library = materials
        .named
        .iter()
        .any(|(_, material)| *material != Material::default())
        .then(|| library_path(path, &signature));
    warn_of_losses(meshes, cx);

    files::write_atomically(path, Durability::KeepOld, |file| {
        if let Some(name) = library.as_deref().and_then(Path::file_name) {
            writeln!(file, "mtllib {}", one_line(&name.to_string_lossy()))?;
        }
        let mut writer =
            Writer { file, written: [0; 3], labels: Default::default(), materials: &materials.named };
        for (placed, used) in meshes.iter().zip(&used) {
            cx.check_cancelled()?;
            writer.mesh(placed, used, meshes.len() > 1)?;
        }
        library.iter().try_for_each(|library| {
            files::write_atomically(library, Durability::KeepOld, |file| {
                file.write_all(signature.as_bytes())?;
                material::write(file, &materials.named, &files::folder_of(library)?)
            })
        })
    })
}

/// Beside the OBJ file, but never over an MTL file that someone else made: that holds more than k3d keeps.
fn library_path(obj: &Path, signature: &str) -> PathBuf {
    let is_free = |path: &PathBuf| {
        std::fs::read(path).map_or(!path.exists(), |old| old.starts_with(signature.as_bytes()))
    };
    let numbered = (2..).map(|number| obj.with_extension(format!("{number}.mtl")));
    std::iter::once(obj.with_extension("mtl"))
        .chain(numbered)
        .find(is_free)
        .expect("the numbers do not run out")
}

fn warn_of_losses(meshes: &[Placed], cx: &Context) {
    losses::warn(cx, "OBJ", meshes.iter().map(|placed| &placed.mesh), |domain, name, values| {
        match (name, values.type_name(), domain) {
            (names::IMAGE, "texture", Domain::FACE | Domain::Detail) => true,
            (names::UV, "vec2", _) | (names::NORMAL, "vec3", _) => {
                !matches!(domain, Domain::Corner(Kind::Particle))
            }
            (names::COLOR, "color", _) => !matches!(domain, Domain::Corner(_)),
            (
                names::MATERIAL | names::TEXTURE | names::OBJECT | names::GROUP,
                "text",
                Domain::Primitive(_) | Domain::Detail,
            ) => true,
            _ => false,
        }
    });
}

/// Every different look in the file, under a name of its own.
#[derive(Default)]
struct Materials<'a> {
    named: Vec<(String, Material)>,
    places: FxHashMap<Look<'a>, usize>,
    taken: FxHashSet<String>,
}

/// A material's name, its colour's bits and its texture.
type Look<'a> = (Option<&'a String>, Option<[u32; 4]>, Option<&'a String>);

/// The primitives at which the material changes, and its place among all.
type Changes = Vec<(usize, Option<usize>)>;

impl<'a> Materials<'a> {
    fn of(&mut self, placed: &'a Placed, kind: Kind) -> Changes {
        let mesh = &placed.mesh;
        let [names, textures] =
            [names::MATERIAL, names::TEXTURE].map(|name| mesh.resolve::<String>(kind, name));
        let colors = mesh.resolve::<Color>(kind, names::COLOR);
        let varies = names.has_seams() || textures.has_seams() || colors.has_seams();
        let mut changes = Changes::new();
        for primitive in 0..mesh.primitives(kind).len().min(if varies { usize::MAX } else { 1 }) {
            let site = Site::primitive(primitive);
            let place =
                self.place(names.get(site), colors.get(site).copied().or(placed.color), textures.get(site));
            if changes.last().is_none_or(|&(_, last)| last != place) {
                changes.push((primitive, place));
            }
        }
        changes
    }

    fn place(
        &mut self,
        name: Option<&'a String>,
        color: Option<Color>,
        texture: Option<&'a String>,
    ) -> Option<usize> {
        let look = (name, color.map(|color| color.to_array().map(f32::to_bits)), texture);
        (look != Look::default()).then(|| {
            *self.places.entry(look).or_insert_with(|| {
                let mut name = name.map_or_else(|| "material".into(), |name| one_line(name));
                while !self.taken.insert(name.clone()) {
                    name += &format!(".{}", self.named.len());
                }
                self.named.push((name, Material { color, texture: texture.cloned() }));
                self.named.len() - 1
            })
        })
    }
}

struct Writer<'a> {
    file: &'a mut dyn Write,
    /// The `v`, `vt` and `vn` lines so far.
    written: [usize; 3],
    /// The object, group and material in force.
    labels: [Option<&'a str>; 3],
    materials: &'a [(String, Material)],
}

impl<'a> Writer<'a> {
    fn mesh(&mut self, placed: &'a Placed, materials: &[Changes; 4], is_one_of_many: bool) -> Result<()> {
        let (mesh, colors) = (&placed.mesh, placed.mesh.attribute(Domain::Point, names::COLOR));
        self.lines(mesh.points().len(), |line, point| {
            line.text("v").reals(placed.matrix.transform_point3(mesh.points()[point]).to_array());
            if let Some(color) = colors.and_then(|colors| colors.get::<Color>(point)) {
                color.to_array()[..if color.a == 1.0 { 3 } else { 4 }]
                    .iter()
                    .for_each(|&part| _ = line.text(" ").real(part));
            }
        })?;
        for (kind, materials) in
            Kind::ALL.into_iter().zip(materials).filter(|(kind, _)| !mesh.primitives(*kind).is_empty())
        {
            self.primitives(placed, kind, materials, is_one_of_many)?;
        }
        self.written[0] += mesh.points().len();
        Ok(())
    }

    fn primitives(
        &mut self,
        placed: &'a Placed,
        kind: Kind,
        materials: &Changes,
        is_one_of_many: bool,
    ) -> Result<()> {
        let (mesh, block, linear) = (&placed.mesh, placed.mesh.primitives(kind), placed.matrix.matrix3);
        // The format gives UVs to faces and lines, and normals to faces.
        let uvs = mesh.resolve::<DVec2>(kind, names::UV).stored().filter(|_| kind != Kind::Particle);
        let normals = mesh.resolve::<DVec3>(kind, names::NORMAL).stored().filter(|_| kind == Kind::Face);
        let (first, to_world) = (self.written.map(|count| count + 1), normal_matrix(linear));

        let values = Vec::from_iter(uvs.iter().flat_map(|uvs| uvs.values()));
        self.written[1] +=
            self.lines(values.len(), |line, uv| _ = line.text("vt").reals(values[uv].to_array()))?;
        let values = Vec::from_iter(normals.iter().flat_map(|normals| normals.values()));
        let turned = |normal: DVec3| {
            if linear == DAffine3::IDENTITY.matrix3 {
                normal
            } else {
                (to_world * normal).normalize_or(normal)
            }
        };
        self.written[2] += self.lines(values.len(), |line, normal| {
            line.text("vn").reals(turned(*values[normal]).to_array());
        })?;

        // A mirrored copy must still face outwards.
        let is_reversed = kind == Kind::Face && linear.determinant() < 0.0;
        let [objects, groups] = [names::OBJECT, names::GROUP].map(|name| mesh.resolve::<String>(kind, name));
        let named = self.materials;
        let labels = |primitive: usize| {
            let [object, group] =
                [objects, groups].map(|names| names.get(Site::primitive(primitive)).map(String::as_str));
            let (_, material) = materials[materials.partition_point(|&(start, _)| start <= primitive) - 1];
            [
                object.or(is_one_of_many.then_some(&placed.name)),
                group,
                material.map(|place| named[place].0.as_str()),
            ]
        };
        let (before, varies) =
            (self.labels, objects.has_seams() || groups.has_seams() || materials.len() > 1);
        self.labels = labels(block.len() - 1);
        self.lines(block.len(), |line, primitive| {
            if primitive == 0 || varies {
                put_labels(line, primitive.checked_sub(1).map_or(before, labels), labels(primitive));
            }
            line.text(["f", "l", "p"][kind as usize]);
            let corners = block.offsets().range(primitive);
            let sites = corners.clone().map(|corner| {
                let corner = if is_reversed { corners.start + corners.end - 1 - corner } else { corner };
                Site {
                    corner: Some(corner),
                    point: Some(block.values()[corner] as usize),
                    primitive: Some(primitive),
                }
            });
            // The corners of one primitive must all have the same form.
            let uvs = uvs.filter(|uvs| sites.clone().all(|site| uvs.row(site).is_some()));
            let normals = normals.filter(|normals| sites.clone().all(|site| normals.row(site).is_some()));
            for site in sites {
                let rows = [
                    site.point,
                    uvs.and_then(|uvs| uvs.row(site)),
                    normals.and_then(|normals| normals.row(site)),
                ];
                put_corner(line, std::array::from_fn(|list| Some(first[list] + rows[list]?)));
            }
        })?;
        Ok(())
    }

    /// Gives `count`.
    fn lines(&mut self, count: usize, format: impl Fn(&mut Record, usize) + Sync) -> Result<usize> {
        let line = |record: &mut Record, number| {
            format(record, number);
            record.0.push(b'\n');
        };
        write_records(self.file, count, line).map(|()| count)
    }
}

#[inline]
fn put_corner(line: &mut Record, [point, uv, normal]: [Option<usize>; 3]) {
    let mut index = |before: &str, index: Option<usize>| {
        if let Some(index) = index {
            line.text(before).integer(index);
        }
    };
    index(" ", point);
    index("/", uv);
    index(if uv.is_some() { "/" } else { "//" }, normal);
}

fn put_labels(line: &mut Record, before: [Option<&str>; 3], now: [Option<&str>; 3]) {
    for ((keyword, _), (_, name)) in
        super::LABELS.iter().zip(before.into_iter().zip(now)).filter(|(_, (before, now))| before != now)
    {
        line.text(format!("{keyword} {}", one_line(name.unwrap_or_default())).trim_end()).text("\n");
    }
}
