#version 450
// Weighted means of listed rows, in the order of the list, so that they repeat bit for bit.
// Sums are taken about one of the rows, and so do not cancel far from the origin.
#include "som.glsl"

layout(binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(binding = 1) buffer Means { vec4 means[]; };
// A job is the mean to write, its first entry, the entry after its last, and the count already in that mean.
layout(binding = 2) readonly buffer Jobs { uvec4 jobs[]; };
layout(binding = 3) readonly buffer Entries { uvec2 entries[]; }; // a row, and its count

layout(push_constant) uniform Push { uint jobCount; };

void main() {
    uint q = gl_GlobalInvocationID.x % QUADS;
    if (gl_GlobalInvocationID.x / QUADS >= jobCount) return;
    uvec4 job = jobs[gl_GlobalInvocationID.x / QUADS];
    uint count = job.w;
    vec4 origin = count > 0 ? means[job.x * QUADS + q] : rows[entries[job.y].x * QUADS + q], sum = vec4(0);
    for (uint i = job.y; i < job.z; i++) {
        uvec2 entry = entries[i];
        sum += entry.y * (rows[entry.x * QUADS + q] - origin);
        count += entry.y;
    }
    means[job.x * QUADS + q] = origin + sum / count;
}
