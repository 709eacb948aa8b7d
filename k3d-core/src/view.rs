//! What a renderer offers to code that must not depend on one, such as scripting.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use glam::{DVec3, IVec2, UVec2};

use crate::paint::PaintError;
use crate::scene::PixelRect;
use crate::{Camera, Color, Component, Document, NodeId, PainterSelectionState, Scene, Value};

/// How a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewSettings {
    /// Where it looks from.
    pub camera: Camera,
    /// The picture's width and height.
    pub size: UVec2,
    /// Samples per pixel, as far as the driver goes. 1 turns antialiasing off.
    pub samples: u32,
    /// The colour behind everything.
    pub background: Color,
    /// Whether the view is moving, so that speed counts for more than finish.
    pub interactive: bool,
}

impl Default for ViewSettings {
    fn default() -> Self {
        let (size, background) = (UVec2::new(1280, 720), Color::rgb(0.95, 0.955, 0.965));
        Self { camera: Camera::default(), size, samples: 8, background, interactive: false }
    }
}

impl ViewSettings {
    /// Looks through `camera`. The background is the one `asked` for, or else the camera's, or the usual.
    pub fn look_through(&mut self, camera: Camera, asked: Option<Color>) {
        (self.camera, self.background) =
            (camera, asked.or(camera.background).unwrap_or(Self::default().background));
    }

    /// Moves the camera, without turning it, until `scene` fills the picture.
    pub fn frame_all(&mut self, scene: &Scene) {
        self.camera = self.camera.framing(scene, f64::from(self.size.x) / f64::from(self.size.y));
    }
}

/// Draws and picks scenes.
pub trait Viewer {
    /// How it takes its pictures.
    fn settings_mut(&mut self) -> &mut ViewSettings;

    /// Draws `scene`, and returns when the frame is finished. See [`Viewer::errors`] for painters that failed.
    fn render(&mut self, scene: &Scene) -> Result<FrameStats>;

    /// Makes all that moving views of `scene` use, which is otherwise made in the background.
    fn settle(&mut self, _scene: &Scene) -> Result<()> {
        Ok(())
    }

    /// What the last frame took.
    fn stats(&self) -> FrameStats;

    /// The painters that failed in the last frame or pick.
    fn errors(&self) -> &[PaintError];

    /// Writes the last frame as a PNG file, atomically.
    fn save(&self, path: &Path) -> Result<()>;

    /// What is under `pixel`, counted from the top left. A point or line may be missed by a few pixels.
    fn pick(&mut self, scene: &Scene, pixel: IVec2, mode: Component) -> Result<Option<Hit>>;

    /// What is at least partly in `rect`: what can be seen, however small, or with `through` all of it.
    fn pick_box(
        &mut self,
        scene: &Scene,
        rect: PixelRect,
        selection: PainterSelectionState,
    ) -> Result<Vec<BoxHit>>;
}

/// What a frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// GL draw calls.
    pub draw_calls: usize,
    /// Triangles submitted, over all instances.
    pub triangles: usize,
    /// Bytes sent to the GPU.
    pub bytes_uploaded: usize,
    /// Entries built in the document's cache.
    pub cache_builds: usize,
    /// From the call to the last pixel.
    pub duration: Duration,
}

/// What a click found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The instance node.
    pub node: NodeId,
    /// Which of its copies, from 0.
    pub instance: u32,
    /// The component's index in the mesh, unless a whole node was asked for.
    pub index: Option<u32>,
    /// Where it was hit, in the world.
    pub position: DVec3,
    /// The two points of an edge.
    pub points: Option<[u32; 2]>,
}

/// What a box found on one copy of one instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoxHit {
    /// The instance node.
    pub node: NodeId,
    /// Which of its copies, from 0.
    pub instance: u32,
    /// The components, in rising order. There are none if whole nodes were asked for.
    pub indices: Vec<u32>,
}

impl Hit {
    /// In words, for a pick of `mode`.
    pub fn describe(&self, doc: &Document, mode: Component) -> String {
        let component = self.index.map_or_else(String::new, |index| format!(": {} {index}", mode.name()));
        let ends = self.points.map_or_else(String::new, |[a, b]| format!(" (points {a} and {b})"));
        let (name, position) = (doc[self.node].name(), crate::words::point(self.position));
        format!("{name}, instance {}{component}{ends} at {position}", self.instance)
    }

    /// As scripts and the command line give it: with the node by name, and without what does not apply.
    pub fn report(&self, doc: &Document) -> Value {
        let Self { node, instance, index, position, points } = *self;
        let always = [
            ("node", doc[node].name().into()),
            ("instance", instance.into()),
            ("index", index.into()),
            ("position", position.into()),
        ];
        Value::table(always.into_iter().chain(points.map(|points| ("points", points.into()))))
    }
}

impl BoxHit {
    /// As scripts and the command line give it.
    pub fn report(&self, doc: &Document) -> Value {
        let indices = Value::list(self.indices.iter().copied());
        Value::table([
            ("node", doc[self.node].name().into()),
            ("instance", self.instance.into()),
            ("indices", indices),
        ])
    }
}
