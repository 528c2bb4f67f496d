#version 450
// The least or greatest value, with its lowest index.
#include "reduce_level.glsl"

layout(constant_id = 2) const bool GREATEST = false;
layout(constant_id = 3) const bool FIRST_LEVEL = true; // plain values in; later levels read pairs

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 0) readonly buffer Pairs { Indexed pairs[]; };
layout(binding = 1) writeonly buffer Output { Indexed extremes[]; };

TREE_REDUCE(treeLowest, Indexed, lower, LANES, 1)

Indexed read(uint i) {
    if (FIRST_LEVEL) return Indexed(values[i], firstIndex + i);
    return pairs[i];
}

Indexed oriented(Indexed e) { return Indexed(GREATEST ? -e.value : e.value, e.index); }

void main() {
    Indexed best = Indexed(0, NO_INDEX);
    for (uint iteration = 0; iteration < PER_LANE; iteration++) {
        uint i = entry(iteration);
        if (i < count) best = lower(best, oriented(read(i)));
    }
    uint lane = gl_LocalInvocationID.x;
    best = treeLowest(best, lane, lane);
    if (lane == 0) extremes[firstOutput + gl_WorkGroupID.x] = oriented(best);
}
