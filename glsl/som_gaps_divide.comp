#version 450
// Sets each weight to the mean over the patterns that have its feature, from the smoothed pairs of som_gaps_split.
#include "stream.glsl"

layout(binding = 0) readonly buffer Pairs { vec4 pairs[]; };
layout(binding = 1) buffer Weights { vec4 weights[]; };

layout(push_constant) uniform Push {
    uint firstGroup, quads;
    float leastPresent;
};

void main() {
    if (ITEM >= quads) return;
    vec4 present = pairs[2 * ITEM + 1], least = vec4(leastPresent);
    weights[ITEM] = mix(weights[ITEM], pairs[2 * ITEM] / max(present, least), greaterThan(present, least));
}
