// A regression's sums: parzen.glsl's density, and the same terms times each of four targets.
#include "parzen.glsl"

struct Weighted {
    vec4 targets;
    vec2 density;
};

const Weighted NO_ROWS = Weighted(vec4(0), EMPTY);

Weighted addWeighted(Weighted p, Weighted q, float rate) {
    vec2 gains = gainsOf(p.density.x, q.density.x, rate);
    return Weighted(gains.x * p.targets + gains.y * q.targets, vec2(min(p.density.x, q.density.x), gains.x * p.density.y + gains.y * q.density.y));
}

// The push constants of a scan. A chunk has rowCount rows, and its segments are all of one length but the last.
#define PARZEN_MEAN_SCAN PARZEN_SCAN; uint segmentRows, rowCount
