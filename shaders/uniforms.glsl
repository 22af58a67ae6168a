// What stays the same through one frame. `Uniforms` in src/render/resources/uniforms.rs is its twin.

layout(set = 0, binding = 0) uniform Uniforms {
    mat4 view_projection;
    vec4 edge_color;
    vec4 tint;
    vec4 background;      // premultiplied
    vec3 layer_step;      // from one copy to the next
    int last_layer;       // where the copies start when drawn far first; otherwise 0
    vec3 sweep_direction; // for a radial sweep, x alone: the gain for each unit of distance
    float sweep_offset;
    vec3 extent;          // the subject's bounding box, which is centred on the origin
    float sweep_share;    // how much of n is the sweep, the rest being the mask
    vec3 key_light;
    float noise_scale;
    vec3 eye;
    float edge_width;     // rim: in mask values
    vec2 base_size;       // in texels
    float step_pixels;    // burn: half the width of its band
    float longest_step;   // burn: the most that may be on a model, in its units
    float least_slope;    // burn: see steps_to_cut
    float scorch;         // burn: how far the scorch has faded in
    float softness;       // the most mask values that the cut's antialiasing spans; 0 for none
    int samples;
    int shading_rounds;
} u;
