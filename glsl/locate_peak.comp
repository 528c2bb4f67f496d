#version 450
// Each workgroup's likely pixel with the highest sum over its box.
#include "locate.glsl"

void main() {
    Indexed best = Indexed(0, NO_INDEX);
    for (uint i = 0; i < perLane; i++) {
        int pixel = int((GROUP * perLane + i) * LANES + LANE), sum = 0;
        // A loop that only likely pixels enter, which a software device can pass over too.
        int side = pixel < width * height && levels[pixel] >= LIKELY ? 2 * reach + 1 : 0;
        for (int k = 0; k < side * side; k++) sum += levelAt(pixel % width + k % side - reach, pixel / width + k / side - reach);
        if (-sum < best.value) best = Indexed(-sum, pixel);
    }
    best = highest(best, LANE, LANE);
    if (LANE == 0) peaks[GROUP] = best;
}
