#version 450
// Adds some nets' shares of each row's probabilities, or of its linear outputs.
#include "stream.glsl"
#include "mlp_output.glsl"

layout(constant_id = 1) const uint OUTPUT_LAYER = 0;

layout(binding = 0) readonly buffer Sums { float sums[]; };
layout(binding = 1) buffer Votes { float votes[]; };

layout(push_constant) uniform Push {
    uint firstGroup, nets, rows, OUTPUTS;
    float share;
};

#define EACH_OUTPUT(k) for (uint k = 0; k < OUTPUTS; k++)
#define SUM(k) sums[(net * rows + ITEM) * OUTPUTS + k]
#define VOTE(k, p) votes[ITEM * max(2, OUTPUTS) + k] += share * (p)

void main() {
    if (ITEM >= rows) return;
    for (uint net = 0; net < nets; net++) {
        if (LINEAR) EACH_OUTPUT(k) votes[ITEM * OUTPUTS + k] += share * SUM(k);
        else PROBABILITIES
    }
}
