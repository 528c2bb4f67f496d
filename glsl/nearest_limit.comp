#version 450
// For a large k, a workgroup for each query. It finds the k-th lowest entry, four bits at a time from the top,
// and leaves the query to nearest_rank with the limit that follows from it.
#include "nearest.glsl"

layout(binding = 0) buffer Lists { int lists[]; };

layout(push_constant) uniform Push {
    SEARCH;
    uint digits; // the bits below them are rounded up
};

shared uint counts[16];

void main() {
    uint prefix = 0, wanted = k, shift = 31;
    for (uint pass = 0; pass < digits; pass++) {
        for (uint digit = LANE; digit < 16; digit += LANES) counts[digit] = 0;
        barrier();
        shift -= 4;
        for (uint i = LANE; i < chunks * blocks * depth; i += LANES) {
            uint top = uint(max(0, ENTRY(0, i, GROUP))) >> shift;
            if (top >> 4 == prefix) atomicAdd(counts[top & 15], 1);
        }
        barrier();
        uint digit = 0;
        for (; digit < 15 && counts[digit] < wanted; digit++) wanted -= counts[digit];
        prefix = prefix << 4 | digit;
        barrier();
    }
    if (LANE > 0) return;
    LISTED(LIMIT_PLANE, GROUP) = floatBitsToInt(LIMIT_OF(int(((prefix + 1) << shift) - 1), GROUP));
    LISTED(DEFERRED_PLANE, GROUP) = int(GROUP);
    if (GROUP == 0) lists[DEFERRED] = int(queryCount);
}
