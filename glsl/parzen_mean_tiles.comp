#version 450
// As parzen_mean_registers, in tiles.
#include "stream.glsl"
#include "parzen_mean.glsl"

layout(push_constant) uniform Push {
    PARZEN_MEAN_SCAN;
    uint quads;
};

#define METRIC EUCLIDEAN
#define ROW_OF(index) ((index) * ACROSS + LANE % ACROSS)
#include "scan_tiles.glsl"
#include "parzen_mean_scan.glsl"

void main() {
    beginSegment();
    scan(segmentFrom, 1, segmentTo - segmentFrom);
    // Each lane now adds up the ACROSS sums of one query. Shared memory has room for two held queries at a time.
    uint held = LANE / DOWN, query = firstQuery() + LANE;
    Weighted sum = NO_ROWS;
    UNROLLED(pair, HELD / 2) {
        barrier();
        UNROLLED(h, 2) {
            slabs[2 * h * LANES + LANE] = weighted[2 * pair + h].targets;
            slabs[(2 * h + 1) * LANES + LANE] = weighted[2 * pair + h].density.xyxy;
        }
        barrier();
        // Unrolled, this loop spills on Intel.
        if (held / 2 == pair) [[dont_unroll]] for (uint i = 0; i < ACROSS; i++) {
            uint at = 2 * (held % 2) * LANES + LANE % DOWN * ACROSS + i;
            sum = addWeighted(sum, Weighted(slabs[at], slabs[at + LANES].xy), rate);
        }
    }
    if (LANE < TILE_QUERIES && query < queryCount) partials[segmentOfGroup() * queryCount + query] = sum;
}
