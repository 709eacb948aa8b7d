//! A list that costs only the rows that show. It counts in rows, as a float of points runs out of digits.

use egui::{Rect, Sense, Ui, pos2, vec2};

use crate::theme;

pub const HEIGHT: f32 = 19.0;
const BAR: f32 = 10.0;

#[derive(Default)]
pub struct Rows {
    first: f64,
    /// A row to scroll to.
    pub wanted: Option<usize>,
}

impl Rows {
    pub fn show(&mut self, ui: &mut Ui, count: usize, mut row: impl FnMut(&mut Ui, usize, Rect)) {
        let (whole, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (rect, track) = whole.split_left_right_at_x(whole.right() - BAR);
        let fitting = f64::from(rect.height() / HEIGHT).floor();
        let (last, thumb) =
            ((count as f64 - fitting).max(0.0), (fitting / count.max(1) as f64) as f32 * track.height());
        let thumb = thumb.max(20.0).min(track.height());
        if response.contains_pointer() {
            self.first -= f64::from(ui.input(|input| input.smooth_scroll_delta().y) / HEIGHT);
        }
        if let Some(place) = ui.interact(track, response.id.with("bar"), Sense::DRAG).interact_pointer_pos() {
            self.first =
                last * f64::from((place.y - track.top() - 0.5 * thumb) / (track.height() - thumb).max(1.0));
        }
        let is_out_of_sight = |&row: &usize| !(self.first..self.first + fitting).contains(&(row as f64));
        if let Some(wanted) = self.wanted.take().filter(is_out_of_sight) {
            self.first = wanted as f64 - (0.5 * fitting).floor();
        }
        self.first = self.first.clamp(0.0, last);
        if last > 0.0 {
            let top = track.top() + (self.first / last) as f32 * (track.height() - thumb);
            ui.painter().rect_filled(
                Rect::from_min_size(pos2(track.left() + 3.0, top), vec2(6.0, thumb)),
                3.0,
                theme::FAINT,
            );
        }

        let (mut inner, first) =
            (ui.new_child(egui::UiBuilder::new().max_rect(rect)), self.first.round() as usize);
        inner.shrink_clip_rect(rect);
        for index in (first..count).take(fitting as usize + 1) {
            let corner = rect.min + vec2(0.0, (index - first) as f32 * HEIGHT);
            row(&mut inner, index, Rect::from_min_size(corner, vec2(rect.width(), HEIGHT)));
        }
    }
}
