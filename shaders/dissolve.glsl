// The dissolve, as pure functions. It needs no bindings and no other file, so it can be copied into
// any engine that takes GLSL 3.00 ES or later.
//
//   n          the mask's value at this fragment, from 0 to 1
//   threshold  the dissolve has taken everything below this
//   strength   fades the edge from 0 (none) to 1, so that an animation starts and ends smoothly
//
// Colours have straight alpha, and are the stored (sRGB-encoded) values.

// Whether the fragment is gone.
bool dissolved(float n, float threshold) {
    return n < threshold;
}

// The share of a pixel that is left, for an antialiased cut. `change` is how much n changes across
// the pixel: fwidth(n), taken before any discard.
float dissolve_coverage(float n, float threshold, float change) {
    return clamp(0.5 + (n - threshold) / max(change, 1e-6), 0.0, 1.0);
}

// Whiteout: all that is left pales toward the edge colour, the more the sooner it will go.
vec4 whiteout(vec4 base, float n, float threshold, vec3 edge, float strength) {
    float t = 1.0 - smoothstep(0.0, 1.0, n - threshold);
    return vec4(mix(base.rgb, edge, t * t * strength), base.a);
}

// Rim: a band of the edge colour, `width` mask values wide. Transparent texels get none.
vec4 rim(vec4 base, float n, float threshold, vec4 edge, float width, float strength) {
    bool in_band = n < threshold + width && base.a > 0.0 && width > 0.0;
    return in_band ? mix(base, edge, smoothstep(threshold - width, threshold + width, n) * strength) : base;
}

// How far the cut is, in steps, judging by the mask one step to the left, right, up and down.
//
// A band of mask values is wide where the mask is flat and thin where it is steep; dividing by the
// slope evens it out. Only the downhill slope counts, since that is where the cut comes from, so a
// peak burns from all sides. `least_slope` lets a plateau heat up just before it goes.
float steps_to_cut(float n, float threshold, vec4 around, float least_slope) {
    vec2 downhill = max(n - min(around.xz, around.yw), 0.0);
    return max(n - threshold, 0.0) / sqrt(dot(downhill, downhill) + least_slope * least_slope);
}

// How hot the burn is. `across` is 0 at the cut and 1 where the scorching ends.
float burn_heat(float across) {
    return 1.0 - smoothstep(0.0, 0.42, across);
}

// The colour of an ember, from dull and deep through `edge` itself to nearly white.
vec3 ember(vec3 edge, float heat) {
    vec3 colour = mix(edge * edge * 0.55, edge, smoothstep(0.2, 0.62, heat));
    // Like film overexposed, each channel burns out in turn: orange passes through yellow.
    vec3 shade = 1.0 - edge;
    return mix(colour, 1.0 - 0.5 * shade * shade * shade * shade, smoothstep(0.58, 1.0, heat));
}

// Burn: the surface browns, chars, and glows just before it goes.
vec4 burn(vec4 base, float across, vec3 edge, float scorch, float heat) {
    vec3 colour = base.rgb * mix(vec3(1.0), vec3(0.62, 0.42, 0.26), scorch * (1.0 - smoothstep(0.5, 1.0, across)));
    colour = mix(colour, vec3(0.07, 0.045, 0.04), scorch * (1.0 - smoothstep(0.36, 0.76, across)));
    return vec4(mix(colour, ember(edge, heat), smoothstep(0.0, 0.32, heat)), base.a);
}
