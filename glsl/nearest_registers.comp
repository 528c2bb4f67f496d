#version 450
// The first pass of a search, for few features, very many, or a software device.
#include "stream.glsl"
#include "nearest_lists.glsl"

layout(constant_id = 6) const uint DEPTH = 2;

layout(push_constant) uniform Push {
    uint firstGroup;
    LIST_LAYOUT;
    uint rowCount; // in the chunk
};

#include "scan.glsl"

uint memberOf(uint held) { return 0; }

#include "nearest_scan.glsl"

void main() { listBlocks(1); }
