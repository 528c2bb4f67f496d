#version 450
// The window features of a raster, as kernel.Patch defines them. An item is one band of one pixel.
#include "stream.glsl"

layout(binding = 0) readonly buffer Patch { float values[]; };
layout(binding = 1) writeonly buffer Features { float results[]; };

layout(push_constant) uniform Push { uint firstGroup, width, bands, items; };

const uint REACH = 3, SIDE = 2 * REACH + 1;

bool present(float v) { return v < MAX_DISTANCE; } // kernel.Gap is beyond it

void main() {
    if (ITEM >= items) return;
    uint pixel = ITEM / bands, band = ITEM % bands, rowValues = (width + 2 * REACH) * bands;
    uint corner = pixel / width * rowValues + pixel % width * bands + band, middle = corner + REACH * (rowValues + bands);
    float centre = values[middle], sum = 0, count = 0, squares = 0, total = 0;
    bool hasData = present(centre);
    centre = hasData ? centre : 0;

    // Differences from the centre keep their digits under a large offset.
    for (uint y = 0; y < SIDE && hasData; y++) UNROLLED(x, SIDE) {
        float v = values[corner + y * rowValues + x * bands];
        if (present(v)) sum += v - centre, count++;
    }
    float shift = sum / max(count, 1);
    for (uint y = 0; y < SIDE && hasData; y++) UNROLLED(x, SIDE) {
        float v = values[corner + y * rowValues + x * bands];
        float deviation = opaque(opaque(v - centre) - shift);
        if (present(v)) squares += deviation * deviation;
    }
    uint first = pixel * (2 * bands + 1);
    results[first + band] = centre + shift;
    results[first + bands + band] = sqrt(squares / max(count - 1, 1));
    if (band > 0) return;
    for (uint b = 0; b < bands && hasData; b++) total += values[middle + b];
    results[first + 2 * bands] = total;
}
