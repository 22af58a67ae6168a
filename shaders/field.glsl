// The field: the mask laid on the subject, which gives each point of its surface the value n.
// The picture and the survey behind --progress both read it here. Where it can, surface.glsl makes
// the same read with implicit gradients.

layout(set = 0, binding = 1) uniform sampler2D mask_image;
layout(set = 0, binding = 2) uniform sampler3D mask_volume;

float noise_scale() {
    return SCALED ? u.noise_scale : 1.0;
}

// A point of the surface, or the step from one pixel's point to the next one's.
struct Place {
    vec3 position;
    vec2 uv;
};

Place moved(Place at, Place step, float times) {
    return Place(at.position + step.position * times, at.uv + step.uv * times);
}

// For pixel art: the middle of the texel, so that it goes all at once.
Place snapped(Place at) {
    if (SNAP != NO_SNAP) {
        // A pixel's centre can lie exactly between two texels. The nudge keeps rounding from choosing.
        at.uv = (floor(at.uv * u.base_size + 1.0 / 1024.0) + 0.5) / u.base_size;
    }
    if (SNAP == SNAP_SPRITE) {
        at.position = vec3(at.uv.x - 0.5, 0.5 - at.uv.y, 0.0) * u.extent;
    }
    return at;
}

// Three projections, evenly mixed. Weighting them by the normal would leave a seam at every hard
// edge. They are tilted so that no wall or floor runs along one, which would show as streaks.
float triplanar(vec3 at, vec3 dx, vec3 dy) {
    mat3 tilt = mat3(2.0, 2.0, -1.0, -1.0, 2.0, 2.0, 2.0, -1.0, 2.0) * (noise_scale() / 30.0);
    at = tilt * at + 0.5;
    dx = tilt * dx;
    dy = tilt * dy;
    return (textureGrad(mask_image, at.xy, dx.xy, dy.xy).r
          + textureGrad(mask_image, at.yz, dx.yz, dy.yz).r
          + textureGrad(mask_image, at.zx, dx.zx, dy.zx).r) / 3.0;
}

// Mixes the sweep into the mask's value. `SweepRamp` in src/field/sweep.rs is its twin.
float swept(float mask, vec3 position) {
    if (SWEEP == NO_SWEEP) {
        return mask;
    }
    float along = SWEEP == RADIAL_SWEEP ? length(position) * u.sweep_direction.x : dot(position, u.sweep_direction);
    return mix(mask, clamp(along + u.sweep_offset, 0.0, 1.0), u.sweep_share);
}

float field(Place at, Place dx, Place dy) {
    at = snapped(at);
    float mask;
    if (MAPPING == IN_VOLUME) {
        vec3 scale = noise_scale() / u.extent;
        mask = textureLod(mask_volume, at.position * scale + 0.5, 0.0).r;
    } else if (MAPPING == TRIPLANAR) {
        mask = triplanar(at.position, dx.position, dy.position);
    } else {
        mask = textureGrad(mask_image, at.uv * noise_scale(), dx.uv * noise_scale(), dy.uv * noise_scale()).r;
    }
    return swept(mask, at.position);
}
