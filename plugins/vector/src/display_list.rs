//! Meshes as clusters of strokes, for hardware that turns, culls and lights them itself.

use k3d_core::glam::DMat4;
use k3d_core::node::Placed;
use k3d_core::prelude::*;
use k3d_core::{Document, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::Report;
use crate::strokes::strokes;

pub fn text(doc: &mut Document) -> Result<(String, Report)> {
    let (mut meshes, mut places, mut instances) = (Vec::new(), FxHashMap::default(), Vec::new());
    let mut report = Report { unit: "units", ..Report::default() };
    let placed = doc.placed_meshes()?;
    for Placed { name, mesh, matrix, .. } in &placed {
        let (count, seed) = clustering(doc, doc.find(name)?)?;
        let place = *places.entry((mesh.identity().number(), count, seed)).or_insert(meshes.len());
        if place == meshes.len() {
            meshes.push(json!({ "clusters": clusters(mesh, count, seed, doc.cache(), &mut report)? }));
        }
        instances.push(json!({ "name": name, "mesh": place, "matrix": DMat4::from(*matrix).transpose().to_cols_array() }));
    }
    Ok((serde_json::to_string(&json!({ "meshes": meshes, "instances": instances }))? + "\n", report))
}

fn clusters(mesh: &Mesh, count: u32, seed: u32, cache: &Cache, report: &mut Report) -> Result<Vec<Value>> {
    let (wire, mut clusters) = (cache.wire(mesh)?, Vec::new());
    for cluster in cache.normal_clusters(&wire, count, seed).iter() {
        let segments = cluster
            .lines
            .iter()
            .map(|&line| wire.pairs()[line as usize].map(|point| wire.points[point as usize]));
        let strokes = strokes(&Vec::from_iter(segments), 0.0);
        report.add(&strokes, 1.0);
        let strokes =
            Vec::from_iter(strokes.iter().map(|stroke| Vec::from_iter(stroke.iter().map(DVec3::to_array))));
        clusters.push(json!({ "normal": cluster.normal.to_array(), "centre": cluster.centre.to_array(), "strokes": strokes }));
    }
    Ok(clusters)
}

/// The `clusters` and `seed` of the first `ClusterPainter` that draws an instance, or else the usual ones.
fn clustering(doc: &mut Document, instance: NodeId) -> Result<(u32, u32)> {
    const PAINTER: &str = "ClusterPainter";
    let children = |doc: &Document, id: NodeId, property| {
        Vec::from_iter(
            doc[id].stored(property).into_iter().flat_map(|value| value.links()).map(|link| link.node),
        )
    };
    let (mut pending, mut seen) = (children(doc, instance, "painter"), FxHashSet::default());
    while let Some(id) = pending.pop_if(|id| doc[*id].type_name() != PAINTER) {
        pending.extend(children(doc, id, "painters").into_iter().rev().filter(|&child| seen.insert(child)));
    }
    let mut read = |name: &'static str| {
        let value = match pending.last() {
            Some(&painter) => doc.get(painter, name)?.clone(),
            None => doc.registry().node_type(PAINTER)?.property(name)?.1.default.clone(),
        };
        value
            .map_links(&mut |link| doc.output(link.node, link.output.as_deref()).map(Some))?
            .unwrap_or_default()
            .read_as(name)
    };
    Ok((read("clusters")?, read("seed")?))
}
