//! SVG as plotters take it: millimetres, plain paths, and numbered Inkscape layers.

use std::fmt::Write;

use k3d_core::prelude::*;
use k3d_core::view::ViewSettings;

use crate::{Layer, Plot, Report};

pub fn text(plot: &Plot, settings: &ViewSettings, width: f64) -> Result<(String, Report)> {
    let scale = width / f64::from(settings.size.x);
    // A hundredth of a pixel, at any size.
    let steps = 10f64.powf((100.0 / scale).log10().ceil());
    let number = |pixels: f64| (pixels * scale * steps).round() / steps + 0.0;
    let hex = |[r, g, b, _]: [u8; 4]| format!("#{r:02x}{g:02x}{b:02x}");

    let (height, paper) = (number(settings.size.y.into()), hex(settings.background.to_bytes()));
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:inkscape=\"http://www.inkscape.org/namespaces/inkscape\"\n     \
         width=\"{width}mm\" height=\"{height}mm\" viewBox=\"0 0 {width} {height}\" style=\"background: {paper}\"\n     \
         fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
    );
    let mut report = Report { unit: "mm", warnings: plot.warnings.clone(), ..Report::default() };
    for (Layer { pen, strokes }, place) in plot.layers.iter().zip(1..) {
        let (color, width, opacity) =
            (hex(pen.color), number(0.1 * f64::from(pen.tenths)), f32::from(pen.color[3]) / 255.0);
        writeln!(
            svg,
            "<g id=\"layer{place}\" inkscape:groupmode=\"layer\" inkscape:label=\"{place} {color}\" \
             stroke=\"{color}\" stroke-opacity=\"{opacity}\" stroke-width=\"{width}\">"
        )?;
        for stroke in strokes {
            svg += "<path d=\"";
            for (point, command) in stroke.iter().zip(["M"].into_iter().chain(std::iter::repeat(" L"))) {
                write!(svg, "{command}{} {}", number(point.x), number(point.y))?;
            }
            svg += "\"/>\n";
        }
        svg += "</g>\n";
        report.add(strokes, scale);
    }
    Ok((svg + "</svg>\n", report))
}
