#version 450
// Rounds vectors to float16 for nearest_cooperative, about the centre. Each is divided by a power of two that brings its
// length into [2¹⁴, 2¹⁵), so no value overflows, and one that underflows is under 2⁻²⁸ of the length.
#include "stream.glsl"
#include "reduce.glsl"

layout(binding = 0) readonly buffer Vectors { vec4 vectors[]; };
layout(binding = 1) readonly buffer Centre { vec4 centre[]; };
// `packs` of eight values for each vector, and then each one's (scale, length, squared length, 0).
layout(binding = 2) writeonly buffer Halves { uvec4 halves[]; };

layout(push_constant) uniform Push {
    uint firstGroup, count, quads, packs;
    float leastSquare; // added under the length's root, so that a product of two scales cannot underflow
};

const uint TEAM = 8, TEAMS = LANES / TEAM; // lanes that share a vector
TREE_REDUCE(teamSum, float, add, TEAM, TEAMS)

vec4 centred(uint vector, uint q) {
    vec4 v = opaque(vectors[vector * quads + min(q, quads - 1)] - centre[min(q, quads - 1)]);
    return q < quads ? v : vec4(0);
}

// Rounds to nearest in the bits, and drops denormals, since drivers differ in both.
uvec2 rounded(vec4 v) {
    vec4 exact = mix(uintBitsToFloat(floatBitsToUint(v) + 0x1000 & ~0x1fffu), vec4(0), lessThan(abs(v), vec4(1.0 / (1 << 14))));
    return uvec2(packHalf2x16(exact.xy), packHalf2x16(exact.zw));
}

void main() {
    uint vector = min(ITEM / TEAM, count - 1), member = LANE % TEAM;
    float square = 0;
    for (uint q = member; q < quads; q += TEAM) square += dot(centred(vector, q), centred(vector, q));
    square = teamSum(square, member, member * TEAMS + LANE / TEAM);
    if (ITEM / TEAM >= count) return;
    float length = sqrt(square + leastSquare);
    uint exponent = (floatBitsToUint(length) >> 23) - 14;
    float scale = uintBitsToFloat(exponent << 23), inverse = uintBitsToFloat(254 - exponent << 23);
    for (uint p = member; p < packs; p += TEAM) {
        halves[vector * packs + p] = uvec4(rounded(inverse * centred(vector, 2 * p)), rounded(inverse * centred(vector, 2 * p + 1)));
    }
    if (member == 0) halves[count * packs + vector] = floatBitsToUint(vec4(scale, length, square, 0));
}
