#version 450
// y = gain·x + offset + BIAS, with one resource of each sort that vk binds.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float BIAS = 0;
layout(constant_id = 2) const uint SCRATCH = 1;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(binding = 5) uniform Settings { float gain; };
layout(push_constant) uniform Push { uint count; float offset; };

shared float scratch[gl_WorkGroupSize.x * SCRATCH];

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) {
        scratch[gl_LocalInvocationID.x] = gain * x[i];
        y[i] = scratch[gl_LocalInvocationID.x] + offset + BIAS;
    }
}
