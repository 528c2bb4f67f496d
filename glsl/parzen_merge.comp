#version 450
// Adds some segments' sums to their classes'. Segments come in the order of their classes.
#include "stream.glsl"
#include "parzen.glsl"

layout(binding = 0) readonly buffer Segments { Segment segments[]; };
layout(binding = 1) readonly buffer Partials { vec2 partials[]; };
layout(binding = 2) buffer Scores { vec2 scores[]; };

layout(push_constant) uniform Push {
    uint firstGroup, queryCount, firstSegment, segmentCount;
    float rate;
};

void main() {
    if (ITEM >= queryCount) return;
    for (uint i = 0; i < segmentCount; i++) {
        uint s = firstSegment + i, rowClass = segments[s].rowClass, at = rowClass * queryCount + ITEM;
        vec2 sum = partials[i * queryCount + ITEM];
        if (s > 0 && segments[s - 1].rowClass == rowClass) sum = addSums(scores[at], sum, rate);
        scores[at] = sum;
    }
}
