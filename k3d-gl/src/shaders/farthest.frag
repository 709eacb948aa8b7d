// The farthest depth in each tile of the depth buffer. Tiles start at the top left, as pixels do.
#if SAMPLES > 1
uniform sampler2DMS depth;
#else
uniform sampler2D depth;
#endif
uniform vec2 size;

out float farthest;

void main() {
    ivec2 last = ivec2(size) - 1;
    ivec2 corner = ivec2(gl_FragCoord.xy) * TILE - ivec2(0, TILE - 1 - last.y % TILE);
    float found = 0.0;
    for (int y = 0; y < TILE; y++) {
        for (int x = 0; x < TILE; x++) {
            ivec2 pixel = clamp(corner + ivec2(x, y), ivec2(0), last);
            // With one sample, the last argument is the mipmap level.
            for (int layer = 0; layer < SAMPLES; layer++) found = max(found, texelFetch(depth, pixel, layer).r);
        }
    }
    farthest = found;
}
