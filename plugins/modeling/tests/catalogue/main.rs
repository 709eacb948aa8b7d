//! Each node against its formula, or against a volume, an area or a count that geometry gives.

mod attributes;
mod copies;
mod curves;
mod deformers;
mod editing;
mod repair;
mod selection;
mod shapes;
mod solids;
mod topology;

use std::sync::Arc;

use k3d_core::mesh::MeshInfo;
use k3d_core::node::{Canceller, Property};
use k3d_core::prelude::*;
use k3d_core::{Registry, Value};

/// Runs a node, as in `node!(PolyCube, width: 2)`, and gives its output and its warnings.
macro_rules! output {
    ($node:ident $(, $name:ident: $value:expr)* $(,)?) => {
        $crate::run(stringify!($node), k3d_core::props! { $($name: $value),* })
    };
}

/// The same for a valid mesh, with no warning. `mesh => Node` is short for its `input_mesh`.
macro_rules! node {
    ($input:expr => $node:ident $($rest:tt)*) => { node!($node, input_mesh: $input.clone() $($rest)*) };
    ($($all:tt)+) => { $crate::quiet(output!($($all)+)) };
}

use {node, output};

fn run<T: Property>(type_name: &str, properties: Vec<(&str, Value)>) -> Result<(T, Vec<String>)> {
    let mut registry = Registry::default();
    k3d_modeling::register(&mut registry);
    let cx = Context::new(Arc::new(registry), Cache::default(), 0.0, Canceller::default());
    let output = cx.run_node(type_name, properties.into_iter().map(|(name, value)| (name.into(), value)))?;
    Ok((T::from_value(&output)?, cx.warnings()))
}

fn quiet(outcome: Result<(Mesh, Vec<String>)>) -> Result<Mesh> {
    let (mesh, warnings) = outcome?;
    ensure!(warnings.is_empty(), "{warnings:?}");
    mesh.validate().map(|()| mesh)
}

fn info(mesh: &Mesh) -> MeshInfo {
    mesh.info(&Cache::default())
}

/// Points and faces.
fn counts(mesh: &Mesh) -> [usize; 2] {
    [mesh.points().len(), mesh.faces().len()]
}

#[track_caller]
fn volume(mesh: &Mesh) -> f64 {
    info(mesh).volume.expect("the mesh should be closed")
}

/// 2 for a sphere, and 0 for a torus.
fn euler(mesh: &Mesh) -> isize {
    (mesh.points().len() + mesh.faces().len()) as isize - info(mesh).edges as isize
}

/// From -1 to 1. Points 0 to 3 and face 4 are its top.
fn cube() -> Result<Mesh> {
    node!(PolyCube, width: 2, height: 2, depth: 2)
}

/// `side` by `side` unit quads.
fn grid(side: u32) -> Result<Mesh> {
    node!(PolyGrid, rows: side, columns: side, width: side, height: side)
}

fn faces(chosen: &[u32]) -> Selection {
    Selection::Faces(chosen.into())
}

fn points(chosen: &[u32]) -> Selection {
    Selection::Points(chosen.into())
}

fn edges(chosen: &[[u32; 2]]) -> Selection {
    Selection::Edges(chosen.into())
}

/// `mesh` with a UV at each corner that is its x and y.
fn with_plan_uvs(mesh: Mesh) -> Mesh {
    let uvs = Array::from_iter(
        mesh.faces().corners().iter().map(|&point| mesh.points()[point as usize].truncate()),
    );
    mesh.with_attribute(Domain::FACE_CORNER, names::UV, Attribute::new(uvs))
}

#[track_caller]
fn assert_plan_uvs(mesh: &Mesh) {
    let uvs = mesh.attribute(Domain::FACE_CORNER, names::UV).expect("UVs");
    for (corner, &point) in mesh.faces().corners().iter().enumerate() {
        assert_close!(*uvs.get::<DVec2>(corner).expect("a UV"), mesh.points()[point as usize].truncate());
    }
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, part: &str) {
    let message = format!("{:#}", outcome.err().expect("it should have failed"));
    assert!(message.contains(part), "{message:?} does not mention {part:?}");
}
