// Appends each fragment to a buffer, in whatever order they come.

// Of a blended material. It stands where the layer's link will go.
const uint BLENDED = 0x40;

// `Captured` in src/field/stacks.rs is its twin.
struct Captured {
    uvec4 layer;
    uint pixel; // the row in the upper half, the column in the lower
    float depth;
    vec2 depth_slope;
};

layout(set = 0, binding = 1) buffer Capture {
    uint count; // more than the buffer holds if some were lost
    layout(offset = 32) Captured fragments[];
};

void capture(Surface surface, bool is_there) {
    // Surfaces can cross inside a pixel, so each sample needs a depth of its own.
    float depth = gl_FragCoord.z;
    vec2 depth_slope = vec2(dFdx(depth), dFdy(depth));
    uint samples = uint(gl_SampleMaskIn[0]) & SAMPLES;
    if (is_there && surface.base.a > 0.0 && samples != 0) {
        uint index = atomicAdd(count, 1);
        if (index < fragments.length()) {
            uint flags = samples | (push.single_sided && !gl_FrontFacing ? CULLED : 0) | (ALPHA == KEEP_ALPHA ? BLENDED : 0);
            uint pixel = uint(gl_FragCoord.y) << 16 | uint(gl_FragCoord.x);
            fragments[index] = Captured(pack_layer(surface, flags), pixel, depth, depth_slope);
        } else {
            atomicMin(count, fragments.length() + 1);
        }
    }
}
