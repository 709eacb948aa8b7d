#version 330 core
in vec3 position, normal;
uniform float time, height = 0.25;
out float wave;
out vec3 facing;

void main() {
    wave = sin(3.0 * position.z + 1.5 * position.x + 2.0 * time);
    facing = gl_NormalMatrix * normal;
    gl_Position = gl_ModelViewProjectionMatrix * vec4(position + height * wave * normal, 1.0);
}
