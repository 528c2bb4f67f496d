#version 450
// Merges the slices' means into the first, and takes the logarithm of each unit's count for som_smooth.
#include "stream.glsl"

layout(binding = 0) buffer Means { vec4 means[]; };
layout(binding = 1) readonly buffer Counts { uint counts[]; };
layout(binding = 2) writeonly buffer Logs { float logs[]; };

layout(push_constant) uniform Push { uint firstGroup, units, quads, slices; };

const float EMPTY = -1e30;

void main() {
    if (ITEM >= units * quads) return;
    uint count = 0;
    vec4 origin = vec4(0), sum = vec4(0);
    for (uint at = ITEM; at < slices * units * quads; at += units * quads) {
        if (counts[at] == 0) continue;
        if (count == 0) origin = means[at];
        sum += counts[at] * (means[at] - origin);
        count += counts[at];
    }
    means[ITEM] = origin + sum / max(1, count);
    if (ITEM % quads == 0) logs[ITEM / quads] = count > 0 ? log(float(count)) : EMPTY;
}
