layout(location = 0) in vec3 k3d_position;      // from the middle of the mesh
layout(location = 1) in vec3 k3d_normal;
layout(location = 2) in vec4 k3d_vertex_color;

// Where the mesh is, as seen from the eye. Many small copies bring that as attributes. A large mesh gets it
// as uniforms, worked out once rather than for every vertex.
#ifdef K3D_INSTANCED
layout(location = 3) in vec4 k3d_row_x;         // w is the translation's high part
layout(location = 4) in vec4 k3d_row_y;
layout(location = 5) in vec4 k3d_row_z;
layout(location = 6) in vec3 k3d_translation_low;
layout(location = 7) in vec4 k3d_instance_color;
uniform vec3 k3d_eye_high, k3d_eye_low;
uniform mat4 k3d_turn;
uniform float k3d_handedness;

mat3 k3d_rows() { return mat3(k3d_row_x.xyz, k3d_row_y.xyz, k3d_row_z.xyz); }

mat3 k3d_linear() { return mat3(k3d_turn) * transpose(k3d_rows()); }

vec3 k3d_seen(vec3 point) {
    // High and low parts cancel separately, which gives the offset from the eye at nearly double precision.
    vec3 high = vec3(k3d_row_x.w, k3d_row_y.w, k3d_row_z.w) - k3d_eye_high;
    return mat3(k3d_turn) * (point * k3d_rows() + (high + (k3d_translation_low - k3d_eye_low)));
}

vec3 k3d_seen_normal(vec3 normal) {
    // The cofactor matrix takes normals to normals under any scale.
    mat3 rows = k3d_rows();
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    return mat3(k3d_turn) * (normal * cofactors) * k3d_handedness;
}
#else
uniform mat4 k3d_placement, k3d_normal_placement;
uniform vec4 k3d_instance_color;

mat3 k3d_rows() { return transpose(mat3(k3d_placement)); }
mat3 k3d_linear() { return mat3(k3d_placement); }
vec3 k3d_seen(vec3 point) { return (k3d_placement * vec4(point, 1.0)).xyz; }
vec3 k3d_seen_normal(vec3 normal) { return mat3(k3d_normal_placement) * normal; }
#endif

uniform vec3 k3d_origin;
uniform vec4 k3d_color;
uniform float k3d_size, k3d_lift;

out k3d_Varyings { K3D_VARYINGS } k3d_out;

#ifdef K3D_THICK
layout(location = 15) in float k3d_width;
out vec3 k3d_plane;
#endif

// A highlight must land exactly on what it covers, and the sums above must not be regrouped.
invariant gl_Position;

float k3d_scale() {
    mat3 rows = k3d_rows();
    return sqrt((dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2])) / 3.0);
}

vec3 k3d_displacement(vec3 position) {
    vec3 displacement = vec3(0.0);
DISPLACE
    return displacement;
}

vec4 k3d_tinted(vec4 color, float pixel) {
TINT
    return color;
}

#ifdef K3D_VERTEX
uniform vec3 k3d_nearby_origin;
vec4 k3d_Vertex, k3d_Color;
mat4 k3d_ModelViewMatrix, k3d_ProjectionMatrix, k3d_ModelViewProjectionMatrix;
mat3 k3d_NormalMatrix;
void k3d_vertex_main();

void k3d_run_vertex_shader(vec4 color) {
    k3d_Vertex = vec4(k3d_position + k3d_nearby_origin, 1.0);
    k3d_Color = color;
    k3d_ModelViewMatrix = mat4(k3d_linear());
    k3d_ModelViewMatrix[3].xyz = k3d_seen(-k3d_nearby_origin);
    k3d_ProjectionMatrix = mat4(0.0);
    k3d_ProjectionMatrix[0].x = k3d_zoom_and_depth.x;
    k3d_ProjectionMatrix[1].y = k3d_zoom_and_depth.y;
    k3d_ProjectionMatrix[2] = vec4(k3d_shift * k3d_divisor.x, k3d_zoom_and_depth.z, k3d_divisor.x);
    k3d_ProjectionMatrix[3] = vec4(k3d_shift * k3d_divisor.y, k3d_zoom_and_depth.w, k3d_divisor.y);
    k3d_ModelViewProjectionMatrix = k3d_ProjectionMatrix * k3d_ModelViewMatrix;
    // Under an even scale, normals keep their length.
    mat3 turn = mat3(k3d_seen_normal(vec3(1.0, 0.0, 0.0)), k3d_seen_normal(vec3(0.0, 1.0, 0.0)), k3d_seen_normal(vec3(0.0, 0.0, 1.0)));
    k3d_NormalMatrix = turn / max(max(length(turn[0]), length(turn[1])), max(length(turn[2]), 1e-37));
    k3d_vertex_main();
}
#endif

void main() {
K3D_CHOOSE_INSTANCE_VALUES
#ifdef K3D_DISPLACED
    vec3 seen = k3d_seen(k3d_position + k3d_displacement(k3d_position + k3d_origin));
#else
    vec3 seen = k3d_seen(k3d_position);
#endif

#ifdef K3D_VARYING_COLOR
    vec4 color = k3d_color;
#ifdef K3D_INSTANCE_COLOR
    color = k3d_instance_color;
#endif
#ifdef K3D_VERTEX_COLOR
    color = k3d_vertex_color.a < 0.0 ? color : k3d_vertex_color;
#endif
    k3d_out.k3d_shade = k3d_tinted(color, k3d_pixel_at(seen) / k3d_scale());
#endif
#ifdef K3D_LIT
    k3d_out.k3d_facing = k3d_seen_normal(k3d_normal);
#endif
#ifdef K3D_PICKING
    k3d_out.k3d_instance = gl_InstanceID;
#endif
K3D_PASS_ATTRIBUTES

#ifdef K3D_THICK
    // The geometry shader projects it.
    gl_Position = vec4(seen, 0.5 * k3d_width * k3d_scale());
#ifdef K3D_FLAT
    k3d_plane = k3d_seen_normal(k3d_normal);
#elif defined(K3D_SPRITE)
    k3d_plane = vec3(0.0, 0.0, 1.0);
#else
    k3d_plane = k3d_towards_eye(seen);
#endif
#else
#if !defined(K3D_TRIANGLES) || defined(K3D_ORDERED)
    seen = k3d_lifted(seen, k3d_lift);
#endif
#ifdef K3D_POINTS
    gl_PointSize = k3d_size;
#endif
    gl_Position = k3d_projected(seen);
#endif
#ifdef K3D_VERTEX
    k3d_run_vertex_shader(color);
#endif
}

// It comes last, so that its macros reach nothing above.
#define main k3d_vertex_main
VERTEX
