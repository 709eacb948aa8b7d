//! Line drawings of k3d scenes: SVG for plotters, and display lists for vector hardware. It needs no GL.

mod display_list;
mod hidden;
mod plot;
mod strokes;
mod svg;

use std::fmt;
use std::path::Path;

use k3d_core::files::{self, Durability};
use k3d_core::view::ViewSettings;
use k3d_core::{Document, Result, bail, ensure};

pub use plot::{Layer, Pen, Plot};
pub use strokes::{Stroke, travel};

/// How a drawing is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// Its width in millimetres. Its height follows from the picture's shape.
    pub width: f64,
    /// Whether what is behind a surface is left out.
    pub hidden_lines: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 200.0, hidden_lines: false }
    }
}

/// What a file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// How often the pen goes down.
    pub strokes: usize,
    /// How far it moves while down.
    pub drawn: f64,
    /// How far it moves while up, between strokes.
    pub travel: f64,
    /// What those are measured in.
    pub unit: &'static str,
    /// What was left out.
    pub warnings: Vec<String>,
}

impl Report {
    fn add(&mut self, strokes: &[Stroke], scale: f64) {
        let segments = strokes.iter().flat_map(|stroke| stroke.array_windows());
        self.drawn += scale * segments.map(|[from, to]| from.distance(*to)).sum::<f64>();
        self.travel += scale * travel(strokes);
        self.strokes += strokes.len();
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { strokes, drawn, travel, unit, .. } = self;
        write!(formatter, "{strokes} strokes, {drawn:.1} {unit} drawn, {travel:.1} {unit} of pen-up travel")
    }
}

/// Writes an SVG file of what `settings` sees, or a JSON display list of the instances, by the extension.
pub fn write(doc: &mut Document, settings: &ViewSettings, options: Options, path: &Path) -> Result<Report> {
    ensure!(options.width > 0.0, "a drawing's width must be above 0");
    let (text, report) = match &*files::extension(path) {
        "svg" => svg::text(&Plot::of(doc, settings, options.hidden_lines)?, settings, options.width)?,
        "json" => display_list::text(doc)?,
        _ => bail!("cannot write {}: a drawing's name must end in .svg or .json", path.display()),
    };
    files::write_atomically(path, Durability::KeepOld, |file| Ok(file.write_all(text.as_bytes())?))?;
    Ok(report)
}
