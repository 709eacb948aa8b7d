//! The options that `render` and `pick` share, so that a pick sees exactly the picture.

use std::sync::Arc;

use k3d_core::glam::{DVec3, UVec2};
use k3d_core::node::Type;
use k3d_core::view::{ViewSettings, Viewer};
use k3d_core::{Camera, Color, Document, ErrorContext, Result, Value, bail, props};
use k3d_gl::{Gpu, View};

use super::{Input, document, parse};

#[derive(clap::Args)]
#[command(next_help_heading = "View")]
pub struct ViewOptions {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse::size)]
    pub size: UVec2,
    /// Samples per pixel, as far as the driver goes; 1 turns antialiasing off [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    samples: Option<u32>,
    /// The Camera node to look through [default: the first; with none, the view frames everything]
    #[arg(long, value_name = "NODE")]
    camera: Option<String>,
    /// Where to look from
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::vector, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What to look at
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::vector, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// The direction that is up in the picture
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::vector, allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = parse::degrees_of_view)]
    fov: Option<f64>,
    /// Look along parallel rays
    #[arg(long)]
    orthographic: bool,
    #[command(flatten)]
    painters: PainterOptions,
    /// The colour behind everything, with parts from 0 to 1
    #[arg(long, value_name = "R,G,B", value_parser = parse::color)]
    background: Option<Color>,
}

impl ViewOptions {
    /// The evaluated document, and how to look at it.
    pub(super) fn load(
        &self,
        input: &Input,
        prepare: impl FnOnce(&mut Document) -> Result<()>,
    ) -> Result<(Document, ViewSettings)> {
        let mut doc = input.open_and(|doc| self.painters.apply(doc).and_then(|()| prepare(doc)))?;
        doc.set_picture_size(self.size);
        let camera = input.name_errors(document::evaluate(&mut doc).and_then(|()| self.camera(&mut doc)))?;
        let usual = ViewSettings::default();
        let mut settings =
            ViewSettings { size: self.size, samples: self.samples.unwrap_or(usual.samples), ..usual };
        settings.look_through(camera, self.background);
        Ok((doc, settings))
    }

    /// The same with a view that draws.
    pub(super) fn open(
        &self,
        input: &Input,
        prepare: impl FnOnce(&mut Document) -> Result<()> + Send,
    ) -> Result<(Document, View)> {
        // Starting the driver takes about as long as reading a large mesh, so they go side by side.
        let (loaded, gpu) = std::thread::scope(|scope| {
            let (loading, gpu) = (scope.spawn(|| self.load(input, prepare)), Gpu::headless());
            (loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), gpu)
        });
        let (doc, settings) = loaded?;
        Ok((doc, View::new(&gpu?, settings)))
    }

    /// Looks through the document's camera as it is now. With none, the view stays.
    pub(super) fn follow(&self, doc: &mut Document, settings: &mut ViewSettings) -> Result<()> {
        if !doc.nodes_giving(Type::Camera).is_empty() {
            settings.look_through(self.camera(doc)?, self.background);
        }
        Ok(())
    }

    fn camera(&self, doc: &mut Document) -> Result<Camera> {
        let stored = match &self.camera {
            Some(name) => {
                Some(doc.find(name).and_then(|id| doc.evaluate::<Arc<Camera>>(id)).context("--camera")?)
            }
            None => doc.camera()?,
        };
        let base = stored.as_deref().copied().unwrap_or(Camera::three_quarter(doc.up()));
        let (up, fov) = (self.up.unwrap_or(base.up), self.fov.unwrap_or(base.fov));
        let mut camera = Camera { up, fov, orthographic: self.orthographic || base.orthographic, ..base };
        camera.check()?;
        if stored.is_none() && self.eye.is_some() {
            camera.target = doc.scene()?.bounds().centre();
        } else if stored.is_none() {
            camera = camera.framing(doc.scene()?, f64::from(self.size.x) / f64::from(self.size.y));
        }
        Ok(Camera {
            eye: self.eye.unwrap_or(camera.eye),
            target: self.target.unwrap_or(camera.target),
            ..camera
        })
    }
}

#[derive(clap::Args)]
pub struct PainterOptions {
    /// Draw every instance with these painters, in place of its own
    #[arg(long = "painter", value_name = "TYPE", value_delimiter = ',')]
    painters: Vec<String>,
}

impl PainterOptions {
    pub fn apply(&self, doc: &mut Document) -> Result<()> {
        self.replace_painters(doc).context("--painter")
    }

    fn replace_painters(&self, doc: &mut Document) -> Result<()> {
        if self.painters.is_empty() {
            return Ok(());
        }
        let add = |type_name: &String| {
            // It takes the type's name, so that `--set` finds it and not the painter that it replaces.
            if let Ok(older) = doc.find(type_name.trim()) {
                let name = doc.unused_name(type_name.trim());
                doc.rename(older, &name)?;
            }
            doc.add(type_name.trim(), props! { name: type_name.trim() })
        };
        let painters = self.painters.iter().map(add).collect::<Result<Vec<_>>>()?;
        let look = doc.add("MultiPainter", props! { painters: Value::list(painters) })?;
        doc.nodes_giving(Type::Instance)
            .into_iter()
            .try_for_each(|instance| doc.set(instance, "painter", look))
    }
}

/// Fails if a painter did in the view's last frame or pick.
pub fn check_painters(doc: &Document, view: &View) -> Result<()> {
    let Some(error) = view.errors().first() else { return Ok(()) };
    bail!("{}", error.describe(doc))
}
