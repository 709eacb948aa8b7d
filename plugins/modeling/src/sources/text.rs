use std::path::PathBuf;
use std::sync::Arc;

use ab_glyph::{Font, FontRef, GlyphId, OutlineCurve, Point};
use k3d_core::mesh::check_size;
use k3d_core::prelude::*;
use manifold_rust::cross_section::CrossSection;
use manifold_rust::linalg::Vec2;
use rustc_hash::FxHashMap;

use crate::outlines::filled;
use crate::topology::Solidify;

/// Makes letters that lie in the xy plane, flat or solid.
///
/// The first line's baseline is the x axis. Pairs of letters are kerned; scripts that join their letters are not.
#[derive(Node)]
pub struct Text {
    /// What to write, in any number of lines.
    #[prop(default = "k3d".into())]
    pub text: Arc<str>,
    /// A TrueType or OpenType file. With none, it is Ubuntu Light.
    pub font: Option<PathBuf>,
    /// The height of a line, from the lowest letter to the highest.
    #[prop(default = 5.0, min = 0.0)]
    pub size: f64,
    /// How far the letters stand out along z. With none, they are flat.
    #[prop(min = 0.0)]
    pub depth: f64,
    /// Which part of each line is at x = 0.
    pub align: TextAlign,
    /// From each baseline to the next, as a multiple of `size`.
    #[prop(default = 1.0)]
    pub line_spacing: f64,
    /// The number of edges for each curve in a letter.
    #[prop(default = 4, min = 1, max = 64)]
    pub segments: u32,
}

/// Which part of a line of [`Text`] is at x = 0.
#[derive(Choice, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextAlign {
    /// Its start.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its end.
    Right,
}

impl Text {
    /// One letter, in the font's units.
    fn letter(&self, font: &FontRef, glyph: GlyphId) -> Result<Mesh> {
        let mut contours: Vec<Vec<DVec2>> = Vec::new();
        for curve in font.outline(glyph).into_iter().flat_map(|outline| outline.curves) {
            let controls = match curve {
                OutlineCurve::Line(a, b) => vec![a, b],
                OutlineCurve::Quad(a, b, c) => vec![a, b, c],
                OutlineCurve::Cubic(a, b, c, d) => vec![a, b, c, d],
            };
            let controls =
                Vec::from_iter(controls.into_iter().map(|Point { x, y }| dvec2(x.into(), y.into())));
            let steps = if controls.len() == 2 { 1 } else { self.segments };
            let along = (1..steps).map(|step| bezier(&controls, f64::from(step) / f64::from(steps)));
            let mut contour =
                contours.pop_if(|last| last.last() == controls.first()).unwrap_or_else(|| vec![controls[0]]);
            contour.extend(along.chain(controls.last().copied()));
            contours.push(contour);
        }
        // The largest contour is an outline, whichever way the format winds those. Contours may overlap.
        let area =
            |contour: &Vec<DVec2>| contour.array_windows().map(|&[from, to]| from.perp_dot(to)).sum::<f64>();
        if contours.iter().map(area).max_by(|one, other| one.abs().total_cmp(&other.abs())) < Some(0.0) {
            contours.iter_mut().for_each(|contour| contour.reverse());
        }
        let polygons =
            contours.iter().map(|contour| contour.iter().map(|at| Vec2::new(at.x, at.y)).collect());
        let merged = CrossSection::new(polygons.collect()).to_polygons();
        let loops = merged.iter().map(|polygon| polygon.iter().map(|at| dvec3(at.x, at.y, 0.0)).collect());
        filled(&Vec::from_iter(loops))
    }
}

fn bezier(controls: &[DVec2], along: f64) -> DVec2 {
    match controls {
        [only] => *only,
        _ => bezier(&controls[..controls.len() - 1], along).lerp(bezier(&controls[1..], along), along),
    }
}

impl Evaluate for Text {
    type Output = Mesh;

    fn evaluate(&self, cx: &Context) -> Result<Mesh> {
        let file = self.font.as_ref().filter(|file| !file.as_os_str().is_empty());
        let bytes = file.map(|file| cx.read_file(file)).transpose()?;
        let font = FontRef::try_from_slice(bytes.as_deref().unwrap_or(epaint_default_fonts::UBUNTU_LIGHT));
        let font = font
            .ok()
            .filter(|font| font.height_unscaled() > 0.0)
            .context("`font` is not a TrueType or OpenType file")?;
        let height = f64::from(font.height_unscaled());

        let (mut letters, mut placed, mut points) = (FxHashMap::default(), Vec::new(), 0.0);
        for (row, line) in self.text.replace('\t', "    ").lines().enumerate() {
            let (first, mut pen, mut last) = (placed.len(), 0.0, None);
            for letter in line.chars() {
                let glyph = font.glyph_id(letter);
                ensure!(glyph != GlyphId(0), "the font has no {letter:?}");
                if let std::collections::hash_map::Entry::Vacant(entry) = letters.entry(glyph) {
                    entry
                        .insert(self.letter(&font, glyph).with_context(|| format!("the letter {letter:?}"))?);
                }
                pen += f64::from(last.replace(glyph).map_or(0.0, |last| font.kern_unscaled(last, glyph)));
                placed.push((glyph, dvec3(pen, -(row as f64) * self.line_spacing * height, 0.0)));
                pen += f64::from(font.h_advance_unscaled(glyph));
                points += letters[&glyph].points().len() as f64;
            }
            placed[first..]
                .iter_mut()
                .for_each(|(_, place)| place.x -= 0.5 * pen * f64::from(self.align as u8));
        }
        check_size(points, "points")?;
        let scale = DAffine3::from_scale(DVec3::splat(self.size / height));
        let parts = placed
            .iter()
            .map(|(glyph, place)| letters[glyph].transformed(&(scale * DAffine3::from_translation(*place))));
        let flat = Mesh::concat(&Vec::from_iter(parts))?;
        if self.depth == 0.0 {
            return Ok(flat);
        }
        Solidify { input_mesh: flat, thickness: self.depth, offset: 1.0 }.evaluate(cx)
    }
}
