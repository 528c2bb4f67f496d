#version 450
// Each query's sum over all classes, and each class's share of it.
#include "stream.glsl"
#include "parzen.glsl"

layout(binding = 0) readonly buffer Scores { vec2 scores[]; };
layout(binding = 1) writeonly buffer Shares { float shares[]; };
layout(binding = 2) writeonly buffer Densities { vec2 densities[]; };

layout(push_constant) uniform Push {
    uint firstGroup, queryCount, classes;
    float rate;
};

void main() {
    if (ITEM >= queryCount) return;
    vec2 total = EMPTY;
    for (uint c = 0; c < classes; c++) total = addSums(total, scores[c * queryCount + ITEM], rate);
    for (uint c = 0; c < classes; c++) shares[ITEM * classes + c] = addSums(vec2(total.x, 0), scores[c * queryCount + ITEM], rate).y / total.y;
    densities[ITEM] = total;
}
