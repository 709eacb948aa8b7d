//! From what painters record to strokes in the picture.

use std::collections::{BTreeMap, BTreeSet};

use k3d_core::geometry::{Frustum, Tolerance};
use k3d_core::mesh::check_size;
use k3d_core::paint::{DrawList, Frame, Occasion, PaintError, Phase, Recorded, Shape};
use k3d_core::prelude::*;
use k3d_core::scene::{Placement, Viewpoint};
use k3d_core::view::ViewSettings;
use k3d_core::{Document, Scene};
use rayon::prelude::*;

use crate::hidden::Occluders;
use crate::strokes::{Stroke, strokes};

/// Colours are made coarser until there are no more layers than this.
const MOST_PENS: usize = 256;
/// How far behind a surface a line may be and still show, in pixels' worth.
const SLACK: f64 = 0.05;

/// A line drawing, in pixels from the top left.
#[derive(Clone, Debug)]
pub struct Plot {
    /// One for each pen.
    pub layers: Vec<Layer>,
    /// What the painters drew that is no line.
    pub warnings: Vec<String>,
}

/// All that one pen draws.
#[derive(Clone, Debug)]
pub struct Layer {
    /// The pen.
    pub pen: Pen,
    /// The strokes, in the order to draw them.
    pub strokes: Vec<Stroke>,
}

/// What lines look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pen {
    /// Red, green, blue and alpha.
    pub color: [u8; 4],
    /// The width, in tenths of a pixel.
    pub tenths: u32,
}

impl Plot {
    /// The lines that the document's painters draw.
    pub fn of(doc: &mut Document, settings: &ViewSettings, hides_lines: bool) -> Result<Self> {
        let (scene, viewpoint) = (doc.scene()?.clone(), Viewpoint::new(settings.camera, settings.size)?);
        let frame =
            Frame { background: settings.background, occasion: Occasion::Plot, ..Frame::new(viewpoint) };
        let (list, lens) = (DrawList::paint(&scene, &frame), Lens::new(viewpoint));
        list.errors.first().map_or(Ok(()), |error| Err(anyhow!(error.describe(doc))))?;

        let lines = list
            .draws
            .iter()
            .filter(|Recorded { draw, .. }| draw.shape == Shape::Lines && !draw.is_displaced());
        check_size(
            lines
                .clone()
                .map(|lines| (lines.draw.primitive_count() * placements(lines).count()) as f64)
                .sum(),
            "lines",
        )?;
        let occluders = hides_lines.then(|| occluders(&scene, &list, &lens)).transpose()?;
        let mut segments = Vec::new();
        for recorded in lines {
            let (draw, placements) = (&recorded.draw, Vec::from_iter(placements(recorded)));
            let occluders = occluders.as_ref().filter(|_| draw.has_depth && draw.phase != Phase::Overlay);
            let pieces =
                (0..draw.primitive_count() * placements.len()).into_par_iter().flat_map_iter(|place| {
                    lens.pieces(
                        draw,
                        place % draw.primitive_count(),
                        placements[place / draw.primitive_count()],
                        occluders,
                    )
                });
            segments.par_extend(pieces);
        }

        let left_out = list.draws.iter().filter_map(|recorded| {
            let cause = format!("SVG cannot hold {}", what_is_lost(&recorded.draw, hides_lines)?);
            Some(PaintError { painter: recorded.painter, cause }.describe(doc))
        });
        let layers = by_pen(segments)
            .into_par_iter()
            .map(|(pen, segments)| Layer { pen, strokes: strokes(&segments, 1e-4) });
        let layers = layers.filter(|layer| !layer.strokes.is_empty()).collect();
        Ok(Self { layers, warnings: BTreeSet::from_iter(left_out).into_iter().collect() })
    }
}

fn placements(recorded: &Recorded) -> impl Iterator<Item = &Placement> + Clone {
    recorded.runs.iter().flat_map(|run| run.placements())
}

fn what_is_lost(draw: &Draw, hides_lines: bool) -> Option<&'static str> {
    match (draw.shape, draw.phase) {
        _ if draw.is_displaced() => Some("what a vertex shader moves"),
        (Shape::Lines, _) => {
            draw.shader.runs_per_pixel().then_some("the colours that a shader gives to lines")
        }
        (Shape::Points, Phase::Labels) => Some("its labels"),
        (Shape::Points, _) => Some("its dots or sprites"),
        (Shape::Triangles, Phase::Overlay) => Some("its legend or overlay"),
        (Shape::Triangles, _) => (!hides_lines).then_some("its surfaces, which can only hide lines"),
    }
}

fn by_pen(segments: Vec<(Pen, [DVec3; 2])>) -> BTreeMap<Pen, Vec<[DVec3; 2]>> {
    let pens = BTreeSet::from_iter(segments.iter().map(|&(pen, _)| pen));
    let coarse = |Pen { color, tenths }: Pen, bits: u32| Pen {
        color: color.map(|part| (u32::from(part >> bits) * 255 / (255 >> bits)) as u8),
        tenths: (tenths >> bits << bits).max(1),
    };
    let fits =
        |&bits: &u32| BTreeSet::from_iter(pens.iter().map(|&pen| coarse(pen, bits))).len() <= MOST_PENS;
    let (bits, mut layers) = ((0..7).find(fits).unwrap_or(7), BTreeMap::<_, Vec<_>>::new());
    segments
        .into_iter()
        .for_each(|(pen, segment)| layers.entry(coarse(pen, bits)).or_default().push(segment));
    layers
}

/// The surfaces that were drawn. Where a painter drew none, the mesh's own.
fn occluders(scene: &Scene, list: &DrawList, lens: &Lens) -> Result<Occluders> {
    let is_solid = |Recorded { draw, .. }: &&Recorded| {
        draw.shape == Shape::Triangles && draw.phase <= Phase::Transparent && !draw.is_displaced()
    };
    let mut surfaces = Vec::from_iter(
        list.draws
            .iter()
            .filter(is_solid)
            .map(|recorded| (recorded.draw.clone(), Vec::from_iter(placements(recorded)))),
    );
    let covered = BTreeSet::from_iter(
        surfaces
            .iter()
            .flat_map(|(_, placements)| placements)
            .map(|placement| (placement.node, placement.copy)),
    );
    // The wire is the coarsest that a patch is drawn, so that no line lies inside its own surface.
    let mut bare = BTreeMap::<_, (&Mesh, BTreeMap<_, _>)>::new();
    for recorded in &list.draws {
        let uncovered =
            placements(recorded).filter(|placement| !covered.contains(&(placement.node, placement.copy)));
        let (_, seen) =
            bare.entry(recorded.mesh.identity().number()).or_insert((&recorded.mesh, BTreeMap::new()));
        seen.extend(
            uncovered.map(|placement| (placement.matrix.to_cols_array().map(f64::to_bits), placement)),
        );
    }
    for (mesh, seen) in bare.into_values().filter(|(_, seen)| !seen.is_empty()) {
        let mesh = mesh.tessellated(Tolerance::WIRE)?;
        surfaces.push((
            Draw::triangles(mesh.points().clone()).indexed(scene.cache().triangles(&mesh)),
            seen.into_values().collect(),
        ));
    }

    check_size(
        surfaces.iter().map(|(draw, placements)| (draw.primitive_count() * placements.len()) as f64).sum(),
        "faces",
    )?;
    let placed = surfaces
        .par_iter()
        .flat_map(|(draw, placements)| placements.par_iter().map(move |&placement| (draw, placement)));
    let triangles = placed.flat_map(|(draw, placement)| {
        (0..draw.primitive_count()).into_par_iter().flat_map_iter(move |triangle| {
            let corners = lens.seen(draw, triangle, placement);
            (2..corners.len()).map(move |last| [corners[0], corners[last - 1], corners[last]])
        })
    });
    Ok(Occluders::new(&triangles.collect::<Vec<_>>()))
}

/// Takes the world to the space that lines are hidden in.
struct Lens {
    viewpoint: Viewpoint,
    frustum: Frustum,
}

impl Lens {
    fn new(viewpoint: Viewpoint) -> Self {
        let mut frustum = viewpoint.frustum(viewpoint.rect(), 0.0);
        frustum.0[4].w -= 1e-6 * viewpoint.camera().distance();
        Self { viewpoint, frustum }
    }

    /// The corners of as much of a primitive as is in the picture.
    fn seen(&self, draw: &Draw, primitive: usize, placement: &Placement) -> Vec<DVec3> {
        let corners = draw
            .vertices(primitive)
            .map(|vertex| placement.matrix.transform_point3(draw.positions[vertex as usize]));
        let mut corners = Vec::from_iter(corners);
        self.frustum.clip(&mut corners);
        for corner in &mut corners {
            let seen = self.viewpoint.project(*corner);
            // In this measure too, a step of 1 is a pixel's worth of depth, at the target.
            let (distance, pixel) = self.target();
            *corner = seen.with_z(
                if self.viewpoint.camera().orthographic { seen.z } else { -distance * distance / seen.z }
                    / pixel,
            );
        }
        corners
    }

    fn target(&self) -> (f64, f64) {
        let distance = self.viewpoint.camera().distance();
        (distance, self.viewpoint.pixel_size(distance))
    }

    fn pieces(
        &self,
        draw: &Draw,
        line: usize,
        placement: &Placement,
        occluders: Option<&Occluders>,
    ) -> Vec<(Pen, [DVec3; 2])> {
        let [from, to] = self.seen(draw, line, placement)[..] else { return Vec::new() };
        let (distance, pixel) = self.target();
        // How many times larger things look here than at the target.
        let zoom =
            if self.viewpoint.camera().orthographic { 1.0 } else { -from.z.max(to.z) * pixel / distance };
        let plain = if draw.takes_instance_color && placement.color != Color::UNSET {
            placement.color
        } else {
            draw.color
        };
        let [start, end] = [0, 1].map(|end| draw.vertices(line).nth(end).unwrap_or_default() as usize);
        let color = |vertex: usize| {
            draw.colors
                .as_ref()
                .map(|colors| colors[vertex])
                .filter(|&color| color != Color::UNSET)
                .unwrap_or(plain)
        };
        let width = draw.thickness.as_ref().map_or(draw.size, |thick| {
            f64::from(thick.widths[start].midpoint(thick.widths[end])) * placement.scale() * zoom / pixel
        });
        let pen = Pen {
            color: color(start).towards(color(end), 0.5).to_bytes(),
            tenths: (10.0 * width).round() as u32,
        };
        let pieces =
            occluders.map_or_else(|| vec![[from, to]], |occluders| occluders.cut([from, to], SLACK * zoom));
        pieces.into_iter().map(|piece| (pen, piece.map(|end| end.with_z(0.0)))).collect()
    }
}
