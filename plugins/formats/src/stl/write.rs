//! Writing STL, and checking that a slicer will find it watertight.

use std::io::Write;
use std::path::Path;

use k3d_core::files::{Durability, write_atomically};
use k3d_core::geometry::{EdgeFault, Edges, weld};
use k3d_core::mesh::check_size;
use k3d_core::node::{Encoding, Export, Placed};
use k3d_core::prelude::*;

use super::binary::HEADER;
use crate::losses;
use crate::text::{one_line, write_records};

/// The triangles of all meshes, in the world.
#[derive(Default)]
struct Soup {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    /// Each one's name, and its triangles.
    solids: Vec<(String, std::ops::Range<usize>)>,
}

pub fn write(path: &Path, export: &Export, cx: &Context) -> Result<()> {
    ensure!(
        export.encoding != Encoding::BigEndian,
        "cannot write {}: STL is never big-endian",
        path.display()
    );
    let meshes = losses::tessellated(export)?;
    let mut soup = Soup::of(&meshes, cx.cache())?;
    ensure!(
        !soup.triangles.is_empty(),
        "cannot write {}: STL holds only faces, and there are none",
        path.display()
    );
    let needs_digits = losses::is_far_for_f32(Bounds::of(&soup.points))
        || soup.points.iter().any(|point| !point.as_vec3().is_finite());
    let is_text = export.encoding == Encoding::Ascii || (needs_digits && !losses::fit_f32(&soup.points));
    if is_text && export.encoding != Encoding::Ascii {
        cx.warn(
            "the STL file is ASCII, as binary STL has too few digits for points this far from the origin",
        );
    } else if !is_text {
        soup.points.iter_mut().for_each(|point| *point = point.as_vec3().as_dvec3());
    }

    // Normals follow from the corners, and patches make up UVs.
    losses::warn(cx, "STL", export.nodes.iter().map(|node| &node.instance.mesh), |_, name, _| {
        [names::NORMAL, names::FORM].contains(&name)
    });
    for kind in [Kind::Curve, Kind::Particle] {
        if let count @ 1.. = meshes.iter().map(|placed| placed.mesh.primitives(kind).len()).sum::<usize>() {
            cx.warn(format!("STL holds only faces, so {count} {}s were left out", kind.name()));
        }
    }
    soup.warn_of_leaks(cx);
    write_atomically(path, Durability::KeepOld, |file| {
        if is_text { soup.write_text(file) } else { soup.write_binary(file) }
    })
}

impl Soup {
    fn of(meshes: &[Placed], cache: &Cache) -> Result<Self> {
        let mut soup = Self::default();
        let sizes =
            meshes.iter().map(|placed| placed.mesh.faces().corners().len() / 3 + placed.mesh.points().len());
        check_size(sizes.sum::<usize>() as f64 / 2.0, "faces")?;
        for Placed { name, mesh, matrix, .. } in
            meshes.iter().filter(|placed| !placed.mesh.faces().is_empty())
        {
            let (first, start) = (soup.points.len() as u32, soup.triangles.len());
            // A mirrored copy must still face outwards.
            let order = if matrix.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            soup.points.extend(mesh.points().iter().map(|&point| matrix.transform_point3(point)));
            soup.triangles.extend(
                cache.triangles(mesh).chunks(3).map(|triangle| order.map(|corner| first + triangle[corner])),
            );
            soup.solids.push((one_line(name), start..soup.triangles.len()));
        }
        Ok(soup)
    }

    /// The normal, and the corners.
    fn facet(&self, triangle: usize) -> [DVec3; 4] {
        let [a, b, c] = self.triangles[triangle].map(|point| self.points[point as usize]);
        [(b - a).cross(c - a).normalize_or_zero(), a, b, c]
    }

    /// A reader joins facets by where their corners are, whatever the mesh said.
    fn warn_of_leaks(&self, cx: &Context) {
        let welded = weld(&self.points, 0.0);
        let triangles =
            self.triangles.iter().map(|triangle| triangle.map(|point| welded.groups[point as usize]));
        let faces =
            Faces::from(Ragged::uniform(triangles.filter(|&[a, b, c]| a != b && b != c && c != a).collect()));
        let faults = Vec::from_iter(Edges::of(&faces, welded.firsts.len()).faults(&faces).flatten());
        let [open, crowded, flipped] = [EdgeFault::Open, EdgeFault::NonManifold, EdgeFault::Flipped]
            .map(|kind| faults.iter().filter(|&&fault| fault == kind).count());
        if !faults.is_empty() {
            let flipped = if flipped > 0 {
                format!(", and {flipped} between faces that disagree on which side is out")
            } else {
                String::new()
            };
            cx.warn(format!("the STL file is not watertight: it has {open} open edges and {crowded} non-manifold edges{flipped}"));
        }
    }

    fn write_binary(&self, file: &mut dyn Write) -> Result<()> {
        write!(file, "{:<1$}", "Binary STL from k3d", HEADER - 4)?;
        file.write_all(&u32::try_from(self.triangles.len())?.to_le_bytes())?;
        write_records(file, self.triangles.len(), |record, triangle| {
            let numbers =
                self.facet(triangle).map(|vector| vector.as_vec3().to_array().map(f32::to_le_bytes));
            record.0.extend_from_slice(numbers.as_flattened().as_flattened());
            record.0.extend([0, 0]);
        })
    }

    fn write_text(&self, file: &mut dyn Write) -> Result<()> {
        self.solids.iter().try_for_each(|(name, triangles)| {
            // A reader that goes by words must not find a keyword in the name.
            let name = name.replace(char::is_whitespace, "_");
            writeln!(file, "solid {name}")?;
            write_records(file, triangles.len(), |record, place| {
                let [normal, corners @ ..] = self.facet(triangles.start + place);
                record.text("facet normal").reals(normal.to_array()).text("\n outer loop\n");
                corners
                    .iter()
                    .fold(record, |record, corner| {
                        record.text("  vertex").reals(corner.to_array()).text("\n")
                    })
                    .text(" endloop\nendfacet\n");
            })?;
            Ok(writeln!(file, "endsolid {name}")?)
        })
    }
}
