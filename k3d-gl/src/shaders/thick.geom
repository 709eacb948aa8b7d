// A point becomes a square around its disc, and a segment a ribbon with a square on each end.
#ifdef K3D_POINTS
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
#else
layout(lines) in;
layout(triangle_strip, max_vertices = 8) out;
#endif

uniform float k3d_lift, k3d_rise, k3d_feather;

in k3d_Varyings { K3D_VARYINGS } k3d_in[];
in vec3 k3d_plane[];
out k3d_Varyings { K3D_VARYINGS } k3d_out;
out vec2 k3d_disc;
out vec4 k3d_ball;

#ifdef K3D_SPRITE
void k3d_place(vec4 centre, vec3 plane, vec3 along, vec2 corner) {
    float radius = max(centre.w, 1.5 * k3d_pixel_at(centre.xyz));
    k3d_disc = corner;
    k3d_ball = vec4(centre.xyz, centre.w * centre.w / (radius * radius));
    gl_Position = k3d_projected(centre.xyz + vec3(radius * corner, 0.0));
    gl_PrimitiveID = gl_PrimitiveIDIn;
}
#else
// `corner` is along and across the line, from -1 to 1.
void k3d_place(vec4 centre, vec3 plane, vec3 along, vec2 corner) {
    vec3 across = cross(plane, along);
    if (dot(across, across) <= 1e-12 * dot(plane, plane) * dot(along, along)) {
        across = cross(plane, abs(plane.x) < abs(plane.z) ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 1.0));
    }
    across = normalize(across);
    // A feathered edge needs a pixel to fade in, and a hard one must not fall between pixels.
    float pixel = k3d_pixel_at(centre.xyz);
    float radius = centre.w > 0.0 && k3d_feather == 0.0 ? max(centre.w, 0.71 * pixel) : centre.w;
    float reach = radius > 0.0 ? radius + k3d_feather * pixel : 0.0;
    vec3 seen = centre.xyz + reach * (corner.x * cross(across, normalize(plane)) + corner.y * across);
#if !defined(K3D_FLAT) && !defined(K3D_SOLID)
    seen += k3d_rise * reach * k3d_towards_eye(seen);
#endif
    seen = k3d_lifted(seen, k3d_lift);
    k3d_disc = corner * (radius > 0.0 ? reach / radius : 1.0);
    k3d_ball = vec4(seen, radius);
    gl_Position = k3d_projected(seen);
    gl_PrimitiveID = gl_PrimitiveIDIn;
}
#endif

#define EMIT(end, x, y) { K3D_COPY_VARYINGS(end) k3d_place(gl_in[end].gl_Position, k3d_plane[end], along, vec2(x, y)); EmitVertex(); }
#define EMIT_PAIR(end, x) EMIT(end, x, -1.0) EMIT(end, x, 1.0)

void main() {
#ifdef K3D_POINTS
    vec3 along = vec3(1.0, 0.0, 0.0);
    EMIT_PAIR(0, -1.0)
    EMIT_PAIR(0, 1.0)
#else
    vec3 along = gl_in[1].gl_Position.xyz - gl_in[0].gl_Position.xyz;
    EMIT_PAIR(0, -1.0)
    EMIT_PAIR(0, 0.0)
    EMIT_PAIR(1, 0.0)
    EMIT_PAIR(1, 1.0)
#endif
}
