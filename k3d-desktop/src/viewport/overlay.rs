//! What the window draws over a viewport's picture.

use egui::{Align2, Color32, FontId, Id, Painter, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2};
use k3d_core::glam::DVec3;
use k3d_core::paint::Shape;
use k3d_core::{Scene, words};
use k3d_gl::Figure;

use super::lens::Lens;
use crate::theme;

const HOVER: Color32 = Color32::from_rgb(255, 225, 130);

pub fn figure(painter: &Painter, lens: &Lens, Figure { shape, corners }: &Figure, hit: DVec3) {
    if let Some(place) = lens.place(hit).filter(|_| corners.is_empty()) {
        painter.circle_stroke(place, 5.0, Stroke::new(1.5, HOVER));
    }
    let (mut surface, is_box) = (egui::Mesh::default(), *shape == Shape::Lines && corners.len() == 24);
    for primitive in corners.chunks(*shape as usize) {
        match primitive.iter().map(|&corner| lens.place(corner)).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[point]) => _ = painter.circle(point, 4.0, HOVER, Stroke::new(1.0, Color32::BLACK)),
            Some(&[from, to]) if is_box => {
                _ = painter.line_segment([from, to], Stroke::new(1.0, HOVER.gamma_multiply(0.5)))
            }
            Some(&[from, to]) => _ = painter.line_segment([from, to], Stroke::new(3.0, HOVER)),
            Some(triangle) => {
                let first = surface.vertices.len() as u32;
                triangle.iter().for_each(|&corner| surface.colored_vertex(corner, HOVER.gamma_multiply(0.4)));
                surface.add_triangle(first, first + 1, first + 2);
            }
            None => {}
        }
    }
    painter.add(surface);
}

pub fn label(painter: &Painter, place: Pos2, anchor: Align2, text: String) {
    let galley = painter.layout_no_wrap(text, FontId::proportional(12.0), theme::TEXT);
    let rect = anchor.anchor_size(place, galley.size());
    painter.rect_filled(rect.expand2(vec2(5.0, 3.0)), 4.0, Color32::from_black_alpha(130));
    painter.galley(rect.min, galley, theme::TEXT);
}

pub fn ruler(painter: &Painter, lens: &Lens, [from, to]: [DVec3; 2]) {
    let (Some(start), Some(end)) = (lens.place(from), lens.place(to)) else { return };
    painter.line_segment([start, end], Stroke::new(2.0, theme::ACCENT));
    for place in [start, end] {
        painter.circle(place, 4.0, theme::ACCENT, Stroke::new(1.0, Color32::BLACK));
    }
    label(painter, start.lerp(end, 0.5) - vec2(0.0, 10.0), Align2::CENTER_BOTTOM, measurement([from, to]));
}

pub fn measurement([from, to]: [DVec3; 2]) -> String {
    let parts = (to - from).abs().to_array().map(|part| words::rounded(part, 5)).join(", ");
    format!("{}   ({parts})", words::rounded(from.distance(to), 7))
}

/// A line through the whole picture, along the axis that a motion keeps to.
pub fn axis_line(painter: &Painter, lens: &Lens, pivot: DVec3, axis: usize) {
    if let (Some(middle), Some(next)) =
        (lens.place(pivot), lens.place(pivot + DVec3::AXES[axis] * 20.0 * lens.unit_at(pivot)))
    {
        let far = (next - middle).normalized() * painter.clip_rect().size().length();
        painter.line_segment([middle - far, middle + far], Stroke::new(1.0, theme::AXES[axis]));
    }
}

/// The world's axes as they are seen. Gives the direction whose end was clicked.
pub fn axis_widget(ui: &Ui, id: Id, centre: Pos2, lens: &Lens) -> Option<DVec3> {
    let mut ends = Vec::from_iter((0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]));
    let seen = |&(axis, sign): &(usize, f64)| lens.viewpoint.axes().transpose() * DVec3::AXES[axis] * sign;
    ends.sort_by(|one, other| seen(one).z.total_cmp(&seen(other).z));
    let mut clicked = None;
    for end @ (axis, sign) in ends {
        let (place, color) =
            (centre + 30.0 * vec2(seen(&end).x as f32, -seen(&end).y as f32), theme::AXES[axis]);
        let name = format!("{}{}", if sign > 0.0 { "" } else { "-" }, ["X", "Y", "Z"][axis]);
        let response =
            ui.interact(Rect::from_center_size(place, Vec2::splat(16.0)), id.with(&name), Sense::CLICK);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("Look from {name}"))
        });
        let outline = Stroke::new(1.5, if response.hovered() { Color32::WHITE } else { color });
        if sign > 0.0 {
            ui.painter().line_segment([centre, place], Stroke::new(2.0, color));
            ui.painter().circle(place, 8.0, color, outline);
            ui.painter().text(place, Align2::CENTER_CENTER, name, FontId::proportional(11.0), Color32::BLACK);
        } else {
            ui.painter().circle(place, 6.0, color.gamma_multiply(0.25), outline);
        }
        clicked = clicked.or(response.clicked().then(|| DVec3::AXES[axis] * sign));
    }
    clicked
}

pub fn counts(scene: &Scene) -> String {
    let total = |count: fn(&k3d_core::Mesh) -> usize| {
        let digits =
            scene.batches().map(|batch| batch.count() * count(batch.mesh())).sum::<usize>().to_string();
        Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
    };
    let (points, faces) = (total(|mesh| mesh.points().len()), total(|mesh| mesh.faces().len()));
    format!("objects {}    points {points}    faces {faces}", total(|_| 1))
}
