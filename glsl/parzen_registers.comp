#version 450
// Each query's sum over each of some segments.
#include "stream.glsl"
#include "parzen.glsl"

layout(push_constant) uniform Push { PARZEN_SCAN; };

#include "scan.glsl"
#include "parzen_scan.glsl"

void main() {
    sumSegment();
    UNROLLED(h, HELD) {
        if (placeOf(h) < queryCount) partials[segmentOfGroup() * queryCount + placeOf(h)] = densities[h];
    }
}
