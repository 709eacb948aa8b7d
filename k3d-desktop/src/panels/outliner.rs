//! The instances as a tree, with their visibility and their painters.

use egui::{Align2, FontId, Popup, Rect, Sense, Stroke, Ui, Vec2, vec2};
use k3d_core::node::Type;
use k3d_core::{Document, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{HEIGHT, Rows};
use super::{combine, name, properties, text_in};
use crate::editor::modelling::{is_shown, set_shown};
use crate::editor::selection::Combine;
use crate::editor::wiring::{declared, parent_of};
use crate::{Editor, theme};

#[derive(Clone, Copy)]
struct Row {
    id: NodeId,
    depth: usize,
    has_children: bool,
}

#[derive(Default)]
pub struct Outliner {
    rows: Vec<Row>,
    /// The document's outline revision that the rows are for.
    built_for: Option<u64>,
    folded: FxHashSet<NodeId>,
    filter: String,
    list: Rows,
    followed: Option<NodeId>,
}

/// What is dragged onto a new parent.
struct Child(NodeId);

impl Outliner {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) {
        if ui
            .add(
                egui::TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY),
            )
            .changed()
        {
            self.built_for = None;
        }
        let revision = Some(editor.doc().outline_revision());
        if std::mem::replace(&mut self.built_for, revision) != revision {
            self.build(editor.doc());
        }
        if self.followed != editor.selected.active {
            self.followed = editor.selected.active;
            self.list.wanted = self.rows.iter().position(|row| Some(row.id) == self.followed);
        }
        let mut list = std::mem::take(&mut self.list);
        list.show(ui, self.rows.len(), |ui, index, rect| self.row(ui, index, rect, editor));
        self.list = list;
    }

    fn build(&mut self, doc: &Document) {
        let (mut children, filter) = (FxHashMap::<_, Vec<_>>::default(), self.filter.to_lowercase());
        for id in doc.nodes_giving(Type::Instance).into_iter().chain(doc.nodes_giving(Type::Camera)) {
            if filter.is_empty() {
                children
                    .entry(parent_of(doc, id).filter(|&parent| doc.gives(parent, Type::Instance)))
                    .or_default()
                    .push(id);
            } else if doc[id].name().to_lowercase().contains(&filter) {
                children.entry(None).or_default().push(id);
            }
        }
        let below =
            |parent, depth| children.get(&parent).into_iter().flatten().rev().map(move |&id| (id, depth));
        let mut pending = Vec::from_iter(below(None, 0));
        self.rows.clear();
        while let Some((id, depth)) = pending.pop() {
            self.rows.push(Row { id, depth, has_children: children.contains_key(&Some(id)) });
            if !self.folded.contains(&id) {
                pending.extend(below(Some(id), depth + 1));
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, index: usize, rect: Rect, editor: &mut Editor) {
        let Row { id, depth, has_children } = self.rows[index];
        let Ok(title) = editor.doc().node(id).map(|node| node.name().to_owned()) else { return };
        let response = ui.interact(rect, ui.id().with(id), Sense::CLICK | Sense::DRAG);
        name(&response, || format!("Object {title}"));
        if editor.selected.nodes.contains(&id) || response.dnd_hover_payload::<Child>().is_some() {
            ui.painter().rect_filled(rect, 3.0, theme::CHOSEN);
        }
        let (is_instance, is_visible) = (editor.doc().gives(id, Type::Instance), is_shown(editor.doc(), id));
        let color = match (editor.fault_of(id), is_visible) {
            (Some(_), _) => theme::ERROR,
            (None, true) => theme::TEXT,
            (None, false) => theme::FAINT,
        };
        let (left, right) = rect.split_left_right_at_fraction(0.58);
        let fold = Rect::from_min_size(left.min + vec2(12.0 * depth.min(8) as f32, 0.0), Vec2::splat(HEIGHT));
        text_in(ui.painter(), left.with_min_x(fold.right()), &title, 13.0, color);
        if has_children {
            let arrow = if self.folded.contains(&id) { "⏵" } else { "⏷" };
            ui.painter().text(
                fold.center(),
                Align2::CENTER_CENTER,
                arrow,
                FontId::proportional(12.0),
                theme::FAINT,
            );
            if ui.interact(fold, response.id.with("fold"), Sense::CLICK).clicked() {
                self.built_for = None;
                if !self.folded.remove(&id) {
                    self.folded.insert(id);
                }
            }
        }
        if response.clicked() {
            self.select(index, ui.input(|input| input.modifiers), editor);
        }
        if is_instance {
            response.dnd_set_drag_payload(Child(id));
            if let Some(Child(child)) =
                response.dnd_release_payload::<Child>().as_deref().filter(|child| child.0 != id)
            {
                let is_among = editor.selected.nodes.contains(child);
                let children = if is_among { editor.selected.instances(editor.doc()) } else { vec![*child] };
                let outcome = editor.set_parent(&children, Some(id));
                editor.log.check(outcome);
            }
            switches(ui, right, id, &title, editor);
        }
    }

    /// Shift takes in the rows up to the active one.
    fn select(&mut self, index: usize, modifiers: egui::Modifiers, editor: &mut Editor) {
        match self
            .rows
            .iter()
            .position(|row| Some(row.id) == editor.selected.active)
            .filter(|_| modifiers.shift)
        {
            Some(from) => {
                let between = self.rows[from.min(index)..=from.max(index)].iter().chain([&self.rows[index]]);
                editor.choose_nodes(between.map(|row| row.id), Combine::Add);
            }
            None => editor.choose_nodes([self.rows[index].id], combine(modifiers)),
        }
    }
}

/// The instance's painter, and whether it shows.
fn switches(ui: &mut Ui, rect: Rect, id: NodeId, title: &str, editor: &mut Editor) {
    let ((look, eye), doc) = (rect.split_left_right_at_x(rect.right() - HEIGHT), editor.doc());
    let painter = doc[id].link_into("painter");
    text_in(
        ui.painter(),
        look,
        painter.map_or("default look", |link| doc[link.node].name()),
        12.0,
        theme::FAINT,
    );
    let is_visible = is_shown(doc, id);
    let fill = if is_visible { theme::TEXT } else { egui::Color32::TRANSPARENT };
    ui.painter().circle(eye.center(), 4.0, fill, Stroke::new(1.0, theme::TEXT));

    let [look, eye] = [("Painter of", look), ("Show", eye)].map(|(what, rect)| {
        let response = ui.interact(rect, ui.id().with((id, what)), Sense::CLICK);
        name(&response, || format!("{what} {title}"));
        response
    });
    if eye.on_hover_text("Show or hide").clicked() {
        editor.edit(|doc| set_shown(doc, id, !is_visible));
    }
    Popup::menu(&look).show(|ui| {
        declared(editor.doc(), id, "painter")
            .into_iter()
            .for_each(|info| properties::source_menu(ui, editor, id, &info));
    });
}
