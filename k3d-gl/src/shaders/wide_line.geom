// A core profile may refuse lines wider than one pixel, so those become quads.
layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform vec2 k3d_viewport;
uniform float k3d_size;

in k3d_Varyings { K3D_VARYINGS } k3d_in[];
out k3d_Varyings { K3D_VARYINGS } k3d_out;

#define EMIT(end, position) { K3D_COPY_VARYINGS(end) gl_PrimitiveID = gl_PrimitiveIDIn; gl_Position = position; EmitVertex(); }

void main() {
    vec4 a = gl_in[0].gl_Position, b = gl_in[1].gl_Position;
    // Behind the near plane an end has no place on screen, so cut it there first.
    float a_height = a.z + a.w, b_height = b.z + b.w;
    if (a_height < 0.0 && b_height < 0.0) return;
    vec4 crossing = mix(a, b, a_height / (a_height - b_height));
    if (a_height < 0.0) a = crossing;
    if (b_height < 0.0) b = crossing;

    vec2 along = (b.xy / b.w - a.xy / a.w) * k3d_viewport;
    if (along == vec2(0.0)) return;
    vec4 aside = vec4(normalize(vec2(along.y, -along.x)) * k3d_size / k3d_viewport, 0.0, 0.0);
    EMIT(0, a - aside * a.w)
    EMIT(0, a + aside * a.w)
    EMIT(1, b - aside * b.w)
    EMIT(1, b + aside * b.w)
}
