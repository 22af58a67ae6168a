#version 460
// Every look and technique. Each variant reads the mask and takes its derivatives, then cuts, then
// shades with explicit gradients.
//
// Macros choose what must differ in the SPIR-V itself:
//   OPAQUE, DISCARD, DEMOTE, COVERAGE, BLEND   how a fragment goes; OPAQUE is the control
//   SOFT    the cut sets the sample mask, so that MSAA smooths it
//   DEPTH   there is no colour to write
//   GLOW    a second attachment takes the heat
// Specialization constants choose the rest.
#ifdef DISCARD
#extension GL_EXT_terminate_invocation : require
#endif
#ifdef DEMOTE
#extension GL_EXT_demote_to_helper_invocation : require
#endif
#include "dissolve.glsl"
#include "uniforms.glsl"
#include "field.glsl"
#include "material.glsl"

const int BURN = 0, WHITEOUT = 1, RIM = 2, SHOW_MASK = 3, SHOW_OVERDRAW = 4;
const int IGNORE_ALPHA = 0, CUT_OUT_ALPHA = 1, KEEP_ALPHA = 2;
layout(constant_id = 4) const int LOOK = BURN;
layout(constant_id = 5) const int ALPHA = IGNORE_ALPHA;
layout(constant_id = 6) const bool MODEL = false;
layout(constant_id = 7) const bool SHADED = false;
layout(constant_id = 8) const bool UNCUT = false; // the control, for a material with a discard of its own
// A CPU rasteriser loads every uniform again for each few pixels, so the usual white is compiled in.
layout(constant_id = 9) const bool TINTED = false;
layout(constant_id = 10) const bool EDGE_COLORED = false;
layout(constant_id = 11) const bool HEAT_IN_ALPHA = false;
layout(constant_id = 12) const bool TEXTURED = true;

layout(push_constant) uniform Push {
    float threshold;
    float alpha_cutoff;
    float lit;        // 1, or 0 for an unlit material
    float back_shade; // burn: how bright the inside is
} push;

layout(set = 3, binding = 0) uniform sampler2D base_texture;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

#ifndef DEPTH
layout(location = 3) in vec3 normal;
layout(location = 0) out vec4 pixel;
#ifdef GLOW
layout(location = 1) out vec4 glow;
#endif

// A model's texture arrives in linear light. It is lit there, then encoded for the look.
vec3 model_color(vec3 albedo, Place dx, Place dy) {
    // With no normals in the file, each triangle is flat. This one always faces the camera.
    vec3 facing = dot(normal, normal) > 1e-12 ? (gl_FrontFacing ? normal : -normal) : cross(dy.position, dx.position);
    facing *= inversesqrt(max(dot(facing, facing), 1e-30));
    float light = 0.22 + 0.08 * facing.y
        + 0.58 * max(dot(facing, u.key_light), 0.0)
        + 0.22 * max(dot(facing, normalize(u.eye)), 0.0);
    vec3 c = min(albedo * mix(1.0, light, push.lit), 1.0);
    return mix(c * 12.92, 1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}

// How far across the burn's band this pixel is. The steps are in pixels, so its width is too.
float across_the_band(float n, Place at, Place dx, Place dy) {
    at = snapped(at);
    vec2 steps = vec2(u.step_pixels);
    if (MODEL) {
        // At a silhouette such a step would leave the surface far behind, and scorch it falsely.
        steps = min(steps, u.longest_step / max(vec2(length(dx.position), length(dy.position)), 1e-9));
    }
    vec4 around = vec4(
        field(moved(at, dx, -steps.x), dx, dy), field(moved(at, dx, steps.x), dx, dy),
        field(moved(at, dy, -steps.y), dx, dy), field(moved(at, dy, steps.y), dx, dy));
    float across = 0.5 * steps_to_cut(n, push.threshold, around, u.least_slope);
    // In pixel art nearly every texel is beside a hole, so only those about to go catch fire.
    return SNAP == NO_SNAP ? across : max(across, (n - push.threshold) * 5.0);
}

// The mask in grey, blue where it has gone, with the threshold as an orange line.
vec3 show_mask(float n, float change) {
    vec3 shown = dissolved(n, push.threshold) ? vec3(0.05, 0.12, 0.3) + n * vec3(0.3, 0.45, 0.7) : vec3(n);
    return abs(n - push.threshold) < min(change, 0.02) ? vec3(1.0, 0.55, 0.1) : shown;
}
#endif

void main() {
    Place at = Place(position, uv);
    // Every read uses these, so a texel is filtered the same before the cut as after it.
    Place dx = Place(dFdxCoarse(position), dFdxCoarse(uv));
    Place dy = Place(dFdyCoarse(position), dFdyCoarse(uv));
    // Only a packed mask or a cut-out needs the base before the cut.
    bool base_first = MAPPING == IN_BASE_ALPHA || ALPHA == CUT_OUT_ALPHA;
    vec4 base = TEXTURED && base_first ? textureGrad(base_texture, uv, dx.uv, dy.uv) : vec4(1.0);
    float n = MAPPING == IN_BASE_ALPHA ? swept(base.a, position) : field(at, dx, dy);
    float change = fwidth(n);
    // Under MSAA a pixel's centre can lie outside a thin triangle, where its colour overshoots.
    vec4 paint = clamp(color, 0.0, 1.0);

    float left = dissolved(n, push.threshold) ? 0.0 : 1.0;
#if defined(SOFT) || defined(COVERAGE) || defined(BLEND)
    if (u.softness > 0.0) {
        left = dissolve_coverage(n, push.threshold, min(change, u.softness));
    }
#endif
    if (UNCUT) {
        left = 1.0;
    }
    if (ALPHA == CUT_OUT_ALPHA && base.a * paint.a < push.alpha_cutoff) {
        left = 0.0;
    }
#ifdef SOFT
    int covered = int(left * float(u.samples) + 0.5);
    gl_SampleMask[0] = (1 << covered) - 1;
    left = float(covered);
#endif
#if defined(DISCARD)
    if (left == 0.0) {
        terminateInvocation;
    }
#elif defined(DEMOTE)
    if (left == 0.0) {
        demote;
    }
#endif

#ifndef DEPTH
    if (TEXTURED && !base_first) {
        base = textureGrad(base_texture, uv, dx.uv, dy.uv);
    }
    if (MODEL) {
        base = vec4(model_color(base.rgb * paint.rgb, dx, dy), base.a * paint.a);
    }
    if (SHADED) {
        base.rgb = material(base.rgb, uv, dx.uv, dy.uv, u.shading_rounds);
    }
    base = vec4(base.rgb, ALPHA == KEEP_ALPHA ? base.a : 1.0) * (TINTED ? u.tint : vec4(1.0));
    vec4 edge = EDGE_COLORED ? u.edge_color : vec4(1.0);

    vec4 shaded;
    float heat = 0.0;
    if (LOOK == BURN) {
        float across = across_the_band(n, at, dx, dy);
        // The inside is dimmer and cooler, so that the outside stands clear of it.
        float shade = gl_FrontFacing ? 1.0 : push.back_shade;
        heat = burn_heat(across) * u.strength * shade;
        base.rgb *= mix(1.0, shade, u.scorch);
        shaded = burn(base, across, edge.rgb, u.scorch, heat);
    } else if (LOOK == WHITEOUT) {
        shaded = whiteout(base, n, push.threshold, edge.rgb, u.strength);
    } else if (LOOK == RIM) {
        shaded = rim(base, n, push.threshold, edge, u.edge_width, u.strength);
    } else {
        shaded = vec4(show_mask(n, change), base.a);
    }
#ifdef BLEND
    shaded.a *= left;
#endif
    // Blending is premultiplied, which is what a transparent background needs.
    pixel = LOOK == SHOW_OVERDRAW ? u.edge_color : vec4(shaded.rgb * shaded.a, HEAT_IN_ALPHA ? heat : shaded.a);
#if defined(COVERAGE) && !defined(SOFT)
    pixel.a = left;
#endif
#ifdef GLOW
    glow = vec4(heat * shaded.a, 0.0, 0.0, shaded.a);
#endif
#endif
}
