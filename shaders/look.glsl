// What the threshold does to a point of the surface: how much of it is left, and its colour.
// Drawing the scene and replaying it both end here, so they cannot disagree.

layout(push_constant) uniform Push {
    float threshold;
    float strength;   // the edge, fading in at the start and out at the end
    float alpha_cutoff;
    float lit;        // 1, or 0 for an unlit material
    float back_shade; // burn: how bright a back face is
    bool single_sided;
} push;

// All that a look needs to know of a point. None of it depends on the threshold.
struct Surface {
    vec4 base;
    float n;
    float change;    // in n, across the pixel
    float band_rate; // burn: how many of its bands lie between here and a cut at n - 1
    float shade;     // burn: the inside is dimmer and cooler, so that the outside stands clear of it
};

// The share of the pixel that the cut leaves. Unless it `may_be_soft`, that is all or nothing.
float share_left(float n, float change, bool may_be_soft) {
    if (may_be_soft && u.softness > 0.0) {
        return dissolve_coverage(n, push.threshold, min(change, u.softness));
    }
    return dissolved(n, push.threshold) ? 0.0 : 1.0;
}

// That share as a sample mask.
int samples_left(float left) {
    return (1 << int(left * float(u.samples) + 0.5)) - 1;
}

// The mask in grey, blue where it has gone, with the threshold as an orange line.
vec3 show_mask(float n, float change) {
    vec3 shown = dissolved(n, push.threshold) ? vec3(0.05, 0.12, 0.3) + n * vec3(0.3, 0.45, 0.7) : vec3(n);
    return abs(n - push.threshold) < min(change, 0.02) ? vec3(1.0, 0.55, 0.1) : shown;
}

// The colour, with straight alpha, and the heat that the glow is made from.
vec4 look(Surface it, out float heat) {
    vec4 edge = EDGE_COLORED ? u.edge_color : vec4(1.0);
    heat = 0.0;
    if (LOOK == BURN) {
        // In pixel art nearly every texel is beside a hole, so only those about to go catch fire.
        float across = max(it.n - push.threshold, 0.0) * (SNAP == NO_SNAP ? it.band_rate : max(it.band_rate, 5.0));
        heat = burn_heat(across) * push.strength * it.shade;
        it.base.rgb *= mix(1.0, it.shade, u.scorch);
        vec4 burning = burn(it.base, across, edge.rgb, u.scorch, heat);
        // A translucent edge lets the cold char show through, and glows less.
        if (edge.a < 1.0) {
            burning = mix(burn(it.base, across, edge.rgb, u.scorch, 0.0), burning, edge.a);
            heat *= edge.a;
        }
        return burning;
    } else if (LOOK == WHITEOUT) {
        return whiteout(it.base, it.n, push.threshold, edge.rgb, push.strength * edge.a);
    } else if (LOOK == RIM) {
        return rim(it.base, it.n, push.threshold, edge, u.edge_width, push.strength);
    }
    return vec4(show_mask(it.n, it.change), it.base.a);
}
