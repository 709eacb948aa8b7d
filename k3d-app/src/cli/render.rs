//! `k3d render`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use k3d_core::files::{self, Durability};
use k3d_core::view::{ViewSettings, Viewer};
use k3d_core::{Document, ErrorContext, Result, bail};
use k3d_gl::View;

use super::gif::Gif;
use super::view::check_painters;
use super::{Input, ViewOptions, document, misuse, parse, warn};

#[derive(clap::Args)]
pub struct RenderOptions {
    /// The file to write: a picture (.png), a film (.gif), a line drawing (.svg) or a display list (.json)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Draw these frames, both included; #### in OUT becomes each one's number
    #[arg(long, value_name = "A-B", value_parser = parse::frames)]
    frames: Option<RangeInclusive<u32>>,
    /// Frames per second; frame 0 is at --time
    #[arg(long, value_name = "N", default_value = "30", value_parser = parse::positive)]
    fps: f64,
    /// For SVG: the drawing's width in millimetres
    #[arg(long, value_name = "MM", default_value_t = k3d_vector::Options::default().width, value_parser = parse::positive)]
    width: f64,
    /// For SVG: leave out what is behind a surface
    #[arg(long)]
    hidden_lines: bool,
}

impl RenderOptions {
    pub(super) fn run(&self, input: &Input, options: &ViewOptions) -> Result<String> {
        let extension = files::extension(&self.output);
        if self.hidden_lines && extension != "svg" {
            return Err(misuse("--hidden-lines is for .svg"));
        }
        let has_many = self.frames.as_ref().is_some_and(|frames| frames.start() < frames.end());
        if has_many && extension != "gif" && self.path(Some(0)) == self.output {
            return Err(misuse("with --frames, OUT needs #### for the frame's number, unless it is a .gif"));
        }
        match &*extension {
            "png" | "gif" => self.pictures(input, options, extension == "gif").map(|()| String::new()),
            "svg" | "json" => self.drawings(input, options),
            _ => bail!(
                "cannot write {}: its name must end in .png, .gif, .svg or .json",
                self.output.display()
            ),
        }
    }

    fn pictures(&self, input: &Input, options: &ViewOptions, is_gif: bool) -> Result<()> {
        let (mut doc, mut view) = options.open(input, |doc| self.tell_scripts(doc))?;
        view.is_repeatable = true;
        let size = view.settings.size;
        let mut each = |keep: &mut dyn FnMut(&View, Option<u32>) -> Result<()>| {
            self.each_frame(&mut doc, view.settings, input, options, |doc, settings, frame| {
                view.settings = *settings;
                view.render(doc.scene()?)?;
                input.name_errors(check_painters(doc, &view)).and_then(|()| keep(&view, frame))
            })
        };
        if !is_gif {
            return each(&mut |view, frame| view.save(&self.path(frame)));
        }
        files::write_atomically(&self.output, Durability::KeepOld, |file| {
            let mut gif = Gif::new(file, size, self.fps)?;
            each(&mut |view, _| gif.add(&view.image()?))?;
            gif.finish()
        })
    }

    fn drawings(&self, input: &Input, options: &ViewOptions) -> Result<String> {
        let (mut doc, settings) = options.load(input, |doc| self.tell_scripts(doc))?;
        let (plot, mut lines) =
            (k3d_vector::Options { width: self.width, hidden_lines: self.hidden_lines }, String::new());
        let mut warned = Vec::new();
        self.each_frame(&mut doc, settings, input, options, |doc, settings, frame| {
            let report = k3d_vector::write(doc, settings, plot, &self.path(frame))?;
            report.warnings.iter().filter(|warning| !warned.contains(*warning)).for_each(warn);
            lines += &format!("{report}\n");
            warned = report.warnings;
            Ok(())
        })?;
        Ok(lines)
    }

    /// Each frame is made from nothing but its time, so that it is the same in any range.
    fn each_frame(
        &self,
        doc: &mut Document,
        mut settings: ViewSettings,
        input: &Input,
        options: &ViewOptions,
        mut draw: impl FnMut(&mut Document, &ViewSettings, Option<u32>) -> Result<()>,
    ) -> Result<()> {
        let Some(frames) = self.frames.clone() else { return draw(doc, &settings, None) };
        let (start, cx) = (doc.time(), doc.context());
        let progress =
            cx.progress(self.output.display().to_string(), (frames.end() - frames.start()) as usize + 1);
        for frame in frames {
            doc.set_time(start + f64::from(frame) / self.fps);
            doc.restage();
            let evaluated =
                input.name_errors(document::evaluate(doc).and_then(|()| options.follow(doc, &mut settings)));
            evaluated
                .and_then(|()| draw(doc, &settings, Some(frame)))
                .with_context(|| format!("frame {frame}"))?;
            progress.advance(1)?;
        }
        Ok(())
    }

    /// Poly scripts count frames too.
    fn tell_scripts(&self, doc: &mut Document) -> Result<()> {
        for id in doc.node_ids() {
            if doc[id].type_name() == "LuaPoly" && doc[id].stored("fps").is_none() {
                doc.set(id, "fps", self.fps)?;
            }
        }
        Ok(())
    }

    /// OUT, with the frame's number for the last run of `#` in its file name.
    fn path(&self, frame: Option<u32>) -> PathBuf {
        let name = self.output.file_name().map(Path::new).and_then(Path::to_str);
        let Some((frame, (before, after))) = frame.zip(name.and_then(|name| name.rsplit_once('#'))) else {
            return self.output.clone();
        };
        let stem = before.trim_end_matches('#');
        self.output
            .with_file_name(format!("{stem}{frame:0digits$}{after}", digits = before.len() - stem.len() + 1))
    }
}
