#version 450
// Adds some segments' sums to each query's. After the last, it divides the targets' sums by the total.
#include "stream.glsl"
#include "parzen_mean.glsl"

layout(binding = 0) readonly buffer Partials { Weighted partials[]; };
layout(binding = 1) buffer Sums { Weighted sums[]; };

layout(push_constant) uniform Push {
    uint firstGroup, queryCount, segmentCount;
    bool first, last;
    float rate;
};

void main() {
    if (ITEM >= queryCount) return;
    Weighted sum = NO_ROWS;
    if (!first) sum = sums[ITEM];
    for (uint i = 0; i < segmentCount; i++) sum = addWeighted(sum, partials[i * queryCount + ITEM], rate);
    if (last) sum.targets /= sum.density.y;
    sums[ITEM] = sum;
}
