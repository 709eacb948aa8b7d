//! What must hold for every registered modifier, so that a new one is covered without asking.

use std::sync::Arc;

use fastrand::Rng;
use k3d_core::node::{Canceller, NodeType, PropertyInfo, Type};
use k3d_core::prelude::*;
use k3d_core::{Registry, Value, props};

use crate::support::vector;

/// These open a closed mesh, or join parts of it, because they are asked to.
const MAY_OPEN: [&str; 13] = [
    "BridgeFaces",
    "CollapseEdges",
    "CollapseFaces",
    "CollapsePoints",
    "ConnectVertices",
    "Decimate",
    "DeleteComponents",
    "FlipOrientation",
    "MergeCollinearEdges",
    "Mirror",
    "Particles",
    "RemoveDegenerate",
    "WeldPoints",
];
/// These make something new of their input.
const START_AFRESH: [&str; 2] = ["Particles", "ConvexHull"];
const TAKE_CURVES: [&str; 3] = ["Polygonize", "Revolve", "Sweep"];

struct Bench {
    registry: Arc<Registry>,
    random: Rng,
}

impl Bench {
    fn run(&self, type_name: &str, properties: &[(&str, Value)]) -> Result<Value> {
        let cx = Context::new(self.registry.clone(), Cache::default(), 0.0, Canceller::default());
        cx.run_node(type_name, properties.iter().map(|(name, value)| (name.to_string(), value.clone())))
    }

    fn mesh(&self, type_name: &str, properties: Vec<(&str, Value)>) -> Result<Mesh> {
        self.run(type_name, &properties)?.read_as("its output")
    }

    fn solid(&mut self) -> Result<Mesh> {
        let [u, v, w] = [(); 3].map(|()| self.random.u32(3..7));
        let mesh = match self.random.u32(0..5) {
            0 => self.mesh("PolyCube", props! { rows: u - 2, columns: v - 2, slices: w - 2 }),
            1 => self.mesh("PolyTorus", props! { u_segments: u + 1, v_segments: v + 1 }),
            2 => self.mesh("PolySphere", props! { u_segments: u, v_segments: v }),
            3 => self.mesh("PolyCylinder", props! { u_segments: u, v_segments: v - 2 }),
            _ => self.mesh("PolyIcosahedron", props! {}),
        }?;
        Ok(mesh.transformed(&DAffine3::from_translation(vector(&mut self.random, 1.0))))
    }

    /// Open, non-manifold, degenerate, bare or empty.
    fn wreck(&mut self) -> Result<Mesh> {
        let (solid, random) = (self.solid()?, &mut self.random);
        let count = solid.faces().len() as u32;
        Ok(match random.u32(0..7) {
            0 => solid.with_only(Kind::Face, &Vec::from_iter((0..count).filter(|_| random.u32(0..4) > 0))),
            1 => solid.with_only(Kind::Face, &Vec::from_iter((0..count).chain([0, 1]))),
            2 => solid.with_faces(
                (0..6).map(|_| Vec::from_iter((0..random.u32(3..7)).map(|_| random.u32(0..6)))).collect(),
            ),
            3 => solid
                .transformed(&DAffine3::from_scale(DVec3::from([(); 3].map(|()| random.u8(0..2).into())))),
            4 => solid.with_faces_reversed(|face| face % 3 == 0),
            5 => Mesh::new(solid.points().clone()),
            _ => Mesh::default(),
        })
    }

    /// With a curve, and an attribute on each domain.
    fn dressed(&mut self, mesh: Mesh) -> Result<Mesh> {
        let points = [(); 4].map(|()| 20.0 + vector(&mut self.random, 2.0));
        let curve = self.mesh("Polyline", props! { points: points, closed: true })?;
        let mut mesh = Mesh::concat(&[mesh, curve])?;
        for (domain, name) in ATTRIBUTES {
            let values = Array::from_iter((0..mesh.count(domain)).map(|_| self.random.f64()));
            mesh = mesh.with_attribute(domain, name, Attribute::new(values));
        }
        Ok(mesh.with_attribute(Domain::Detail, names::NORMAL, Attribute::new([DVec3::Z])))
    }

    fn selection(&mut self, mesh: &Mesh) -> Selection {
        let (kind, odds) = (self.random.u32(0..5), self.random.f64().powi(2));
        let mut some = |count: usize| Vec::from_iter((0..count as u32).filter(|_| self.random.f64() < odds));
        let edges = Cache::default().edges(mesh);
        match kind {
            0 => Selection::Input,
            1 => Selection::All,
            2 => Selection::Points(some(mesh.points().len().saturating_sub(4))),
            3 => Selection::Edges(parallel::gather(edges.pairs(), &some(edges.len()))),
            _ => Selection::Faces(some(mesh.faces().len())),
        }
    }

    fn value(&mut self, property: &PropertyInfo, mesh: &Mesh) -> Result<Option<Value>> {
        let (low, high) = (property.min.unwrap_or(-2.0).max(-7.0), property.max.unwrap_or(2.0).min(7.0));
        let keeps_closed = ["cap", "add_face"].contains(&&*property.name);
        Ok(Some(match (property.r#type, &*property.name) {
            (_, "input_mesh") => mesh.clone().into(),
            (Type::List(Type::Mesh), "inputs") => {
                let other = self.solid()?;
                [mesh.clone(), self.dressed(other)?].into()
            }
            (_, "layout") => {
                self.run("RotateArray2D", &props! { layout: self.run("AlternateArray1D", &[])? })?
            }
            (_, "matrices") => {
                self.run("CopyAlongCurve", &props! { input_mesh: self.mesh("LinearKnot", props! {})? })?
            }
            (_, "script") => "return mesh".into(),
            (_, "attribute") if property.default == names::GROUP.into() => "part".into(),
            (Type::Selection, _) => self.selection(mesh).into(),
            (Type::Boolean, _) if keeps_closed => true.into(),
            _ if self.random.u32(0..3) == 0 => return Ok(None),
            (Type::Boolean, _) => self.random.bool().into(),
            (Type::Integer, _) => (low.max(0.0) as u32 + self.random.u32(0..3)).into(),
            (Type::Real, _) if self.random.u32(0..8) == 0 => 0f64.clamp(low, high).into(),
            (Type::Real, _) => (low + (high - low) * self.random.f64()).into(),
            (Type::Vector, _) => vector(&mut self.random, 2.0).into(),
            (Type::Choice(names), _) => names[self.random.usize(..names.len())].into(),
            _ => return Ok(None),
        }))
    }

    fn properties<'a>(&mut self, node: &'a NodeType, mesh: &Mesh) -> Result<Vec<(&'a str, Value)>> {
        let values = node
            .properties
            .iter()
            .map(|property| Ok(self.value(property, mesh)?.map(|value| (&*property.name, value))));
        values.filter_map(Result::transpose).collect()
    }
}

const ATTRIBUTES: [(Domain, &str); 4] = [
    (Domain::Point, "heat"),
    (Domain::FACE, "part"),
    (Domain::FACE_CORNER, "wear"),
    (Domain::Detail, "note"),
];

/// Runs `check` on each node that makes a mesh of meshes, and names all that fail.
fn for_every_modifier(check: impl Fn(&mut Bench, &NodeType) -> Result<()>) {
    let registry = k3d_app::registry();
    let takes_meshes = |property: &PropertyInfo| {
        matches!((&*property.name, property.r#type), ("input_mesh", _) | ("inputs", Type::List(Type::Mesh)))
    };
    let modifiers = registry
        .node_types()
        .filter(|node| node.output_type() == Type::Mesh && node.properties.iter().any(takes_meshes));
    let failures = modifiers.filter_map(|node| {
        let mut bench = Bench { registry: registry.clone(), random: Rng::with_seed(8) };
        Some(format!("{}: {:#}", node.name, check(&mut bench, node).err()?))
    });
    assert_eq!(Vec::from_iter(failures).join("\n"), "");
}

/// An error is an answer too, unless it is a panic.
fn answer(bench: &Bench, node: &NodeType, properties: &[(&str, Value)]) -> Result<Option<Mesh>> {
    match bench.mesh(&node.name, properties.to_vec()) {
        Ok(mesh) => mesh.validate().map(|()| Some(mesh)),
        Err(error) if error.to_string().contains("panicked") => Err(error),
        Err(_) => Ok(None),
    }
    .with_context(|| Value::table(properties.iter().cloned()).to_string())
}

#[test]
fn a_solid_stays_valid_and_closed_and_keeps_its_attributes_and_curves() {
    for_every_modifier(|bench, node| {
        let (name, mut answers) = (&*node.name, 0);
        for _ in 0..40 {
            let input = bench.solid().and_then(|solid| bench.dressed(solid))?;
            let properties = bench.properties(node, &input)?;
            let Some(output) = answer(bench, node, &properties)? else { continue };
            answers += 1;
            let (info, asked) = (output.info(&Cache::default()), Value::table(properties));
            if info.faces == 0 || START_AFRESH.contains(&name) {
                continue;
            }
            ensure!(
                info.closed || MAY_OPEN.contains(&name) || TAKE_CURVES.contains(&name),
                "it is open after {asked}"
            );
            ensure!(
                info.curves > 0 || TAKE_CURVES.contains(&name) || MAY_OPEN.contains(&name),
                "the curve is lost after {asked}"
            );
            for (domain, attribute) in ATTRIBUTES {
                let kept = output.resolve::<f64>(Kind::Face, attribute);
                let has_value =
                    |corner| kept.get(k3d_core::mesh::Site::corner(output.faces(), corner)).is_some();
                let count = if TAKE_CURVES.contains(&name) { 1 } else { output.faces().corners().len() };
                ensure!((0..count).all(has_value), "a {domain} attribute is lost after {asked}");
            }
        }
        ensure!(answers >= 10, "only {answers} runs gave a mesh");
        Ok(())
    });
}

#[test]
fn a_wreck_gives_a_valid_mesh_or_an_error() {
    for_every_modifier(|bench, node| {
        for round in 0..70 {
            let wreck = bench.wreck()?;
            let input = if round % 2 == 0 { bench.dressed(wreck)? } else { wreck };
            let properties = bench.properties(node, &input)?;
            answer(bench, node, &properties)?;
        }
        Ok(())
    });
}

#[test]
fn one_thread_and_two_agree_bit_for_bit() -> Result<()> {
    let pools = [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let pools = pools.into_iter().collect::<Result<Vec<_>, _>>()?;
    for_every_modifier(|bench, node| {
        // Large enough for loops to be shared out.
        let input = bench
            .mesh("PolyTorus", props! { u_segments: 128, v_segments: 66 })
            .and_then(|torus| bench.dressed(torus))?;
        let mut properties = bench.properties(node, &input)?;
        properties.retain(|(name, value)| !matches!(value, Value::Integer(_)) && *name != "selection");
        properties.extend(
            ["count", "count1", "count2", "count3"]
                .into_iter()
                .filter(|name| node.has_field(name))
                .map(|name| (name, 2.into())),
        );
        let results = pools.iter().map(|pool| pool.install(|| answer(bench, node, &properties)));
        let [one, two] = &results.collect::<Result<Vec<_>>>()?[..] else {
            unreachable!("there are two pools")
        };
        ensure!(one == two, "they differ");
        Ok(())
    });
    Ok(())
}
