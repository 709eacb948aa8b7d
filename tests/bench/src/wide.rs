//! Every node, painter, reader and writer, at three sizes, on a grid and on an irregular mesh.
//!
//! Each case runs in a process of its own, so that its peak memory is its own and a slow one can be ended.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use k3d_core::node::{Category, NodeType, Type};
use k3d_core::prelude::*;
use k3d_core::{Value, props};
use k3d_gl::{Gpu, View};

use crate::harness::{document, megabytes};

const SIZES: [u32; 3] = [1_000, 100_000, 1_000_000];
const PATIENCE: Duration = Duration::from_secs(30);

/// Prints a line for each case whose name holds one of `filters`, or for all.
pub fn report(filters: &[String]) -> Result<()> {
    let registry = k3d_app::registry();
    let mut cases = Vec::new();
    for node in registry.node_types() {
        let shapes: &[&str] = match Category::of(node) {
            Category::Sources if counts(node).is_empty() => &[],
            Category::Sources => &["counts"],
            _ if ["Revolve", "Sweep", "CopyAlongCurve", "CurvePainter"].contains(&&*node.name) => &["curve"],
            // These need a solid.
            _ if ["Boolean", "ConvexHull"].contains(&&*node.name) => &["irregular"],
            Category::Painters => &["grid", "irregular"],
            _ if takes_mesh(node) && node.output_type() != Type::Camera => &["grid", "irregular"],
            _ => &[],
        };
        cases.extend(shapes.iter().map(|shape| (node.name.to_string(), *shape)));
    }
    for (extension, verb) in registry
        .extensions()
        .flat_map(|extension| [(extension, "write"), (extension, "read")])
        .filter(|&case| case != ("k3d", "write"))
    {
        cases.extend(["grid", "irregular"].map(|shape| (format!("{verb}.{extension}"), shape)));
    }
    println!("{:28}{:10}{:>30}{:>10}", "case", "input", "ns per element at 1e3 1e5 1e6", "peak MB");
    for (name, shape) in
        cases.iter().filter(|(name, _)| filters.is_empty() || filters.iter().any(|part| name.contains(part)))
    {
        let mut command = Command::new(std::env::current_exe()?);
        let (mut child, started) =
            (command.args(["wide-case", name, shape]).stdout(Stdio::piped()).spawn()?, Instant::now());
        while child.try_wait()?.is_none() && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
        let (ending, mut figures) =
            (if child.try_wait()?.is_none() { "  too slow" } else { "" }, String::new());
        child.kill().and_then(|()| child.wait())?;
        child.stdout.context("a pipe")?.read_to_string(&mut figures)?;
        println!("{name:28}{shape:10}{}{ending}", figures.replace('\n', ""));
    }
    Ok(())
}

pub fn case(name: &str, shape: &str) -> Result<()> {
    // The first run also starts the threads and compiles shaders.
    let gpu = name.contains("Painter").then(Gpu::headless).transpose()?;
    for (run, size) in SIZES[..1].iter().chain(&SIZES).enumerate() {
        match time(name, shape, *size, gpu.as_ref()) {
            Ok(_) if run == 0 => {}
            Ok((seconds, elements)) => println!("{:10.0}", seconds * 1e9 / elements as f64),
            Err(error) => {
                println!("  {}", format!("{error:#}").chars().take(90).collect::<String>());
                return Ok(());
            }
        }
    }
    println!("{:10.0}", megabytes("VmHWM")?);
    Ok(())
}

/// Seconds, and the elements that went in or came out, whichever are more.
fn time(name: &str, shape: &str, size: u32, gpu: Option<&Gpu>) -> Result<(f64, usize)> {
    let (mut doc, mut mesh, folder) = (document(), input(shape, size)?, tempfile::tempdir()?);
    if name == "SelectByAttribute" {
        let groups = Vec::from_iter((0..mesh.faces().len() as u32).map(|face| face % 3));
        mesh = mesh.with_attribute(
            Domain::FACE,
            names::GROUP,
            Attribute::indexed(["a", "b", "c"].map(String::from), groups),
        );
    }
    let elements = |mesh: &Mesh| mesh.faces().len().max(mesh.points().len());
    let timed = |work: &mut dyn FnMut() -> Result<usize>| {
        let started = Instant::now();
        work().map(|made| (started.elapsed().as_secs_f64(), made.max(elements(&mesh)).max(1)))
    };
    if let Some((verb, extension)) = name.split_once('.') {
        let path = folder.path().join(format!("mesh.{extension}"));
        doc.add("MeshInstance", props! { input_mesh: mesh.clone() })?;
        let written = timed(&mut || match extension {
            "k3d" => Ok(std::fs::write(&path, as_k3d_xml(&mesh)).map(|()| 0)?),
            _ => doc.export(&path).map(|_| 0),
        })?;
        let reader = doc.add("MeshReader", props! { file: path })?;
        return if verb == "write" { Ok(written) } else { timed(&mut || doc.mesh(reader).map(|_| 0)) };
    }
    let node_type = doc.registry().node_type(name)?.clone();
    let node = doc.add(name, properties(&node_type, &mesh, size)?)?;
    let Some(gpu) = gpu else {
        return timed(&mut || {
            Ok(match doc.output(node, None)? {
                Value::Mesh(made) => elements(&made),
                Value::Matrices(made) => made.len(),
                _ => 0,
            })
        });
    };
    doc.add("MeshInstance", props! { input_mesh: mesh.clone(), painter: node })?;
    let mut view = View::new(gpu, Default::default());
    view.settings.samples = 1;
    view.settings.frame_all(doc.scene()?);
    timed(&mut || {
        view.render(doc.scene()?)?;
        view.errors().first().map_or(Ok(0), |error| Err(anyhow!("{}", error.cause)))
    })
}

/// k3d only reads this format.
fn as_k3d_xml(mesh: &Mesh) -> String {
    let (faces, points) =
        (mesh.faces(), mesh.points().iter().map(|DVec3 { x, y, z }| format!("{x} {y} {z} ")));
    let array = |name: &str, count: usize, value: &dyn Fn(u32) -> u32| {
        let values = String::from_iter((0..count as u32).map(|at| format!("{} ", value(at))));
        format!(r#"<array name="{name}" type="k3d::uint_t">{values}</array>"#)
    };
    let tables = [
        (
            "face",
            array("face_first_loops", faces.len(), &|face| face)
                + &array("face_loop_counts", faces.len(), &|_| 1),
        ),
        ("loop", array("loop_first_edges", faces.len(), &|face| faces.corners_of(face).start)),
        ("edge", array("clockwise_edges", faces.corners().len(), &|corner| faces.next(corner))),
        ("vertex", array("vertex_points", faces.corners().len(), &|corner| faces.point(corner))),
    ];
    format!(
        r#"<k3dml><mesh_arrays><points>{}</points><primitives><primitive type="polyhedron">
        <structure>{}</structure></primitive></primitives></mesh_arrays></k3dml>"#,
        String::from_iter(points),
        tables.map(|(name, arrays)| format!(r#"<table type="{name}">{arrays}</table>"#)).concat()
    )
}

pub fn input(shape: &str, size: u32) -> Result<Mesh> {
    let (mut doc, side) = (document(), size.isqrt());
    let node = match shape {
        "counts" => return Ok(Mesh::default()),
        "grid" => doc.add("PolyGrid", props! { rows: side, columns: side })?,
        "curve" => doc.add("LinearKnot", props! { edge_count: size / 16 })?,
        _ => doc.add("PolyTorus", props! { u_segments: side, v_segments: side * 2 / 3 })?,
    };
    let mesh = doc.mesh(node)?;
    if shape != "irregular" {
        return Ok(mesh);
    }
    // Half of the quads are cut in two, the points are shaken, and points and faces are shuffled in blocks.
    let (mut random, mut faces) = (fastrand::Rng::with_seed(1), Vec::new());
    for face in mesh.faces().iter() {
        let corners = |places: &[usize]| Vec::from_iter(places.iter().map(|&place| face[place]));
        match random.u8(..4) {
            0 => faces.extend([corners(&[0, 1, 2]), corners(&[0, 2, 3])]),
            1 => faces.extend([corners(&[0, 1, 3]), corners(&[1, 2, 3])]),
            _ => faces.push(face.to_vec()),
        }
    }
    let mut order = Vec::from_iter(0..mesh.points().len() as u32);
    faces.chunks_mut(20_000).for_each(|block| random.shuffle(block));
    order.chunks_mut(20_000).for_each(|block| random.shuffle(block));
    let shaken = mesh
        .points()
        .iter()
        .map(|point| point + dvec3(random.f64(), random.f64(), random.f64()) / f64::from(side));
    Ok(Mesh::new(Array::from_iter(shaken)).with_faces(faces.into_iter().collect()).with_only_points(&order))
}

fn takes_mesh(node: &NodeType) -> bool {
    node.properties.first().is_some_and(|first| matches!(first.r#type, Type::Mesh | Type::List(Type::Mesh)))
}

/// The properties that say how much a source makes.
fn counts(node: &NodeType) -> Vec<&str> {
    let is_count = |name: &&str| {
        ["segments", "rows", "columns", "count", "teeth"].iter().any(|word| name.contains(word))
    };
    let whole = node.properties.iter().filter(|info| info.r#type == Type::Integer).map(|info| &*info.name);
    whole.filter(is_count).take(2).collect()
}

/// Values that make a node do its work, where the defaults would let it hand its input on.
fn properties<'a>(node: &'a NodeType, mesh: &Mesh, size: u32) -> Result<Vec<(&'a str, Value)>> {
    if &*node.name == "Text" {
        // A line has about a thousand points.
        return Ok(props! { text: &*"The quick brown fox jumps over it\n".repeat(size as usize / 1000) });
    }
    if Category::of(node) == Category::Sources {
        let counts = counts(node);
        let each = if counts.len() == 2 {
            size.isqrt()
        } else if counts == ["teeth"] {
            size / 100
        } else {
            size
        };
        return Ok(counts.into_iter().map(|name| (name, each.into())).collect());
    }
    let (spacing, count) = (3.0 / f64::from(size.isqrt()), mesh.faces().len() as u32);
    let is_partial = [
        "Collapse", "Delete", "Dissolve", "Grow", "Soft", "MakeHole", "Inset", "Connect", "Invert", "Loop",
        "Rings",
    ];
    let value = |name: &str, r#type: Type, default: &Value| {
        Some(match (name, r#type) {
            ("input_mesh", _) => mesh.clone().into(),
            ("inputs", Type::List(Type::Mesh)) => {
                [mesh.clone(), mesh.transformed(&DAffine3::from_translation(dvec3(1.1, 0.7, 0.9)))].into()
            }
            ("selection", _) if is_partial.iter().any(|word| node.name.contains(word)) => {
                Selection::Faces((0..count).step_by(23).collect()).into()
            }
            ("value", _) if &*node.name == "SelectByAttribute" => "b".into(),
            ("script", _) if takes_mesh(node) => "return mesh".into(),
            ("count", _) if !node.name.contains("Array") => size.into(),
            ("width" | "thickness" | "distance" | "radius", Type::Real) if takes_mesh(node) => {
                (0.1 * spacing).into()
            }
            (_, Type::Real)
                if takes_mesh(node) && *default == Value::Real(0.0) && !name.starts_with("min") =>
            {
                0.3.into()
            }
            _ => return None,
        })
    };
    Ok(node
        .properties
        .iter()
        .filter_map(|info| Some((&*info.name, value(&info.name, info.r#type, &info.default)?)))
        .collect())
}
