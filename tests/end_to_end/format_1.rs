//! A document in format 1 with every node type of its time. Every later version must open it to the same results.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use k3d_core::prelude::*;
use k3d_core::{Document, Value, words};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/end_to_end/format_1")
}

pub fn sample() -> Result<Document> {
    k3d_app::open(&[folder().join("sample.ron")])
}

/// What each node gives, and the defaults of its type, which are a part of the format.
fn facts(doc: &mut Document) -> Result<BTreeSet<String>> {
    let short = |number: f64| words::rounded((number * 1e5).round() / 1e5, 5);
    let mut facts = BTreeSet::new();
    for id in doc.node_ids() {
        let gives = match doc.output(id, None)? {
            Value::Mesh(mesh) => {
                let counts = Kind::ALL.map(|kind| mesh.primitives(kind).len());
                let spread: f64 =
                    mesh.points().iter().map(|point| point.distance(dvec3(1.0, 2.0, 3.0))).sum();
                let area = mesh.info(doc.cache()).area;
                format!(
                    "{} points, {counts:?} primitives, spread {}, area {}",
                    mesh.points().len(),
                    short(spread),
                    short(area)
                )
            }
            Value::Matrices(all) => format!(
                "{} matrices, {}",
                all.len(),
                short(all.iter().map(|one| one.transform_point3(DVec3::ONE).length()).sum())
            ),
            other => other
                .number()
                .map_or_else(|| other.to_string().split('[').next().unwrap_or_default().into(), short),
        };
        facts.insert(format!("{} gives {gives}", doc[id].name()).trim_end().into());
        let defaults = doc[id].node_type().into_iter().flat_map(|known| &known.properties);
        let plain = defaults.filter(|info| !matches!(info.default, Value::Mesh(_)));
        facts.extend(
            plain.map(|info| format!("{}.{} starts as {}", doc[id].type_name(), info.name, info.default)),
        );
    }
    Ok(facts)
}

#[test]
fn the_sample_opens_whole_with_the_same_results_and_saves_back_unchanged() -> Result<()> {
    let mut doc = sample()?;
    assert_eq!(doc.take_complaints(), [""; 0]);
    assert_eq!(doc.to_text(&folder().canonicalize()?)?, fs::read_to_string(folder().join("sample.ron"))?);
    let facts = facts(&mut doc)?;
    let recorded = fs::read_to_string(folder().join("facts.txt"))?;
    assert_eq!(Vec::from_iter(recorded.lines().filter(|&fact| !facts.contains(fact))), [""; 0]);
    assert!(recorded.lines().count() > doc.node_ids().len());
    Ok(())
}
