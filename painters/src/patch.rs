use k3d_core::mesh::PatchForm;
use k3d_core::paint::Sources;
use k3d_core::prelude::*;

use crate::layer::{Layer, Layers, Patches};
use crate::{CONTROL, texture};

/// Draws bilinear, bicubic, Bezier-triangle and trimmed NURBS patches, as finely as the view needs.
#[derive(Painter)]
pub struct PatchPainter {
    /// The colour of patches that have no other.
    #[prop(default = crate::CLAY)]
    pub color: Color,
    /// How far the picture may stray from the true surface.
    #[prop(default = crate::detail::TOLERANCE, min = 0.01, unit = Pixels)]
    pub tolerance: f64,
    /// Also draws the control points, and the lines between them.
    pub control_nets: bool,
}

impl PatchPainter {
    pub(crate) fn show(&self, mesh: &Mesh, which: Patches, state: &mut PainterRenderState) -> Result<()> {
        let layers = Layers { tolerance: self.tolerance, seams: texture::seams(mesh), ..Layers::default() };
        layers.patches(mesh, which, state, |surface: Layer, state: &mut PainterRenderState| {
            texture::show(&surface.map(|draw| draw.color(self.color)), state)
        })
    }
}

impl ImeshPainter for PatchPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        if self.control_nets {
            let (ends, patches) = state.cache().get(nets, (mesh,));
            let nets = Draw::lines(mesh.points().clone()).indexed(ends).sources(Sources::Grouped(patches));
            show_controls(nets, mesh, Kind::Patch, state)?;
        }
        self.show(mesh, Patches::Splines, state)
    }
}

/// Shows the `lines` that steer the curves or patches of a mesh, and their points.
pub(crate) fn show_controls(
    lines: Draw,
    mesh: &Mesh,
    kind: Kind,
    state: &mut PainterRenderState,
) -> Result<()> {
    let points = mesh.primitives(kind).values();
    let dots =
        Draw::points(mesh.points().clone()).indexed(points.clone()).sources(Sources::Listed(points.clone()));
    state
        .show(lines.color(CONTROL), if kind == Kind::Curve { Component::Curve } else { Component::Patch })?;
    state.show(dots.color(CONTROL).size(5.0), Component::Point)
}

/// The two points of each line, and the lines of each patch.
fn nets(mesh: &Mesh) -> (Array<u32>, Offsets) {
    let net = |(patch, points): (usize, &[u32])| {
        let pairs = match mesh.patch_form(patch) {
            PatchForm::Bilinear => grid(2, points.len()),
            PatchForm::Bicubic => grid(4, points.len()),
            PatchForm::Nurbs(nurbs) => grid(nurbs.knots[0].count(), points.len()),
            PatchForm::BezierTriangle(_) => triangle(PatchForm::triangle_order(points.len())),
            PatchForm::Quadric(_) => Vec::new(),
        };
        Vec::from_iter(pairs.into_iter().map(|pair| pair.map(|control| points[control])))
    };
    let nets: Ragged<[u32; 2]> = mesh.primitives(Kind::Patch).rows().enumerate().map(net).collect();
    (nets.values().as_flattened().to_vec().into(), nets.offsets().clone())
}

fn grid(width: usize, count: usize) -> Vec<[usize; 2]> {
    let along = (1..count).filter(|control| control % width > 0).map(|control| [control - 1, control]);
    along.chain((width..count).map(|control| [control - width, control])).collect()
}

fn triangle(order: usize) -> Vec<[usize; 2]> {
    let apexes =
        (0..order - 1).flat_map(|row| (0..=row).map(move |column| (row * (row + 1) / 2 + column, row)));
    apexes
        .flat_map(|(apex, row)| {
            [[apex, apex + row + 1], [apex, apex + row + 2], [apex + row + 1, apex + row + 2]]
        })
        .collect()
}
