#version 460
#extension GL_EXT_control_flow_attributes : require
// Bloom for the burn, in four passes. REDUCE shrinks the heat image. ACROSS and DOWN blur it, with
// a tight and a wide Gaussian side by side, and DOWN colours it. APPLY lays it over the picture.

layout(push_constant) uniform Push {
    vec3 color;
    float amount;
    vec2 texel;    // the size of one of the source's texels, in its own coordinates
    float sigma;   // the wide blur's, in reduced pixels
    int reduction; // pixels to a reduced pixel, each way: a power of two from 2 up
    int heat_channel;
} push;

layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) out vec4 result;

vec2 blur(vec2 direction) {
    vec2 falloff = -0.5 / (push.sigma * push.sigma * vec2(0.1, 1.0));
    vec2 sum = vec2(0.0), total = vec2(0.0);
    vec2 centre = gl_FragCoord.xy * push.texel, step = direction * push.texel;
    // The middle three texels alone, for the tight blur; beyond them a bilinear read takes two.
    const float OFFSETS[9] = float[](-6.35, -4.4, -2.4, -1.0, 0.0, 1.0, 2.4, 4.4, 6.35);
    [[unroll]] for (int i = 0; i < 9; i++) {
        vec2 weight = exp(falloff * OFFSETS[i] * OFFSETS[i]) * (abs(OFFSETS[i]) > 1.0 ? 2.0 : 1.0);
        sum += weight * textureLod(source, centre + step * OFFSETS[i], 0.0).rg;
        total += weight;
    }
    return sum / total;
}

void main() {
#if defined(REDUCE)
    // A bilinear read at the corner between four pixels averages them.
    vec2 first = floor(gl_FragCoord.xy) * float(push.reduction) + 1.0;
    vec2 texel = push.texel;
    vec4 sum = vec4(0.0);
    for (int y = 0; y < push.reduction; y += 2) {
        for (int x = 0; x < push.reduction; x += 2) {
            sum += textureLod(source, (first + vec2(x, y)) * texel, 0.0);
        }
    }
    result = vec4(sum[push.heat_channel] * 4.0 / float(push.reduction * push.reduction));
#elif defined(ACROSS)
    result = blur(vec2(1.0, 0.0)).rgrg;
#elif defined(DOWN)
    float light = dot(blur(vec2(0.0, 1.0)), vec2(0.9, 1.5)) * push.amount;
    // Under a half, so that a halo never counts as solid where alpha is cut down to one bit.
    float alpha = 0.49 * (1.0 - exp(-2.3 * light));
    // The colour stays bright however faint the glow, so it leaves no dark halo on any background.
    result = vec4(mix(push.color, push.color * (2.0 - push.color), 1.8 * alpha), 1.0) * alpha;
#else
    result = textureLod(source, gl_FragCoord.xy * push.texel / float(push.reduction), 0.0);
#endif
}
