#version 460
// One triangle that covers the viewport. Each instance draws through a scissor rectangle of its own.
#extension GL_ARB_shader_viewport_layer_array : require

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(corner * 4.0 - 1.0, 0.0, 1.0);
    gl_ViewportIndex = gl_InstanceIndex;
}
