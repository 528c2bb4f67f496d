#version 450
// Merges some segments' lists into the part of each query's results that this pass fills.
#include "stream.glsl"

layout(constant_id = 1) const uint LIST_LENGTH = 1;
#include "knn.glsl"

layout(binding = 0) readonly buffer Partials { Neighbor partials[]; };
layout(binding = 1) buffer Results { Neighbor results[]; };

layout(push_constant) uniform Push {
    uint firstGroup, queryCount, entries, found, k;
    bool fresh;
};

void main() {
    if (ITEM >= queryCount) return;
    Neighbor list[LIST_LENGTH];
    UNROLLED(i, LIST_LENGTH) {
        list[i] = NO_NEIGHBOR;
        if (!fresh && found + i < k) list[i] = results[ITEM * k + found + i];
    }
    for (uint entry = 0; entry < entries; entry++) INSERT(list, 0, partials[entry * queryCount + ITEM])
    UNROLLED(i, LIST_LENGTH) {
        if (found + i < k) results[ITEM * k + found + i] = list[i];
    }
}
