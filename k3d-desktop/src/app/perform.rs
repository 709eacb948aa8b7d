//! Carrying out commands.

use egui::Id;
use k3d_core::node::Type;
use k3d_core::prelude::*;
use k3d_core::{Document, props};

use super::files::{Dialog, Errand, Purpose};
use super::palette::Palette;
use super::{App, Layout, Panel};
use crate::actions::Action;
use crate::editor::selection::Combine;
use crate::editor::{animation, wiring};
use crate::panels::Request;
use crate::viewport::{Motion, Viewport};

impl App {
    pub(super) fn perform(&mut self, action: Action) -> Result<()> {
        self.editor.log.news = None;
        let (editor, options) = (&mut self.editor, &mut self.options);
        let (nodes, instances) =
            (Vec::from_iter(editor.selected.nodes.iter().copied()), editor.selected.instances(editor.doc()));
        let (mode, is_in_viewport) = (editor.selection().mode, matches!(self.hovered, Panel::Viewport(_)));
        match action {
            Action::New => self.leave_for(Errand::New),
            Action::Open => self.leave_for(Errand::Browse),
            Action::Quit => self.leave_for(Errand::Quit),
            Action::StartScreen => self.dialog = Some(Dialog::Start),
            Action::Save => self.save_then(None)?,
            Action::SaveAs => self.browse(Purpose::Save(None)),
            Action::Import => self.browse(Purpose::Import),
            Action::Export => self.browse(Purpose::Export),
            Action::SavePicture => self.browse(Purpose::Picture),

            Action::Undo => editor.undo()?,
            Action::Redo => editor.redo()?,
            Action::Copy => {
                self.clipboard = wiring::copy(editor.doc(), nodes)?;
                self.ctx.copy_text(self.clipboard.clone());
            }
            Action::Paste => self.paste(&self.clipboard.clone()),
            Action::Duplicate if is_in_viewport => {
                self.paste(&wiring::copy(self.editor.doc(), instances)?);
                self.editor.set_mode(Component::Node);
                self.aim(Action::Transform(Motion::Move))?;
            }
            Action::Duplicate => self.paste(&wiring::copy(self.editor.doc(), nodes)?),
            Action::Delete if is_in_viewport && mode != Component::Node => {
                ensure!(!editor.selection().picked.is_empty(), "select something to delete");
                self.perform(Action::Apply("DeleteComponents"))?;
            }
            Action::Delete => editor.delete_nodes(self.hovered != Panel::Graph && !instances.is_empty())?,
            Action::Rename => {
                self.show_panel(Panel::Properties);
                self.panels.properties.wants_name = true;
            }
            Action::Bypass => {
                let modifiers = Vec::from_iter(nodes.into_iter().filter(|id| !instances.contains(id)));
                ensure!(!modifiers.is_empty(), "select a modifier in the graph first");
                editor.edit(|doc| modifiers.into_iter().try_for_each(|id| wiring::toggle_bypass(doc, id)));
            }
            Action::Tidy => {
                editor.edit(|doc| doc.node_ids().into_iter().try_for_each(|id| wiring::place(doc, id, None)));
                self.panels.graph.frame(false);
            }
            Action::Palette => self.dialog = Some(Dialog::Palette(Palette::of_everything())),
            Action::AddNode => {
                let placing = (self.hovered == Panel::Graph).then(|| self.panels.graph.placing());
                self.dialog = Some(Dialog::Palette(Palette::of_nodes(placing)));
            }

            Action::Mode(new) => editor.set_mode(new),
            Action::ToggleMode if mode == Component::Node => editor.set_mode(self.component_mode),
            Action::ToggleMode => {
                self.component_mode = mode;
                editor.set_mode(Component::Node);
            }
            Action::SelectAll if self.hovered == Panel::Graph => {
                editor.choose_nodes(editor.doc().node_ids(), Combine::Replace)
            }
            Action::SelectAll => editor.pick_all(Combine::Add),
            Action::SelectNone => editor.pick(Default::default(), Combine::Replace),
            Action::Invert => editor.pick_all(Combine::Toggle),
            Action::Reselect(type_name) => editor.reselect(type_name)?,
            Action::Through => options.through ^= true,
            Action::Snap => options.snaps ^= true,
            Action::Grid => options.has_grid ^= true,
            Action::Use(tool) => options.tool = tool,

            Action::Apply(type_name) => _ = editor.modify(Id::new(type_name), type_name, props! {})?,
            Action::Smooth(level) => editor.smooth(level)?,
            Action::Hide => set_visible(editor, instances, false),
            Action::ShowAll => set_visible(editor, editor.doc().nodes_giving(Type::Instance), true),
            Action::Parent => {
                let parent =
                    editor.selected.active.filter(|active| instances.len() > 1 && instances.contains(active));
                editor.set_parent(
                    &instances,
                    Some(parent.context("select the children, and then with Shift their parent")?),
                )?;
            }
            Action::Unparent => editor.set_parent(&instances, None)?,
            Action::Keyframe => {
                _ = editor
                    .edit(|doc| instances.into_iter().try_for_each(|id| animation::key_transform(doc, id)))
            }
            Action::TogglePainter(type_name) => editor.toggle_painter(type_name),
            Action::Play => editor.clock.toggle(),
            Action::Rewind => editor.clock.set(editor.clock.range[0]),

            Action::Show(panel) => self.show_panel(panel),
            Action::SplitViewport => self.add_viewport(),
            Action::Maximise => self.maximised = self.maximised.xor(Some(self.hovered)),
            Action::ResetLayout => (self.settings.layout, self.maximised) = (Layout::default(), None),
            Action::FrameAll | Action::FrameSelection if self.hovered == Panel::Graph => {
                self.panels.graph.frame(action == Action::FrameSelection && !nodes.is_empty());
            }
            _ => self.aim(action)?,
        }
        Ok(())
    }

    /// The commands that act in a viewport.
    fn aim(&mut self, action: Action) -> Result<()> {
        let viewport = self.viewports.get_mut(&self.current_viewport).context("open a viewport first")?;
        let (editor, cursor) = (&mut self.editor, self.ctx.pointer_latest_pos());
        match action {
            Action::Transform(motion) => viewport.start_transform(editor, motion, cursor)?,
            Action::Operate(operation) => viewport.start_operation(editor, operation, cursor)?,
            Action::FrameSelection => {
                viewport.frame(editor.selection_extent().map_or(editor.scene.bounds(), |(bounds, _)| bounds))
            }
            Action::LookAlong(side, is_positive) => {
                viewport.look_at_side(side, is_positive, editor.doc().up())
            }
            Action::Orthographic => viewport.toggle_projection(),
            Action::ThroughCamera => viewport.look_through(editor)?,
            Action::CameraFromView => _ = editor.edit(|doc| store_camera(doc, viewport.view.settings.camera)),
            _ => viewport.frame(editor.scene.bounds()),
        }
        Ok(())
    }

    /// What a panel cannot do by itself.
    pub(super) fn answer(&mut self, request: Request) {
        match request {
            Request::Node(placing) => self.dialog = Some(Dialog::Palette(Palette::of_nodes(Some(placing)))),
            Request::File(inlet) => self.browse(Purpose::Property(inlet)),
        }
    }

    fn paste(&mut self, text: &str) {
        if let Some(ids) = self.editor.edit(|doc| wiring::paste(doc, text)) {
            self.editor.choose_nodes(ids, Combine::Replace);
        }
    }

    fn show_panel(&mut self, panel: Panel) {
        self.settings.layout.show(panel, None);
        self.maximised = None;
        self.panels.console.wants_focus = panel == Panel::Console;
    }

    fn add_viewport(&mut self) {
        let is_free =
            |number: &u32| self.settings.layout.panels().all(|panel| panel != Panel::Viewport(*number));
        let (number, mut viewport) = ((0..).find(is_free).unwrap_or_default(), Viewport::new(&self.gpu));
        self.viewports
            .get(&self.current_viewport)
            .into_iter()
            .for_each(|current| viewport.copy_view(current));
        self.settings.layout.show(Panel::Viewport(number), Some(Panel::Viewport(self.current_viewport)));
        self.viewports.insert(number, viewport);
        self.maximised = None;
    }
}

fn set_visible(editor: &mut crate::Editor, instances: Vec<k3d_core::NodeId>, is_shown: bool) {
    editor.edit(|doc| {
        instances.into_iter().try_for_each(|id| crate::editor::modelling::set_shown(doc, id, is_shown))
    });
}

fn store_camera(doc: &mut Document, view: k3d_core::Camera) -> Result<()> {
    let first = doc.nodes_giving(Type::Camera).first().copied();
    let camera = first.map_or_else(|| doc.add("Camera", props! {}), Ok)?;
    let properties = props! { eye: view.eye, target: view.target, up: view.up, fov: view.fov, orthographic: view.orthographic };
    properties.into_iter().try_for_each(|(name, value)| animation::assign(doc, camera, name, value))
}
