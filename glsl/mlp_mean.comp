#version 450
// Turns each net's slots into its mean loss for the round, and clears them. A team is one lane, or the whole workgroup.
#include "stream.glsl"
#include "mlp_cursor.glsl"

layout(constant_id = 1) const uint TEAM = 1;

layout(binding = 0) readonly buffer Progress { Cursor cursor; };
layout(binding = 1) buffer Slots { float losses[]; };
layout(binding = 2) writeonly buffer Means { float means[]; }; // [round][training or validation][net]

layout(push_constant) uniform Push {
    uint firstGroup, nets, slots, firstMean, roundStride;
    float scale;
};

shared float shares[TEAM];

void main() {
    uint net = ITEM / TEAM;
    if (net >= nets) return;
    float sum = 0;
    for (uint first = ITEM % TEAM; first < slots; first += 8 * TEAM) {
        float part = 0;
        UNROLLED(i, 8) {
            uint slot = first + i * TEAM;
            if (slot < slots) part += losses[net * slots + slot];
        }
        UNROLLED(i, 8) if (first + i * TEAM < slots) losses[net * slots + first + i * TEAM] = 0;
        sum += part;
    }
    if (TEAM > 1) {
        shares[LANE] = sum;
        barrier();
        if (LANE > 0) return;
        for (uint lane = 1; lane < TEAM; lane++) sum += shares[lane];
    }
    means[cursor.round * roundStride + firstMean + net] = abs(sum * scale); // log(1) may be just below 0
}
