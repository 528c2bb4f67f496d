#version 450
// As parzen_mean_registers, for queries far from every row.
#include "stream.glsl"
#include "parzen_mean.glsl"

layout(push_constant) uniform Push { PARZEN_MEAN_SCAN; };

#define ROW_OF(index) (index)
#include "scan.glsl"
#include "parzen_mean_scan.glsl"
#include "parzen_far.glsl"

void addExcess(uint row, float excess, bool present) { addRow(0, row, excess, present); }

void main() {
    if (placeOf(0) >= queryCount) return;
    beginSegment();
    scanFar(segmentFrom, segmentTo);
    partials[segmentOfGroup() * queryCount + placeOf(0)] = weighted[0];
}
