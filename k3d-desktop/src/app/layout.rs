//! Which panels there are, and where they are docked.

use egui::{Ui, WidgetText};
use egui_tiles::{Behavior, Linear, LinearDir, SimplificationOptions, Tile, TileId, Tiles, Tree, UiResponse};
use serde::{Deserialize, Serialize};

use crate::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Panel {
    Viewport(u32),
    Graph,
    Properties,
    Outliner,
    Spreadsheet,
    Timeline,
    Console,
}

#[derive(Serialize, Deserialize)]
pub struct Layout(Tree<Panel>);

fn split(tiles: &mut Tiles<Panel>, direction: LinearDir, parts: [TileId; 2], first_share: f32) -> TileId {
    tiles.insert_container(Linear::new_binary(direction, parts, first_share))
}

impl Default for Layout {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let [viewport, outliner, properties] =
            [Panel::Viewport(0), Panel::Outliner, Panel::Properties].map(|panel| tiles.insert_pane(panel));
        let tabs = [Panel::Graph, Panel::Spreadsheet, Panel::Timeline, Panel::Console]
            .map(|panel| tiles.insert_pane(panel));
        let below = tiles.insert_tab_tile(tabs.into());
        let left = split(&mut tiles, LinearDir::Vertical, [viewport, below], 0.68);
        let right = split(&mut tiles, LinearDir::Vertical, [outliner, properties], 0.27);
        Self(Tree::new("layout", split(&mut tiles, LinearDir::Horizontal, [left, right], 0.73), tiles))
    }
}

impl Layout {
    pub fn panels(&self) -> impl Iterator<Item = Panel> {
        self.0.tiles.tiles().filter_map(|tile| if let Tile::Pane(panel) = tile { Some(*panel) } else { None })
    }

    /// Brings a panel to the front. One that was closed opens to the right of `beside`, or of everything.
    pub fn show(&mut self, panel: Panel, beside: Option<Panel>) {
        let Self(tree) = self;
        if tree.tiles.find_pane(&panel).is_none() {
            let neighbour = beside.and_then(|other| tree.tiles.parent_of(tree.tiles.find_pane(&other)?));
            let (new, share) = (tree.tiles.insert_pane(panel), if neighbour.is_some() { 0.5 } else { 0.75 });
            // The pair takes over the old tile's id, and with that its place.
            match neighbour.or(tree.root).and_then(|id| Some((id, tree.tiles.remove(id)?))) {
                Some((id, old)) => {
                    let parts = [tree.tiles.insert_new(old), new];
                    tree.tiles.insert(
                        id,
                        Tile::Container(Linear::new_binary(LinearDir::Horizontal, parts, share).into()),
                    );
                }
                None => tree.root = Some(new),
            }
        }
        tree.make_active(|_, tile| matches!(tile, Tile::Pane(other) if *other == panel));
    }

    pub fn ui(&mut self, ui: &mut Ui, contents: impl FnMut(&mut Ui, Panel)) {
        self.0.ui(&mut Dock(contents), ui);
    }
}

struct Dock<Contents>(Contents);

impl<Contents: FnMut(&mut Ui, Panel)> Behavior<Panel> for Dock<Contents> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, panel: &mut Panel) -> UiResponse {
        (self.0)(ui, *panel);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, panel: &Panel) -> WidgetText {
        match panel {
            Panel::Viewport(0) => "Viewport".into(),
            Panel::Viewport(number) => format!("Viewport {}", number + 1).into(),
            other => format!("{other:?}").into(),
        }
    }

    fn is_tab_closable(&self, _: &Tiles<Panel>, _: TileId) -> bool {
        true
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        22.0
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        2.0
    }

    fn tab_bar_color(&self, _: &egui::Visuals) -> egui::Color32 {
        theme::BAR
    }
}
