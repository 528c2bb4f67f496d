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
    uint sumsClass = firstSegment > 0 ? segments[firstSegment - 1].rowClass : ~0u;
    vec2 sum = EMPTY;
    if (firstSegment > 0) sum = scores[sumsClass * queryCount + ITEM];
    for (uint i = 0; i < segmentCount; i++) {
        uint rowClass = segments[firstSegment + i].rowClass;
        vec2 partial = partials[i * queryCount + ITEM];
        sum = rowClass == sumsClass ? addSums(sum, partial, rate) : partial;
        scores[rowClass * queryCount + ITEM] = sum;
        sumsClass = rowClass;
    }
}
