#version 450
// Copies the rows of each block (nearest_lists.glsl) to a window of its own.
#include "stream.glsl"

layout(binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(binding = 1) writeonly buffer Windows { vec4 windows[]; };

layout(push_constant) uniform Push { uint firstGroup, rowCount, quads, blocks, windowQuads; };

void main() {
    uint row = ITEM / quads;
    if (row < rowCount) windows[row % blocks * windowQuads + row / blocks * quads + ITEM % quads] = rows[ITEM];
}
