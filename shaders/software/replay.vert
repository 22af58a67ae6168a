#version 460
// Up to 16 triangles that cover the viewport, each through a scissor rectangle of its own.
#extension GL_ARB_shader_viewport_layer_array : require

void main() {
    vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2);
    gl_Position = vec4(corner * 4.0 - 1.0, 0.0, 1.0);
    gl_ViewportIndex = gl_VertexIndex / 3;
}
