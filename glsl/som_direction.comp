#version 450
// Divides rows by their lengths, for the cosine search. A direction has one more feature, which is 1 for
// a zero vector and so puts it at a right angle to the others.
#include "som.glsl"

layout(constant_id = 1) const uint QUADS_PER_ITERATION = 1; // keeps a loop over very many features short

layout(binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(binding = 1) writeonly buffer Directions { vec4 directions[]; };

layout(push_constant) uniform Push { uint firstGroup, count, features; };

#define FOR_EACH_QUAD(q, quads)                                                                \
    for (uint iteration = 0; iteration < quads; iteration += QUADS_PER_ITERATION)              \
        [[unroll]] for (uint slot = 0, q = iteration; slot < QUADS_PER_ITERATION; slot++, q++) \
            if (q < quads)

void main() {
    if (ITEM >= count) return;
    uint quads = (features + 3) / 4, longer = features / 4 + 1;
    vec2 squares = vec2(0);
    FOR_EACH_QUAD(q, quads) squares += squaresOf(rows[ITEM * quads + q]);
    FOR_EACH_QUAD(q, longer) {
        vec4 direction = q < quads ? directionOf(rows[ITEM * quads + q], squares) : vec4(0);
        directions[ITEM * longer + q] = squares.y > 0 ? direction : vec4(equal(4 * q + uvec4(0, 1, 2, 3), uvec4(features)));
    }
}
