#version 450
// Copies the rows that an order names, of those in one chunk of the examples, into one contiguous buffer.
#include "stream.glsl"

layout(binding = 0) readonly buffer Chunk { vec4 chunk[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) writeonly buffer Staged { vec4 staged[]; };

layout(push_constant) uniform Push { uint firstGroup, quads, first, rows, chunkStart, chunkRows; };

void main() {
    if (ITEM >= rows * quads) return;
    uint row = order[first + ITEM / quads] - chunkStart;
    if (row < chunkRows) staged[ITEM] = chunk[row * quads + ITEM % quads];
}
