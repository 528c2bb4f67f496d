#version 450
// Each workgroup's pixel with the highest sum over its box, among those that reach THRESHOLD.
#include "locate.glsl"

void main() {
    Indexed best = Indexed(0, NO_INDEX);
    for (uint i = 0; i < perLane; i++) {
        int pixel = int((GROUP * perLane + i) * LANES + LANE), sum = 0;
        // Pixels below the threshold get an empty loop, which a software device can skip too.
        int side = pixel < width * height && levels[pixel] >= THRESHOLD ? 2 * reach + 1 : 0;
        for (int k = 0; k < side * side; k++) sum += levelAt(pixel % width + k % side - reach, pixel / width + k / side - reach);
        if (-sum < best.value) best = Indexed(-sum, pixel);
    }
    best = highest(best, LANE, LANE);
    if (LANE == 0) peaks[GROUP] = best;
}
