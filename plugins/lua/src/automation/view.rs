//! `view`: pictures and picks of a document.

use std::path::PathBuf;

use k3d_core::glam::{DVec2, IVec2, uvec2};
use k3d_core::prelude::*;
use k3d_core::scene::PixelRect;
use k3d_core::view::ViewSettings;
use k3d_core::{Camera, Scene, Value};
use mlua::{Lua, Table, UserData, UserDataMethods};

use super::{LARGE, LuaDocument, host};
use crate::convert::{Options, data};
use crate::error::OrRaise;
use crate::ledger::{Charge, Ledger};

pub struct LuaView {
    doc: LuaDocument,
    viewer: Box<dyn Viewer>,
    /// Until it is aimed, it follows the document's camera, or else frames everything.
    is_aimed: bool,
    background: Option<Color>,
    _charge: Charge,
}

impl LuaView {
    pub fn new(lua: &Lua, doc: &LuaDocument, options: Option<Table>) -> mlua::Result<Self> {
        let (options, usual) = (
            Options::new(options, &["width", "height", "samples", "background"], None)?,
            ViewSettings::default(),
        );
        let settings = ViewSettings {
            camera: Camera::three_quarter(doc.borrow().up()),
            size: uvec2(
                options.get("width")?.unwrap_or(usual.size.x),
                options.get("height")?.unwrap_or(usual.size.y),
            ),
            samples: options.get("samples")?.unwrap_or(usual.samples),
            ..usual
        };
        let (background, _charge) = (options.get("background")?, Ledger::charge(lua, LARGE)?);
        Ok(Self {
            doc: doc.clone(),
            viewer: host(lua).view(settings).or_raise()?,
            is_aimed: false,
            background,
            _charge,
        })
    }

    fn look_at(&mut self, lua: &Lua, options: Option<Table>) -> mlua::Result<()> {
        let options = Options::new(options, &["eye", "target", "up", "fov", "orthographic"], None)?;
        let (eye, target) = (options.get("eye")?, options.get("target")?);
        if !self.is_aimed && (eye.is_none() || target.is_none()) {
            self.with_scene(lua, |_, _| Ok(()))?;
        } else if !self.is_aimed {
            let stored = self.doc.evaluating(lua, |doc| doc.camera())?;
            self.viewer.settings_mut().camera.background = stored.and_then(|camera| camera.background);
        }
        let old = self.viewer.settings_mut().camera;
        let camera = Camera {
            eye: eye.unwrap_or(old.eye),
            target: target.unwrap_or(old.target),
            up: options.get("up")?.unwrap_or(old.up),
            fov: options.get("fov")?.map_or(old.fov, f64::to_radians),
            orthographic: options.get("orthographic")?.unwrap_or(old.orthographic),
            ..old
        };
        camera.check().or_raise()?;
        (self.viewer.settings_mut().camera, self.is_aimed) = (camera, true);
        Ok(())
    }

    /// Runs `work` on the present scene. With no one watching, a part that is missing must be an error.
    fn with_scene<T>(
        &mut self,
        lua: &Lua,
        work: impl FnOnce(&mut dyn Viewer, &Scene) -> Result<T>,
    ) -> mlua::Result<T> {
        let (viewer, is_aimed, background) = (&mut *self.viewer, self.is_aimed, self.background);
        self.doc.evaluating(lua, |doc| {
            let settings = viewer.settings_mut();
            doc.set_picture_size(settings.size);
            doc.scene()?;
            doc.scene_errors().first().map_or(Ok(()), |error| Err(anyhow!("{error}")))?;
            settings
                .look_through(if is_aimed { settings.camera } else { doc.camera_or_framing()? }, background);
            let result = work(viewer, doc.scene()?)?;
            viewer.errors().first().map_or(Ok(result), |error| Err(anyhow!("{}", error.describe(doc))))
        })
    }
}

/// Writes what the view would draw as an SVG file or a display list.
fn plot(lua: &Lua, view: &mut LuaView, (path, options): (PathBuf, Option<Table>)) -> mlua::Result<Table> {
    let (options, usual) =
        (Options::new(options, &["width", "hidden_lines"], None)?, k3d_vector::Options::default());
    let options = k3d_vector::Options {
        width: options.get("width")?.unwrap_or(usual.width),
        hidden_lines: options.get("hidden_lines")?.unwrap_or(usual.hidden_lines),
    };
    let settings = view.with_scene(lua, |viewer, _| Ok(*viewer.settings_mut()))?;
    let report = view.doc.evaluating(lua, |doc| k3d_vector::write(doc, &settings, options, &path))?;
    report.warnings.iter().for_each(|warning| host(lua).warn(warning));
    let table = lua.create_table_from([("drawn", report.drawn), ("travel", report.travel)])?;
    table.set("strokes", report.strokes).map(|()| table)
}

/// The pixel that a place lies in.
fn pixel(x: f64, y: f64) -> mlua::Result<IVec2> {
    Value::list([x, y]).read_as("pixel").map(|place| DVec2::from_array(place).floor().as_ivec2()).or_raise()
}

fn mode(name: Option<String>) -> mlua::Result<Component> {
    name.map_or(Ok(Component::Face), |name| Value::from(&*name).read_as("mode")).or_raise()
}

impl UserData for LuaView {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_mut("look_at", |lua, view, options| view.look_at(lua, options));
        methods.add_method_mut("render", |lua, view, options| {
            let interactive = Options::new(options, &["interactive"], None)?.get("interactive")?;
            view.viewer.settings_mut().interactive = interactive.unwrap_or(false);
            view.with_scene(lua, |viewer, scene| viewer.render(scene).map(drop))
        });
        methods.add_method_mut("settle", |lua, view, ()| {
            view.with_scene(lua, |viewer, scene| viewer.settle(scene))
        });
        methods.add_method("save", |_, view, path: PathBuf| view.viewer.save(&path).or_raise());
        methods.add_method_mut("plot", plot);
        methods.add_method_mut("pick", |lua, view, (x, y, name)| {
            let (pixel, mode) = (pixel(x, y)?, mode(name)?);
            let hit = view.with_scene(lua, |viewer, scene| viewer.pick(scene, pixel, mode))?;
            data(lua, &hit.map(|hit| hit.report(&view.doc.borrow())))
        });
        methods.add_method_mut("pick_box", |lua, view, (x0, y0, x1, y1, name, options)| {
            let through = Options::new(options, &["through"], None)?.get("through")?.unwrap_or(false);
            let (rect, mode) = (PixelRect::spanning(pixel(x0, y0)?, pixel(x1, y1)?), mode(name)?);
            let hits = view.with_scene(lua, |viewer, scene| {
                viewer.pick_box(scene, rect, PainterSelectionState { mode, through })
            })?;
            data(lua, &Vec::from_iter(hits.iter().map(|hit| hit.report(&view.doc.borrow()))))
        });
        methods.add_method("stats", |lua, view, ()| {
            let stats = view.viewer.stats();
            let names = ["draw_calls", "triangles", "bytes_uploaded", "cache_builds"];
            lua.create_table_from(names.into_iter().zip([
                stats.draw_calls,
                stats.triangles,
                stats.bytes_uploaded,
                stats.cache_builds,
            ]))
        });
    }
}
