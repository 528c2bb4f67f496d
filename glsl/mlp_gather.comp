#version 450
// Copies the next rows of an order into one contiguous buffer. A dispatch sees one chunk of the order and one of the examples.
#include "stream.glsl"
#include "mlp_cursor.glsl"

layout(binding = 0) readonly buffer Chunk { vec4 chunk[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) readonly buffer Progress { Cursor cursor; };
layout(binding = 3) writeonly buffer Staged { vec4 staged[]; };

layout(push_constant) uniform Push {
    uint firstGroup, quads, rows, chunkStart, chunkRows;
    uint period;                // after which the order starts again
    uint orderStart, orderRows; // with no rows, the order is the examples' own
};

void main() {
    if (ITEM >= rows * quads) return;
    uint row = (cursor.row + ITEM / quads) % period;
    if (orderRows > 0) {
        if (row - orderStart >= orderRows) return;
        row = order[row - orderStart];
    }
    row -= chunkStart;
    if (row < chunkRows) staged[ITEM] = chunk[row * quads + ITEM % quads];
}
