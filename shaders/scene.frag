#version 460
// Every look and technique. Each variant reads the mask and takes its derivatives, then cuts, then
// shades with explicit gradients. READ_FIRST is the one exception.
//
// Macros choose what must differ in the SPIR-V itself:
//   OPAQUE, DISCARD, DEMOTE, COVERAGE, BLEND   how a fragment goes; OPAQUE is the control
//   CAPTURE nothing is cut or drawn: each fragment is stored, for replay.frag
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
#include "look.glsl"
#include "material.glsl"

const int IGNORE_ALPHA = 0, CUT_OUT_ALPHA = 1, KEEP_ALPHA = 2;
layout(constant_id = 5) const int ALPHA = IGNORE_ALPHA;
layout(constant_id = 6) const bool MODEL = false;
layout(constant_id = 7) const bool SHADED = false;
layout(constant_id = 8) const bool UNCUT = false; // the control, for a material with a discard of its own
layout(constant_id = 9) const bool TINTED = false;
layout(constant_id = 12) const bool TEXTURED = true;
// For a driver that shades on after a discard anyway: both textures are read before the cut, where
// their gradients can be left implicit, which is quicker.
layout(constant_id = 14) const bool READ_FIRST = false;

layout(set = 3, binding = 0) uniform sampler2D base_texture;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

#ifndef DEPTH
layout(location = 3) in vec3 normal;
#ifdef CAPTURE
#include "captured.glsl"
#include "capture.glsl"
#else
layout(location = 0) out vec4 pixel;
#endif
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

// The burn's band is two steps wide. The steps are in pixels, so its width is too.
float band_rate(float n, Place at, Place dx, Place dy) {
    at = snapped(at);
    vec2 steps = vec2(u.step_pixels);
    if (MODEL) {
        // At a silhouette such a step would leave the surface far behind, and scorch it falsely.
        steps = min(steps, u.longest_step / max(vec2(length(dx.position), length(dy.position)), 1e-9));
    }
    vec4 around = vec4(
        field(moved(at, dx, -steps.x), dx, dy), field(moved(at, dx, steps.x), dx, dy),
        field(moved(at, dy, -steps.y), dx, dy), field(moved(at, dy, steps.y), dx, dy));
    return 0.5 * steps_to_cut(n, n - 1.0, around, u.least_slope);
}
#endif

void main() {
    Place at = Place(position, uv);
    // Every read uses these, so a texel is filtered the same before the cut as after it.
    Place dx = Place(dFdxCoarse(position), dFdxCoarse(uv));
    Place dy = Place(dFdyCoarse(position), dFdyCoarse(uv));
    // A packed mask or a cut-out needs the base before the cut.
    bool base_first = READ_FIRST || MAPPING == IN_BASE_ALPHA || ALPHA == CUT_OUT_ALPHA;
    vec4 base = vec4(1.0);
    if (TEXTURED && base_first) {
        base = READ_FIRST ? texture(base_texture, uv) : textureGrad(base_texture, uv, dx.uv, dy.uv);
    }
    float n;
    if (MAPPING == IN_BASE_ALPHA) {
        n = swept(base.a, position);
    } else if (READ_FIRST && MAPPING == BY_UV && SNAP == NO_SNAP) {
        n = swept(texture(mask_image, uv * noise_scale()).r, position);
    } else {
        n = field(at, dx, dy);
    }
    float change = fwidth(n);
    // Under MSAA a pixel's centre can lie outside a thin triangle, where its colour overshoots.
    vec4 paint = clamp(color, 0.0, 1.0);

#if defined(SOFT) || defined(COVERAGE) || defined(BLEND)
    float left = share_left(n, change, true);
#else
    float left = share_left(n, change, false);
#endif
    if (UNCUT) {
        left = 1.0;
    }
    if (ALPHA == CUT_OUT_ALPHA && base.a * paint.a < push.alpha_cutoff) {
        left = 0.0;
    }
#ifdef SOFT
    int samples = samples_left(left);
    gl_SampleMask[0] = samples;
    left = float(samples);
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
    float rate = LOOK == BURN ? band_rate(n, at, dx, dy) : 0.0;
    Surface surface = Surface(base, n, change, rate, gl_FrontFacing ? 1.0 : push.back_shade);

#ifdef CAPTURE
    capture(surface, left > 0.0);
#else
    float heat;
    vec4 shaded = look(surface, heat);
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
#endif
}
