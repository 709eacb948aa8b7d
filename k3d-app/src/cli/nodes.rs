//! `k3d nodes`: the manual, straight from the declarations.

use std::sync::Arc;

use k3d_core::node::{NodeType, PropertyInfo, Unit};
use k3d_core::{Registry, Result, Value};
use serde_json::json;

use super::json_line;

pub fn report(registry: &Registry, type_name: Option<&str>, json: bool) -> Result<String> {
    let summary =
        |node: &NodeType| format!("{:<18}{}\n", node.name, node.doc.lines().next().unwrap_or_default());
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

fn manual(node: &NodeType) -> String {
    let property = |property: &PropertyInfo| {
        let facts = [
            Some(choices(property).map_or_else(|| property.r#type.to_string(), |names| names.join(" | "))),
            property.unit.map(|unit| format!("in {}", unit_name(unit))),
            property.min.map(|min| format!("at least {min}")),
            property.max.map(|max| format!("at most {max}")),
            (!matches!(property.default, Value::Nil | Value::Mesh(_)))
                .then(|| format!("default {}", property.default)),
        ];
        format!(
            "  {}: {}\n      {}\n",
            property.name,
            Vec::from_iter(facts.into_iter().flatten()).join(", "),
            property.doc
        )
    };
    let properties: String = node.properties.iter().map(property).collect();
    let outputs: String =
        node.outputs.iter().map(|port| format!("  {}: {}\n", port.name, port.r#type)).collect();
    format!("{}\n\n{}\n\nProperties\n{properties}\nOutputs\n{outputs}", node.name, node.doc)
}
