#version 450
// The first pass of a search over one block, which nearest_deal has put in a uniform buffer. A software device
// reads that for all lanes at once, and a storage buffer for one lane after another.
#include "stream.glsl"
#include "nearest_lists.glsl"

layout(constant_id = 6) const uint DEPTH = 2;

layout(push_constant) uniform Push {
    uint firstGroup;
    LIST_LAYOUT;
    uint rowCount; // in the chunk
    uint uniformSegment;
};

#define ROWS_IN_UNIFORM
#include "scan.glsl"

uint memberOf(uint held) { return 0; }

#include "nearest_scan.glsl"

void main() { listBlocks(1); }
