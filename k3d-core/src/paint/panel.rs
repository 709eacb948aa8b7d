//! Images that lie on the picture itself, such as a legend.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, dvec2};

use super::{Draw, Image, Input, PainterRenderState, Phase, Recorded, Run, RunStyle};
use crate::cache::Key;
use crate::data::{Array, Reuse};
use crate::scene::Placement;

const INPUT: &str = "k3d_panel";
/// In pixels.
const GAP: f64 = 12.0;

fn panel_of(recorded: &Recorded) -> Option<&Image> {
    match &recorded.draw.inputs[..] {
        [(name, Input::Image(image)), ..] if &**name == INPUT => Some(image),
        _ => None,
    }
}

impl PainterRenderState<'_> {
    /// Lays `image` over the picture at its right edge, or beside those that are there. It cannot be picked.
    ///
    /// An image that is there already is not shown again, so each batch of a painter may offer the same one.
    pub fn panel(&mut self, image: &Image) {
        if let Some(relay) = self.relay {
            return relay.panel(image);
        }
        let earlier = Vec::from_iter(self.draws.iter().filter_map(panel_of));
        if self.pick.is_some() || earlier.iter().any(|other| other.pixels.is(&image.pixels)) {
            return;
        }
        let (viewpoint, size) = (&self.frame().viewpoint, image.size.as_dvec2());
        let taken: f64 = earlier.into_iter().chain([image]).map(|other| f64::from(other.size.x) + GAP).sum();
        let picture = viewpoint.size().as_dvec2();
        let corner = dvec2(picture.x - taken, (0.5 * (picture.y - size.y)).floor()) - 0.5 * picture;

        // The square from 0 to 1 is placed where the camera's target is, with y running down.
        let (axes, depth) = (viewpoint.axes(), viewpoint.camera().distance());
        let [right, down] = [axes.x_axis, -axes.y_axis].map(|axis| axis * viewpoint.pixel_size(depth));
        let matrix = DAffine3::from_mat3_translation(
            DMat3::from_cols(right * size.x, down * size.y, -axes.z_axis),
            viewpoint.camera().target + right * corner.x + down * corner.y,
        );
        let placement =
            Placement { matrix, mirrored: false, ..self.batch().chunks()[0].placements[0].clone() };
        let run = Run {
            style: RunStyle::of(&placement),
            chunk: [placement].into(),
            range: 0..1,
            depths: [depth; 2],
        };

        let (positions, uvs) = self.cache().get_or_build(&Key::new::<Image>().with(&image.pixels), square);
        let draw =
            Draw::triangles(positions).input(INPUT, image.clone()).input("uv", uvs).phase(Phase::Overlay);
        self.draws.push(Recorded {
            draw: draw.shade("color = textureLod(k3d_panel, uv, 0.0);"),
            mesh: Default::default(),
            origin: DVec3::ZERO,
            runs: vec![run],
            is_target: false,
            painter: self.batch().painter_node(),
        });
    }
}

fn square() -> (Array<DVec3>, Array<Vec2>) {
    let corners = [DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::ZERO, DVec2::ONE, DVec2::X];
    (corners.map(|corner| corner.extend(0.0)).into(), corners.map(|corner| corner.as_vec2()).into())
}
