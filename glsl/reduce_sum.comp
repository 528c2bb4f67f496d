#version 450
#include "reduce_level.glsl"

layout(binding = 0) readonly buffer Input { float values[]; };
layout(binding = 1) writeonly buffer Output { float sums[]; };

TREE_REDUCE(treeSum, float, add, LANES, 1)

void main() {
    float sum = 0;
    for (uint iteration = 0; iteration < PER_LANE; iteration++) {
        if (entry(iteration) < count) sum += values[entry(iteration)];
    }
    uint lane = gl_LocalInvocationID.x;
    sum = treeSum(sum, lane, lane);
    if (lane == 0) sums[firstOutput + gl_WorkGroupID.x] = sum;
}
