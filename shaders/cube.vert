#version 460

layout(push_constant) uniform Push {
    mat4 view_projection;
    float threshold;
} push;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 corner_uv;

layout(location = 0) out vec2 uv;

void main() {
    uv = corner_uv;
    gl_Position = push.view_projection * vec4(position, 1.0);
}
