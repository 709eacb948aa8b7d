//! `k3d pick`.

use k3d_core::glam::IVec2;
use k3d_core::scene::PixelRect;
use k3d_core::view::{BoxHit, Hit, Viewer};
use k3d_core::{Component, Document, PainterSelectionState, Result};

use super::view::check_painters;
use super::{Input, ViewOptions, json_line, misuse, parse};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("place").required(true))]
pub struct PickOptions {
    /// The pixel, counted from the top left
    #[arg(long, group = "place", value_name = "X,Y", value_parser = parse::pixel, allow_hyphen_values = true)]
    at: Option<IVec2>,
    /// Two opposite corner pixels, both included
    #[arg(long = "box", group = "place", value_name = "X0,Y0,X1,Y1", value_parser = parse::rect, allow_hyphen_values = true)]
    rect: Option<PixelRect>,
    /// What to pick: node, point, edge, face, curve or patch
    #[arg(long, default_value = "face", value_parser = parse::choice::<Component>)]
    mode: Component,
    /// With --box, pick hidden things too
    #[arg(long, conflicts_with = "at")]
    through: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl PickOptions {
    pub(super) fn run(&self, input: &Input, options: &ViewOptions) -> Result<String> {
        let picture = PixelRect { min: IVec2::ZERO, max: options.size.as_ivec2() };
        if let Some(IVec2 { x, y }) = self.at.filter(|&pixel| !picture.contains(pixel)) {
            return Err(misuse(format_args!(
                "--at {x},{y} is outside the picture of {}x{}",
                options.size.x, options.size.y
            )));
        }
        let (mut doc, mut view) = options.open(input, |_| Ok(()))?;
        let output = if let Some(pixel) = self.at {
            let hit = view.pick(doc.scene()?, pixel, self.mode)?;
            self.report_hit(&doc, hit)
        } else {
            let selection = PainterSelectionState { mode: self.mode, through: self.through };
            let hits = view.pick_box(doc.scene()?, self.rect.unwrap_or(picture), selection)?;
            self.report_box(&doc, &hits)
        };
        input.name_errors(check_painters(&doc, &view)).and(output)
    }

    fn report_hit(&self, doc: &Document, hit: Option<Hit>) -> Result<String> {
        let Some(hit) = hit else { return Ok(if self.json { "null\n" } else { "nothing\n" }.into()) };
        if !self.json {
            return Ok(format!("{}\n", hit.describe(doc, self.mode)));
        }
        json_line(&hit.report(doc))
    }

    fn report_box(&self, doc: &Document, hits: &[BoxHit]) -> Result<String> {
        if self.json {
            return json_line(&Vec::from_iter(hits.iter().map(|hit| hit.report(doc))));
        }
        let line = |BoxHit { node, instance, indices }: &BoxHit| {
            let listed: String = indices.iter().map(|index| format!(" {index}")).collect();
            let kind = if indices.is_empty() { String::new() } else { format!(": {}s", self.mode.name()) };
            format!("{}, instance {instance}{kind}{listed}\n", doc[*node].name())
        };
        Ok(if hits.is_empty() { "nothing\n".into() } else { hits.iter().map(line).collect() })
    }
}
