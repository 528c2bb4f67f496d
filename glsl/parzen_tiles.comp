#version 450
// As parzen_registers, in tiles. The sums stay direct: a product's error would be in every exponent.
#include "stream.glsl"
#include "parzen.glsl"

layout(push_constant) uniform Push {
    PARZEN_SCAN;
    uint quads;
};

#define METRIC EUCLIDEAN
#include "scan_tiles.glsl"
#include "parzen_scan.glsl"

void main() {
    sumSegment();
    barrier();
    UNROLLED(pair, HELD / 2) slabs[pair * LANES + LANE] = vec4(densities[2 * pair], densities[2 * pair + 1]);
    barrier();
    if (LANE >= TILE_QUERIES) return;
    // Each lane now adds up the ACROSS sums of one query.
    uint held = LANE / DOWN, query = firstQuery() + LANE;
    vec2 sum = EMPTY;
    UNROLLED(i, ACROSS) {
        vec4 pair = slabs[held / 2 * LANES + LANE % DOWN * ACROSS + i];
        sum = addSums(sum, held % 2 == 0 ? pair.xy : pair.zw, rate);
    }
    if (query < queryCount) partials[segmentOfGroup() * queryCount + query] = sum;
}
