//! An example plugin: a painter with a shader, and with a cache entry of its own.

use k3d_core::geometry::Edges;
use k3d_core::glam::Vec4;
use k3d_core::paint::{Smoothing, Sources, Surface};
use k3d_core::prelude::*;

/// Draws faces in pen and ink: the darker the shade, the more layers of strokes cross.
#[derive(Painter)]
pub struct HatchPainter {
    /// The colour of the strokes.
    #[prop(default = Color::rgb(0.1, 0.09, 0.16))]
    ink: Color,
    /// The colour between them.
    #[prop(default = Color::rgb(0.98, 0.96, 0.9))]
    paper: Color,
    /// The distance from one stroke to the next.
    #[prop(default = 6.0, min = 2.0, max = 64.0, unit = Pixels)]
    spacing: f64,
    /// An edge that bends by more than this gets a line.
    #[prop(default = 0.6, min = 0.0, max = std::f64::consts::PI, unit = Angle)]
    crease_angle: f64,
}

const VERTEX: &str = "
out vec3 facing, seen;

void main() {
    facing = k3d_NormalMatrix * normal;
    seen = k3d_ProjectionMatrix[3].w == 0.0 ? (k3d_ModelViewMatrix * k3d_Vertex).xyz : vec3(0.0, 0.0, -1.0);
}";

const FRAGMENT: &str = "
in vec3 facing, seen;

// How much of this pixel a layer of strokes covers. They swell as the shade deepens past `onset`.
float strokes(float angle, float shade, float onset) {
    vec2 across = vec2(cos(angle), sin(angle));
    float wobble = 0.45 * sin(dot(gl_FragCoord.xy, vec2(-across.y, across.x)) * 0.09 + 7.0 * angle);
    float away = abs(fract((dot(gl_FragCoord.xy, across) + wobble) / spacing) - 0.5) * spacing;
    float width = 0.3 * spacing * clamp((shade - onset) * 2.5, 0.0, 1.0);
    return clamp(0.5 * width + 0.5 - away, 0.0, min(width, 1.0));
}

void main() {
    vec3 n = facing * inversesqrt(max(dot(facing, facing), 1e-30)) * (gl_FrontFacing ? 1.0 : -1.0);
    float shade = 0.5 - 0.5 * dot(n, normalize(vec3(-0.55, 0.65, 0.5)));
    float clear = (1.0 - strokes(2.3, shade, 0.06)) * (1.0 - strokes(0.8, shade, 0.3)) * (1.0 - strokes(1.5, shade, 0.55));
    // A surface that turns away from the eye gets an outline.
    float turn = dot(n, normalize(seen));
    clear *= smoothstep(1.0, 2.5, abs(turn) / max(fwidth(turn), 1e-6));
    outColor = mix(ink, outColor, clear);
}";

impl ImeshPainter for HatchPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        // Triangles, edges and normals come from the program's cache, so no painter builds them twice.
        let cache = state.cache();
        let surface = Surface::new(mesh, Smoothing::ByAngle(self.crease_angle), cache);
        let paper = surface.draw().color(self.paper).instance_color().input("normal", surface.normals());
        let hatched = paper.input("ink", Vec4::from(self.ink)).input("spacing", self.spacing as f32);
        state.show(hatched.vertex(VERTEX).overhang(0.0).fragment(FRAGMENT), Component::Face)?;

        let arguments = (mesh.faces(), &cache.edges(mesh), &cache.face_normals(mesh), self.crease_angle);
        let (ends, edges) = cache.get(creases, arguments);
        let lines = Draw::lines(mesh.points().clone()).indexed(ends).sources(Sources::Listed(edges));
        state.show(lines.color(self.ink).size(1.5), Component::Edge)
    }
}

/// The ends and the numbers of the edges that are open or bend by more than `angle`.
fn creases(faces: &Faces, edges: &Edges, normals: &[Vec3], angle: f64) -> (Array<u32>, Array<u32>) {
    let sides = edges.of_corners().iter().copied().zip(faces.offsets().element_rows());
    let neighbours = Ragged::group(edges.len(), sides);
    let kept = parallel::filter(edges.len(), |edge| match neighbours[edge] {
        [one, other] => f64::from(normals[one as usize].dot(normals[other as usize])) < angle.cos(),
        _ => true,
    });
    (parallel::gather(edges.pairs(), &kept).into_flattened().into(), kept.into())
}

k3d_sdk::export!(HatchPainter);
