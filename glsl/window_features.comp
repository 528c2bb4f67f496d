#version 450
// Writes out each pixel's seven window features.
#include "stream.glsl"

const bool WINDOWS = true;
#include "window.glsl"

layout(binding = 1) writeonly buffer Features { float results[]; };

void writePixel(uint pixel, float features[7]) { UNROLLED(i, 7) results[7 * pixel + i] = features[i]; }

void main() { slideWindow(); }
