// The host cuts a long dispatch into parts. A kernel that allows it begins its push constants with
// `uint firstGroup`, and finds its place here.
// A lane is one invocation of a workgroup. A quad is a vector of four values.
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x_id = 0) in;
const uint LANES = gl_WorkGroupSize.x;

#define GROUP (firstGroup + gl_WorkGroupID.x)
#define LANE gl_LocalInvocationID.x
#define ITEM (GROUP * LANES + LANE)

#define UNROLLED(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

const float MAX_DISTANCE = 3e38; // drivers may assume that there is no infinity

// exp(x) for x ≤ 0, and 0 where that would be denormal.
float expOrZero(float x) { return mix(exp(x), 0, x < -87); }

// In an unrolled loop, choose with mix. Most uses of ?: and && become branches, and SwiftShader cannot compile hundreds of those.

// Returns v, but a compiler cannot tell that, since it does not know that gl_WorkGroupID.z is always 0. So it cannot regroup or fuse
// operations across the call. Inner loops use this in place of `precise`, which on Metal makes each operation a slow call.
float opaque(float v) { return uintBitsToFloat(floatBitsToUint(v) ^ gl_WorkGroupID.z); }
vec4 opaque(vec4 v) { return uintBitsToFloat(floatBitsToUint(v) ^ gl_WorkGroupID.z); }
