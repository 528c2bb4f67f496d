#version 450
// For any number of features: a tile of ROWS patterns by TILE units shares each load.
#include "som_search.glsl"

layout(constant_id = 5) const uint TILE = 1;

layout(binding = 1) readonly buffer Units { vec4 units[]; };

void main() {
    begin();
    for (uint j = 0; j < unitCount; j += TILE) {
        float sums[ROWS * TILE];
        [[unroll]] for (uint i = 0; i < ROWS * TILE; i++) sums[i] = 0;
        FOR_EACH_QUAD(q) {
            vec4 x[ROWS], w[TILE];
            [[unroll]] for (uint r = 0; r < ROWS; r++) x[r] = patterns[patternOf(r) + q];
            [[unroll]] for (uint t = 0; t < TILE; t++) w[t] = units[skip + min(j + t, unitCount - 1) * QUADS + q];
            [[unroll]] for (uint i = 0; i < ROWS * TILE; i++) sums[i] += total(distanceTerms(x[i / TILE] - w[i % TILE]));
        }
        [[unroll]] for (uint i = 0; i < ROWS * TILE; i++) {
            if (j + i % TILE < unitCount) best[i / TILE] = insert(best[i / TILE], sums[i], j + i % TILE);
        }
    }
    end();
}
