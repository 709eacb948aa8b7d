//! `k3d nodes`: the manual, straight from the declarations.

use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::node::{Category, NodeType, Property, PropertyInfo, Unit};
use k3d_core::{Mesh, Registry, Result, Selection, Value};
use serde_json::json;

use super::json_line;

pub fn report(registry: &Registry, type_name: Option<&str>, json: bool) -> Result<String> {
    let summary =
        |node: &NodeType| format!("{:<27}{}\n", node.name, node.doc.lines().next().unwrap_or_default());
    match (type_name.map(|name| registry.node_type(name)).transpose()?, json) {
        (Some(node), true) => json_line(&as_json(node)),
        (Some(node), false) => Ok(manual(node)),
        (None, true) => json_line(&Vec::from_iter(registry.node_types().map(|node| as_json(node)))),
        (None, false) => Ok(registry.node_types().map(|node| summary(node)).collect()),
    }
}

fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Angle => "radians",
        Unit::Pixels => "pixels",
    }
}

fn choices(property: &PropertyInfo) -> Option<&[Arc<str>]> {
    Some(&property.choices[..]).filter(|names| !names.is_empty())
}

fn as_json(node: &NodeType) -> serde_json::Value {
    let property = |property: &PropertyInfo| {
        json!({
            "name": property.name,
            "type": property.r#type.to_string(),
            "default": property.default,
            "min": property.min,
            "max": property.max,
            "unit": property.unit.map(unit_name),
            "choices": choices(property),
            "doc": property.doc,
        })
    };
    json!({
        "name": node.name,
        "doc": node.doc,
        "properties": Vec::from_iter(node.properties.iter().map(property)),
        "outputs": Vec::from_iter(node.outputs.iter().map(|port| json!({"name": port.name, "type": port.r#type.to_string()}))),
    })
}

/// Its type, unit, range and default.
fn facts(property: &PropertyInfo) -> String {
    let facts = [
        Some(choices(property).map_or_else(|| property.r#type.to_string(), |names| names.join(" | "))),
        property.unit.map(|unit| format!("in {}", unit_name(unit))),
        property.min.map(|min| format!("at least {min}")),
        property.max.map(|max| format!("at most {max}")),
        (!matches!(property.default, Value::Nil | Value::Mesh(_)))
            .then(|| format!("default {}", property.default)),
    ];
    Vec::from_iter(facts.into_iter().flatten()).join(", ")
}

fn manual(node: &NodeType) -> String {
    let property = |property: &PropertyInfo| {
        format!("  {}: {}\n      {}\n", property.name, facts(property), property.doc)
    };
    let properties: String = node.properties.iter().map(property).collect();
    let outputs: String =
        node.outputs.iter().map(|port| format!("  {}: {}\n", port.name, port.r#type)).collect();
    format!("{}\n\n{}\n\nProperties\n{properties}\nOutputs\n{outputs}", node.name, node.doc)
}

/// The whole reference, by category.
pub fn markdown(registry: &Registry) -> String {
    let mut categories = BTreeMap::<_, Vec<_>>::new();
    registry.node_types().for_each(|node| categories.entry(Category::of(node)).or_default().push(node));
    let cell = |text: &str| text.replace('|', "\\|").replace('\n', " ");
    let mut page = format!(
        "# Nodes\n\nThis page is what `k3d nodes --markdown` prints. [Modelling](modelling.md) says how the nodes work together.\n\n\
         A `selection` is the same everywhere. {}\n\n",
        Selection::DOC
    );
    for (category, nodes) in &categories {
        let links = Vec::from_iter(
            nodes.iter().map(|node| format!("[{}](#{})", node.name, node.name.to_lowercase())),
        );
        page += &format!("- **{category}:** {}\n", links.join(", "));
    }
    for (category, nodes) in categories {
        page += &format!("\n## {category}\n");
        for node in nodes {
            let (usual, own): (Vec<_>, Vec<_>) = node
                .properties
                .iter()
                .partition(|property| [Mesh::DOC, Selection::DOC].contains(&&*property.doc));
            let takes =
                Vec::from_iter(usual.iter().map(|property| format!("`{}`", property.name))).join(" and ");
            let gives =
                Vec::from_iter(node.outputs.iter().map(|port| format!("`{}` ({})", port.name, port.r#type)))
                    .join(", ");
            let takes = if usual.is_empty() { takes } else { format!("Takes {takes}. ") };
            page += &format!(
                "\n### {}\n\n{}\n\n{takes}Gives {gives}.\n",
                node.name,
                node.doc.replace('\n', "\n\n")
            );
            page += if own.is_empty() { "" } else { "\n| property | holds | meaning |\n|---|---|---|\n" };
            page.extend(
                own.iter()
                    .map(|one| format!("| `{}` | {} | {} |\n", one.name, cell(&facts(one)), cell(&one.doc))),
            );
        }
    }
    page
}
