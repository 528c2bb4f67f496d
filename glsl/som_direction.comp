#version 450
// Divides rows by their lengths, for the cosine search. A zero row becomes (mark, 0, ...),
// farther from every direction than any two are from each other, which the search recognises.
#include "som.glsl"

layout(binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(binding = 1) writeonly buffer Directions { vec4 directions[]; };

layout(push_constant) uniform Push {
    uint count;
    float mark;
};

void main() {
    uint row = gl_GlobalInvocationID.x;
    if (row >= count) return;
    vec4 squares = vec4(0);
    FOR_EACH_QUAD(q) squares += rows[row * QUADS + q] * rows[row * QUADS + q];
    float scale = inverseLength(total(squares));
    FOR_EACH_QUAD(q) directions[row * QUADS + q] = rows[row * QUADS + q] * scale;
    if (scale == 0) directions[row * QUADS].x = mark;
}
