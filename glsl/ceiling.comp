#version 450
// Measures a device by independent chains of multiply-adds.
#include "stream.glsl"

layout(binding = 0) readonly buffer From { vec4 from[]; };
layout(binding = 1) writeonly buffer To { vec4 to[]; };

layout(push_constant) uniform Push {
    uint firstGroup, iterations;
    float gain, shift;
};

void main() {
    vec4 x = from[ITEM], y = x + 1, z = x + 2;
    for (uint iteration = 0; iteration < iterations; iteration++) UNROLLED(i, 16) {
        x = fma(x, vec4(gain), vec4(shift)), y = fma(y, vec4(gain), vec4(shift)), z = fma(z, vec4(gain), vec4(shift));
    }
    to[ITEM] = x + y * z;
}
