// A fragment, captured once so that it can be replayed at any threshold. `Node` in
// src/render/software/replay/fragment_lists.rs is its twin.
//
//   x  n
//   y  the base colour, in four bytes
//   z  the change and the band's rate, in two half floats
//   w  from the lowest bit: four for the samples covered, then CULLED, then DIMMED, then 13 each
//      for the column and the row of the next node down, or 0 if there is none

const uint SAMPLES = 0xF;
const uint CULLED = 0x10; // the back of a single-sided face, which shows only once there are holes
const uint DIMMED = 0x20;

uvec4 pack_node(Surface it, uint flags) {
    // Rim tells a faint texel from one that is not there.
    vec4 base = vec4(it.base.rgb, max(it.base.a, 1.0 / 255.0));
    vec2 halves = min(vec2(it.change, it.band_rate), 65504.0);
    return uvec4(floatBitsToUint(it.n), packUnorm4x8(base), packHalf2x16(halves), flags | (it.shade < 1.0 ? DIMMED : 0));
}

Surface unpack_surface(uvec4 node) {
    vec2 halves = unpackHalf2x16(node.z);
    float shade = (node.w & DIMMED) == 0 ? 1.0 : push.back_shade;
    return Surface(unpackUnorm4x8(node.y), uintBitsToFloat(node.x), halves.x, halves.y, shade);
}

ivec2 next_node(uvec4 node) {
    return ivec2(node.w >> 6 & 0x1FFF, node.w >> 19);
}
