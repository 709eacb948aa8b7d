#version 330 core
in float wave;
in vec3 facing;
uniform vec3 crest, trough;
out vec4 color;

void main() {
    float light = 0.55 + 0.45 * dot(normalize(facing), vec3(-0.3, 0.5, 0.8));
    color = vec4(light * mix(trough, crest, smoothstep(-0.3, 0.9, wave)), 1.0);
}
