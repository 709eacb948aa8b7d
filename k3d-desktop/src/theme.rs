//! Colours and spacing.

use egui::{Color32, CornerRadius, Theme, vec2};
use k3d_core::Color;
use k3d_core::node::{Category, Type};

use crate::editor::log::Level;

pub const PANEL: Color32 = Color32::from_rgb(37, 39, 43);
pub const BAR: Color32 = Color32::from_rgb(27, 28, 31);
pub const BOX: Color32 = Color32::from_rgb(58, 61, 67);
pub const TEXT: Color32 = Color32::from_rgb(218, 220, 225);
pub const FAINT: Color32 = Color32::from_rgb(145, 149, 158);
pub const ACCENT: Color32 = Color32::from_rgb(255, 150, 40);
pub const CHOSEN: Color32 = Color32::from_rgb(58, 92, 145);
pub const WARNING: Color32 = Color32::from_rgb(240, 200, 90);
pub const ERROR: Color32 = Color32::from_rgb(255, 115, 105);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 80, 90), Color32::from_rgb(125, 205, 60), Color32::from_rgb(70, 145, 255)];
/// Behind a scene whose camera names no colour.
pub const SKY: Color = Color::rgb(0.23, 0.24, 0.265);

pub fn install(ctx: &egui::Context) {
    ctx.set_theme(Theme::Dark);
    // Ctrl with plus and minus belongs to the selection.
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.all_styles_mut(|style| {
        // Each step of an animation would be a frame.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BAR);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (CHOSEN, Color32::WHITE);
        (visuals.error_fg_color, visuals.warn_fg_color) = (ERROR, WARNING);
        (visuals.text_cursor.blink, visuals.window_corner_radius) = (false, CornerRadius::same(8));
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        let resting = &mut visuals.widgets.inactive;
        (resting.fg_stroke.color, resting.bg_fill, resting.weak_bg_fill) = (TEXT, BOX, BOX);
    });
}

pub fn to_core(color: Color32) -> Color {
    let [r, g, b, a] = color.to_srgba_unmultiplied().map(|part| f32::from(part) / 255.0);
    Color::rgb(r, g, b).with_alpha(a)
}

pub fn of_level(level: Level) -> Color32 {
    match level {
        Level::Command => FAINT,
        Level::Printed | Level::Note => TEXT,
        Level::Warning => WARNING,
        Level::Error => ERROR,
    }
}

pub fn of_category(category: Category) -> Color32 {
    match category {
        Category::Sources => Color32::from_rgb(40, 110, 88),
        Category::Modifiers => Color32::from_rgb(48, 88, 138),
        Category::Selection => Color32::from_rgb(130, 105, 38),
        Category::Layouts => Color32::from_rgb(38, 108, 122),
        Category::Scene => Color32::from_rgb(148, 84, 42),
        Category::Painters => Color32::from_rgb(118, 66, 128),
        Category::Values => Color32::from_rgb(86, 90, 100),
    }
}

pub fn of_type(r#type: Type) -> Color32 {
    match r#type {
        Type::Mesh => Color32::from_rgb(95, 205, 165),
        Type::Painter | Type::Image => Color32::from_rgb(205, 140, 220),
        Type::Instance | Type::Camera => Color32::from_rgb(235, 160, 100),
        Type::Matrix => Color32::from_rgb(100, 190, 215),
        Type::List(item) => of_type(*item),
        _ => FAINT,
    }
}
