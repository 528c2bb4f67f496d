// The best two units for each of many patterns. An invocation takes ROWS patterns through
// one run of units; its results carry from run to run, so no rows × units matrix exists.
#include "som.glsl"

layout(constant_id = 4) const uint ROWS = 1;

struct BestTwo {
    int unit;
    int runnerUp;
    float sum; // after the last run, the distance
    float runnerUpSum;
};

layout(binding = 0) readonly buffer Patterns { vec4 patterns[]; };
layout(binding = 2) buffer Results { BestTwo results[]; };

layout(push_constant) uniform Push {
    uint patternCount;
    uint firstUnit;
    uint unitCount; // in this run
    uint skip;      // quads of the binding that come before the run
    bool lastRun;
};

const float MAX_DISTANCE = 3e38;

BestTwo best[ROWS];

uint rowOf(uint r) { return (gl_WorkGroupID.x * ROWS + r) * LANES + gl_LocalInvocationID.x; }

// A spare lane repeats the last pattern, and keeps nothing.
uint patternOf(uint r) { return min(rowOf(r), patternCount - 1) * QUADS; }

void begin() {
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        best[r] = BestTwo(-1, -1, MAX_DISTANCE, MAX_DISTANCE);
        if (firstUnit > 0 && rowOf(r) < patternCount) best[r] = results[rowOf(r)];
    }
}

// Units come in order, so a tie stays with the lowest.
BestTwo insert(BestTwo b, float sum, uint place) {
    if (METRIC == COSINE) sum = sum > 6 ? RIGHT_ANGLE : sum;
    int unit = int(firstUnit + place);
    bool first = sum < b.sum, second = sum < b.runnerUpSum;
    return BestTwo(first ? unit : b.unit, first ? b.unit : second ? unit : b.runnerUp,
                   first ? sum : b.sum, first ? b.sum : second ? sum : b.runnerUpSum);
}

void end() {
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        if (lastRun && METRIC == EUCLIDEAN) best[r].sum = sqrt(best[r].sum);
        if (lastRun && METRIC == COSINE) best[r].sum /= 2;
        if (rowOf(r) < patternCount) results[rowOf(r)] = best[r];
    }
}
