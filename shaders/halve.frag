#version 460
// One mip level from the level before it. A bilinear read between four texels averages them.

layout(push_constant) uniform Push {
    vec2 texel; // the size of one of this level's texels, in texture coordinates
} push;

layout(set = 0, binding = 0) uniform sampler2D larger;

layout(location = 0) out vec4 smaller;

void main() {
    smaller = textureLod(larger, gl_FragCoord.xy * push.texel, 0.0);
}
