// One level of a reduction over a buffer: each workgroup turns LANES·PER_LANE entries into one.
#include "reduce.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint PER_LANE = 1;
const uint LANES = gl_WorkGroupSize.x;

layout(push_constant) uniform Push {
    uint count;       // entries in the input
    uint firstOutput; // where workgroup 0 writes
    uint firstIndex;  // the index of input entry 0 in the whole vector
};

// Neighbouring lanes read neighbouring entries.
uint entry(uint iteration) { return (gl_WorkGroupID.x * PER_LANE + iteration) * LANES + gl_LocalInvocationID.x; }
