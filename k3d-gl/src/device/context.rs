//! Making contexts: EGL with no display, or a window's.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{ApiPreference, DisplayBuilder, GlWindow};
use k3d_core::glam::IVec2;
use k3d_core::{Color, ErrorContext, Result, anyhow};
use winit::error::EventLoopError;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::WindowAttributes;

use super::{Device, Pipeline};
use crate::{Gpu, View};

const ADVICE: &str = "OpenGL 3.3 is not available. Install a graphics driver, or Mesa's software renderer \
    (on Debian or Ubuntu: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri)";

pub struct Context {
    context: PossiblyCurrentContext,
    /// The window must outlive its surface, so it comes after it.
    window: Option<(Surface<WindowSurface>, Rc<winit::window::Window>)>,
}

impl Context {
    pub fn display(&self) -> Display {
        self.context.display()
    }

    pub fn make_current(&self) -> Result<()> {
        match (&self.context, &self.window) {
            (context, _) if context.is_current() => Ok(()),
            (context, Some((surface, _))) => Ok(context.make_current(surface)?),
            #[cfg(target_os = "linux")]
            (PossiblyCurrentContext::Egl(context), None) => Ok(context.make_current_surfaceless()?),
            _ => unreachable!("a context with no window is EGL's"),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A context, and all it holds, is only freed once it is no longer current.
        let _ = self.context.make_not_current_in_place();
    }
}

#[cfg(target_os = "linux")]
impl Device {
    /// On the first EGL device that gives a context. Drivers list hardware before software.
    pub fn headless() -> Result<Self> {
        let mut outcome = Err(anyhow!("EGL lists no device"));
        for device in glutin::api::egl::device::Device::query_devices().context(ADVICE)? {
            outcome = outcome.or_else(|_| Self::on_egl_device(&device));
        }
        outcome.context(ADVICE)
    }

    fn on_egl_device(device: &glutin::api::egl::device::Device) -> Result<Self> {
        use glutin::{api::egl, config::ConfigSurfaceTypes};

        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).build();
        // SAFETY: no native display or window is given, so there is no handle that could dangle.
        let config = unsafe {
            Display::Egl(egl::display::Display::with_device(device, None)?).find_configs(template)?.next()
        };
        let is_software = device.extensions().contains("EGL_MESA_device_software");
        let context = create(&config.context("EGL offers no configuration")?, None, is_software)?
            .treat_as_possibly_current();
        Self::new(Context { context, window: None })
    }
}

/// A core context, unless a compatibility one is wanted and there. A software renderer is quicker in that.
fn create(config: &Config, window: Option<RawWindowHandle>, compatible: bool) -> Result<NotCurrentContext> {
    let with = |profile| {
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .with_profile(profile)
            .build(window);
        // SAFETY: the window, if there is one, is kept alive beside the context.
        unsafe { config.display().create_context(config, &attributes) }
    };
    let wanted = compatible.then(|| with(GlProfile::Compatibility).ok()).flatten();
    Ok(wanted.map_or_else(|| with(GlProfile::Core), Ok)?)
}

/// Views draw off screen, so the plainest surface will do. glutin fails before offering none.
fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    configs
        .min_by_key(|config| (config.num_samples(), config.depth_size()))
        .expect("there is a configuration")
}

/// A window with a GL context.
pub struct Window {
    gpu: Gpu,
    window: Rc<winit::window::Window>,
}

impl Window {
    /// Opens a window.
    pub fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        Self::try_open(attributes, |builder, template| builder.build(event_loop, template, plainest))
            .context(ADVICE)
    }

    /// One that never shows. It takes the process's one event loop, so it needs the main thread.
    pub(crate) fn hidden() -> Result<Self> {
        thread_local!(static EVENT_LOOP: Result<EventLoop<()>, EventLoopError> = EventLoop::new());
        EVENT_LOOP.with(|event_loop| {
            let event_loop = event_loop.as_ref().map_err(|error| anyhow!("cannot open a window: {error}"))?;
            let attributes = WindowAttributes::default().with_visible(false);
            Self::try_open(attributes, |builder, template| builder.build(event_loop, template, plainest))
                .context(ADVICE)
        })
    }

    fn try_open<Failure: std::fmt::Display>(
        attributes: WindowAttributes,
        build: impl FnOnce(
            DisplayBuilder,
            ConfigTemplateBuilder,
        ) -> Result<(Option<winit::window::Window>, Config), Failure>,
    ) -> Result<Self> {
        let builder = DisplayBuilder::new()
            .with_preference(ApiPreference::PreferEgl)
            .with_window_attributes(Some(attributes));
        let template = ConfigTemplateBuilder::new().with_depth_size(0).with_stencil_size(0);
        let (window, config) = build(builder, template).map_err(|error| anyhow!("{error}"))?;
        let window = Rc::new(window.context("no window was made")?);

        let open = |compatible| {
            let attributes = window.build_surface_attributes(Default::default())?;
            // SAFETY: the window is kept alive beside the surface.
            let surface = unsafe { config.display().create_window_surface(&config, &attributes) }?;
            let context = create(&config, Some(window.window_handle()?.as_raw()), compatible)?
                .make_current(&surface)?;
            // Not every driver can wait for the display, and drawing works without.
            let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
            Device::new(Context { context, window: Some((surface, window.clone())) })
        };
        // Only a context can tell who draws.
        let hardware = Some(open(false)?).filter(|device| !device.is_software);
        let device = hardware.map_or_else(|| open(true), Ok)?;
        Ok(Self { gpu: Gpu::new(device), window })
    }

    /// The window itself.
    pub fn winit(&self) -> &winit::window::Window {
        &self.window
    }

    /// Its context, for making views.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Shows the last frame of `view`, which was made on this window's context.
    pub fn present(&self, view: &View) -> Result<()> {
        self.compose(view.settings.background, [(view, IVec2::ZERO)], || {})
    }

    /// Shows the last frames of `views`, each with its top left at a pixel, and over them what `interface` draws.
    pub fn compose<'a>(
        &self,
        background: Color,
        views: impl IntoIterator<Item = (&'a View, IVec2)>,
        interface: impl FnOnce(),
    ) -> Result<()> {
        let (device, Context { context, window }) = (self.gpu.device(), &self.gpu.device().context);
        let (surface, _) = window.as_ref().expect("a window's context has a surface");
        device.begin()?;
        self.window.resize_surface(surface, context);
        device.clear_window(background);
        for (view, corner) in views {
            let picture = view.picture_on(&self.gpu)?;
            let bottom = self.window.inner_size().height as i32 - corner.y - picture.size.y as i32;
            device.copy(picture, None, corner.with_y(bottom));
        }
        device.set_pipeline(Pipeline::default());
        interface();
        self.window.pre_present_notify();
        Ok(surface.swap_buffers(context)?)
    }

    /// The context's functions, for a user interface that draws within [`Window::compose`].
    pub fn gl(&self) -> Arc<glow::Context> {
        self.gpu.device().gl.clone()
    }
}
