#version 450
// Each query's sums of targets over each of some segments.
#include "stream.glsl"
#include "parzen_mean.glsl"

layout(push_constant) uniform Push { PARZEN_MEAN_SCAN; };

#define ROW_OF(index) (index)
#include "scan.glsl"
#include "parzen_mean_scan.glsl"

void main() {
    beginSegment();
    scan(segmentFrom, 1, segmentTo - segmentFrom);
    UNROLLED(h, HELD) {
        if (placeOf(h) < queryCount) partials[segmentOfGroup() * queryCount + placeOf(h)] = weighted[h];
    }
}
