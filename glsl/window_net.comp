#version 450
// Features and small nets in one pass. It writes each pixel's class and confidence or, to track, one class's level.
#include "stream.glsl"
#include "small_net.glsl"

layout(constant_id = 8) const bool TRACKING = false;
const bool WINDOWS = S0 == 7;
const uint CLASSES = OUTPUTS == 1 ? 2 : OUTPUTS, QUADS = (PARAMETERS + 3) / 4;
#include "window.glsl"

layout(binding = 1) uniform Nets { vec4 weights[1024]; }; // the 16 KiB that every device has
layout(binding = 2) writeonly buffer Results { uint results[]; };

#define WEIGHT(p) netWeights[(p) / 4][(p) % 4]
#define EACH_OUTPUT(k) UNROLLED(k, OUTPUTS)
#define SUM(k) values[SUMS + k]
#define VOTE(k, p) votes[k] += p

void writePixel(uint pixel, float features[7]) {
    float values[VALUES], votes[CLASSES];
    UNROLLED(i, S0) values[i] = features[i];
    UNROLLED(k, CLASSES) votes[k] = 0;
    for (uint net = 0; net < nets; net++) {
        vec4 netWeights[QUADS]; // loads first, as in art_classify
        UNROLLED(q, QUADS) netWeights[q] = weights[net * QUADS + q];
        FIRST_TO_LAST(FORWARD_IN_REGISTERS)
        PROBABILITIES
    }
    uint chosen = 0;
    float vote = votes[0];
    UNROLLED(k, CLASSES) {
        bool better = TRACKING ? k == trackedClass : votes[k] > vote;
        chosen = better ? k : chosen, vote = better ? votes[k] : vote;
    }
    vote = min(1, vote / nets);
    if (TRACKING) results[pixel] = uint(255 * vote + 0.5);
    else results[2 * pixel] = chosen, results[2 * pixel + 1] = floatBitsToUint(vote);
}

void main() { slideWindow(); }
