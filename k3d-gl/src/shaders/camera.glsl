// What every stage knows of the camera. `seen` is a place in the camera's axes, from the eye.
uniform vec4 k3d_zoom_and_depth;                // the projection: x and y scales, then z's scale and offset
uniform vec2 k3d_divisor;                       // the same for w
uniform vec2 k3d_shift;                         // off centre, for one tile of a large picture
uniform vec2 k3d_pixel;                         // a pixel's size at depth 0, and its growth with depth

float k3d_pixel_at(vec3 seen) { return max(k3d_pixel.x - k3d_pixel.y * seen.z, 0.0); }

vec3 k3d_towards_eye(vec3 seen) { return normalize(vec3(0.0, 0.0, k3d_pixel.x) - k3d_pixel.y * seen); }

// Slides along the ray towards the eye by some pixels' worth, so that a surface does not cut into it.
vec3 k3d_lifted(vec3 seen, float pixels) {
    return seen + pixels * (vec3(0.0, 0.0, k3d_pixel.x) - k3d_pixel.y * seen);
}

vec4 k3d_projected(vec3 seen) {
    vec4 place = seen.xyzz * vec4(k3d_zoom_and_depth.xyz, k3d_divisor.x);
    place.zw += vec2(k3d_zoom_and_depth.w, k3d_divisor.y);
    place.xy += k3d_shift * place.w;
    return place;
}
