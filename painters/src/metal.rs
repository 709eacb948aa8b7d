use k3d_core::prelude::*;

use crate::layer::{Layer, Layers};

/// Draws faces and patches as machined metal, whose fine grooves stretch each highlight.
///
/// The `tangent` attribute runs across the grooves. Without it they circle the mesh's middle about z, as a
/// lathe leaves them.
#[derive(Painter)]
pub struct MetalPainter {
    /// The colour of metal that has no other.
    #[prop(default = Color::rgb(0.78, 0.8, 0.84))]
    pub color: Color,
    /// How far a highlight spreads along the grooves.
    #[prop(default = 0.11, min = 0.01, max = 1.0)]
    pub roughness: f64,
    /// How many times as far it spreads across them.
    #[prop(default = 12.0, min = 1.0, max = 100.0)]
    pub anisotropy: f64,
}

const TANGENT: &str = "tangent";

const VERTEX: &str = "
out vec3 seen, facing, across;

void main() {
    seen = k3d_ProjectionMatrix[3].w == 0.0 ? (k3d_ModelViewMatrix * k3d_Vertex).xyz : vec3(0.0, 0.0, -1.0);
    facing = k3d_NormalMatrix * normal;
    across = mat3(k3d_ModelViewMatrix) * tangent;
}";

/// The highlight is the lobe of Ward's "Measuring and modeling anisotropic reflection".
const FRAGMENT: &str = "
in vec3 seen, facing, across;

vec3 unit(vec3 vector) { return vector * inversesqrt(max(dot(vector, vector), 1e-30)); }

float highlight(vec3 light, vec3 eye, vec3 n, vec3 t) {
    vec3 between = unit(unit(light) + eye);
    vec2 slope = vec2(dot(between, cross(n, t)), dot(between, t)) / (spread * max(dot(between, n), 0.05));
    return exp(-dot(slope, slope)) * smoothstep(0.0, 0.3, dot(n, unit(light)));
}

void main() {
    vec3 n = unit(gl_FrontFacing ? facing : -facing), eye = unit(-seen);
    vec3 t = unit(across - n * dot(across, n) + 1e-6 * length(across) * cross(n, vec3(0.6, 0.0, 0.8)));
    float shine = highlight(vec3(-0.5, 0.7, 0.5), eye, n, t) + 0.45 * highlight(vec3(0.9, -0.15, 0.35), eye, n, t);
    // A studio with a bright ceiling and a dark floor, blurred by the grooves.
    float room = mix(0.09, 0.42, smoothstep(-0.9, 1.0, reflect(-eye, n).y)) + 0.1 * n.z * n.z;
    vec3 metal = outColor.rgb * outColor.rgb;
    outColor.rgb = sqrt(metal * (room + 0.9 * shine) + 0.25 * shine * shine);
}";

impl ImeshPainter for MetalPainter {
    fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
        let (cache, spread) = (state.cache(), (self.roughness * dvec2(1.0, self.anisotropy)).as_vec2());
        Layers { seams: &[TANGENT], ..Layers::default() }.surfaces(
            mesh,
            state,
            |surface: Layer, state: &mut PainterRenderState| {
                let tangents = match surface.mesh.resolve_numbers(Kind::Face, TANGENT).stored() {
                    Some(stored) => surface.values(
                        stored,
                        |stored, site| stored.numbers(site).unwrap_or_default().truncate().as_vec3(),
                        cache,
                    ),
                    None => cache.get(radial, (&surface.draw.positions, cache.bounds(mesh).centre())),
                };
                let mut draw = surface.draw.vertex(VERTEX).overhang(0.0).fragment(FRAGMENT).color(self.color);
                let normals = draw.normals.take().unwrap_or_default();
                state.show(
                    draw.input("normal", normals).input(TANGENT, tangents).input("spread", spread),
                    surface.component,
                )
            },
        )
    }
}

fn radial(points: &[DVec3], centre: DVec3) -> Array<Vec3> {
    parallel::map(points, |&point| ((point - centre) * dvec3(1.0, 1.0, 0.01)).as_vec3()).into()
}
