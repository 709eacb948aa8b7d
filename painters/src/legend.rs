//! The key to a colour map.

use std::sync::Arc;

use k3d_core::cache::Footprint;
use k3d_core::glam::{IVec2, ivec2};
use k3d_core::paint::Image;
use k3d_core::prelude::*;

use crate::ColorMap;
use crate::lettering::{CELL, Canvas};

const MARGIN: i32 = 8;
const BAR: i32 = 14;
const LONGEST_TITLE: usize = 20;

#[derive(PartialEq)]
pub struct Legend {
    pub title: Arc<str>,
    pub map: ColorMap,
    pub range: [f64; 2],
    /// The colour of what has no value, if there is any such.
    pub missing: Option<Color>,
    pub background: Color,
    pub picture_height: u32,
}

impl Footprint for Legend {}

impl Legend {
    pub fn image(&self) -> Image {
        let length = (self.picture_height as i32 - 100).clamp(30, 240);
        let (ticks, title) =
            (ticks(self.range, length / 40), String::from_iter(self.title.chars().take(LONGEST_TITLE)));
        let letters = ticks.iter().map(|(_, text)| text.len()).fold(3, usize::max) as i32;
        let width = (BAR + 6 + letters * CELL.x).max(title.chars().count() as i32 * CELL.x);
        let (top, swatch) = (ivec2(MARGIN, MARGIN + 2 * CELL.y), self.missing.map_or(0, |_| 2 * CELL.y));
        let mut canvas = Canvas::new(
            ivec2(width + 2 * MARGIN, top.y + length + swatch + MARGIN + CELL.y / 2),
            self.background.with_alpha(0.85),
        );
        let ink = self.background.contrasting();

        canvas.write(IVec2::splat(MARGIN), &title, ink);
        for row in 0..=length {
            canvas.fill(
                top + ivec2(0, row),
                ivec2(BAR, 1),
                self.map.at(1.0 - f64::from(row) / f64::from(length)),
            );
        }
        for (along, text) in ticks {
            let mark = top + ivec2(BAR, ((1.0 - along) * f64::from(length)).round() as i32);
            canvas.fill(mark, ivec2(3, 1), ink);
            canvas.write(mark + ivec2(6, -CELL.y / 2), &text, ink);
        }
        if let Some(color) = self.missing {
            let corner = top + ivec2(0, length + CELL.y);
            canvas.fill(corner, ivec2(BAR, CELL.y), color);
            canvas.write(corner + ivec2(BAR + 6, 0), "NaN", ink);
        }
        canvas.into_image()
    }
}

/// Both ends and some round numbers between them, each with how far along it is.
fn ticks([from, to]: [f64; 2], wanted: i32) -> Vec<(f64, String)> {
    let rough = (to - from).abs() / f64::from(wanted.max(1));
    if !rough.is_normal() {
        return vec![(0.5, format!("{}", from as f32))];
    }
    let power = rough.log10().floor();
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|factor| factor * 10f64.powf(power))
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(rough);
    let text = |value: f64| {
        if !(-5.0..9.0).contains(&power) {
            return format!("{value:.2e}");
        }
        let text = format!("{value:.*}", (2.0 - power).max(0.0) as usize);
        let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
        if text == "-0" { "0" } else { text }.to_owned()
    };
    let along = |value: f64| (value - from) / (to - from);
    let round = (0..=wanted).map(|tick| ((from.min(to) / step).ceil() + f64::from(tick)) * step);
    let clear_of_ends =
        round.filter(|&value| (along(value) - 0.5).abs() < 0.5 - 0.4 / f64::from(wanted.max(1)));
    [from, to].into_iter().chain(clear_of_ends).map(|value| (along(value), text(value))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ticks_are_round_and_keep_the_digits_that_tell_them_apart() {
        let texts = |range| Vec::from_iter(super::ticks(range, 5).into_iter().map(|(_, text)| text));
        assert_eq!(texts([-1.0, 1.0]), ["-1", "1", "-0.5", "0", "0.5"]);
        assert_eq!(
            texts([4_500_000.25, 4_500_002.0]),
            ["4500000.25", "4500002", "4500000.5", "4500001", "4500001.5"]
        );
        assert_eq!(texts([3.0, 3.0]), ["3"]);
    }
}
