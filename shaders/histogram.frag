#version 460
// The mask's histogram from 0 to 1, with the threshold marked, in a strip of the frame.

layout(push_constant) uniform Push {
    vec2 corner;
    vec2 size;
    uint heights[24]; // 96 bars, a byte each
    float threshold;
} push;

layout(location = 0) out vec4 pixel;

void main() {
    vec2 at = (gl_FragCoord.xy - push.corner) / push.size;
    int bar = clamp(int(at.x * 96.0), 0, 95);
    // An index into push constants must be the same for every pixel, so each looks at them all.
    uint word = 0u;
    for (int i = 0; i < 24; i++) {
        word |= push.heights[i] * uint(i == bar / 4);
    }
    bool in_bar = 1.0 - at.y < 0.92 * unpackUnorm4x8(word)[bar % 4];
    vec3 bar_color = at.x < push.threshold ? vec3(0.25, 0.42, 0.8) : vec3(0.85);
    bool on_mark = abs(at.x - clamp(push.threshold, 0.0, 1.0)) * push.size.x <= 1.0;
    pixel = vec4(on_mark ? vec3(1.0, 0.55, 0.1) : in_bar ? bar_color : vec3(0.11), 1.0);
}
