//! `k3d info`.

use std::collections::HashMap;
use std::fmt::Write;

use k3d_core::Document;
use k3d_core::geometry::area;
use k3d_core::mesh::MeshInfo;
use k3d_core::node::Placed;
use k3d_core::prelude::*;
use serde::Serialize;

use super::json_line;
use k3d_core::words;

/// The visible instances together, in world space.
#[derive(Serialize)]
struct Report<'a> {
    instances: usize,
    #[serde(flatten)]
    total: MeshInfo,
    nodes: Vec<NodeTime<'a>>,
}

#[derive(Serialize)]
struct NodeTime<'a> {
    name: &'a str,
    r#type: &'a str,
    milliseconds: f64,
}

pub fn report(doc: &mut Document, json: bool) -> Result<String> {
    let mut placed = doc.placed_meshes()?;
    placed.retain(|placed| !placed.mesh.is_empty());
    let nodes = doc.node_ids().into_iter().map(|id| &doc[id]).filter(|node| node.runs() > 0);
    let nodes = nodes.map(|node| NodeTime {
        name: node.name(),
        r#type: node.type_name(),
        milliseconds: node.took().as_secs_f64() * 1e3,
    });
    let report =
        Report { instances: placed.len(), total: total(&placed, doc.cache()), nodes: nodes.collect() };
    if json { json_line(&report) } else { Ok(as_text(report)?) }
}

fn total(placed: &[Placed], cache: &Cache) -> MeshInfo {
    // Copies that differ only in position are measured once.
    let (mut infos, mut measures) = (HashMap::new(), HashMap::new());
    let in_world = placed.iter().map(|Placed { mesh, matrix, .. }| {
        let (identity, linear) = (mesh.identity().number(), matrix.matrix3);
        let info: &MeshInfo = infos.entry(identity).or_insert_with(|| mesh.info(cache));
        let (area, Bounds { min, max }) =
            *measures.entry((identity, linear.to_cols_array().map(f64::to_bits))).or_insert_with(|| {
                let turned = mesh.transformed(&DAffine3::from_mat3(linear));
                (area(turned.points(), turned.faces()), cache.bounds(&turned))
            });
        let bounds = Bounds { min: min + matrix.translation, max: max + matrix.translation };
        MeshInfo {
            area,
            bounds,
            volume: info.volume.map(|volume| volume * linear.determinant().abs()),
            ..info.clone()
        }
    });
    in_world.reduce(MeshInfo::merged).unwrap_or_else(|| Mesh::default().info(cache))
}

fn as_text(Report { instances, total, mut nodes }: Report) -> Result<String, std::fmt::Error> {
    const MOST_NODES: usize = 40;

    let mut text = String::new();
    let MeshInfo { points, edges, faces, triangles, curves, particles, patches, bounds, .. } = total;
    let counts = [
        ("instances", instances),
        ("points", points),
        ("edges", edges),
        ("faces", faces),
        ("triangles", triangles),
    ];
    let rare = [("curves", curves), ("particles", particles), ("patches", patches)]
        .into_iter()
        .filter(|&(_, count)| count > 0);
    for (name, count) in counts.into_iter().chain(rare) {
        writeln!(text, "{name:<11}{count}")?;
    }
    if !bounds.is_empty() {
        writeln!(text, "bounds     {} to {}", words::point(bounds.min), words::point(bounds.max))?;
    }
    writeln!(text, "area       {}", words::real(total.area))?;
    writeln!(text, "volume     {}", total.volume.map_or_else(|| "none".into(), words::real))?;
    writeln!(text, "closed     {}", if total.closed { "yes" } else { "no" })?;
    for attribute in &total.attributes {
        writeln!(text, "attribute  {}: {} per {}", attribute.name, attribute.r#type, attribute.domain)?;
    }
    if nodes.len() > MOST_NODES {
        writeln!(text, "nodes      {}, of which the slowest follow", nodes.len())?;
        nodes.sort_by(|one, other| other.milliseconds.total_cmp(&one.milliseconds));
    }
    for NodeTime { name, r#type, milliseconds } in nodes.iter().take(MOST_NODES) {
        writeln!(text, "node       {milliseconds:8.2} ms  {name} ({type})")?;
    }
    Ok(text)
}
