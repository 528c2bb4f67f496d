#version 450
// One workgroup takes the highest peak, and moves and sizes a window until it holds the object.
#include "locate.glsl"

layout(binding = 2) writeonly buffer Spot { vec3 spot; };

ivec4 plus(ivec4 a, ivec4 b) { return a + b; }

TREE_REDUCE(total, ivec4, plus, LANES, 1)

int integerSqrt(int n) {
    int root = int(sqrt(float(n)));
    root -= int(root * root > n);
    return root + int((root + 1) * (root + 1) <= n);
}

void main() {
    Indexed peak = Indexed(0, NO_INDEX);
    for (uint i = LANE; i < peakCount; i += LANES) peak = lower(peak, peaks[i]);
    peak = highest(peak, LANE, LANE);
    int start = peak.index == NO_INDEX ? 0 : int(peak.index), radius = reach + 2;
    ivec2 at = ivec2(start % width, start / width);
    vec2 centre = vec2(at);
    for (int iteration = 0; iteration < 12; iteration++) {
        int step = (radius + 31) / 32, steps = radius / step, side = 2 * steps + 1;
        ivec4 sums = ivec4(0); // the moments about the window's centre, the mass and the count
        for (int k = int(LANE); k < side * side; k += int(LANES)) {
            ivec2 offset = ivec2(k % side, k / side) - steps;
            int level = levelAt(at.x + step * offset.x, at.y + step * offset.y);
            if (level >= THRESHOLD) sums += ivec4(level * offset, level, 1);
        }
        sums = total(sums, LANE, LANE);
        if (sums.z == 0) continue;
        centre = vec2(at) + step * vec2(sums.xy) / sums.z;
        at += step * ((2 * (sums.xy + steps * sums.z) + sums.z) / (2 * sums.z) - steps);
        radius = min(max(width, height), 2 + step * integerSqrt(3 * sums.w / 4));
    }
    if (LANE == 0) spot = vec3(centre, abs(peak.value) / (255 * (2 * reach + 1) * (2 * reach + 1)));
}
