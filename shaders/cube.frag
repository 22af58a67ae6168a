#version 460
#include "dissolve.glsl"

layout(push_constant) uniform Push {
    mat4 view_projection;
    float threshold;
} push;

layout(set = 0, binding = 0) uniform sampler2D noise_texture;
layout(set = 0, binding = 1) uniform sampler2D base_texture;

layout(location = 0) in vec2 uv;

layout(location = 0) out vec4 pixel;

void main() {
    // Both reads come first. texture() picks a mip level by comparing uv with the neighbouring
    // fragments', and that is undefined once one of them has been discarded.
    float n = texture(noise_texture, uv).g;
    vec3 base = texture(base_texture, uv).rgb;

    if (dissolved(n, push.threshold)) {
        discard;
    }
    float strength = push.threshold >= 0.0001 ? 1.0 : 0.0;
    pixel = whiteout(vec4(base, 1.0), n, push.threshold, vec3(1.0), strength);
}
