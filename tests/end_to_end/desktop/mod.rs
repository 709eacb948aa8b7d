//! The desktop's interface, driven by events with no window.

mod files;
mod graph;
mod modelling;
mod monkey;
mod panels;
mod selecting;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use k3d_core::node::Property;
use k3d_core::prelude::*;
use k3d_core::scene::Instance;
use k3d_core::{Document, NodeId, props};
use k3d_desktop::{App, Storage};
use k3d_gl::Gpu;
use k3d_host::{Loading, Plugins};

use crate::support::document;

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const ALT: Modifiers = Modifiers::ALT;

struct Desk {
    harness: Harness<'static, Option<App>>,
    _folder: Option<tempfile::TempDir>,
}

/// A cube from -1 to 1, as the nodes `PolyCube` and `Cube`. Its face 4 is the top, and 2 the front.
fn cube() -> Result<Document> {
    let mut doc = document();
    let source = doc.add("PolyCube", props! { width: 2, height: 2, depth: 2 })?;
    doc.add("MeshInstance", props! { name: "Cube", input_mesh: source })?;
    Ok(doc)
}

impl Desk {
    fn new(doc: Document) -> Result<Self> {
        Self::scaled(doc, 1.0)
    }

    fn scaled(doc: Document, scale: f32) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let desk = Self::start(doc, folder.path(), &[folder.path().join("work.ron")], scale)?;
        Ok(Self { _folder: Some(folder), ..desk })
    }

    fn start(doc: Document, state: &Path, paths: &[PathBuf], scale: f32) -> Result<Self> {
        let plugins = Plugins::load(&[], Vec::new(), doc.registry(), Loading::InPlace);
        let program = Arc::new(k3d_app::Desktop::new(plugins, Default::default()));
        let builder = Harness::builder().with_size([1280.0, 800.0]).with_pixels_per_point(scale);
        let mut harness = builder
            .build_ui_state(|ui, app: &mut Option<App>| app.iter_mut().for_each(|app| app.ui(ui)), None);
        *harness.state_mut() =
            Some(App::new(&harness.ctx, &Gpu::headless()?, program, Storage::at(state.into()), doc, paths)?);
        let mut desk = Self { harness, _folder: None };
        desk.settle();
        Ok(desk)
    }

    fn app(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().expect("it was started")
    }

    fn doc(&mut self) -> &Document {
        self.app().editor().doc()
    }

    fn wait_until(&mut self, mut test: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !test(self) {
            assert!(Instant::now() < deadline, "waited in vain, at: {}", self.app().title());
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    fn settle(&mut self) {
        self.harness.step();
        self.wait_until(|desk| !desk.app().editor().is_busy());
        self.harness.run_steps(2);
    }

    fn send(&mut self, modifiers: Modifiers, events: impl IntoIterator<Item = Event>) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        events.into_iter().for_each(|event| self.harness.event(event));
        self.harness.event(Event::ModifiersChanged(NONE));
        self.settle();
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.send(
            modifiers,
            [true, false].map(|pressed| Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            }),
        );
    }

    /// Types `text` and presses Enter.
    fn enter(&mut self, text: &str) {
        self.send(NONE, [Event::Text(text.into())]);
        self.key(NONE, Key::Enter);
    }

    fn hover(&mut self, place: Pos2) {
        self.send(NONE, [Event::PointerMoved(place)]);
    }

    fn drag_with(&mut self, button: PointerButton, modifiers: Modifiers, path: &[Pos2]) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let moves = path[1..].iter().map(|&place| Event::PointerMoved(place));
        let start = [Event::PointerMoved(path[0]), press(path[0], true)];
        self.send(modifiers, start.into_iter().chain(moves).chain([press(path[path.len() - 1], false)]));
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, NONE, &[from, from.lerp(to, 0.5), to]);
    }

    fn click_at(&mut self, modifiers: Modifiers, place: Pos2) {
        self.drag_with(PointerButton::Primary, modifiers, &[place]);
    }

    fn click_point(&mut self, modifiers: Modifiers, point: impl Into<DVec3>) {
        let place = self.place(point);
        self.click_at(modifiers, place);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.click_at(NONE, self.find(label));
    }

    #[track_caller]
    fn find(&self, label: &str) -> Pos2 {
        self.harness.get_all_by_label(label).last().map_or(Pos2::ZERO, |widget| widget.rect().center())
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Replaces what a number's field holds.
    fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.key(CTRL, Key::A);
        self.enter(text);
    }

    fn run_command(&mut self, name: &str) {
        self.key(NONE, Key::F3);
        self.enter(name);
    }

    fn place(&mut self, point: impl Into<DVec3>) -> Pos2 {
        self.app().place_of(0, point.into()).expect("it is in view")
    }

    fn id(&mut self, name: &str) -> NodeId {
        self.doc().find(name).expect("the node is there")
    }

    fn get<T: Property>(&mut self, node: &str, property: &str) -> Result<T> {
        let id = self.id(node);
        T::from_value(self.doc().get(id, property)?)
    }

    fn instance(&mut self, name: &str) -> Result<Arc<Instance>> {
        let id = self.id(name);
        Property::from_value(self.doc()[id].last_output().context("it has no output")?)
    }

    fn volume(&mut self, name: &str) -> Result<f64> {
        self.instance(name)?.mesh.info(&Cache::default()).volume.context("it is not closed")
    }

    fn picked(&mut self) -> Vec<u32> {
        self.app().editor().selection().picked.values().flatten().copied().collect()
    }

    /// The nodes from the source of the mesh of `Cube` on.
    fn chain(&mut self) -> Vec<String> {
        let (id, doc) = (self.id("Cube"), self.doc());
        let last = doc[id].stored("input_mesh").and_then(|mesh| mesh.links().next());
        let links = std::iter::successors(last, |link| doc[link.node].main_input());
        Vec::from_iter(links.map(|link| doc[link.node].name().into())).into_iter().rev().collect()
    }

    fn text(&mut self) -> Result<String> {
        self.doc().to_text(Path::new("/"))
    }
}
