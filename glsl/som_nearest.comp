#version 450
// Every unit's distance from one pattern, fused with the first level of the tree minimum.
#define WEIGHTS readonly
#define PARTIALS writeonly
#include "som_step.glsl"

void main() {
    float patternGain = 1;
    if (METRIC == COSINE) {
        vec4 squares = vec4(0);
        FOR_EACH_QUAD(q) squares += patterns[pattern + q] * patterns[pattern + q];
        patternGain = gain(total(squares));
    }
    Indexed best = Indexed(0, NO_INDEX);
    for (uint unit = gl_GlobalInvocationID.x; unit < width * height; unit += partialCount * LANES) {
        float unitGain = 1;
        if (METRIC == COSINE) {
            vec4 squares = vec4(0);
            FOR_EACH_QUAD(q) squares += weights[unit * QUADS + q] * weights[unit * QUADS + q];
            unitGain = gain(total(squares));
        }
        vec4 sum = vec4(0);
        FOR_EACH_QUAD(q) sum += gap(patterns[pattern + q] * patternGain - weights[unit * QUADS + q] * unitGain);
        best = lower(best, Indexed(patternGain == 0 || unitGain == 0 ? RIGHT_ANGLE : total(sum), unit));
    }
    uint lane = gl_LocalInvocationID.x;
    best = treeLowest(best, lane, lane);
    if (lane == 0) partials[gl_WorkGroupID.x] = best;
}
