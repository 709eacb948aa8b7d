//! One reading of wheels and trackpads, for every panel that pans and zooms.

use egui::{Event, InputState, MouseWheelUnit, Vec2};

/// The factor to zoom by, and how far two fingers went. A wheel zooms, and so does a pinch or a swipe with Ctrl.
pub fn zoom_and_swipe(input: &InputState) -> (f32, Vec2) {
    let (mut zoom, mut swipe) = (1.0, Vec2::ZERO);
    for event in &input.events {
        match *event {
            Event::Zoom(factor) => zoom *= factor,
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. } if !modifiers.command => {
                swipe += delta
            }
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => zoom *= (0.005 * delta.y).exp(),
            Event::MouseWheel { delta, .. } => zoom *= (0.15 * delta.y).exp(),
            _ => {}
        }
    }
    (zoom, swipe)
}
