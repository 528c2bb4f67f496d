#version 450
// Copies the weights of the chosen nets, for early stopping.
#include "stream.glsl"

layout(binding = 0) readonly buffer State { float state[]; };
layout(binding = 1) readonly buffer Chosen { uint chosen[]; };
layout(binding = 2) writeonly buffer Kept { float kept[]; };

layout(push_constant) uniform Push { uint firstGroup, parameters, nets, netStride, firstNet; };

void main() {
    uint net = ITEM / parameters;
    if (net < nets && chosen[firstNet + net] != 0) kept[ITEM] = state[net * netStride + ITEM % parameters];
}
