#version 450
// As parzen_registers, for queries far from every row. Each is followed by its nearest row, and the sums are of
// what a row's squared distance exceeds that one's by.
#include "stream.glsl"
#include "parzen.glsl"

layout(push_constant) uniform Push { PARZEN_SCAN; };

#include "scan.glsl"
#include "parzen_scan.glsl"

void main() {
    if (placeOf(0) >= queryCount) return;
    Segment segment = segments[firstSegment + segmentOfGroup()];
    uint at = 2 * QUADS * placeOf(0);
    vec2 sum = EMPTY;
    for (uint row = segment.from; row < segment.to; row += WIDE) {
        vec2 sums[WIDE]; // the excess, and the squared distance
        UNROLLED(t, WIDE) sums[t] = vec2(0);
        for (uint iteration = 0; iteration < QUADS; iteration += QUADS_PER_ITERATION) UNROLLED(slot, QUADS_PER_ITERATION) {
            uint q = iteration + slot;
            if (QUADS_PER_ITERATION > 1 && q >= QUADS) continue;
            vec4 x = queries[at + q], nearest = queries[at + QUADS + q];
            UNROLLED(t, WIDE) {
                vec4 w = rows[min(row + t, segment.to - 1) * QUADS + q];
                sums[t] += vec2(total(excessTerms(x, w, nearest)), dot(x - w, x - w));
            }
        }
        UNROLLED(t, WIDE) sum = addSums(sum, row + t >= segment.to || leaveOut && sums[t].y == 0 ? EMPTY : vec2(max(0, sums[t].x), 1), rate);
    }
    partials[segmentOfGroup() * queryCount + placeOf(0)] = sum;
}
