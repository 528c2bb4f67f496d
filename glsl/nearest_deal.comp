#version 450
// Copies the rows of each block (nearest_lists.glsl) to a uniform buffer of its own.
#include "stream.glsl"

layout(binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(binding = 1) writeonly buffer Uniforms { vec4 uniforms[]; };

layout(push_constant) uniform Push { uint firstGroup, rowCount, quads, blocks, uniformQuads; };

void main() {
    uint row = ITEM / quads;
    if (row < rowCount) uniforms[row % blocks * uniformQuads + row / blocks * quads + ITEM % quads] = rows[ITEM];
}
