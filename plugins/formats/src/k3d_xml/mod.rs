//! The XML mesh files of K-3D.

mod curved;
mod polyhedron;
mod tables;
mod xml;

use std::collections::BTreeSet;
use std::path::Path;

use k3d_core::mesh::{Element, Origins};
use k3d_core::node::{Export, MeshFormat};
use k3d_core::prelude::*;

use crate::source::Source;
use tables::Primitive;

/// K-3D's mesh files, for reading: every type of primitive but blobbies, with selections and attributes.
pub struct K3dXml;

impl MeshFormat for K3dXml {
    fn extension(&self) -> &'static str {
        "k3d"
    }

    fn read(&self, path: &Path, cx: &Context) -> Result<Mesh> {
        Source::read(path, cx, read)
    }

    fn write(&self, path: &Path, _: &Export, _: &Context) -> Result<()> {
        bail!(
            "cannot write {}: k3d reads K-3D's mesh files, and saves its own documents as .ron",
            path.display()
        )
    }
}

/// The primitives of one kind that one `primitive` element holds, with their attributes.
struct Part {
    kind: Kind,
    rows: Ragged<u32>,
    attributes: Vec<(Domain, String, Attribute)>,
    /// Faces that were cut from one with holes, which are its last and go after all others.
    offcuts: usize,
}

fn read(bytes: &[u8], source: Source) -> Result<Mesh> {
    let text = k3d_core::files::decode(bytes);
    let root = xml::parse(&text)?;
    ensure!(
        root.name == "k3dml",
        "it is not a K-3D file: its root is {}, and not `k3dml`",
        crate::text::quoted(&root.name)
    );
    let arrays = root
        .child("mesh_arrays")
        .context("it has no `mesh_arrays`: k3d reads K-3D's mesh files, and not its documents")?;
    let line = |element: &xml::Element| {
        format!("line {}", k3d_core::files::line_at(text.as_bytes(), element.offset))
    };
    let (mut skipped, mut unread) = (BTreeSet::new(), BTreeSet::new());

    let mut mesh = tables::points(arrays, &mut unread).with_context(|| line(arrays))?;
    let mut parts = Vec::new();
    for element in arrays.child("primitives").into_iter().flat_map(|all| all.children("primitive")) {
        let (name, mut primitive) =
            (element.attribute("type"), Primitive::new(element, mesh.points(), &mut unread));
        let part = if name == "polyhedron" {
            polyhedron::read(&mut primitive).map(Some)
        } else {
            curved::read(name, &mut primitive)
        };
        match part.with_context(|| format!("{}: {name}", line(element)))? {
            Some(part) => parts.push(part),
            None => _ = skipped.insert(name),
        }
    }
    let listed = Vec::from_iter(skipped.iter().map(|name| crate::text::quoted(name))).join(", ");
    ensure!(
        skipped.is_empty() || !parts.is_empty(),
        "it holds only primitives that k3d does not have: {listed}"
    );
    source.warn_of_skipped("primitives that k3d does not have", skipped);
    source.warn_of_skipped("arrays of types that no attribute has", unread);

    for kind in Kind::ALL {
        mesh = joined(mesh, kind, &Vec::from_iter(parts.iter().filter(|part| part.kind == kind)))?;
    }
    // With nothing selected a mesh has no selection, so that modifiers act on all of it.
    let is_blank = |weights: &Attribute| {
        f64::downcast(weights.values()).is_some_and(|all| all.iter().all(|&weight| weight == 0.0))
    };
    let blank = Vec::from_iter(
        mesh.attributes().filter(|(_, name, data)| name.ends_with(names::SELECTION) && is_blank(data)),
    );
    let mesh = mesh
        .clone()
        .without_attributes(|domain, name| blank.iter().any(|&(on, other, _)| (on, other) == (domain, name)));
    mesh.validate().map(|()| mesh)
}

fn joined(mut mesh: Mesh, kind: Kind, parts: &[&Part]) -> Result<Mesh> {
    mesh = mesh.with_primitives(
        kind,
        parts.iter().flat_map(|part| part.rows.rows()).map(|row| row.iter().copied()).collect(),
    );
    let names = BTreeSet::from_iter(
        parts.iter().flat_map(|part| &part.attributes).map(|(domain, name, _)| (*domain, name)),
    );
    k3d_core::mesh::check_size(
        names.len() as f64 * mesh.count(Domain::Corner(kind)).max(parts.len()) as f64 / 8.0,
        "attribute values",
    )?;
    for (domain, name) in names {
        let of_part = |part: &&'_ Part| {
            let count = Mesh::default().with_primitives(kind, part.rows.clone()).count(domain);
            (
                part.attributes
                    .iter()
                    .find(|(on, other, _)| (*on, other) == (domain, name))
                    .map(|(.., data)| data.clone()),
                count,
            )
        };
        let own = Vec::from_iter(parts.iter().map(of_part));
        let all = Attribute::concat(&Vec::from_iter(own.iter().map(|(data, count)| (data.as_ref(), *count))));
        mesh = all.into_iter().fold(mesh, |mesh, all| mesh.with_attribute(domain, name, all));
    }
    let is_offcut = Vec::from_iter(
        parts.iter().flat_map(|part| (0..part.rows.len()).map(|row| row + part.offcuts >= part.rows.len())),
    );
    if is_offcut.is_sorted() {
        return Ok(mesh);
    }
    let mut order = Vec::from_iter(0..is_offcut.len() as u32);
    order.sort_by_key(|&face| is_offcut[face as usize]);
    Ok(mesh.with_only(kind, &order))
}

impl Part {
    fn new(kind: Kind, rows: Ragged<u32>) -> Self {
        Self { kind, rows, attributes: Vec::new(), offcuts: 0 }
    }

    /// Adds attributes whose rows are `sources`. Where two have one name, the first stays.
    fn add(&mut self, domain: Domain, attributes: Vec<(String, Attribute)>, sources: &[u32]) -> Result<()> {
        let needed = sources.iter().max().map_or(0, |&last| last as usize + 1);
        k3d_core::mesh::check_size(attributes.len() as f64 * sources.len() as f64 / 8.0, "attribute values")?;
        for (name, attribute) in attributes {
            ensure!(
                attribute.len() >= needed,
                "{} has {} values, and needs {needed}",
                crate::text::quoted(&name),
                attribute.len()
            );
            self.attributes.push((domain, name, attribute.carried(&Origins::Copied(sources.into()))));
        }
        Ok(())
    }
}
