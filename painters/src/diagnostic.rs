use k3d_core::geometry::{EdgeFault, Edges};
use k3d_core::glam::Vec4;
use k3d_core::paint::{Smoothing, Sources};
use k3d_core::prelude::*;

use crate::anchors;
use crate::layer::{Layer, Layers};

/// Shows what is wrong with a mesh.
///
/// The backs of faces are red. Edges are blue where open, magenta where more than two faces meet, and yellow
/// where two faces disagree on which side is out. A face with no area, or a repeated point, gets a green dot.
#[derive(Painter)]
pub struct DiagnosticPainter {
    /// Draws the faces. Without, the faults inside can be seen.
    #[prop(default = true)]
    pub faces: bool,
    /// Draws an arrow along each side of each face, in the direction that the face goes round.
    pub half_edges: bool,
    /// The width of a faulty edge.
    #[prop(default = 3.0, min = 0.1, max = 20.0, unit = Pixels)]
    pub width: f64,
}

const FRONT: Color = Color::rgb(0.8, 0.81, 0.83);
const BACK: Color = Color::rgb(0.9, 0.25, 0.22);
const DEGENERATE: Color = Color::rgb(0.0, 0.75, 0.2);
const HALF_EDGE: Color = Color::rgb(0.15, 0.17, 0.22);
const FAULTS: [(EdgeFault, Color); 3] = [
    (EdgeFault::Open, Color::rgb(0.0, 0.45, 1.0)),
    (EdgeFault::NonManifold, Color::rgb(1.0, 0.0, 1.0)),
    (EdgeFault::Flipped, Color::rgb(1.0, 0.85, 0.0)),
];

impl ImeshPainter for DiagnosticPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, faces) = (state.cache(), mesh.faces());
        let layers = Layers { smoothing: Smoothing::Flat, mesh_colors: false, ..Layers::default() };
        if self.faces {
            layers.surfaces(mesh, state, |surface: Layer, state: &mut PainterRenderState| {
                let draw = Draw { takes_instance_color: false, ..surface.draw }
                    .color(FRONT)
                    .input("back", Vec4::from(BACK));
                state.show(draw.shade("if (!gl_FrontFacing) color = back;"), surface.component)
            })?;
        }
        let edges = layers.edges(mesh, cache).draw.size(self.width);
        for (place, (_, color)) in FAULTS.into_iter().enumerate() {
            let faulty = cache.get(faulty_edges, (&cache.edges(mesh), faces, place));
            state.show(edges.subset(&faulty, cache).color(color), Component::Edge)?;
        }
        let degenerate = cache.get(degenerate_faces, (mesh.points(), faces));
        if !degenerate.is_empty() {
            let dots = Draw::points(anchors::of_faces(mesh, cache)).subset(&degenerate, cache);
            state.show(dots.size(3.0 * self.width).round(true).color(DEGENERATE), Component::Face)?;
        }
        if self.half_edges {
            let (ends, lines) = cache.get(half_edges, (mesh.points(), faces));
            let arrows = Draw::lines(ends).sources(Sources::Grouped(lines)).overhanging(mesh, cache);
            state.show(
                arrows.color(if self.faces { HALF_EDGE } else { crate::ink(None, state) }),
                Component::Face,
            )?;
        }
        Ok(())
    }
}

fn faulty_edges(edges: &Edges, faces: &Faces, place: usize) -> Array<u32> {
    edges
        .faults(faces)
        .zip(0..)
        .filter(|&(fault, _)| fault == Some(FAULTS[place].0))
        .map(|(_, edge)| edge)
        .collect()
}

fn degenerate_faces(points: &[DVec3], faces: &Faces) -> Array<u32> {
    let is_degenerate = |index: usize| {
        let face = faces.face(index);
        let sides = face.sides().map(|[from, to]| points[from as usize].distance(points[to as usize]));
        let (shortest, longest) =
            sides.fold((f64::INFINITY, 0.0), |(min, max), side| (side.min(min), side.max(max)));
        // Far from the origin, rounding alone gives three points in a line some area.
        let hair = 1e-12 * longest + 1e-15 * points[face[0] as usize].length();
        shortest <= hair || face.area_vector(points).length() <= hair * longest
    };
    parallel::filter(faces.len(), is_degenerate).into()
}

/// A shaft and one barb just inside each side, and the lines of each face.
fn half_edges(points: &[DVec3], faces: &Faces) -> (Array<DVec3>, Offsets) {
    let of_face = faces.iter().flat_map(|face| {
        let (normal, area) = face.area_vector(points).normalize_and_length();
        face.sides().flat_map(move |side| {
            let [from, to] = side.map(|point| points[point as usize]);
            let inward =
                normal.cross(to - from).normalize_or_zero() * 0.09 * area.sqrt().min(from.distance(to));
            let tip = from.lerp(to, 0.8) + inward;
            [from.lerp(to, 0.2) + inward, tip, tip, from.lerp(to, 0.66) + 1.8 * inward]
        })
    });
    (of_face.collect(), Offsets::from_sizes(faces.rows().map(|face| 2 * face.len())))
}
