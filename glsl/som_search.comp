#version 450
// For patterns that fit in registers. Every lane reads the same unit at once, from a uniform buffer.
#include "som_search.glsl"

layout(binding = 1) uniform Window { vec4 window[1024]; }; // the 16 KiB that every device has

void main() {
    vec4 x[ROWS * QUADS];
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        [[unroll]] for (uint q = 0; q < QUADS; q++) x[r * QUADS + q] = patterns[patternOf(r) + q];
    }
    begin();
    for (uint j = 0; j < unitCount; j++) {
        vec4 w[QUADS]; // loads first, as in art_classify
        [[unroll]] for (uint q = 0; q < QUADS; q++) w[q] = window[skip + j * QUADS + q];
        [[unroll]] for (uint r = 0; r < ROWS; r++) {
            float sum = 0;
            [[unroll]] for (uint q = 0; q < QUADS; q++) {
                vec4 g = distanceTerms(x[r * QUADS + q] - w[q]);
                [[unroll]] for (uint c = 0; c < 4; c++) {
                    if (4 * q + c < FEATURES) sum += g[c];
                }
            }
            best[r] = insert(best[r], sum, j);
        }
    }
    end();
}
