#version 450
// Each query's sum over each of some segments.
#include "stream.glsl"
#include "parzen.glsl"

layout(push_constant) uniform Push {
    uint firstGroup, queryCount, firstSegment;
    bool leaveOut; // the rows that equal the query
    float rate;
};

#include "scan.glsl"

layout(binding = 2) readonly buffer Segments { Segment segments[]; };
layout(binding = 3) writeonly buffer Partials { vec2 partials[]; };

vec2 sums[HELD];

void accumulate(uint held, uint row, float squared) {
    sums[held] = addSums(sums[held], leaveOut && squared == 0 ? EMPTY : vec2(squared, 1), rate);
}

void main() {
    UNROLLED(h, HELD) sums[h] = EMPTY;
    Segment segment = segments[firstSegment + segmentOfGroup()];
    scan(segment.from, segment.to);
    UNROLLED(h, HELD) {
        if (placeOf(h) < queryCount) partials[segmentOfGroup() * queryCount + placeOf(h)] = sums[h];
    }
}
