//! Results in words, for the terminal and the window alike.

use k3d_core::glam::DVec3;
use k3d_core::view::Hit;
use k3d_core::{Component, Document};

pub fn hit(doc: &Document, hit: &Hit, mode: Component) -> String {
    let component = hit.index.map_or_else(String::new, |index| format!(": {} {index}", mode.name()));
    let ends = hit.points.map_or_else(String::new, |[a, b]| format!(" (points {a} and {b})"));
    format!("{}, instance {}{component}{ends} at {}", doc[hit.node].name(), hit.instance, point(hit.position))
}

pub fn point(point: DVec3) -> String {
    point.to_array().map(real).join(", ")
}

/// To twelve significant digits, which hides rounding noise and keeps survey coordinates whole.
pub fn real(number: f64) -> String {
    let rounded = format!("{number:.11e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-6..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
