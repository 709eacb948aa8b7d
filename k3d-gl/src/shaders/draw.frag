in Varyings { VARYINGS } k3d_in;

uniform vec4 k3d_color, k3d_highlight;
uniform int k3d_call, k3d_first_primitive;

#ifdef PICKING
out uvec4 k3d_id;
#else
out vec4 k3d_fragment;
#endif

vec4 k3d_shaded(vec4 color) {
READ_ATTRIBUTES
SHADE
    return color;
}

// Studio lights that move with the camera: a key above left, a fill low on the right, and one at the eye.
vec3 k3d_lit(vec3 color, vec3 facing) {
    const vec3 KEY = normalize(vec3(-0.45, 0.75, 0.5)), FILL = normalize(vec3(0.85, -0.1, 0.3));
    const vec3 GLINT = normalize(KEY + vec3(0.0, 0.0, 1.0));
    vec3 normal = facing * (inversesqrt(max(dot(facing, facing), 1e-37)) * (gl_FrontFacing ? 1.0 : -1.0));
    float light = 0.15 + 0.72 * max(dot(normal, KEY), 0.0) + 0.22 * max(dot(normal, FILL), 0.0)
        + 0.28 * normal.z * normal.z;
    float glint = max(dot(normal, GLINT), 0.0);
    for (int squaring = 0; squaring < 5; squaring++) glint *= glint;
    // Colours are sRGB and light is linear; a square root is close to the curve between them.
    return color * sqrt(light) + 0.1 * glint;
}

void main() {
#ifdef ROUND
    vec2 from_centre = gl_PointCoord - 0.5;
    if (dot(from_centre, from_centre) > 0.25) discard;
#endif
#ifdef VARYING_COLOR
    vec4 color = k3d_shaded(k3d_in.k3d_shade);
#else
    vec4 color = k3d_shaded(k3d_color);
#endif

#ifdef PICKING
    int call = 2 * k3d_call + int(gl_FrontFacing);
    k3d_id = uvec4(call, k3d_in.k3d_instance, k3d_first_primitive + gl_PrimitiveID, floatBitsToUint(gl_FragCoord.z));
#else
#ifdef SELECTED
    color.rgb = mix(color.rgb, k3d_highlight.rgb, 0.6);
#endif
#ifdef LIT
    color.rgb = k3d_lit(color.rgb, k3d_in.k3d_facing);
#endif
    k3d_fragment = color;
#endif
}
