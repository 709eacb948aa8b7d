in k3d_Varyings { K3D_VARYINGS } k3d_in;

uniform vec4 k3d_color, k3d_highlight;
uniform int k3d_call, k3d_first_primitive;

#ifdef K3D_PICKING
out uvec4 k3d_id;
#else
out vec4 k3d_fragment;
#endif

uniform float k3d_least_alpha, k3d_feather;

#ifdef K3D_THICK
in vec2 k3d_disc;                               // from the centre line, in radii
in vec4 k3d_ball;                               // the place as seen from the eye, and the radius
#endif

K3D_DECLARE_ATTRIBUTES

vec4 k3d_shaded(vec4 color) {
SHADE
    return color;
}

#ifdef K3D_FRAGMENT
vec4 outColor;
void k3d_fragment_main();
#endif

#ifdef K3D_SPRITE
// A sprite that is smaller than a pixel is drawn larger and fainter.
float k3d_coverage() { return k3d_ball.w; }
#elif defined(K3D_THICK)
// How much of the pixel the body covers.
float k3d_coverage() {
    float reach = length(k3d_disc);
    vec2 outward = reach > 0.0 ? k3d_disc / reach : vec2(0.0, 1.0);
    float pixel = max(length(vec2(dot(outward, dFdx(k3d_disc)), dot(outward, dFdy(k3d_disc)))), 1e-6);
    float across = clamp(0.5 + (1.0 - reach) / pixel, 0.0, 1.0) - clamp(0.5 - (1.0 + reach) / pixel, 0.0, 1.0);
#ifdef K3D_POINTS
    across *= min(1.0, 1.6 / pixel);
#endif
    return k3d_feather > 0.0 ? across : step(reach, 1.0);
}
#endif

// Studio lights that move with the camera: a key above left, a fill low on the right, and one at the eye.
vec3 k3d_lit(vec3 color, vec3 facing) {
    const vec3 KEY = normalize(vec3(-0.45, 0.75, 0.5)), FILL = normalize(vec3(0.85, -0.1, 0.3));
    const vec3 GLINT = normalize(KEY + vec3(0.0, 0.0, 1.0));
    // The length is divided out last, so that the rest need not wait for its root.
    float shrink = inversesqrt(max(dot(facing, facing), 1e-37));
    vec3 normal = gl_FrontFacing ? facing : -facing;
    float direct = max(dot(normal, 0.72 * KEY), 0.0) + max(dot(normal, 0.22 * FILL), 0.0);
    float light = 0.15 + (direct + 0.28 * normal.z * normal.z * shrink) * shrink;
    float glint = max(dot(normal, GLINT), 0.0) * shrink;
    for (int squaring = 0; squaring < 5; squaring++) glint *= glint;
    // Colours are sRGB and light is linear; a square root is close to the curve between them.
    return color * sqrt(light) + 0.1 * glint;
}

void main() {
K3D_READ_ATTRIBUTES
#ifdef K3D_ROUND
    vec2 from_centre = gl_PointCoord - 0.5;
    if (dot(from_centre, from_centre) > 0.25) discard;
#endif
#ifdef K3D_VARYING_COLOR
    vec4 color = k3d_shaded(k3d_in.k3d_shade);
#else
    vec4 color = k3d_shaded(k3d_color);
#endif
#ifdef K3D_FRAGMENT
    outColor = color;
    k3d_fragment_main();
    color = outColor;
#endif
#ifdef K3D_OPAQUE
    color.a = 1.0;
#endif
#ifdef K3D_THICK
    color.a *= k3d_coverage();
#endif
#if defined(K3D_ORDERED) || defined(K3D_THICK)
    if (color.a < k3d_least_alpha) discard;
#endif
#ifdef K3D_SOLID
    float height = k3d_ball.w * sqrt(max(1.0 - dot(k3d_disc, k3d_disc), 0.0));
    vec4 surface = k3d_projected(k3d_ball.xyz + height * k3d_towards_eye(k3d_ball.xyz));
    gl_FragDepth = 0.5 + 0.5 * surface.z / surface.w;
#endif

#ifdef K3D_PICKING
    int call = 2 * k3d_call + int(gl_FrontFacing);
    k3d_id = uvec4(call, k3d_in.k3d_instance, k3d_first_primitive + gl_PrimitiveID, floatBitsToUint(gl_FragCoord.z));
#else
#ifdef K3D_SELECTED
    color.rgb = mix(color.rgb, k3d_highlight.rgb, 0.6);
#endif
#ifdef K3D_LIT
    color.rgb = k3d_lit(color.rgb, k3d_in.k3d_facing);
#endif
    k3d_fragment = color;
#endif
}

// It comes last, so that its macros reach nothing above.
#define main k3d_fragment_main
FRAGMENT
