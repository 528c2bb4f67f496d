#version 450
// Leaves the complement of the index of the first value that is not finite, in a word that starts at 0.
#include "stream.glsl"
#include "double_float.glsl"

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Found { uint found; };

layout(push_constant) uniform Push { uint firstGroup, count; };

void main() {
    if (ITEM < count && !finite(values[ITEM])) atomicMax(found, ~ITEM);
}
