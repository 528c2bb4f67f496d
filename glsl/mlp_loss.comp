#version 450
// Turns the last layer's sums into deltas, for each net and row, and adds to the loss in that row's slot.
#include "stream.glsl"
#include "mlp_output.glsl"

layout(constant_id = 1) const uint OUTPUT_LAYER = 0;

layout(binding = 0) readonly buffer Examples { float examples[]; };
layout(binding = 1) buffer Sums { float sums[]; };
layout(binding = 2) buffer Losses { float losses[]; };

layout(push_constant) uniform Push {
    uint firstGroup, nets, rows, OUTPUTS;
    uint firstClass, stride; // where the examples' classes are
    uint slots;
    float scale;
};

#define EACH_OUTPUT(k) for (uint k = 0; k < OUTPUTS; k++)
#define SUM(k) sums[ITEM * OUTPUTS + k]
#define TARGET(k) examples[firstClass + row * stride + 2 + k]

void main() {
    uint net = ITEM / rows, row = ITEM % rows;
    if (net >= nets) return;
    float loss = 0, weight = examples[firstClass + row * stride + 1];
    LOSS_AND_DELTAS(loss, examples[firstClass + row * stride], weight, scale)
    losses[net * slots + row] += loss;
}
