#version 450
// As parzen_registers, for queries far from every row.
#include "stream.glsl"
#include "parzen.glsl"

layout(push_constant) uniform Push { PARZEN_SCAN; };

#include "scan.glsl"
#include "parzen_scan.glsl"
#include "parzen_far.glsl"

vec2 sum = EMPTY;

void addExcess(uint row, float excess, bool present) { sum = addSums(sum, present ? vec2(excess, 1) : EMPTY, rate); }

void main() {
    if (placeOf(0) >= queryCount) return;
    Segment segment = segments[firstSegment + segmentOfGroup()];
    scanFar(segment.from, segment.to);
    partials[segmentOfGroup() * queryCount + placeOf(0)] = sum;
}
