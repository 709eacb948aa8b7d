//! The handles that move, turn and scale the selection.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2};
use k3d_core::glam::DVec3;

use super::lens::Lens;
use super::transform::{Constraint, Motion};
use crate::theme;

/// In points.
const SIZE: f64 = 80.0;
const REACH: f32 = 8.0;

pub struct Gizmo {
    motion: Motion,
    /// Each is a line in the window.
    handles: Vec<(Constraint, Vec<Pos2>)>,
}

impl Gizmo {
    pub fn new(motion: Motion, pivot: DVec3, lens: &Lens) -> Self {
        let (size, eye) = (SIZE * lens.unit_at(pivot), lens.viewpoint.towards_eye(pivot).normalize_or_zero());
        let line = |offsets: &[DVec3]| {
            offsets.iter().map(|&offset| lens.place(pivot + offset * size)).collect::<Option<Vec<_>>>()
        };
        let arc = |u: DVec3, v: DVec3, turn: f64| {
            let at = |step: i32| (turn * (f64::from(step) / 32.0 - 0.5)).sin_cos();
            line(&Vec::from_iter((0..=32).map(at).map(|(sine, cosine)| u * cosine + v * sine)))
        };
        let (axes, radius) = (lens.viewpoint.axes(), if motion == Motion::Rotate { 1.2 } else { 0.1 });
        let mut handles = vec![(Constraint::Free, arc(axes.x_axis * radius, axes.y_axis * radius, TAU))];
        for (number, axis) in DVec3::AXES.into_iter().enumerate() {
            let ([u, v], facing) = ([1, 2].map(|next| DVec3::AXES[(number + next) % 3]), axis.dot(eye).abs());
            if motion == Motion::Rotate {
                // The far half of a ring would only be in the way.
                let near = eye.reject_from_normalized(axis).normalize_or(u);
                handles.push((
                    Constraint::Along(number),
                    arc(near, axis.cross(near), if facing > 0.97 { TAU } else { 0.5 * TAU }),
                ));
                continue;
            }
            handles.push((Constraint::Along(number), line(&[axis * 0.25, axis]).filter(|_| facing < 0.98)));
            let square =
                [(0.4, 0.4), (0.55, 0.4), (0.55, 0.55), (0.4, 0.55), (0.4, 0.4)].map(|(x, y)| u * x + v * y);
            handles.push((Constraint::Across(number), line(&square).filter(|_| facing > 0.3)));
        }
        Self {
            motion,
            handles: handles.into_iter().filter_map(|(constraint, line)| Some((constraint, line?))).collect(),
        }
    }

    pub fn handle_at(&self, place: Pos2) -> Option<(Motion, Constraint)> {
        let near = self
            .handles
            .iter()
            .map(|(constraint, line)| (distance_to_line(place, line), *constraint))
            .filter(|(miss, _)| *miss <= REACH);
        near.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, constraint)| (self.motion, constraint))
    }

    pub fn paint(&self, painter: &Painter, hovered: Option<Constraint>) {
        for (constraint, line) in &self.handles {
            let color = match *constraint {
                _ if hovered == Some(*constraint) => Color32::YELLOW,
                Constraint::Free => Color32::WHITE,
                Constraint::Along(axis) | Constraint::Across(axis) => theme::AXES[axis],
            };
            painter.line(
                line.clone(),
                Stroke::new(if matches!(constraint, Constraint::Along(_)) { 2.5 } else { 1.5 }, color),
            );
            match (self.motion, &line[..]) {
                (Motion::Move, &[from, tip]) => {
                    let ahead = (tip - from).normalized();
                    let head = vec![
                        tip + 10.0 * ahead,
                        tip - 4.0 * ahead - 5.0 * ahead.rot90(),
                        tip - 4.0 * ahead + 5.0 * ahead.rot90(),
                    ];
                    painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
                }
                (Motion::Scale, &[_, tip]) => {
                    _ = painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(10.0)), 1.0, color)
                }
                _ => {}
            }
        }
    }
}

/// How far `place` is from a line through some points.
pub fn distance_to_line(place: Pos2, line: &[Pos2]) -> f32 {
    let to_segment = |&[from, to]: &[Pos2; 2]| {
        let along = ((place - from).dot(to - from) / (to - from).length_sq().max(1e-6)).clamp(0.0, 1.0);
        place.distance(from.lerp(to, along))
    };
    line.array_windows().map(to_segment).fold(f32::MAX, f32::min)
}
