//! What all tools that follow the mouse share: typed numbers, and how they end.

use egui::{Event, InputState, Key, PointerButton};

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    GoOn,
    Confirm,
    CallOff,
}

/// Numbers typed in place of moving the mouse.
#[derive(Default)]
pub struct Entry(String);

impl Entry {
    pub fn read(&mut self, input: &InputState) -> Verdict {
        for event in &input.events {
            match event {
                Event::Text(text) => {
                    self.0.extend(text.chars().filter(|letter| "0123456789.,-".contains(*letter)))
                }
                Event::Key { key: Key::Backspace, pressed: true, .. } => _ = self.0.pop(),
                Event::Key { key: Key::Enter | Key::Space, pressed: true, .. }
                | Event::PointerButton { button: PointerButton::Primary, pressed: false, .. } => {
                    return Verdict::Confirm;
                }
                Event::Key { key: Key::Escape, pressed: true, .. }
                | Event::PointerButton { button: PointerButton::Secondary, pressed: false, .. } => {
                    return Verdict::CallOff;
                }
                _ => {}
            }
        }
        Verdict::GoOn
    }

    /// They are separated by commas. A minus anywhere in one changes its sign, as in Blender.
    pub fn numbers(&self) -> Vec<f64> {
        let number = |text: &str| {
            let sign = if text.matches('-').count() % 2 == 1 { -1.0 } else { 1.0 };
            text.replace('-', "").parse().ok().map(|size: f64| sign * size)
        };
        self.0.split(',').map_while(number).collect()
    }
}

/// To a multiple of `step`. Without snapping a hundredth of that serves, which keeps numbers short.
pub fn snapped(value: f64, step: f64, snaps: bool) -> f64 {
    let step = if snaps { step } else { step / 100.0 };
    // Dividing by ten gives 0.3, where multiplying by a tenth does not.
    if step < 1.0 { (value / step).round() / step.recip().round() } else { (value / step).round() * step }
}
