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
float expOrZero(float x) { return x < -87 ? 0 : exp(x); }
