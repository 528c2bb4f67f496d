#version 450
// Every unit's distance from one pattern, fused with the first level of the tree minimum.
#define WEIGHTS_ACCESS readonly
#define PARTIALS_ACCESS writeonly
#include "som_step.glsl"

void main() {
    float patternScale = 1;
    if (METRIC == COSINE) {
        vec4 squares = vec4(0);
        FOR_EACH_QUAD(q) squares += patterns[pattern + q] * patterns[pattern + q];
        patternScale = inverseLength(total(squares));
    }
    Indexed best = Indexed(0, NO_INDEX);
    for (uint unit = gl_GlobalInvocationID.x; unit < width * height; unit += partialCount * LANES) {
        float unitScale = 1;
        if (METRIC == COSINE) {
            vec4 squares = vec4(0);
            FOR_EACH_QUAD(q) squares += weights[unit * QUADS + q] * weights[unit * QUADS + q];
            unitScale = inverseLength(total(squares));
        }
        vec4 sum = vec4(0);
        FOR_EACH_QUAD(q) sum += distanceTerms(patterns[pattern + q] * patternScale - weights[unit * QUADS + q] * unitScale);
        best = lower(best, Indexed(patternScale == 0 || unitScale == 0 ? RIGHT_ANGLE : total(sum), unit));
    }
    uint lane = gl_LocalInvocationID.x;
    best = treeLowest(best, lane, lane);
    if (lane == 0) partials[gl_WorkGroupID.x] = best;
}
