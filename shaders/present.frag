#version 460
// Copies the rendered picture to the window, pixel for pixel, over a chequerboard if it is see-through.

layout(push_constant) uniform Push {
    int see_through;
} push;

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) out vec4 pixel;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec4 color = texelFetch(picture, at, 0);
    float chequer = ((at.x ^ at.y) & 16) == 0 ? 0.16 : 0.22;
    pixel = vec4(color.rgb + (push.see_through == 1 ? chequer * (1.0 - color.a) : 0.0), 1.0);
}
