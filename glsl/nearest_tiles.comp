#version 450
// The first pass of a search, as a matrix product that is never stored.
#include "stream.glsl"
#include "nearest_lists.glsl"

layout(constant_id = 2) const uint METRIC = 0;
layout(constant_id = 3) const uint DEPTH = 2;

layout(binding = 3) readonly buffer Centre { vec4 centre[]; };

layout(push_constant) uniform Push {
    uint firstGroup;
    LIST_LAYOUT;
    uint rowCount, quads;
    float normGain; // just under 1, so that a score is never above the true sum
};

#define PRODUCT (METRIC == EUCLIDEAN)
#include "scan_tiles.glsl"

uint memberOf(uint held) { return LANE % ACROSS; }

#include "nearest_scan.glsl"

void main() {
    listBlocks(ACROSS);
    uint query = firstQuery() + LANE;
    if (PRODUCT && segmentOfGroup() == 0 && LANE < TILE_QUERIES && query < queryCount) LISTED(NORM_PLANE, query) = floatBitsToInt(normOf(LANE));
}
