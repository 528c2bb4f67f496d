#version 450
// Makes two quads of each: its values with 0 for a gap, and then 1 for each value that is present. The batch
// update of such patterns gives Σhx/Σh and Σh[present]/Σh, which som_gaps_divide turns into the weights.
#include "stream.glsl"
#include "metric.glsl"

layout(binding = 0) readonly buffer Patterns { vec4 patterns[]; };
layout(binding = 1) writeonly buffer Pairs { vec4 pairs[]; };

layout(push_constant) uniform Push { uint firstGroup, quads; };

void main() {
    if (ITEM >= quads) return;
    bvec4 gaps = gapsOf(patterns[ITEM]);
    pairs[2 * ITEM] = mix(patterns[ITEM], vec4(0), gaps);
    pairs[2 * ITEM + 1] = vec4(not(gaps));
}
