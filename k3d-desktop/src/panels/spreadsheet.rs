//! The attributes of a mesh, one row for each element. Selecting rows selects components, and the reverse.

use egui::{Rect, Sense, Ui, vec2};
use k3d_core::data::Reuse;
use k3d_core::mesh::Values;
use k3d_core::prelude::*;
use k3d_core::{NodeId, Value, words};

use super::rows::{HEIGHT, Rows};
use super::{combine, name, text_in};
use crate::editor::selection::kind_of;
use crate::{Editor, theme};

const DIGITS: usize = 7;

#[derive(Default)]
pub struct Spreadsheet {
    /// It follows the selection's mode, until another is chosen.
    domain: Option<(Component, Domain)>,
    only_selected: bool,
    /// The attribute, or `x`, `y` or `z`, and whether the greatest comes first.
    sorted_by: Option<(String, bool)>,
    /// The elements in the order they show in, and what that was worked out from.
    order: Option<(Listing, Vec<u32>)>,
    list: Rows,
    followed: u64,
    scrolled: f32,
}

#[derive(Clone)]
struct Listing {
    mesh: Mesh,
    domain: Domain,
    only: Option<Array<u32>>,
    sorted_by: Option<(String, bool)>,
}

enum Column<'a> {
    Index,
    Coordinate(usize),
    /// The points of a primitive, or the one at a corner.
    Points(Kind),
    Attribute(&'a Attribute),
}

/// One element's value, in words.
pub fn cell(attribute: &Attribute, element: usize) -> String {
    let Some(row) = attribute.row(element) else { return String::new() };
    match attribute.values() {
        Values::Boolean(flags) => flags[row].to_string(),
        Values::Integer(numbers) => numbers[row].to_string(),
        Values::Text(texts) => texts[row].chars().take(200).collect(),
        Values::Indices(lists) => listed(lists[row].iter()),
        values => values.width().map_or_else(
            || values.type_name().into(),
            |width| {
                listed(
                    values.numbers(row).to_array()[..width].iter().map(|&part| words::rounded(part, DIGITS)),
                )
            },
        ),
    }
}

fn listed(items: impl Iterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.take(24).map(|item| item.to_string())).join(", ")
}

impl Column<'_> {
    fn all(mesh: &Mesh, domain: Domain) -> Vec<(&str, Column<'_>)> {
        let mut columns = vec![("#", Column::Index)];
        match domain {
            Domain::Point => columns.extend(["x", "y", "z"].into_iter().zip((0..3).map(Column::Coordinate))),
            Domain::Primitive(kind) => columns.push(("points", Column::Points(kind))),
            Domain::Corner(kind) => columns.push(("point", Column::Points(kind))),
            _ => {}
        }
        let own = mesh.attributes().filter(|&(other, ..)| other == domain);
        columns.extend(own.map(|(_, name, attribute)| (name, Column::Attribute(attribute))));
        columns
    }

    fn width(&self) -> f32 {
        match self {
            Self::Index => 70.0,
            Self::Coordinate(_) => 118.0,
            Self::Points(_) => 190.0,
            Self::Attribute(attribute) => 25.0 + 78.0 * attribute.values().width().unwrap_or(2) as f32,
        }
    }

    fn text(&self, mesh: &Mesh, domain: Domain, element: usize) -> String {
        match *self {
            Self::Index => element.to_string(),
            Self::Coordinate(axis) => words::rounded(mesh.points()[element][axis], 11),
            Self::Points(kind) if domain == Domain::Primitive(kind) => {
                listed(mesh.primitives(kind)[element].iter())
            }
            Self::Points(kind) => mesh.primitives(kind).values()[element].to_string(),
            Self::Attribute(attribute) => cell(attribute, element),
        }
    }

    /// What it sorts by. A vector counts by its length.
    fn number(&self, mesh: &Mesh, element: usize) -> f64 {
        let Self::Attribute(attribute) = self else {
            return if let Self::Coordinate(axis) = *self {
                mesh.points()[element][axis]
            } else {
                element as f64
            };
        };
        match (attribute.row(element), attribute.values().width()) {
            (Some(row), Some(1)) => attribute.values().numbers(row).x,
            (Some(row), Some(width)) => attribute.values().numbers(row).to_array()[..width]
                .iter()
                .fold(0.0, |sum, part| part.hypot(sum)),
            _ => f64::NAN,
        }
    }
}

impl Listing {
    fn is(&self, other: &Self) -> bool {
        self.mesh.is(&other.mesh)
            && (self.domain, &self.sorted_by, &self.only) == (other.domain, &other.sorted_by, &other.only)
    }

    fn order(&self) -> Vec<u32> {
        let mut order = self
            .only
            .as_ref()
            .map_or_else(|| Vec::from_iter(0..self.mesh.count(self.domain) as u32), |only| only.to_vec());
        let columns = Column::all(&self.mesh, self.domain);
        if let Some((title, is_falling)) = &self.sorted_by
            && let Some((_, column)) = columns.iter().find(|(other, _)| other == title)
        {
            let sign = if *is_falling { -1.0 } else { 1.0 };
            // What has no number goes last either way.
            let key = |element: u32| (sign * column.number(&self.mesh, element as usize)).min(f64::INFINITY);
            let mut keyed = Vec::from_iter(order.iter().map(|&element| (key(element), element)));
            keyed.sort_by(|one, other| one.0.total_cmp(&other.0));
            order = keyed.into_iter().map(|(_, element)| element).collect();
        }
        order
    }
}

impl Spreadsheet {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let Some((instance, mesh)) = subject(editor) else {
            ui.colored_label(theme::FAINT, "Select an object, or a node that gives a mesh.");
            return;
        };
        let mode = editor.selection().mode;
        let domain = self.choose_domain(ui, &mesh, mode);
        let linked = [Component::Point, Component::Face, Component::Curve, Component::Patch];
        let component = linked.into_iter().find(|&other| domain_of(other) == domain);
        let picked =
            instance.and_then(|id| editor.selection().picked.get(&id)).filter(|_| component == Some(mode));
        let picked = picked.cloned().unwrap_or_default();

        let listing = Listing {
            mesh: mesh.clone(),
            domain,
            only: self.only_selected.then(|| picked.clone()),
            sorted_by: self.sorted_by.clone(),
        };
        self.order = match self.order.take() {
            _ if listing.only.is_none() && listing.sorted_by.is_none() => None,
            Some(old) if old.0.is(&listing) => Some(old),
            _ => Some((listing.clone(), listing.order())),
        };
        let columns = Column::all(&mesh, domain);
        self.header(ui, &columns);
        let order = self.order.as_ref().map(|(_, order)| order);
        if std::mem::replace(&mut self.followed, editor.selected.revision) != editor.selected.revision {
            let element =
                editor.selected.last_hit.as_ref().and_then(|hit| hit.index).filter(|_| !picked.is_empty());
            self.list.wanted = element.and_then(|element| {
                order.map_or(Some(element as usize), |order| order.iter().position(|&other| other == element))
            });
        }
        self.list.show(ui, order.map_or(mesh.count(domain), Vec::len), |ui, row, rect| {
            let element = order.map_or(row as u32, |order| order[row]);
            let response = ui.interact(rect, ui.id().with(row), Sense::CLICK);
            name(&response, || format!("Row {element}"));
            if picked.binary_search(&element).is_ok() {
                ui.painter().rect_filled(rect, 0.0, theme::CHOSEN);
            }
            for (place, _, column) in cells(&columns, rect, self.scrolled) {
                let color = if matches!(column, Column::Index) { theme::FAINT } else { theme::TEXT };
                text_in(ui.painter(), place, &column.text(&mesh, domain, element as usize), 12.5, color);
            }
            if let (true, Some(id), Some(component)) = (response.clicked(), instance, component) {
                if component != mode {
                    editor.set_mode(component);
                }
                editor.pick([(id, vec![element])].into(), combine(ui.input(|input| input.modifiers)));
            }
        });
    }

    fn choose_domain(&mut self, ui: &mut Ui, mesh: &Mesh, mode: Component) -> Domain {
        let mut domain = self
            .domain
            .filter(|&(chosen_in, _)| chosen_in == mode)
            .map_or(domain_of(mode), |(_, domain)| domain);
        let of_kinds = Kind::ALL.into_iter().flat_map(|kind| [Domain::Primitive(kind), Domain::Corner(kind)]);
        ui.horizontal_wrapped(|ui| {
            for other in [Domain::Point]
                .into_iter()
                .chain(of_kinds)
                .chain([Domain::Detail])
                .filter(|&other| mesh.count(other) > 0)
            {
                let title = if other == Domain::Detail {
                    "detail".into()
                } else {
                    format!("{other}: {}", mesh.count(other))
                };
                ui.selectable_value(&mut domain, other, title);
            }
            ui.checkbox(&mut self.only_selected, "Only selected");
        });
        self.domain = Some((mode, domain));
        domain
    }

    fn header(&mut self, ui: &mut Ui, columns: &[(&str, Column)]) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.scrolled -= ui.input(|input| input.smooth_scroll_delta().x);
        }
        let hidden = columns.iter().map(|(_, column)| column.width()).sum::<f32>() - rect.width();
        self.scrolled = self.scrolled.clamp(0.0, hidden.max(0.0));
        ui.painter().rect_filled(rect, 0.0, theme::BAR);
        for (place, title, _) in cells(columns, rect, self.scrolled) {
            let is_falling = self
                .sorted_by
                .as_ref()
                .filter(|(other, _)| other == title)
                .map(|&(_, is_falling)| is_falling);
            let mark = is_falling.map_or("", |is_falling| if is_falling { " ⏷" } else { " ⏶" });
            text_in(&ui.painter_at(rect), place, &format!("{title}{mark}"), 12.5, theme::ACCENT);
            let response = ui.interact(place, ui.id().with(("column", title)), Sense::CLICK);
            name(&response, || format!("Sort by {title}"));
            if response.clicked() {
                self.sorted_by = (is_falling != Some(false)).then(|| (title.into(), is_falling.is_none()));
                self.list.wanted = Some(0);
            }
        }
    }
}

/// The columns that show, each with its part of a row.
fn cells<'a>(
    columns: &'a [(&'a str, Column<'a>)],
    row: Rect,
    scrolled: f32,
) -> impl Iterator<Item = (Rect, &'a str, &'a Column<'a>)> {
    let mut left = row.left() + 4.0 - scrolled;
    let placed = columns.iter().map(move |(title, column)| {
        left += column.width();
        (row.with_min_x(left - column.width()).with_max_x(left - 6.0), *title, column)
    });
    placed.filter(move |(place, ..)| place.intersects(row))
}

fn domain_of(mode: Component) -> Domain {
    kind_of(mode).map_or(Domain::Point, Domain::Primitive)
}

/// The active node's mesh, and the selected instance that shows it, if one does.
fn subject(editor: &Editor) -> Option<(Option<NodeId>, Mesh)> {
    let shown = || {
        editor
            .selection()
            .picked
            .keys()
            .chain(&editor.selected.nodes)
            .filter_map(|&id| Some((id, editor.instance(id)?.mesh.clone())))
    };
    match editor.selected.active.and_then(|id| Some((id, editor.doc()[id].last_output()?))) {
        Some((_, Value::Mesh(mesh))) => {
            Some((shown().find(|(_, other)| other.is(mesh)).map(|(id, _)| id), mesh.clone()))
        }
        Some((id, Value::Instance(instance))) => Some((Some(id), instance.mesh.clone())),
        _ => shown().next().map(|(id, mesh)| (Some(id), mesh)),
    }
}
