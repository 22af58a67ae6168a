#version 460
// One triangle that covers the viewport, with no vertex buffer.
// CELLS: up to 16 such triangles, each through a scissor rectangle of its own.
#ifdef CELLS
#extension GL_ARB_shader_viewport_layer_array : require
#endif

void main() {
    vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2);
    gl_Position = vec4(corner * 4.0 - 1.0, 0.0, 1.0);
#ifdef CELLS
    gl_ViewportIndex = gl_VertexIndex / 3;
#endif
}
