#version 450
// Testing mode for patterns too wide for art_classify: turns art_search's
// rankings into matches.
#define CATEGORIES_ACCESS readonly
#include "art_gather.glsl"

layout(local_size_x_id = 0) in;

void main() {
    uint place = gl_GlobalInvocationID.x, pattern = next + place;
    if (place >= blockSize || pattern >= patternCount) return;
    Candidate best = gather(place).best;
    matches[pattern] = ivec2(best.index, best.index == NONE ? 0 : spanOf(best));
}
