//! Everything the user can ask for by name. Menus, the palette, the keys and their manual all come from here.

use std::fmt::Write;

use egui::{Button, Key, Modifiers};
use k3d_core::Component;

use crate::app::Panel;
use crate::viewport::{Motion, Operation, Tool};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    Save,
    SaveAs,
    Import,
    Export,
    SavePicture,
    StartScreen,
    Quit,
    Undo,
    Redo,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    Bypass,
    Tidy,
    Palette,
    AddNode,
    Mode(Component),
    ToggleMode,
    SelectAll,
    SelectNone,
    Invert,
    /// Runs a selection node on what is selected.
    Reselect(&'static str),
    Through,
    Transform(Motion),
    Operate(Operation),
    /// Applies a modifier as it is.
    Apply(&'static str),
    Smooth(u32),
    Snap,
    Hide,
    ShowAll,
    Parent,
    Unparent,
    Keyframe,
    Use(Tool),
    FrameSelection,
    FrameAll,
    /// From the positive side, or not.
    LookAlong(Side, bool),
    Orthographic,
    ThroughCamera,
    CameraFromView,
    Grid,
    TogglePainter(&'static str),
    Play,
    Rewind,
    Show(Panel),
    SplitViewport,
    Maximise,
    ResetLayout,
}

/// Where an axis view looks from, whichever axis is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Front,
    Right,
    Top,
}

pub struct Command {
    pub label: &'static str,
    /// Alternatives are separated by a comma and a space.
    pub keys: &'static str,
    pub action: Action,
}

macro_rules! menus {
    ($($menu:literal { $($($label:literal $keys:literal $action:expr),+;)+ })+) => {
        /// Each menu, with its commands in groups.
        pub const MENUS: &[(&str, &[&[Command]])] = {
            use Action::*;
            &[$(($menu, &[$(&[$(Command { label: $label, keys: $keys, action: $action }),+]),+])),+]
        };
    };
}

menus! {
    "File" {
        "New" "Ctrl+N" New, "Open…" "Ctrl+O" Open, "Start screen" "F1" StartScreen;
        "Save" "Ctrl+S" Save, "Save as…" "Ctrl+Shift+S" SaveAs;
        "Import…" "" Import, "Export…" "" Export, "Save picture…" "F12" SavePicture;
        "Quit" "Ctrl+Q" Quit;
    }
    "Edit" {
        "Undo" "Ctrl+Z" Undo, "Redo" "Ctrl+Shift+Z, Ctrl+Y" Redo;
        "Copy" "Ctrl+C" Copy, "Paste" "Ctrl+V" Paste, "Duplicate" "Shift+D" Duplicate,
        "Delete" "X, Delete" Delete, "Rename" "F2" Rename;
        "Bypass nodes" "M" Bypass, "Tidy the graph" "Shift+T" Tidy;
        "Find a command…" "F3, Ctrl+K" Palette;
    }
    "Add" {
        "Find a node…" "Shift+A" AddNode;
    }
    "Select" {
        "Select points" "1" Mode(Component::Point), "Select edges" "2" Mode(Component::Edge),
        "Select faces" "3" Mode(Component::Face), "Select nodes" "4" Mode(Component::Node),
        "Select curves" "6" Mode(Component::Curve), "Select patches" "7" Mode(Component::Patch),
        "Switch between nodes and components" "Tab" ToggleMode;
        "Select all" "A" SelectAll, "Select none" "Alt+A, Escape" SelectNone, "Invert the selection" "Ctrl+I" Invert;
        "Grow the selection" "Ctrl+Plus, Ctrl+Equals" Reselect("GrowSelection"),
        "Select linked" "Ctrl+L" Reselect("SelectConnectedComponents"),
        "Select edge loops" "" Reselect("SelectEdgeLoops"), "Select edge rings" "" Reselect("SelectEdgeRings");
        "Select through" "Alt+Z" Through;
    }
    "Model" {
        "Move" "G" Transform(Motion::Move), "Rotate" "R" Transform(Motion::Rotate),
        "Scale" "S" Transform(Motion::Scale), "Snapping" "Shift+Tab" Snap;
        "Extrude" "E" Operate(Operation::Extrude), "Inset" "I" Operate(Operation::Inset),
        "Bevel" "Ctrl+B" Operate(Operation::Bevel), "Loop cut" "Ctrl+R" Operate(Operation::LoopCut),
        "Subdivide" "D" Operate(Operation::Subdivide), "Bridge faces" "Shift+B" Apply("BridgeFaces");
        "Smooth once" "Ctrl+1" Smooth(1), "Smooth twice" "Ctrl+2" Smooth(2), "Smooth three times" "Ctrl+3" Smooth(3);
        "Hide" "H" Hide, "Show all" "Alt+H" ShowAll, "Parent to the active" "Ctrl+P" Parent,
        "Clear the parent" "Alt+P" Unparent, "Key the transform" "K" Keyframe;
    }
    "View" {
        "Frame the selection" "F, Period" FrameSelection, "Frame everything" "Home" FrameAll;
        "Front view" "Alt+1" LookAlong(Side::Front, true), "Right view" "Alt+3" LookAlong(Side::Right, true),
        "Top view" "Alt+7" LookAlong(Side::Top, true), "Back view" "Ctrl+Alt+1" LookAlong(Side::Front, false),
        "Left view" "Ctrl+Alt+3" LookAlong(Side::Right, false), "Bottom view" "Ctrl+Alt+7" LookAlong(Side::Top, false),
        "Orthographic" "5, Alt+5" Orthographic;
        "Look through the camera" "Alt+0" ThroughCamera, "Set the camera to this view" "Ctrl+Alt+0" CameraFromView;
        "Show the grid" "" Grid, "Show edges" "Shift+E" TogglePainter("EdgePainter"),
        "Show faces" "Shift+Z" TogglePainter("FacePainter");
        "Play or pause" "Space" Play, "Rewind" "Shift+Left" Rewind;
    }
    "Tools" {
        "Box tool" "B" Use(Tool::Box), "Lasso tool" "W" Use(Tool::Lasso), "Measuring tool" "Shift+M" Use(Tool::Measure);
        "Move gizmo" "Shift+G" Use(Tool::Gizmo(Motion::Move)), "Rotate gizmo" "Shift+R" Use(Tool::Gizmo(Motion::Rotate)),
        "Scale gizmo" "Shift+S" Use(Tool::Gizmo(Motion::Scale));
    }
    "Window" {
        "Node graph" "Shift+F3" Show(Panel::Graph), "Lua console" "Shift+F4" Show(Panel::Console),
        "Spreadsheet" "Shift+F6" Show(Panel::Spreadsheet), "Properties" "Shift+F7" Show(Panel::Properties),
        "Outliner" "Shift+F9" Show(Panel::Outliner), "Timeline" "Shift+F12" Show(Panel::Timeline);
        "Another viewport" "Ctrl+Alt+Q" SplitViewport, "Maximise the panel" "Ctrl+Space" Maximise,
        "Reset the layout" "" ResetLayout;
    }
}

pub fn commands() -> impl Iterator<Item = &'static Command> {
    MENUS.iter().flat_map(|(_, groups)| groups.iter().copied().flatten())
}

impl Command {
    pub fn of(action: Action) -> &'static Self {
        commands().find(|command| command.action == action).expect("every action is in a menu")
    }

    pub fn for_key(key: Key, modifiers: Modifiers) -> Option<&'static Self> {
        let pressed = (key, modifiers.command || modifiers.ctrl, modifiers.shift, modifiers.alt);
        commands().find(|command| command.chords().any(|chord| chord == Some(pressed)))
    }

    pub fn first_key(&self) -> &'static str {
        self.keys.split(", ").next().unwrap_or_default()
    }

    /// Its line in a menu.
    pub fn button(&self) -> Button<'static> {
        Button::new(self.label).shortcut_text(self.first_key())
    }

    /// Each key, with Ctrl, Shift and Alt.
    fn chords(&self) -> impl Iterator<Item = Option<(Key, bool, bool, bool)>> {
        self.keys.split(", ").filter(|chord| !chord.is_empty()).map(|chord| {
            let key = Key::from_name(chord.rsplit('+').next()?)?;
            Some((key, chord.contains("Ctrl+"), chord.contains("Shift+"), chord.contains("Alt+")))
        })
    }
}

/// A table of every command that has a key.
pub fn keys_as_markdown() -> String {
    let mut table = String::from("| menu | command | key |\n|---|---|---|\n");
    for (menu, groups) in MENUS {
        let keyed = groups.iter().copied().flatten().filter(|command| !command.keys.is_empty());
        for (place, Command { label, keys, .. }) in keyed.enumerate() {
            let _ = writeln!(
                table,
                "| {} | {} | {keys} |",
                if place == 0 { menu } else { "" },
                label.trim_end_matches('…')
            );
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_a_real_one_and_has_one_meaning() {
        let chords = Vec::from_iter(
            commands().flat_map(|command| command.chords().map(|chord| chord.expect(command.keys))),
        );
        assert_eq!(std::collections::HashSet::<_>::from_iter(&chords).len(), chords.len());
    }
}
