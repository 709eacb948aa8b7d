//! Numbers in words, for the terminal and the window alike.

use glam::DVec3;

/// Its three coordinates, as by [`real`].
pub fn point(point: DVec3) -> String {
    point.to_array().map(real).join(", ")
}

/// To twelve significant digits, which hides rounding noise and keeps survey coordinates whole.
pub fn real(number: f64) -> String {
    rounded(number, 12)
}

/// To some significant digits, with no trailing zeros.
pub fn rounded(number: f64, digits: usize) -> String {
    let rounded = format!("{number:.*e}", digits.saturating_sub(1)).parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-6..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
