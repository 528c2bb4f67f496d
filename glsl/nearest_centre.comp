#version 450
// The origin for a product: each feature's median over a few rows. Any origin gives the same answers, and one
// amid the rows gives the tightest bounds. A mean would follow an outlier.
#include "stream.glsl"

layout(binding = 0) readonly buffer Rows { float rows[]; };
layout(binding = 1) writeonly buffer Centre { float centre[]; };

layout(push_constant) uniform Push { uint firstGroup, rowCount, stride; };

const uint SAMPLES = 15;

void main() {
    if (ITEM >= stride) return;
    float lowest[SAMPLES / 2 + 1];
    UNROLLED(i, SAMPLES / 2 + 1) lowest[i] = MAX_DISTANCE;
    for (uint s = 0; s < SAMPLES; s++) {
        uint row, fraction;
        umulExtended((s + 1) * 0x9e3779b9u, rowCount, row, fraction); // steps of the golden ratio
        float v = rows[row * stride + ITEM];
        UNROLLED(i, SAMPLES / 2 + 1) {
            float here = lowest[i];
            lowest[i] = min(here, v);
            v = max(here, v);
        }
    }
    centre[ITEM] = lowest[SAMPLES / 2];
}
