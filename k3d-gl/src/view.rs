//! One camera's pictures and picks.

use std::time::{Duration, Instant};

use k3d_core::glam::{IVec2, UVec2};
use k3d_core::paint::{DrawList, Frame, Image, LiveSelection, PaintError, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::{Camera, PixelRect, Scene, Viewpoint};

use crate::Gpu;
use crate::device::{Format, Target};
use crate::pass::{Pass, Purpose};
use crate::pick::{self, BoxHit, Hit, IdBuffer};

/// Draws and picks scenes off screen. Views of one [`Gpu`] share their meshes.
pub struct View {
    /// Where it looks from.
    pub camera: Camera,
    /// The picture's width and height.
    pub size: UVec2,
    /// Samples per pixel, as far as the driver goes. 1 turns antialiasing off.
    pub samples: u32,
    /// The colour behind everything.
    pub background: Color,
    /// What is highlighted.
    pub selection: LiveSelection,
    /// Whether what cannot show is skipped. The picture is the same either way.
    pub culling: bool,
    stats: FrameStats,
    errors: Vec<PaintError>,
    multisampled: Option<Target>,
    picture: Option<Target>,
    ids: Option<Target>,
    gpu: Gpu,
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

impl View {
    /// The background unless another is set.
    pub const PAPER: Color = Color::rgb(0.95, 0.955, 0.965);

    /// An antialiased view through the default camera.
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self {
            camera: Camera::default(),
            size,
            samples: 8,
            background: Self::PAPER,
            selection: LiveSelection::default(),
            culling: true,
            stats: FrameStats::default(),
            errors: Vec::new(),
            multisampled: None,
            picture: None,
            ids: None,
            gpu: gpu.clone(),
        }
    }

    /// Moves the camera, without turning it, until `scene` fills the picture.
    pub fn frame_all(&mut self, scene: &Scene) {
        self.camera = self.camera.framing(scene, f64::from(self.size.x) / f64::from(self.size.y));
    }

    /// Draws `scene`, and returns when the frame is finished. See [`View::errors`] for painters that failed.
    pub fn render(&mut self, scene: &Scene) -> Result<FrameStats> {
        let (started, frame, device) = (Instant::now(), self.frame()?, self.gpu.device());
        let (uploaded, built) = (self.gpu.stats().bytes_uploaded, scene.cache().stats().builds);
        let samples = device.usable_samples(self.samples);
        let picture = device.target(&mut self.picture, Format::Color, self.size, 1)?;
        let canvas = if samples > 1 {
            device.target(&mut self.multisampled, Format::Color, self.size, samples)?
        } else {
            picture
        };

        let list = DrawList::paint(scene, &frame);
        let pass = Pass::run(&self.gpu, canvas, &list, &frame, Purpose::Picture, scene.cache())?;
        if samples > 1 {
            device.copy(canvas, Some(picture));
        }
        device.finish()?;

        let surfaces =
            pass.calls.iter().filter(|(index, _)| list.draws[*index].draw.shape == Shape::Triangles);
        self.stats = FrameStats {
            draw_calls: pass.calls.len(),
            triangles: surfaces.map(|(_, call)| call.primitives.len() * call.instances.len()).sum(),
            bytes_uploaded: self.gpu.stats().bytes_uploaded - uploaded,
            cache_builds: scene.cache().stats().builds - built,
            duration: started.elapsed(),
        };
        self.errors = pass.errors;
        Ok(self.stats)
    }

    /// What the last frame took.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// The painters that failed in the last frame or pick.
    pub fn errors(&self) -> &[PaintError] {
        &self.errors
    }

    /// The last frame.
    pub fn image(&self) -> Result<Image> {
        let picture = self.picture_on(&self.gpu)?;
        self.gpu.device().begin()?;
        Ok(Image { size: picture.size, pixels: self.gpu.device().read(picture).into() })
    }

    /// What is under `pixel`, counted from the top left. A point or line may be missed by a few pixels.
    pub fn pick(&mut self, scene: &Scene, pixel: IVec2, mode: Component) -> Result<Option<Hit>> {
        let (selection, rect) =
            (PainterSelectionState { mode, through: false }, PixelRect::spanning(pixel, pixel));
        self.with_ids(scene, rect, Purpose::Click, selection, |buffer, _| {
            pick::hit_at(buffer, pixel, mode, scene.cache())
        })
    }

    /// What is at least partly in `rect`: what can be seen, however small, or with `through` all of it.
    pub fn pick_box(
        &mut self,
        scene: &Scene,
        rect: PixelRect,
        selection: PainterSelectionState,
    ) -> Result<Vec<BoxHit>> {
        let purpose = if selection.through { Purpose::Through } else { Purpose::Area };
        self.with_ids(scene, rect, purpose, selection, |buffer, rect| pick::hits_in(buffer, rect, selection))
    }

    pub(crate) fn picture_on(&self, gpu: &Gpu) -> Result<&Target> {
        ensure!(gpu.is(&self.gpu), "the view belongs to another context");
        self.picture.as_ref().context("nothing has been rendered yet")
    }

    /// Makes the context current, and describes the whole picture.
    fn frame(&self) -> Result<Frame> {
        self.gpu.device().begin()?;
        self.gpu.device().check_size(self.size)?;
        let Self { background, culling, .. } = *self;
        let frame = Frame::new(Viewpoint::new(self.camera, self.size)?);
        Ok(Frame {
            background,
            culling,
            selection: self.selection.clone(),
            last_duration: self.stats.duration,
            ..frame
        })
    }

    /// Draws IDs in and just around the part of `rect` that is in the picture, and lets `read` look at them.
    fn with_ids<T: Default>(
        &mut self,
        scene: &Scene,
        rect: PixelRect,
        purpose: Purpose,
        selection: PainterSelectionState,
        read: impl FnOnce(&IdBuffer, PixelRect) -> T,
    ) -> Result<T> {
        let (whole, device) = (self.frame()?, self.gpu.device());
        let rect = rect.intersection(whole.region);
        if rect.size().min_element() == 0 {
            return Ok(T::default());
        }
        let margin = if purpose == Purpose::Click { pick::REACH } else { 1 };
        let frame = Frame { region: rect.grown(margin).intersection(whole.region), ..whole };
        let target = device.target(&mut self.ids, Format::Ids, frame.region.size(), 1)?;
        let list = DrawList::select(scene, &frame, &selection);
        let pass = Pass::run(&self.gpu, target, &list, &frame, purpose, scene.cache())?;
        let buffer = IdBuffer { ids: device.read(target), pass };
        device.finish()?;
        self.errors.clone_from(&buffer.pass.errors);
        Ok(read(&buffer, rect))
    }
}
