//! One camera's pictures and picks.

use std::path::Path;
use std::time::Instant;

use k3d_core::data::Shared;
use k3d_core::glam::IVec2;
use k3d_core::paint::{DrawList, Frame, Image, LiveSelection, Occasion, PaintError, Phase, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::{PixelRect, Scene, Viewpoint};
use k3d_core::view::{BoxHit, FrameStats, Hit, ViewSettings};

use crate::Gpu;
use crate::device::{Format, Target};
use crate::occlusion::TILE;
use crate::pass::{Pass, Purpose};
use crate::pick::{self, Figure, IdBuffer, Lasso};
use crate::picture::{check_picture_size, in_tiles, save_png};
use crate::understudy::Understudies;

/// Draws and picks scenes off screen. Views of one [`Gpu`] share their meshes.
pub struct View {
    /// How it takes its pictures.
    pub settings: ViewSettings,
    /// What is highlighted.
    pub selection: LiveSelection,
    /// See [`Frame::handles`].
    pub handles: Option<Painter>,
    /// Whether what cannot show is skipped. The picture is the same either way.
    pub culling: bool,
    /// Whether each frame is the same whatever was drawn before, as those of a film must be.
    pub is_repeatable: bool,
    /// Whether a painter that fails is replaced by the last one that its node gave and that worked. The
    /// failure is still reported.
    pub keeps_working_painters: bool,
    understudies: Understudies,
    identity: Shared<()>,
    frames: u64,
    has_moved: bool,
    stats: FrameStats,
    errors: Vec<PaintError>,
    multisampled: Option<Target>,
    picture: Option<Target>,
    /// The last frame, if it was too large for a target.
    poster: Option<Image>,
    ids: Option<Target>,
    gpu: Gpu,
}

impl View {
    /// A view with nothing selected.
    pub fn new(gpu: &Gpu, settings: ViewSettings) -> Self {
        Self {
            settings,
            selection: LiveSelection::default(),
            handles: None,
            culling: true,
            is_repeatable: false,
            keeps_working_painters: false,
            understudies: Understudies::default(),
            identity: Shared::default(),
            frames: 0,
            has_moved: false,
            stats: FrameStats::default(),
            errors: Vec::new(),
            multisampled: None,
            picture: None,
            poster: None,
            ids: None,
            gpu: gpu.clone(),
        }
    }

    /// The last frame.
    pub fn image(&self) -> Result<Image> {
        self.poster.clone().map_or_else(|| self.read_picture(), Ok)
    }

    fn read_picture(&self) -> Result<Image> {
        let picture = self.picture_on(&self.gpu)?;
        self.gpu.device().begin()?;
        Ok(Image { size: picture.size, pixels: self.gpu.device().read(picture).into() })
    }

    /// As [`Viewer::pick`], and also what was drawn for the component, for showing it without a new frame.
    pub fn hover(&mut self, scene: &Scene, pixel: IVec2, mode: Component) -> Result<Option<(Hit, Figure)>> {
        self.click(scene, pixel, mode, |hit, part| (hit, part.figure(mode, scene.cache())))
    }

    /// As [`Viewer::pick_box`], within a closed line through places in the picture.
    pub fn pick_lasso(
        &mut self,
        scene: &Scene,
        line: &[DVec2],
        selection: PainterSelectionState,
    ) -> Result<Vec<BoxHit>> {
        let lasso = Lasso::new(line, self.settings.size);
        self.pick_area(scene, lasso.rect, Some(&lasso), selection)
    }

    fn click<T>(
        &mut self,
        scene: &Scene,
        pixel: IVec2,
        mode: Component,
        read: impl FnOnce(Hit, pick::Part) -> T,
    ) -> Result<Option<T>> {
        let (selection, rect) =
            (PainterSelectionState { mode, through: false }, PixelRect::spanning(pixel, pixel));
        self.with_ids(scene, rect, Purpose::Click, selection, |buffer, _| {
            pick::hit_at(buffer, pixel, mode, scene.cache()).map(|(hit, part)| read(hit, part))
        })
    }

    fn pick_area(
        &mut self,
        scene: &Scene,
        rect: PixelRect,
        lasso: Option<&Lasso>,
        selection: PainterSelectionState,
    ) -> Result<Vec<BoxHit>> {
        let purpose = if selection.through { Purpose::Through } else { Purpose::Area };
        self.with_ids(scene, rect, purpose, selection, |buffer, rect| {
            pick::hits_in(buffer, rect, lasso, selection)
        })
    }

    pub(crate) fn picture_on(&self, gpu: &Gpu) -> Result<&Target> {
        ensure!(gpu.is(&self.gpu), "the view belongs to another context");
        self.picture.as_ref().context("nothing has been rendered yet")
    }

    /// Makes the context current, and describes the whole picture.
    fn frame(&self) -> Result<Frame> {
        self.gpu.device().begin()?;
        check_picture_size(self.settings.size)?;
        let (background, culling) = (self.settings.background, self.culling);
        let frame = Frame::new(Viewpoint::new(self.settings.camera, self.settings.size)?);
        Ok(Frame {
            background,
            culling,
            selection: self.selection.clone(),
            handles: self.handles.clone(),
            last_duration: self.stats.duration,
            occasion: match (self.is_repeatable, self.settings.interactive) {
                (true, _) => Occasion::Film,
                (false, true) => Occasion::Moving,
                (false, false) => Occasion::Still,
            },
            expects_motion: self.has_moved,
            view: self.identity.clone(),
            number: self.frames,
            ..frame
        })
    }

    fn draw(&mut self, scene: &Scene) -> Result<()> {
        self.frames += 1;
        self.has_moved |= self.settings.interactive;
        self.gpu.workshop().begin_picture();
        let (started, frame) = (Instant::now(), self.frame()?);
        let (uploaded, built) = (self.gpu.stats().bytes_uploaded, scene.cache().stats().builds);
        (self.stats, self.errors, self.poster) = Default::default();
        if self.gpu.device().takes_whole(self.settings.size) {
            self.draw_region(scene, &frame)?;
        } else {
            let tile = |region| {
                self.draw_region(scene, &Frame { region, ..frame.clone() }).and_then(|()| self.read_picture())
            };
            self.poster = Some(in_tiles(frame.region, tile)?);
        }
        self.stats.bytes_uploaded = self.gpu.stats().bytes_uploaded - uploaded;
        (self.stats.cache_builds, self.stats.duration) =
            (scene.cache().stats().builds - built, started.elapsed());
        Ok(())
    }

    fn draw_region(&mut self, scene: &Scene, frame: &Frame) -> Result<()> {
        let (device, size) = (self.gpu.device(), frame.region.size());
        // In software, antialiasing triples the time of a frame.
        let is_hurried = self.settings.interactive && self.gpu.is_software();
        let samples = if is_hurried { 1 } else { device.usable_samples(self.settings.samples) };
        let picture = device.target(&mut self.picture, Format::Color, size, 1)?;
        let canvas = if samples > 1 {
            device.target(&mut self.multisampled, Format::Color, size, samples)?
        } else {
            picture
        };

        let list = DrawList::paint(scene, frame);
        let pass = Pass::run(&self.gpu, canvas, &list, frame, Purpose::Picture, scene.cache())?;
        if samples > 1 {
            device.copy(canvas, Some(picture), IVec2::ZERO);
        }
        device.finish()?;

        let surfaces =
            pass.calls.iter().filter(|(index, _)| list.draws[*index].draw.shape == Shape::Triangles);
        self.stats.draw_calls += pass.calls.len();
        self.stats.triangles +=
            surfaces.map(|(_, call)| call.primitives.len() * call.instances.len()).sum::<usize>();
        self.errors.extend(pass.errors);
        self.errors.dedup();
        Ok(())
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
        let mut frame = Frame { region: rect.grown(margin).intersection(whole.region), ..whole.clone() };
        let scene = &self.understudies.cast(scene);
        let mut list = DrawList::select(scene, &frame, &selection);
        let labels = list.draws.iter().filter(|recorded| recorded.draw.phase == Phase::Labels);
        if let Some(widest) = labels.map(|recorded| recorded.draw.size as i32).max() {
            // Whether a label shows depends on the depth at its centre, in the same tiles as in the picture.
            let PixelRect { min, max } = frame.region.grown(widest / 2 + 2 * TILE as i32);
            frame.region = PixelRect { min: min & !(TILE as i32 - 1), max }.intersection(whole.region);
            list = DrawList::select(scene, &frame, &selection);
        }
        let target = device.target(&mut self.ids, Format::Ids, frame.region.size(), 1)?;
        let pass = Pass::run(&self.gpu, target, &list, &frame, purpose, scene.cache())?;
        let buffer = IdBuffer { ids: device.read(target), pass };
        device.finish()?;
        self.errors.clone_from(&buffer.pass.errors);
        Ok(read(&buffer, rect))
    }
}

impl Viewer for View {
    fn settings_mut(&mut self) -> &mut ViewSettings {
        &mut self.settings
    }

    fn render(&mut self, scene: &Scene) -> Result<FrameStats> {
        self.draw(&self.understudies.cast(scene))?;
        if self.keeps_working_painters {
            if self.understudies.learn(scene, &self.errors) {
                self.draw(&self.understudies.cast(scene))?;
            }
            self.errors.extend(self.understudies.failures());
        }
        Ok(self.stats)
    }

    fn settle(&mut self, scene: &Scene) -> Result<()> {
        let was_moving = std::mem::replace(&mut self.settings.interactive, true);
        // A draw must be seen twice to be prepared, and once more to be uploaded. These show nowhere.
        let shown = (self.picture.take(), self.poster.take(), self.stats);
        let outcome = (0..3)
            .try_for_each(|_| self.draw(&self.understudies.cast(scene)).map(|()| self.gpu.workshop().wait()));
        ((self.picture, self.poster, self.stats), self.settings.interactive) = (shown, was_moving);
        outcome
    }

    fn stats(&self) -> FrameStats {
        self.stats
    }

    fn errors(&self) -> &[PaintError] {
        &self.errors
    }

    fn pick(&mut self, scene: &Scene, pixel: IVec2, mode: Component) -> Result<Option<Hit>> {
        self.click(scene, pixel, mode, |hit, _| hit)
    }

    fn pick_box(
        &mut self,
        scene: &Scene,
        rect: PixelRect,
        selection: PainterSelectionState,
    ) -> Result<Vec<BoxHit>> {
        self.pick_area(scene, rect, None, selection)
    }

    fn save(&self, path: &Path) -> Result<()> {
        save_png(&self.image()?, path)
    }
}
